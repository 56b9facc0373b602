"""Cutting a long text into parts that are parsed one by one, at the places where a cut changes the parse least."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from loraparse.corpus.document import Document
from loraparse.corpus.text import MAX_CHARACTERS, visible
from loraparse.jobs.lines import InputLine, Problem

PART_CHARACTERS = 20_000

OVERRUN = 80_000
"""How far a paragraph may run past the end of its part before it is cut."""

_GAP = r"[ \t\r\n\u3000]"
_NEXT = r"(?=[^\s\p{M}\p{Cf}])"
_SENTENCE_END = regex.compile(
    rf"""(?:(?P<wide>[。！？])[」』）”]*+{_GAP}*+|(?P<stop>\p{{STerm}})["'’”»)]*+{_GAP}++)"""
    rf"(?=[^\s\p{{M}}\p{{Cf}}\p{{STerm}}\p{{Pe}}\p{{Pf}},;:、と])"
)
_WORD_BEFORE = regex.compile(r"(?r)(?<=\s)[\p{Ll}\p{Lo}\p{M}]+")
_DETACHED = regex.compile(r"(?<=\p{L}\s)")  # as in text that is already tokenized
_SHORT_WORD, _PLAIN_WORD = 3, 7  # letters: most abbreviations are short, and hardly any is as long as a plain word
_LAST_RESORTS = [
    regex.compile(rf"(?<=[^\s\xad-])[ \t]*+[\r\n]{_GAP}*+{_NEXT}"),
    regex.compile(rf"(?<=\S){_GAP}++{_NEXT}"),
    regex.compile(r"(?<=[\p{Lo}\p{P}\p{So}])(?=[[\p{Lo}\p{Extended_Pictographic}]&&\p{GCB=Other}])", regex.V1),
]


class Stretch(NamedTuple):
    """The text of one part."""

    text: str
    offset: int
    starts_paragraph: bool


class _Sureness(NamedTuple):
    """The evidence that a sentence ends at a place. The fields are compared in order, the strongest first."""

    after_long_word: bool
    before_capital: bool
    ends_line: bool
    letters: int


def find_cut(text: str, start: int, end: int) -> int | None:
    """The best place for a cut in `text[start:end]`.

    That is the surest end of a sentence, or else a line break, a space, or the edge of a character in a script without
    spaces. There is none inside one long token.
    """
    best = max(_SENTENCE_END.finditer(text, start, end), key=_sureness, default=None)
    if best and ((sureness := _sureness(best)).after_long_word or sureness.before_capital):
        return best.end()
    found = (pattern.search(text, start, end) for pattern in _LAST_RESORTS)
    return next((match.end() for match in found if match), None)


def _sureness(end: regex.Match[str]) -> _Sureness:
    """How surely a sentence ends here. A full stop after a short or capitalized word may be an abbreviation's."""
    text = end.string
    word = _WORD_BEFORE.match(text, max(0, end.start() - 40), end.start())
    letters = min(len(word[0]), _PLAIN_WORD) if word else 0
    stands_apart = _DETACHED.match(text, end.start())
    if end["wide"] or end["stop"] not in ".!?" or stands_apart:
        letters = _PLAIN_WORD
    opens = text[end.end()].isalpha() and not text[end.end()].islower()
    ends_line = "\n" in end[0] or "\r" in end[0]  # a cut inside a wrapped line would leave one that looks unwrapped
    return _Sureness(letters > _SHORT_WORD, opens and letters > 1, ends_line and letters > _SHORT_WORD, letters)


class Cutter:
    """Gathers one input's lines into parts of about `size` characters, which end where a paragraph does."""

    def __init__(self, name: str, size: int, *, at_any_line: bool = False) -> None:
        self._name, self._size, self._at_any_line = name, size, at_any_line
        self._held: list[str] = []
        self._length = self._offset = 0
        self._most = size + OVERRUN
        self._has_words = False
        self._starts_paragraph = True

    def __call__(self, lines: Iterable[InputLine]) -> Iterator[Stretch | Problem]:
        after_blank, refused_line = False, 0
        for line in lines:
            if line.problem or line.number == refused_line:
                yield from self._leave_out(line.size, after_blank)
                if line.problem:
                    yield line.problem
                continue
            filled = line.text[:1].isalnum() or bool(visible(line.text))
            may_end = filled and self._has_words and (after_blank or self._at_any_line)
            if may_end and self._length + line.size > self._size:
                yield self._take(self._length, after_blank)
            self._held.append(line.text)
            self._length += line.size
            self._has_words |= filled
            after_blank = not filled and self._is_whole(line)
            if not self._at_any_line:
                yield from self._cut_paragraph()
            if self._length > MAX_CHARACTERS:
                yield from self._refuse(line)
                refused_line = line.number
        if self._held or not self._offset:
            yield self._take(self._length, True)

    def _is_whole(self, line: InputLine) -> bool:
        """Whether the line that was just added is more than the end of a long one."""
        return line.ended and (len(self._held) < 2 or self._held[-2].endswith(("\n", "\r")))

    def _cut_paragraph(self) -> Iterator[Stretch]:
        while self._length > self._most:
            self._held = ["".join(self._held)]
            if cut := find_cut(self._held[0], self._size, self._most):
                yield self._take(cut, False)
            elif self._most < MAX_CHARACTERS:
                self._most = min(2 * self._most, MAX_CHARACTERS)
            else:
                return

    def _refuse(self, line: InputLine) -> Iterator[Stretch | Problem]:
        """Report a line that has no place for a cut, and keep the lines before it."""
        text = "".join(self._held)
        before = text[: -line.size]
        if start := max(before.rfind("\n"), before.rfind("\r")) + 1:
            yield self._take(start, False)
        self._take(self._length, False)
        yield Problem(
            f"{self._name}, line {line.number}: the line has about {MAX_CHARACTERS:,} characters without a break, "
            "which is the limit. Split it into several."
        )

    def _leave_out(self, characters: int, after_blank: bool) -> Iterator[Stretch]:
        if self._held:
            yield self._take(self._length, after_blank)
        self._offset += characters

    def _take(self, length: int, ends_paragraph: bool) -> Stretch:
        text = "".join(self._held)
        taken, rest = Stretch(text[:length], self._offset, self._starts_paragraph), text[length:]
        self._held, self._length, self._has_words = [rest] if rest else [], len(rest), bool(rest)
        self._offset += length
        self._most, self._starts_paragraph = self._size + OVERRUN, ends_paragraph
        return taken


def mark_cut(document: Document) -> None:
    """Add `SpaceAfter=No` to a part that was cut in a script without spaces. A reader would otherwise add a space."""
    if document.part and len(document.text) >= PART_CHARACTERS and document.sentences:
        last = document.sentences[-1].tokens[-1]
        misc = last.misc or ""
        if misc.endswith(f":{document.part.offset + len(document.text)}") and "SpaceAfter=No" not in misc:
            last.misc = f"SpaceAfter=No|{misc}"
