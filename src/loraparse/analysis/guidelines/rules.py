"""What UD's guidelines allow of a word's tag, relation and head. `punctuation` has the rule on crossing arcs.

The sources are https://universaldependencies.org/u/overview/syntax.html and each relation's page under /u/dep/.
"""

from collections.abc import Container, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from loraparse.analysis.items import Arc
from loraparse.corpus.annotation import RELATIONS, UPOS, split_features, universal


class Auxiliaries(NamedTuple):
    """A language's closed lists of lemmas, as training has seen them. A list of `None` allows any lemma."""

    aux: Container[str] | None = None
    """The lemmas of words that were tagged AUX."""
    cop: Container[str] | None = None
    """The lemmas of words that were attached as `cop`."""


_LINKING_TAGS = {"ADP", "ADV", "CCONJ", "PART", "SCONJ", "SYM", "X"}
TAGS = dict.fromkeys(RELATIONS, set(UPOS) - {"PUNCT"}) | {
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": _LINKING_TAGS | {"INTJ", "NOUN", "VERB"},
    "cc": _LINKING_TAGS,
    "cop": {"AUX", "DET", "PRON", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"PRON", "DET", "PART"},
    "fixed": set(UPOS) - {"PROPN", "PUNCT"},
    "goeswith": {"X"},
    "mark": _LINKING_TAGS | {"VERB"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "punct": {"PUNCT"},
    "root": set(UPOS),
}
"""The tags that a word with each relation may have."""

# A function word may be written in parts, corrected, coordinated or quoted. Some also take light modifiers.
_ANY_WORD = {"goeswith", "reparandum", "conj", "punct"}
_MODIFIED = _ANY_WORD | {"fixed", "cc", "advmod", "obl"}
_CHILDREN = {
    **dict.fromkeys(("aux", "cop"), _ANY_WORD | {"fixed", "cc"}),
    **dict.fromkeys(("case", "mark", "clf"), _MODIFIED),
    "det": _MODIFIED | {"det", "case", "clf", "compound", "flat", "discourse", "parataxis"},
    "cc": _ANY_WORD | {"fixed"},
    "fixed": _ANY_WORD,
    "goeswith": set(),
    "punct": set(),
}
_POSSESSOR_CHILDREN = {"acl", "appos", "nmod"}
_HEAD_FIRST = {"appos", "conj", "fixed", "flat", "goeswith"}
_NOMINAL_TAGS = {"NOUN", "PRON", "PROPN"}
_NOMINAL_RELATIONS = {"dislocated", "expl", "iobj", "nmod", "nsubj", "obj", "obl", "vocative"}
_ROOT = Arc("", 0, "")

# These languages' treebanks break a rule by convention, in 0.5% to 2% of their words. Their own convention is followed.
_OBL_UNDER_NOMINALS = {"Faroese", "Icelandic", "Serbian"}
NESTED_PUNCTUATION = {"Faroese", "Icelandic"}


@lru_cache(maxsize=1 << 10)
def _sole_role(label: str) -> str | None:
    """The role that a predicate gives to only one word, if the relation is one. An outer subject is another's."""
    relation, _, subtype = label.partition(":")
    if relation in ("nsubj", "csubj"):
        return None if subtype == "outer" else "subject"
    return "object" if relation == "obj" else None


def external_tag(arc: Arc) -> str | None:
    """The tag of the whole expression that the word starts, such as ADV for "of course", if its features give one."""
    if not arc.feats or "ExtPos=" not in arc.feats:
        return None
    tag = arc.feats.partition("ExtPos=")[2].partition("|")[0]
    return tag if tag in TAGS["dep"] else None


class Tree:
    """A sentence's arcs while they are checked and changed. Lists are indexed by word id, and 0 is the root."""

    def __init__(
        self, arcs: Sequence[Arc], forms: Sequence[str], auxiliaries: Auxiliaries | None, language: str | None
    ) -> None:
        self.language = language
        self.arcs = [_ROOT, *arcs]
        self.forms = ["", *forms]
        self.relations = [arc.relation.partition(":")[0] for arc in self.arcs]
        self.children: list[list[int]] = [[] for _ in self.arcs]
        for word, arc in enumerate(arcs, 1):
            self.children[arc.head].append(word)
        self.auxiliaries = auxiliaries or Auxiliaries()
        self.exempt: set[int] = set()
        """The words that the lists of auxiliaries do not apply to."""
        self.changed = False

    def replace(self, word: int, arc: Arc) -> None:
        if arc.head != (old_head := self.arcs[word].head):
            self.children[old_head].remove(word)
            self.children[arc.head].append(word)
        self.arcs[word], self.relations[word], self.changed = arc, universal(arc.relation), True

    def set_feature(self, word: int, name: str, value: str) -> None:
        arc = self.arcs[word]
        others = [feature for feature in split_features(arc.feats) if not feature.startswith(f"{name}=")]
        self.replace(word, arc._replace(feats="|".join(sorted([*others, f"{name}={value}"], key=str.lower))))

    @cached_property
    def has_features(self) -> bool:
        return any(arc.feats for arc in self.arcs)

    def dominates(self, word: int, other: int) -> bool:
        while other and other != word:
            other = self.arcs[other].head
        return other == word

    def nearest_content_word(self, word: int) -> int:
        """The word itself or its lowest ancestor that is no function word, and so may have any dependent."""
        while self.relations[word] in _CHILDREN and self.arcs[word].head:
            word = self.arcs[word].head
        return word

    def fault(self, word: int) -> tuple[int, ...]:
        """If the word's arc breaks a rule, the words of which any one could be changed to mend it. Otherwise ()."""
        arc, relation = self.arcs[word], self.relations[word]
        head = arc.head
        if (
            (external_tag(arc) or arc.upos) not in TAGS[relation]
            or (arc.upos == "PUNCT" and relation not in ("punct", "root"))
            or (relation == "root") != (head == 0)
            or (head > word and relation in _HEAD_FIRST)
            or ((arc.upos == "AUX" or relation == "cop") and not self.is_listed(word))
            or (relation == "goeswith" and not self._continues_head(word))
        ):
            return (word,)
        if self.relations[head] in _CHILDREN and not self._may_modify_function_word(word):
            return word, head
        if relation == "obl" and self._heads_nominal(head) and self.language not in _OBL_UNDER_NOMINALS:
            return word, head
        if relation == "fixed" and (external_tag(self.arcs[head]) or self.arcs[head].upos) == "PROPN":  # names are flat
            return word, head
        if role := _sole_role(arc.relation):
            for sibling in self.children[head]:
                if sibling != word and _sole_role(self.arcs[sibling].relation) == role:
                    return word, sibling
        return ()

    def is_listed(self, word: int) -> bool:
        """False for an auxiliary or a copula whose lemma the language's list lacks."""
        arc, relation, (aux, cop) = self.arcs[word], self.relations[word], self.auxiliaries
        if arc.lemma is None or word in self.exempt:
            return True
        if arc.upos == "AUX" and aux is not None and arc.lemma not in aux:
            return False
        return relation != "cop" or cop is None or arc.lemma in cop

    def _continues_head(self, word: int) -> bool:
        """Whether a part of a wrongly divided word follows the first part, with only other parts between them."""
        head = self.arcs[word].head
        return word == head + 1 or (self.relations[word - 1] == "goeswith" and self.arcs[word - 1].head == head)

    def _may_modify_function_word(self, word: int) -> bool:
        arc, relation = self.arcs[word], self.relations[word]
        head_relation = self.relations[arc.head]
        if relation in _CHILDREN[head_relation]:
            return True
        if head_relation == "punct":
            return relation == "punct" and self.language in NESTED_PUNCTUATION
        if relation == "advmod" and arc.upos in ("ADV", "PART") and "Polarity=Neg" in (arc.feats or ""):
            return head_relation not in ("goeswith", "fixed")
        possessive = head_relation == "det" and "Poss=Yes" in (self.arcs[arc.head].feats or "")
        return possessive and relation in _POSSESSOR_CHILDREN

    def _heads_nominal(self, word: int) -> bool:
        """Whether the word heads a noun phrase and not a clause, so that its modifiers are `nmod` and not `obl`."""
        return self.arcs[word].upos in _NOMINAL_TAGS and self.relations[word] in _NOMINAL_RELATIONS
