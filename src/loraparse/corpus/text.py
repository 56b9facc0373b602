"""The text rules: how raw text becomes paragraphs, pieces and graphemes, and what the model sees of them.

Trained weights depend on these rules, so a model's manifest records `VERSION`. Offsets always index the text as given.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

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
_CACHED_RUN = 24
_SHOWN_AT_EACH_END = 16
_SHOWN_OF_GRAPHEME = 12
_SHOWN_OF_WORD = 12  # at each end: the middle of an address or a long compound says little about its syntax


def _compile(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.V1)


def _run_of(characters: str) -> str:
    """Graphemes that start with one of `characters`. Of the invisible ones, only a zero-width space breaks the run."""
    grapheme = rf"(?=[{characters}--{_SPACELESS}])\X"
    return rf"{grapheme}(?:[{_INVISIBLE}--\u200b]*+{grapheme})*+"


_GRAPHEME = _compile(rf"(?!{_INVISIBLE})\X")
LETTER = rf"[[\p{{L}}\p{{Nd}}]--{_SPACELESS}]"
# It ends at a letter, a digit or a slash, so that the punctuation after it is the sentence's.
ADDRESS_TAIL = rf"(?:[-._~:?#@!$&*+,;=%]*+(?=/|{LETTER})\X)++"
_ADDRESS = rf"https?://{ADDRESS_TAIL}"
_REPEATED = r"([!-~&&\p{P}]|[=+~<>^|])\1+(?=\1)\X"  # an ellipsis or a ruled line
_PIECE = _compile("|".join([_ADDRESS, _REPEATED, _run_of(r"\p{L}"), _run_of(r"\p{Nd}"), _GRAPHEME.pattern]))
_PIECE_OR_DATA = _compile(rf"(?:(?=[!-~])\X){{{_LONGEST_RUN + 1},}}+|{_PIECE.pattern}")
_UNBROKEN = _compile(rf"[^{_SPACE}]+")
_GAP = _compile(rf"[{_SPACE}{_INVISIBLE}]+")
_HAS_SPACE = _compile(_SPACE)
_IS_SPACELESS = _compile(_SPACELESS)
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
    for run in _UNBROKEN.finditer(text, start, end):
        offset, raw = run.start(), run.group()
        for first, last, shown in _split_short_run(raw) if len(raw) <= _CACHED_RUN else _split_run(raw):
            spaced = (
                bool(pieces) and pieces[-1].end < offset + first and separates(text, pieces[-1].end, offset + first)
            )
            pieces.append(Piece(offset + first, offset + last, shown, spaced))
    return pieces


def _split_run(raw: str) -> list[tuple[int, int, str]]:
    pattern = _PIECE if len(raw) <= _LONGEST_RUN else _PIECE_OR_DATA
    return [(*match.span(), _show_piece(match.group())) for match in pattern.finditer(raw)]


_split_short_run = lru_cache(maxsize=1 << 14)(_split_run)


@lru_cache(maxsize=1 << 14)
def _show_piece(raw: str) -> str:
    if raw.isalpha() and len(raw) <= _SHOWN_OF_GRAPHEME:
        return unicodedata.normalize("NFC", raw)
    return "".join(grapheme.shown for grapheme in _graphemes(raw, 0))


def split_paragraphs(text: str) -> Iterator[list[Piece]]:
    """The pieces of each paragraph. Blank lines separate paragraphs."""
    paragraph: list[Piece] = []
    for piece in split_pieces(text):
        if piece.space_before and has_blank_line(text[paragraph[-1].end : piece.start]):
            yield paragraph
            paragraph = []
        paragraph.append(piece)
    if paragraph:
        yield paragraph


def split_graphemes(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """The smallest spans between which a token may end: graphemes, but for the unseen middle of a long piece."""
    graphemes: list[Piece] = []
    for piece in pieces:
        first, *rest = _graphemes(text[piece.start : piece.end], piece.start)
        graphemes += [first._replace(space_before=piece.space_before), *rest]
    return graphemes


def _graphemes(raw: str, offset: int) -> list[Piece]:
    found = [
        Piece(offset + match.start(), offset + match.end(), _show_grapheme(match.group()), False)
        for match in _GRAPHEME.finditer(raw)
    ]
    head, tail = _count_shown(found), len(found) - _count_shown(found[::-1])
    if head < tail:
        found[head - 1 : tail] = [found[head - 1]._replace(end=found[tail - 1].end)]
    return found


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
    shown = word if word.isascii() and word.isalnum() else show(split_pieces(word)) or "_"
    return shown if len(shown) <= 2 * _SHOWN_OF_WORD else shown[:_SHOWN_OF_WORD] + shown[-_SHOWN_OF_WORD:]


def normalize(text: str) -> str:
    """NFC, with a white square for what valid CoNLL-U cannot hold: a lone surrogate or the replacement character."""
    return unicodedata.normalize("NFC", _UNWRITABLE.sub("\u25a1", text))


def to_form(raw: str) -> str:
    """A token's text as CoNLL-U's FORM needs it: NFC, with one space or none for each inner run of white space."""

    def close(gap: regex.Match[str]) -> str:
        return " " * separates(raw, *gap.span()) if _HAS_SPACE.search(gap.group()) else gap.group()

    return raw if raw.isascii() and raw.isalnum() else normalize(_GAP.sub(close, raw))


def visible(text: str) -> str:
    """The text without white space and invisible characters."""
    return _GAP.sub("", text)
