"""Parsing the page's text in parts, so that a long text shows progress and can be cancelled.

The page sends a window of its text. The server parses the window up to the last good place for a cut, and returns the
rest, with which the page's next window starts. The server keeps nothing between the requests.
"""

from typing import NamedTuple

import regex
from pydantic import Field

from loraparse.corpus.document import CorpusPart, Document
from loraparse.corpus.text import has_blank_line, visible
from loraparse.jobs.parts import find_cut
from loraparse.schema import Schema

_SPACES = regex.compile(r"(?r)\s++")  # searched from the end


class Position(Schema):
    """Where a window starts in the page's text."""

    characters: int = Field(default=0, ge=0)
    sentences: int = Field(default=0, ge=0)
    starts_paragraph: bool = True


class Part(NamedTuple):
    """The start of a window, to be parsed now."""

    text: str
    start: Position
    ends_paragraph: bool

    def document(self) -> Document:
        return Document(self.text, part=CorpusPart(0, self.start.characters, self.start.starts_paragraph))

    def join(self, parsed: Document) -> Position:
        """Make the parsed part's CoNLL-U continue that of the earlier parts, and return where the next part starts."""
        for number, sentence in enumerate(parsed.sentences, self.start.sentences + 1):
            sentence.set("sent_id", str(number))
        if parsed.sentences and not self.ends_paragraph and not self.text[-1].isspace():
            last = parsed.sentences[-1].tokens[-1]
            last.misc = f"SpaceAfter=No|{last.misc}"
        return Position(
            characters=self.start.characters + len(self.text),
            sentences=self.start.sentences + len(parsed.sentences),
            starts_paragraph=self.ends_paragraph if self.text else self.start.starts_paragraph,
        )


def first_part(window: str, start: Position, *, is_last: bool) -> Part:
    """The window up to its last blank line, or else up to the surest sentence end in its second half.

    The part is empty if the window has no place for a cut. The page then sends a larger window.
    """
    if is_last:
        return Part(window, start, True)
    gaps = (gap for gap in _SPACES.finditer(window) if gap.end() < len(window) and has_blank_line(gap[0]))
    if (gap := next(gaps, None)) and visible(window[: gap.start()]):
        before_indent = gap.start() + len(gap[0].rstrip(" \t"))
        return Part(window[:before_indent], start, True)
    text = window[: find_cut(window, len(window) // 2, len(window)) or 0]
    return Part(text if visible(text) else "", start, False)
