"""Telling a line break that ends a sentence from one that only wraps a paragraph."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from loraparse.corpus.text import LINE_BREAK, SOFT_HYPHEN, Piece, normalize

LineBreaks = Literal["auto", "space", "boundary"]

_BULLET = regex.compile(r"[•◦▪▫■□●○‣⁃➢➤►▶✓✔☐☑・]")
_MAYBE_BULLET = regex.compile(r"(?P<sign>[-*+–]|#{1,6})\s|\(?(?P<number>[0-9]{1,2})[.)]\s|\(?(?P<letter>[a-z])\)\s")
_SPEAKER = regex.compile(
    r"\[?[0-9][-0-9/.,: ]{3,19}(?<=:[0-9]{2} ?)|<[^\s>]{1,20}> |[\p{L}@][\w.-]{0,19}(?: \p{Lu}\w{0,19})?: "
)
_FIRST_WORD = regex.compile(r"[^ \t]+")
_BREAKS_ANYWHERE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u30ff\uff01-\uff60]")
_NARROWEST, _WIDEST = 40, 200  # nearly all prose is wrapped at a width between these
_RAGGED = 0.8  # in a proportional font, a full line can have this share of the longest one's characters
_BROKEN_BY_HAND = 0.6
_LIST_REACH = 4  # lines between one item's start and the next


class _TextLine(NamedTuple):
    first: int
    """The index of the line's first piece."""
    text: str
    width: int
    """The line's length, with its indentation."""


def ending_breaks(text: str, paragraph: Sequence[Piece], mode: LineBreaks = "auto") -> list[int]:
    """The pieces of a paragraph that follow a line break which ends a sentence."""
    if mode == "space" or not LINE_BREAK.search(text, paragraph[0].start, paragraph[-1].end):
        return []
    lines = _lines(text, paragraph)
    verdicts = [True] * (len(lines) - 1) if mode == "boundary" else _judge(lines)
    firsts = (line.first for line, ends in zip(lines[1:], verdicts, strict=True) if ends)
    return [first for first in firsts if not text.startswith(SOFT_HYPHEN, paragraph[first - 1].end)]


def list_mark(text: str, start: int) -> int:
    """Where the bullet or number that stands at `start` ends. Without one, that is `start`."""
    found = _BULLET.match(text, start) or _MAYBE_BULLET.match(text, start)
    return found.end() if found else start


def _lines(text: str, pieces: Sequence[Piece]) -> list[_TextLine]:
    before = text[max(0, pieces[0].start - _WIDEST) : pieces[0].start]
    starts = [(0, len(before) - len(before.rstrip(" \t")))]
    for index, (previous, piece) in enumerate(pairwise(pieces), 1):
        if previous.end < piece.start and len(parts := LINE_BREAK.split(text[previous.end : piece.start])) > 1:
            starts.append((index, len(parts[-1])))
    lines = []
    for (first, indent), (end, _) in pairwise([*starts, (len(pieces), 0)]):
        content = normalize(text[pieces[first].start : pieces[end - 1].end])
        lines.append(_TextLine(first, content, indent + len(content)))
    return lines


def _judge(lines: list[_TextLine]) -> list[bool]:
    """Whether each break ends a sentence."""
    # A line of one word may be longer than the width, since nothing could break it.
    width = max((line.width for line in lines if _needed(line.text) < len(line.text)), default=_NARROWEST)
    reaches = [line.width + _room_for(line, following) for line, following in pairwise(lines)]
    initials = [line.text[0] for line in lines[1:]]
    # In prose that starts with a capital and ends with a stop, a small letter says more than a line's length.
    prose = lines[0].text[0].isupper() and lines[-1].text.endswith((".", "!", "?"))
    shares = (_BROKEN_BY_HAND if prose and initial.islower() else _RAGGED for initial in initials)
    nearly_full = [reach > share * width for reach, share in zip(reaches, shares, strict=True)]
    before_lower_case = [full for full, initial in zip(nearly_full, initials, strict=True) if initial.islower()]
    # A small letter shows that a sentence goes on, unless this writer also starts sentences with one.
    carried_over = before_lower_case and all(before_lower_case) and any(line.text[0].isupper() for line in lines)
    even = width >= _NARROWEST and len(reaches) > 3 and sum(nearly_full) >= 0.8 * len(reaches)
    capitalised = all(map(str.isupper, initials))
    wrapped = carried_over or (even and not capitalised)
    short = [not full if wrapped else reach <= width for reach, full in zip(reaches, nearly_full, strict=True)]
    items = _list_items(lines)
    # In a list, the longest entries look full too. Their breaks follow the others'.
    mostly_short = sum(short) > 1 and 2 * sum(short) >= len(short) and not any(items)
    headlines = capitalised and (width < _NARROWEST or (any(short) and len(short) > 2 and not any(items)))
    listed = not wrapped and (mostly_short or headlines)
    breaks = zip(lines, short, items[1:], strict=False)
    return [listed or fits or item or line.width > _WIDEST for line, fits, item in breaks]


def _needed(line: str) -> int:
    """The length of the line's first unbreakable part."""
    word = _FIRST_WORD.match(line)
    return 1 if not word or _BREAKS_ANYWHERE.search(word.group()[:-1]) else word.end()


def _room_for(line: _TextLine, following: _TextLine) -> int:
    """The width that the following line's first word would have taken on this line."""
    if _BREAKS_ANYWHERE.match(line.text[-1]) and _BREAKS_ANYWHERE.match(following.text):
        return 2  # a closing mark may not start a line
    word = _FIRST_WORD.match(following.text)
    return 1 + (word.end() if word else 0)


def _list_items(lines: list[_TextLine]) -> list[bool]:
    """Whether a line starts a list's item. Wrapped prose can start with a dash or a number, so one must recur."""
    marks = [_MAYBE_BULLET.match(line.text) for line in lines]
    items = [bool(_BULLET.match(line.text)) for line in lines]
    turns = [bool(_SPEAKER.match(line.text)) for line in lines]
    if sum(turns) >= max(2, len(lines) / 2):  # a chat
        return turns
    for index, mark in enumerate(marks):
        for later in range(index + 1, min(len(lines), index + 1 + _LIST_REACH)) if mark else ():
            if (other := marks[later]) and mark and _follows(mark, other):
                items[index] = items[later] = True
        if mark and index and lines[index - 1].text.endswith(":"):
            items[index] = True
    return items


def _follows(first: regex.Match[str], second: regex.Match[str]) -> bool:
    if first["number"] and second["number"]:
        return int(second["number"]) == int(first["number"]) + 1
    if first["letter"] and second["letter"]:
        return ord(second["letter"]) == ord(first["letter"]) + 1
    return bool(first["sign"]) and first["sign"] == second["sign"]
