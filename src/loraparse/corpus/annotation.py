"""What Universal Dependencies allows in a tree, and checks of a file's sentences against that."""

import re
from functools import lru_cache

from loraparse.corpus.document import Sentence
from loraparse.corpus.trees import find_fault
from loraparse.errors import ConlluError

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ",
    "SYM", "VERB", "X",
)  # fmt: skip
RELATIONS = (
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop", "csubj",
    "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "mark", "nmod",
    "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
)  # fmt: skip
UNKNOWN_FEATS = "?"
"""In training, the FEATS of a word whose features are not annotated, as opposed to one that has none."""
_FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*")
_RELATION = re.compile(rf"({'|'.join(RELATIONS)})(:[a-z]+)?")


def universal(relation: str) -> str:
    """The relation without its subtype."""
    return relation.partition(":")[0]


def check_tree(sentence: Sentence, source: str) -> None:
    """Refuse a sentence whose heads are not one tree."""
    words = sentence.words
    for word in words:
        if word.head is None:
            raise ConlluError(source, word.line, f"word {word.id} has no HEAD, and a whole tree is needed.")
    if fault := find_fault([word.head or 0 for word in words]):
        raise ConlluError(source, words[fault[0] - 1].line, f"{fault[1]}.")


def check_labels(sentence: Sentence, source: str) -> None:
    """Refuse labels that a model must not learn, because its output would not be valid."""
    for word in sentence.words:
        relation = word.deprel or "_"
        if word.upos not in UPOS:
            problem = f"UPOS is {word.upos or '_'!r}. Use one of {', '.join(UPOS)}."
        elif not _RELATION.fullmatch(relation):
            problem = f"DEPREL is {relation!r}. Use a universal relation, with at most one lower-case subtype."
        elif (universal(relation) == "root") != (word.head == 0):
            problem = f"DEPREL is {relation!r} with HEAD {word.head}, but 'root' goes with HEAD 0, and only with it."
        else:
            continue
        raise ConlluError(source, word.line, problem)


def check_xpos(sentence: Sentence, source: str) -> None:
    for word in sentence.words:
        if word.xpos and word.xpos.split() != [word.xpos]:
            raise ConlluError(source, word.line, f"XPOS is {word.xpos!r}, but CoNLL-U allows no white space there.")


@lru_cache(maxsize=1 << 14)
def split_features(feats: str | None) -> tuple[str, ...]:
    """The features that valid CoNLL-U can hold, with their values in order."""
    found = (feature.partition("=") for feature in (feats or "").split("|") if _FEATURE.fullmatch(feature))
    return tuple(f"{name}={','.join(sorted(set(values.split(',')), key=str.lower))}" for name, _, values in found)
