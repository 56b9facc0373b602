"""The text rules: how raw text becomes paragraphs, pieces and graphemes, and what the model sees of them.

Trained weights depend on these rules, so a model's manifest records `VERSION`. Offsets always index the text as given.
"""

import unicodedata
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate, islice, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import regex

from loraparse.errors import LoraparseError

VERSION = 1

MAX_CHARACTERS = 20_000_000
"""The longest document. One is analysed in memory, whole."""

SOFT_HYPHEN = "\u00ad"

_SPACE = r"[\p{Z}\p{Cc}]"  # control characters separate words, as white space does
_INVISIBLE = r"[\p{Cf}--\p{GCB=Prepend}]"  # the signs that span an Arabic number are format characters, but visible
_SPACELESS = (
    r"[\p{Han}\p{Bopomofo}\p{Hiragana}\p{Katakana}\p{Yi}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u30ff\uff01-\uff9f]"
)
_LONGEST_RUN = 256  # a longer unbroken run of ASCII is data, not language, and stays in one piece
_LONGEST_UNBROKEN = 50_000  # so is a longer one of any characters, unless its script is written without spaces
_MOST_REPEATS = 2000  # of a group in a regular expression, since each repeat takes memory. A longer piece is cut.
_CACHED_RUN = 24
_SHOWN_AT_EACH_END = 16
_SHOWN_OF_GRAPHEME = 12
_SHOWN_OF_WORD = 12  # at each end: the middle of an address or a long compound says little about its syntax


def _compile(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.V1)


# `\X` counts back through a whole run of flags to pair their letters, so a flag is matched without it.
_CLUSTER = r"(?:\p{GCB=RI}{1,2}+[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*+|\X)"


def _run_of(characters: str) -> str:
    """Graphemes that start with one of `characters`. Of the invisible ones, only a zero-width space breaks the run."""
    stretch = rf"[{characters}--{_SPACELESS}]*(?=[{characters}--{_SPACELESS}])\X"
    return rf"{stretch}(?:[{_INVISIBLE}--\u200b]*+{stretch}){{0,{_MOST_REPEATS}}}+"


_GRAPHEME = _compile(rf"(?!{_INVISIBLE}){_CLUSTER}")
LETTER = rf"[[\p{{L}}\p{{Nd}}]--{_SPACELESS}]"
# An address ends at a letter, a digit or a slash, so that the punctuation after it is the sentence's.
ADDRESS_TAIL = rf"(?:[-._~:?#@!$&*+,;=%]*+[/{LETTER}]*(?=/|{LETTER})\X){{1,{_MOST_REPEATS}}}+"
_ADDRESS = rf"https?://{ADDRESS_TAIL}"
_REPEATABLE = r"([!-~&&\p{P}]|[=+~<>^|])"
_REPEATED = rf"{_REPEATABLE}\1+(?=\1)\X"  # an ellipsis or a ruled line
_PIECE = _compile("|".join([_ADDRESS, _REPEATED, _run_of(r"\p{L}"), _run_of(r"\p{Nd}"), _GRAPHEME.pattern]))
_DATA = _compile(rf"[!-~]{{{_LONGEST_RUN},}}(?=[!-~])\X")
_PIECE_OR_DATA = _compile(f"{_DATA.pattern}|{_PIECE.pattern}")
# In simple text, each character is a grapheme that the model sees as it is, and no piece is an address or a line.
_NOT_SIMPLE = _compile(
    rf"[[^\p{{GCB=Other}}\p{{GCB=LV}}\p{{GCB=LVT}}]\p{{C}}\p{{Z}}\p{{M}}\ufffd]|://|{_REPEATABLE}\1\1"
)
_SIMPLE_PIECE = _compile(rf"[\p{{L}}--{_SPACELESS}]+|[\p{{Nd}}--{_SPACELESS}]+|.")
_UNBROKEN = _compile(rf"[^{_SPACE}]+")
_BROKEN_GAP = _compile(rf"[\n\r\x85\u2028\u2029][{_SPACE}]*")
_MANY_MARKS = _compile(r"[\P{ccc=0}\u0f73\u0f75\u0f81]{32,}")  # those three decompose into combining marks
_GAP = _compile(rf"[{_SPACE}{_INVISIBLE}]+")
_HAS_SPACE = _compile(_SPACE)
_IS_SPACELESS = _compile(_SPACELESS)
_SPACELESS_LETTER = _compile(rf"[\p{{L}}&&{_SPACELESS}]")
LINE_BREAK = _compile(r"\r\n|[\n\r\x85\u2028]")
_UNSEEN = _compile(rf"[{_INVISIBLE}--\p{{GCB=Extend}}--\p{{GCB=ZWJ}}]")
_UNWRITABLE = _compile(r"[\p{Cs}\ufffd]")
_PLAIN_QUOTES = str.maketrans("’“”", '\'""')  # most treebanks have few curly ones, and most real text has many


