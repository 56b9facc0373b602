"""Measuring input in model tokens, and cutting what is too large into windows or parts."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from loraparse.corpus.text import Piece


class Tokenizer(Protocol):
    """A base model's tokenizer, as a format uses it."""

    room: int | None
    """The most tokens of text that fit the model's positions, where that is a limit."""

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        """The tokens that each piece takes."""

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        """The tokens that each word takes."""


class Window(NamedTuple):
    seen: range
    decided: range
    """The pieces for which this window's answer counts. The others are context."""


def windows(costs: Sequence[int], size: int) -> Iterator[Window]:
    """Overlapping windows of about `size` tokens. Each piece is decided in one of them, away from its edges."""
    if sum(costs) <= size:
        yield from [Window(range(len(costs)), range(len(costs)))] if costs else ()
        return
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
    length = len(budgets[0][0])
    if length and all(sum(costs) <= limit for costs, limit in budgets):
        return [range(length)]
    totals = [([0, *accumulate(costs)], limit) for costs, limit in budgets]
    parts: list[range] = []
    start = 0
    while start < length:
        end = max(start + 1, min(bisect_right(total, total[start] + limit) - 1 for total, limit in totals))
        if end < length:
            end = max(range(end, (start + end) // 2, -1), key=merit)
        parts.append(range(start, end))
        start = end
    return parts
