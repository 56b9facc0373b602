"""Batches that are counted in tokens, since memory follows tokens and not sentences."""

from collections.abc import Iterator, Sequence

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
