"""The rules that adapt a treebank to a related language: its spelling, and its annotation guidelines."""

from pathlib import Path
from typing import Annotated, Any, Self

import regex
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from loraparse.corpus.annotation import RELATIONS, UPOS, universal
from loraparse.corpus.document import Word
from loraparse.schema import Schema
from loraparse.treebank.editing import features
from loraparse.treebank.rulefile import Names, RuleFiles, compile_pattern


def check_upos(tag: str) -> str:
    if tag not in UPOS:
        raise ValueError(f"{tag!r} is not a universal tag. Use one of {', '.join(UPOS)}")
    return tag


def check_relation(relation: str) -> str:
    if universal(relation) not in RELATIONS or not regex.fullmatch("[a-z]+(:[a-z]+)?", relation):
        raise ValueError(f"{relation!r} is not a universal relation with at most one lower-case subtype")
    if universal(relation) == "root":
        raise ValueError("a rule cannot match or assign 'root', which belongs to the word with HEAD 0")
    return relation


def _check_feature(feature: str) -> str:
    if not regex.fullmatch(r"[^=|,]+=[^=|,]+", feature):
        raise ValueError(f"{feature!r} is not a feature. Write them like `Reflex=Yes Person=3`")
    return feature


def _check_word(word: str) -> str:
    if word.split() != [word]:
        raise ValueError(f"{word!r} is not one word")
    return word


Tags = Annotated[Names, AfterValidator(lambda tags: tuple(map(check_upos, tags)))]


class Condition(Schema):
    """Matches a word that has, in each column given, one of the listed values, and has all the listed features."""

    form: Names = ()
    lemma: Names = ()
    upos: Tags = ()
    deprel: Annotated[Names, AfterValidator(lambda names: tuple(map(check_relation, names)))] = ()
    """A relation without a subtype also matches all of its subtypes."""
    feats: Annotated[Names, AfterValidator(lambda names: tuple(map(_check_feature, names)))] = ()

    def holds(self, word: Word) -> bool:
        relation = word.deprel or "_"
        return (
            (not self.upos or word.upos in self.upos)
            and (not self.deprel or relation in self.deprel or universal(relation) in self.deprel)
            and (not self.form or word.text.lower() in map(str.lower, self.form))
            and (not self.lemma or word.lemma in self.lemma)
            and all(value in features(word).get(name, ()) for name, value in (f.split("=") for f in self.feats))
        )


class Relabeling(Schema):
    where: Condition
    deprel: Annotated[str, AfterValidator(check_relation)] | None = None
    upos: Annotated[str, AfterValidator(check_upos)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.deprel or self.upos):
            raise ValueError("the rule changes nothing. Give it a new `deprel` or `upos`")
        return self


class Substitution(Schema):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    find: Annotated[regex.Pattern, BeforeValidator(lambda pattern: compile_pattern(pattern, regex.IGNORECASE))]
    write: str = Field(pattern=r"^\S*$")
    upos: Tags = ()

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if len(value) not in (2, 3):
            raise ValueError("expected [pattern, replacement] or [pattern, replacement, tags]")
        return dict(zip(("find", "write", "upos"), value, strict=False))

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        groups = [int(number) for number in regex.findall(r"\\([1-9])", self.write)]
        if regex.search(r"\\(?![1-9](?!\d))", self.write) or max(groups, default=0) > self.find.groups:
            raise ValueError(
                rf"in a replacement, \1 to \9 stand for the pattern's groups, and it has {self.find.groups}"
            )
        return self


class Spelling(Schema):
    keep: Tags = ()
    """Words with these UPOS tags are not respelled."""
    words: dict[Annotated[str, AfterValidator(str.lower)], Annotated[str, AfterValidator(_check_word)]] = {}
    """Replacements for whole words. No pattern is applied to a word that is listed here."""
    patterns: list[Substitution] = []
    """Substitutions that are applied, in order, to every word that `words` does not list."""
    multiword_tokens: list[Substitution] = []
    """Substitutions that are applied last, to the form of each multiword token."""


class Adaptation(Schema):
    respell: Spelling | None = None
    relabel: list[Relabeling] = []


ADAPTATIONS = RuleFiles(Adaptation, Path(__file__).with_name("rules"))
