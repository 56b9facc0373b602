"""Spans that stay whole whatever a model says: addresses, times, prices, hashtags and hyphenated words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from loraparse.corpus.text import ADDRESS_TAIL, LETTER, SOFT_HYPHEN, Piece, piece_at

# Country domains that are also words, as in "I left.it rained", count only with a path or a longer name.
_DOMAINS = (
    "com|org|net|edu|gov|mil|int|info|biz|app|dev|xyz|io|ai|co|tv|eu|uk|de|fr|nl|ch|cz|sk|pl|ru|ua|cn|jp|kr|br|ar|mx|pt"
    "|ca|au|nz|fi|dk|gr|tr|hu|ro|rs|hr|lt|lv|ie|il|ir|vn|th|tw|hk|za|рф"
)
_LABEL = rf"{LETTER}(?:-?+{LETTER}){{0,62}}+"
_WORD_ENDS = rf"(?![-'’:]?{LETTER})"
# Mail archives shorten a mailbox's name with three dots.
_MAILBOX = rf"(?<![-.+_]|{LETTER}){LETTER}(?:[-.+_%']{{0,2}}+{LETTER}){{0,63}}+(?:\.\.\.)?"
_EMAIL = rf"{_MAILBOX}@{_LABEL}(?:\.(?!\p{{Lu}}\p{{Ll}}){_LABEL}){{1,8}}+"  # a capital starts the next sentence
_HOST = (
    rf"(?i:www)(?:\.(?!\p{{Lu}}\p{{Ll}}+\b(?!\.)){_LABEL}){{2,8}}+"
    rf"|(?:{_LABEL}\.){{1,8}}(?:{_DOMAINS})(?!{LETTER}|\.\p{{Ll}})"
    rf"|(?:{_LABEL}\.){{1,8}}(?<={LETTER}{{3}}\.)[a-z]{{2,6}}(?=/{LETTER})"
    rf"|(?:{LETTER}{{3}}(?:-?+{LETTER}){{0,60}}+\.){{2,8}}[a-z]{{2}}(?!{LETTER})"
)
_SITE = (
    rf"(?<![-.@/]|{LETTER})(?:(?:{_HOST})(?::[0-9]{{2,5}})?(?:(?=[/?]){ADDRESS_TAIL})?|[a-z]{{3,5}}://{ADDRESS_TAIL})"
)
_TIME = rf"(?<![:.,]|{LETTER})[0-2]?[0-9](?::[0-5][0-9]){{1,2}}(?:(?=(?i:[ap]m)\b)|{_WORD_ENDS})"
_HALF_DAY = r"(?<=[0-9] ?)[ap]\.m\.(?=,| \p{Ll})"
_AMOUNT = r"[0-9]{1,12}+(?:[.,][0-9]{1,3}+){0,6}+"
_PRICE = rf"(?<=\p{{Sc}}){_AMOUNT}{_WORD_ENDS}(?!\s[0-9]{{3}})|(?<![0-9]\s|[.,]|{LETTER}){_AMOUNT}(?=\s?\p{{Sc}})"
_TAG = rf"(?<![#@&/]|{LETTER})[#@](?=[0-9_]{{0,64}}+\p{{L}})(?:[_\p{{M}}]|{LETTER}){{2,140}}+(?![.@]{LETTER})"
_FULL_WIDTH = r"[０-９]{1,12}+．[０-９]{1,12}+％?|[Ａ-Ｚａ-ｚ]{2,64}+"
_WHOLE = regex.compile("|".join([_EMAIL, _SITE, _TIME, _HALF_DAY, _PRICE, _TAG, _FULL_WIDTH]), regex.V1)
# Each of those wholes has one of these signs, which are much quicker to search for.
_SIGN = regex.compile(r"[@#:.\p{Sc}．Ａ-Ｚａ-ｚ](?:(?<![:.])|(?<=:)[0-9/]|(?<=[\p{L}0-9]\.)[\p{L}0-9])")


def whole_spans(text: str, pieces: Sequence[Piece]) -> list[range]:
    """The runs of pieces that are each one token, in order."""
    start, end = pieces[0].start, pieces[-1].end
    spans = list(_matches(text, pieces))
    if text.find(SOFT_HYPHEN, start, end) >= 0:
        taken = {index for span in spans for index in span}
        spans += [span for span in _broken_words(text, pieces) if taken.isdisjoint(span)]
    return sorted(spans, key=lambda span: span.start)


def _matches(text: str, pieces: Sequence[Piece]) -> Iterator[range]:
    for offset, stop in _around_signs(text, pieces[0].start, pieces[-1].end):
        for match in _WHOLE.finditer(text[offset:stop]):
            if span := covered_pieces(pieces, offset + match.start(), offset + match.end()):
                yield span


def covered_pieces(pieces: Sequence[Piece], start: int, end: int) -> range:
    """The pieces that make up exactly this part of the text. There are none if it starts or ends inside a piece."""
    first, stop = piece_at(pieces, start), piece_at(pieces, end)
    return (
        range(first, stop) if first < stop and (pieces[first].start, pieces[stop - 1].end) == (start, end) else range(0)
    )


def _around_signs(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The parts of the text that can hold a whole: each word with a sign, and two words on either side of it."""
    parts: list[tuple[int, int]] = []
    position = start
    while sign := _SIGN.search(text, position, end):
        low, high = sign.start(), text.find(" ", sign.start(), end)
        position = high = end if high < 0 else high
        for _ in range(2):
            high = end if (space := text.find(" ", high + 1, end)) < 0 else space
        for _ in range(3):
            low = max(start, text.rfind(" ", start, low))
        parts.append((parts.pop()[0] if parts and low <= parts[-1][1] else low, high))
    return parts


def _broken_words(text: str, pieces: Sequence[Piece]) -> list[range]:
    spans: list[range] = []
    for index, (piece, following) in enumerate(pairwise(pieces)):
        letters = piece.shown[0].isalpha() and following.shown[0].isalpha()
        if letters and not following.space_before and text.startswith(SOFT_HYPHEN, piece.end):
            spans.append(range(spans.pop().start if spans and index in spans[-1] else index, index + 2))
    return spans
