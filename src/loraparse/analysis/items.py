"""What each stage is asked, and what it answers, whatever the format."""

from collections.abc import Sequence
from typing import NamedTuple

from loraparse.corpus.text import Piece


class Passage(NamedTuple):
    """LS is asked about a paragraph, or a window of one."""

    pieces: Sequence[Piece]
    languages: Sequence[str]
    """Those to choose among."""


class Sentences(NamedTuple):
    """LS answers."""

    languages: dict[str, float]
    """Log-probabilities."""
    starts: list[int]
    """The pieces, after the first, at which a sentence starts."""


class Line(NamedTuple):
    """WX is asked about one sentence."""

    language: str
    text: str
    """The text that the pieces' offsets index."""
    pieces: Sequence[Piece]


class Segment(NamedTuple):
    """WX answers with one of these for each token."""

    start: int
    end: int
    words: tuple[str, ...]
    xpos: tuple[str, ...]


class Words(NamedTuple):
    """UD is asked about one sentence's words."""

    language: str
    text: str
    forms: Sequence[str]
    tags: Sequence[str | None] = ()
    """The universal tags that came with the input. Only a baseline that was trained on gold tags reads them."""


class Arc(NamedTuple):
    """UD answers with one of these for each word."""

    upos: str
    head: int
    relation: str
    confidence: float = 1.0
