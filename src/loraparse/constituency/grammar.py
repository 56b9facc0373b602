"""The schema of a treebank's rule file: its conversion rules, and the labels that define each class of error."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from loraparse.constituency.patterns import Pattern, is_among
from loraparse.constituency.tree import Node
from loraparse.errors import LoraparseError
from loraparse.schema import Schema
from loraparse.treebank.adaptation import check_relation, check_upos
from loraparse.treebank.rulefile import Names, RuleFiles

Upos = Annotated[str, AfterValidator(check_upos)]
Label = Annotated[str, Field(pattern=r"^[^\s|]+$")]
AttachmentClass = Literal["PP", "NP", "VP", "MD", "CL", "PR"]


class TagRule(Pattern):
    upos: Upos


class HeadRule(Schema):
    """Chooses as the phrase's head the first, or the last, child that matches a pattern."""

    first: Pattern | None = None
    last: Pattern | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.first) == bool(self.last):
            raise ValueError("a head rule has either `first` or `last`")
        return self


class RelationRule(Pattern):
    """Gives a non-head child its relation. The child depends on the phrase's head, unless the rule names a sibling."""

    deprel: Label
    to_next: Pattern | None = None
    """Attach to the nearest later sibling that matches. If there is none, the rule does not apply."""
    to_previous: Pattern | None = None
    """Attach to the nearest earlier sibling that matches. If there is none, the rule does not apply."""
    upos: Upos | None = None
    """A new tag for the child's head word."""


class FunctionWords(Schema):
    relations: Names = ()
    """The relations of function words. Such a word's dependents are reattached to its own head."""
    keep: Names = ()
    """Dependents with one of these relations stay attached to the function word."""


class OwnLabels(Schema):
    """The relations of a rule file that does not use UD's."""

    root: Label
    unknown: Label
    universal: dict[str, Annotated[str, AfterValidator(check_relation)]]
    """Maps each relation besides `root` and `unknown` to the nearest universal relation."""


class ErrorLabels(Schema):
    attachment: dict[AttachmentClass, Names]
    conjunctions: Names
    coordination: Names = ()
    """The labels of phrases that occur only in coordination."""
    nominal: Names


class Grammar(Schema):
    language: str | None = Field(None, pattern=r"^\S+( \S+)*$")
    names: dict[str, Names] = {}
    """Lists of names for YAML aliases to refer to. The converter itself does not read them."""
    tags: list[TagRule] = []
    heads: dict[str, list[HeadRule]] = {}
    """Head rules by phrase label. A key may list several labels, separated by spaces."""
    relations: list[RelationRule] = []
    function_words: FunctionWords = FunctionWords()
    own_labels: OwnLabels | None = None
    errors: ErrorLabels | None = None

    @model_validator(mode="after")
    def _check_relations(self) -> Self:
        for rule in self.relations:
            if not self.own_labels:
                check_relation(rule.deprel)
            elif rule.deprel not in self.own_labels.universal:
                raise ValueError(f"the relation {rule.deprel!r} is not listed under own_labels.universal")
        return self


GRAMMARS = RuleFiles(Grammar, Path(__file__).with_name("rules"))


def recognize(trees: Sequence[Node]) -> str:
    """The name of the bundled rule file that covers the largest share of the trees' tags and phrase labels."""
    labels = Counter(node.category.rstrip("+") for tree in trees[:200] for node in tree.nodes() if node.label)

    def known(name: str) -> int:
        grammar = GRAMMARS.load(name)
        names = (*" ".join(grammar.heads).split(), *(label for rule in grammar.tags for label in rule.label))
        return sum(count for label, count in labels.items() if is_among(label, names))

    count, name = max((known(name), name) for name in GRAMMARS.names)
    if count < 0.8 * labels.total():
        raise LoraparseError(
            f"No bundled rules know these trees' labels. Give --rules: a YAML file, or {', '.join(GRAMMARS.names)}."
        )
    return name
