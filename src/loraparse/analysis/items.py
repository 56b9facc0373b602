"""What each stage is asked, and what it answers, whatever the format."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

from loraparse.corpus.text import Piece

_Row = TypeVar("_Row", bound=tuple[Any, ...])


def build(kind: type[_Row], columns: Sequence[Iterable[Any]]) -> list[_Row]:
    """Named tuples from a column for each of their fields, three times as fast as calling `kind` for each."""
    return list(map(tuple.__new__, repeat(kind), zip(*columns, strict=False)))


class Passage(NamedTuple):
    """LS's input: a paragraph, or a window of one."""

    pieces: Sequence[Piece]
    languages: Sequence[str]
    """The languages to choose among."""


class Variety(NamedTuple):
    """A language, or a written standard of one that has a treebank of its own."""

    language: str
    treebank: str = ""


class Evidence(NamedTuple):
    """Each piece's language scores. A span's logits are their sum, divided by the square root of their number."""

    varieties: Sequence[Variety]
    scores: Any
    """An array [pieces, varieties]."""


class Sentences(NamedTuple):
    """LS's answer: where a passage's sentences start, and its language."""

    languages: dict[str, float]
    """Log-probabilities for the whole passage, unless there is `evidence`."""
    starts: list[int]
    """The pieces, after the first, at which a sentence starts."""
    treebank: str = ""
    """In a gold answer, the treebank of a variety that is to be told from the rest of its language."""
    evidence: Evidence | None = None
    odds: Any = None
    """If the format has them, an array with each piece's log-odds of starting a sentence."""


class SentenceText(NamedTuple):
    """WX's input: one sentence."""

    language: str
    text: str
    """The text that the pieces' offsets index."""
    pieces: Sequence[Piece]
    treebank: str = ""
    """Whose conventions to follow, where a model knows several for the language."""
    tagged: bool = True
    """Whether tags are wanted. They are not if UD will give them."""


class Segment(NamedTuple):
    """One token in WX's answer, with its words."""

    start: int
    end: int
    words: tuple[str, ...]
    xpos: tuple[str, ...]
    confidence: float = 1.0
    """The probability that this is a token, with these words."""


class Words(NamedTuple):
    """UD's input: one sentence's words."""

    language: str
    text: str
    forms: Sequence[str]
    tags: Sequence[str | None] = ()
    """The universal tags that came with the input. Only a baseline that was trained on gold tags reads them."""
    treebank: str = ""
    """Whose conventions to follow, where a model knows several for the language."""
    required_tags: Sequence[tuple[int, Sequence[str | None]]] = ()
    """The index of each word whose UPOS the user's lexicon gives, with the tags that it allows."""


class Arc(NamedTuple):
    """One word's analysis in UD's answer."""

    upos: str
    head: int
    relation: str
    confidence: float = 1.0
    lemma: str | None = None
    feats: str | None = None
    xpos: str | None = None
