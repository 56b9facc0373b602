"""Batches that are counted in tokens, since memory follows tokens and not sentences, and running them in threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_LEAST_FILL = 0.25
_MOST_PADDING = 0.05


def by_length(lengths: Sequence[int], budget: int, *, trim: bool = False) -> Iterator[list[int]]:
    """Indexes in batches of similar length, longest first, each within `budget` tokens once padded (or of one row).

    With `trim`, a batch that is large enough to run well takes no row that needs much padding.
    """
    batch: list[int] = []
    width = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        size = width * len(batch)
        wasteful = trim and size >= _LEAST_FILL * budget and lengths[index] < (1 - _MOST_PADDING) * width
        if size + width > budget or wasteful:
            yield batch
            batch = []
        if not batch:
            width = max(1, lengths[index])
        batch.append(index)
    if batch:
        yield batch


def ahead(run: Callable[[_Batch], _Result], batches: Iterable[_Batch], threads: int) -> Iterator[_Result]:
    """`map`, with threads that work a few batches ahead of the caller. They end with it, so a fork finds none."""
    batches = iter(batches)
    if len(first := list(islice(batches, 2))) < 2:
        yield from map(run, first)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[_Result]] = deque()
        for batch in chain(first, batches):
            running.append(pool.submit(run, batch))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