class Piece(NamedTuple):
    """A web address, a run of letters, digits or one repeated sign, or one grapheme, as in scripts without spaces."""

    start: int
    end: int
    shown: str
    """What the model sees: NFC, with plain quotes, no invisible characters, and only the two ends if it is long."""
    space_before: bool


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LoraparseError(
            f"A document has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it into several."
        )


def is_spaceless(character: str) -> bool:
    """Whether the character belongs to a script that is written without spaces between words."""
    return bool(_IS_SPACELESS.match(character))


def has_spaceless(text: str) -> bool:
    return not text.isascii() and bool(_IS_SPACELESS.search(text))


def separates(text: str, start: int, end: int) -> bool:
    """Whether the gap `text[start:end]` counts as a space. A line break inside a word does not."""
    if end - start == 1 and text[start] == " ":
        return True
    if not _HAS_SPACE.search(text, start, end):
        return False
    if start == 0 or end == len(text):
        return True
    inside_word = text[start] == SOFT_HYPHEN or (is_spaceless(text[start - 1]) and is_spaceless(text[end]))
    return not inside_word or _line_breaks(text[start:end]) != 1


def _line_breaks(gap: str) -> int:
    return len(LINE_BREAK.findall(gap)) + 2 * gap.count("\u2029")


def has_blank_line(gap: str) -> bool:
    return gap != " " and _line_breaks(gap) > 1


def split_pieces(text: str, start: int = 0, end: int | None = None) -> list[Piece]:
    """The pieces of `text[start:end]`. Only white space and invisible characters lie between them."""
    pieces: list[Piece] = []
    previous = len(text)  # where the last piece ended; no piece starts after this first value
    for run in _UNBROKEN.finditer(text, start, end):
        offset, raw = run.start(), run[0]
        for first, last, shown in _split_short_run(raw) if len(raw) <= _CACHED_RUN else _split_run(raw):
            first += offset
            spaced = previous < first and (text[previous:first] == " " or separates(text, previous, first))
            previous = offset + last
            pieces.append(tuple.__new__(Piece, (first, previous, shown, spaced)))  # thrice as fast as Piece(...)
    return pieces


def _is_simple(raw: str) -> bool:
    return (raw.isalnum() and raw.isascii()) or (not _NOT_SIMPLE.search(raw) and unicodedata.is_normalized("NFC", raw))


def _split_run(raw: str) -> list[tuple[int, int, str]]:
    """The start, end and shown text of each piece in a run without white space."""
    if raw.isalpha() and len(raw) <= _SHOWN_OF_GRAPHEME and not has_spaceless(raw):
        return [(0, len(raw), unicodedata.normalize("NFC", raw))]
    if len(raw) > _LONGEST_UNBROKEN and not _SPACELESS_LETTER.search(raw):
        ends = _graphemes(raw, 0)
        return [(ends[0].start, ends[-1].end, "".join(grapheme.shown for grapheme in ends))] if ends else []
    has_data = len(raw) > _LONGEST_RUN and _DATA.search(raw)
    if not has_data and _is_simple(raw):
        shown = _SIMPLE_PIECE.findall(plain_quotes(raw))
        if len(raw) <= 2 * _SHOWN_AT_EACH_END or max(map(len, shown)) <= 2 * _SHOWN_AT_EACH_END:
            edges = list(accumulate(map(len, shown), initial=0))
            return list(zip(edges, edges[1:], shown, strict=False))
    pattern = _PIECE_OR_DATA if has_data else _PIECE
    return [(*match.span(), _show_piece(match.group())) for match in pattern.finditer(raw)]


_split_short_run = lru_cache(maxsize=1 << 14)(_split_run)


def _show_piece(raw: str) -> str:
    if raw.isalpha() and len(raw) <= _SHOWN_OF_GRAPHEME:
        return unicodedata.normalize("NFC", raw)
    return _show_grapheme(raw) if len(raw) == 1 else "".join(grapheme.shown for grapheme in _graphemes(raw, 0))


def piece_at(pieces: Sequence[Piece], offset: int) -> int:
    """The index of the first piece that starts at or after this offset."""
    return bisect_left(pieces, offset, key=attrgetter("start"))


def split_paragraphs(text: str) -> list[list[Piece]]:
    """The pieces of each paragraph. Blank lines separate paragraphs."""
    pieces = split_pieces(text)
    after_breaks = dict.fromkeys(piece_at(pieces, gap.end()) for gap in _BROKEN_GAP.finditer(text))
    starts = [
        index
        for index in after_breaks
        if 0 < index < len(pieces) and has_blank_line(text[pieces[index - 1].end : pieces[index].start])
    ]
    return [pieces[start:end] for start, end in pairwise([0, *starts, len(pieces)]) if pieces]


