"""Sentences in the course of analysis. The stages fill in drafts, and `writing` turns those into a document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from loraparse.analysis.items import Arc, Segment
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.text import Piece, normalize, split_pieces, visible
from loraparse.corpus.wholes import whole_spans
from loraparse.stages.base import Stage

PROVISIONAL = "# tokens = provisional"
"""The comment of a sentence whose tokens were only cut at spaces, since the run stopped before WX."""


def lacks_words(sentence: Sentence) -> bool:
    """Whether a given sentence has no tokens, or only provisional ones."""
    return not sentence.tokens or PROVISIONAL in sentence.comments


@dataclass(slots=True)
class Draft:
    source: str
    """The text that the offsets of `pieces` and `segments` index: the document's, or a given sentence's."""
    pieces: Sequence[Piece] = ()
    """Empty if the sentence came with its words."""
    wholes: Sequence[range] = ()
    """The runs of pieces that must each be one token."""
    given: Sentence | None = None
    """The sentence as it came with the input, if it did."""
    language: str | None = None
    language_confidence: float | None = None
    treebank: str = ""
    """The treebank whose conventions to follow, if not the language's default."""
    stand_in: str | None = None
    """The language as which the sentence is parsed by a stage that lacks its own and is not cross-lingual."""
    divided: bool = False
    segments: list[Segment] = field(default_factory=list)
    """The tokens, with their words."""
    arcs: list[Arc] = field(default_factory=list)
    """One for each word."""

    @classmethod
    def of(cls, sentence: Sentence) -> "Draft":
        """The draft of a sentence that came with the input."""
        draft = cls(sentence.text, given=sentence, language=sentence.language, treebank=sentence.get("treebank") or "")
        draft.language_confidence, draft.stand_in = sentence.language_confidence, sentence.get("parsed_as")
        draft.divided = sentence.divided
        if lacks_words(sentence):
            draft.pieces = split_pieces(sentence.text)
            draft.wholes = whole_spans(sentence.text, draft.pieces) if draft.pieces else ()
        else:
            offset = sentence.start_char
            draft.segments = [
                Segment(t.start_char - offset, t.end_char - offset, tuple(normalize(w.text) for w in t.words), ())
                for t in sentence.tokens
            ]
        return draft

    @property
    def text(self) -> str:
        if self.given:
            return self.source
        parts: Sequence[Segment | Piece] = self.segments or self.pieces
        return self.source[parts[0].start : parts[-1].end]

    @property
    def forms(self) -> list[str]:
        return [form for segment in self.segments for form in segment.words]

    def language_for(self, stage: Stage[Any, Any]) -> str:
        """The language in which the stage should take the sentence."""
        if self.language and (stage.cross_lingual or self.language in stage.languages):
            return self.language
        return self.stand_in if self.stand_in and self.stand_in in stage.languages else stage.languages[0]


@dataclass(slots=True)
class DocumentDraft:
    document: Document
    sentences: list[Draft]
    is_raw: bool
    """Whether the document is text without sentences, for LS to split."""
    lacks_words: bool
    possible: list[str] | None = None
    """The languages that the user allows for the document. `None` allows any."""

    @classmethod
    def of(cls, document: Document) -> "DocumentDraft":
        drafts = list(map(Draft.of, document.sentences))
        is_raw = not drafts and bool(visible(document.text[:100]) or visible(document.text))
        return cls(document, drafts, is_raw, is_raw or not all(draft.segments for draft in drafts))
