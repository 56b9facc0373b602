"""Measuring input in model tokens, and cutting what is too large into windows or parts."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.text import Piece, show_word


def encode_pieces(vocabulary: Vocabulary, pieces: Sequence[Piece]) -> list[tuple[int, ...]]:
    """Each piece's tokens. The first gets a leading space, so that a word looks the same wherever it stands."""
    return [vocabulary.encode(" " * (piece.space_before or not i) + piece.shown) for i, piece in enumerate(pieces)]


def encode_words(vocabulary: Vocabulary, forms: Sequence[str]) -> list[tuple[int, ...]]:
    return [vocabulary.encode(" " + show_word(form)) for form in forms]


def piece_costs(vocabulary: Vocabulary, pieces: Sequence[Piece]) -> list[int]:
    return [len(ids) for ids in encode_pieces(vocabulary, pieces)]


def word_costs(vocabulary: Vocabulary, forms: Sequence[str]) -> list[int]:
    return [len(ids) for ids in encode_words(vocabulary, forms)]


class Window(NamedTuple):
    seen: range
    decided: range
    """The pieces for which this window's answer counts. The others are context."""


def windows(costs: Sequence[int], size: int) -> Iterator[Window]:
    """Overlapping windows of about `size` tokens. Each piece is decided in one of them, away from its edges."""
    totals = [0, *accumulate(costs)]
    margin = size // 16
    first = 0
    while first < len(costs):
        start = max(0, min(first - 1, bisect_left(totals, totals[first] - margin)))
        end = max(first + 1, bisect_right(totals, totals[start] + size) - 1)
        last = end if end == len(costs) else max(first + 1, bisect_right(totals, totals[end] - margin) - 1)
        yield Window(range(start, end), range(first, last))
        first = last


def divide(budgets: Sequence[tuple[Sequence[int], int]], merit: Callable[[int], int]) -> list[range]:
    """Cut a sequence into parts that keep within every budget, each given as the elements' costs and a limit.

    `merit(i)` rates a cut before element `i`. The best cut in the later half of what fits is taken.
    """
    totals = [([0, *accumulate(costs)], limit) for costs, limit in budgets]
    length = len(budgets[0][0])
    parts: list[range] = []
    start = 0
    while start < length:
        end = max(start + 1, min(bisect_right(total, total[start] + limit) - 1 for total, limit in totals))
        if end < length:
            end = max(range(end, (start + end) // 2, -1), key=merit)
        parts.append(range(start, end))
        start = end
    return parts