def split_graphemes(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """The smallest spans between which a token may end: graphemes, but for the unseen middle of a long piece."""
    graphemes: list[Piece] = []
    for piece in pieces:
        first, *rest = _graphemes(text[piece.start : piece.end], piece.start)
        graphemes += [first._replace(space_before=piece.space_before), *rest]
    return graphemes


def _graphemes(raw: str, offset: int) -> list[Piece]:
    """Only the ends of a long piece are looked at, since its middle is not shown."""
    opening = _GRAPHEME.finditer(raw)
    found = [_grapheme(match, offset) for match in islice(opening, _SHOWN_AT_EACH_END + 1)]
    found += [_grapheme(match, offset) for match in deque(opening, _SHOWN_AT_EACH_END)]
    head, tail = _count_shown(found), len(found) - _count_shown(found[::-1])
    if head < tail:
        found[head - 1 : tail] = [found[head - 1]._replace(end=_end_before(raw, found[tail].start - offset) + offset)]
    return found


def _end_before(raw: str, place: int) -> int:
    """The end of the grapheme before this place, which invisible characters may follow."""
    while _UNSEEN.match(raw, place - 1):
        place -= 1
    return place


def _grapheme(match: regex.Match[str], offset: int) -> Piece:
    return Piece(offset + match.start(), offset + match.end(), _show_grapheme(match[0][:_LONGEST_RUN]), False)


def _count_shown(graphemes: Sequence[Piece]) -> int:
    characters = 0
    for count, grapheme in enumerate(graphemes, 1):
        characters += len(grapheme.shown)
        if characters >= _SHOWN_AT_EACH_END:
            return count
    return len(graphemes)


@lru_cache(maxsize=1 << 14)
def _show_grapheme(raw: str) -> str:
    return raw if raw.isascii() else normalize(_UNSEEN.sub("", raw))[:_SHOWN_OF_GRAPHEME].translate(_PLAIN_QUOTES)


def plain_quotes(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN_QUOTES)


def show(pieces: Sequence[Piece]) -> str:
    """The line of text that the model sees for these pieces."""
    return "".join(" " * piece.space_before + piece.shown for piece in pieces).lstrip(" ")


def show_word(word: str) -> str:
    """What the model sees of one word. It is never empty, and never long."""
    return _show_short_word(word) if len(word) <= _CACHED_RUN else _show_word(word)


def _show_word(word: str) -> str:
    shown = (plain_quotes(word) if _is_simple(word) else show(split_pieces(word))) or "_"
    return shown if len(shown) <= 2 * _SHOWN_OF_WORD else shown[:_SHOWN_OF_WORD] + shown[-_SHOWN_OF_WORD:]


_show_short_word = lru_cache(maxsize=1 << 15)(_show_word)


def compose(text: str) -> str:
    """NFC in linear time. Python orders combining marks by insertion sort, so long runs of them are sorted first."""
    return unicodedata.normalize("NFC", text if len(text) <= _LONGEST_RUN else _MANY_MARKS.sub(_sort_marks, text))


def _sort_marks(run: regex.Match[str]) -> str:
    """The marks in canonical order. One that Python's Unicode tables lack is a starter, across which none may move."""
    marks = run[0].translate({ord(mark): unicodedata.normalize("NFD", mark) for mark in set(run[0])})
    codes = np.frombuffer(marks.encode("utf-32-le"), "<u4")
    table = np.zeros(codes.max() + 1, np.uint8)
    for mark in set(marks):
        table[ord(mark)] = unicodedata.combining(mark)
    classes = table[codes]
    return codes[np.lexsort((classes, np.cumsum(classes == 0, dtype=np.int32)))].tobytes().decode("utf-32-le")


def normalize(text: str) -> str:
    """NFC, with a white square for what valid CoNLL-U cannot hold: a lone surrogate or the replacement character."""
    return text if text.isascii() else compose(_UNWRITABLE.sub("\u25a1", text))


def to_form(raw: str) -> str:
    """A token's text as CoNLL-U's FORM needs it: NFC, with one space or none for each inner run of white space."""
    if raw.isprintable() and " " not in raw and "\ufffd" not in raw and unicodedata.is_normalized("NFC", raw):
        return raw
    return normalize(_GAP.sub(partial(_close_gap, raw), raw))


def _close_gap(raw: str, gap: regex.Match[str]) -> str:
    return " " * separates(raw, *gap.span()) if _HAS_SPACE.search(gap.group()) else gap.group()


def visible(text: str) -> str:
    """The text without white space and invisible characters."""
    return _GAP.sub("", text)
