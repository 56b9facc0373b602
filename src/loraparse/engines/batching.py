"""Batches that are counted in tokens, since memory follows tokens and not sentences."""

from collections.abc import Iterator, Sequence

_LEAST_FILL = 0.25
_MOST_PADDING = 0.05


def by_length(lengths: Sequence[int], budget: int, most_rows: int | None = None) -> Iterator[list[int]]:
    """Indexes in batches of similar length, longest first, each within `budget` tokens once padded (or of one row)."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        rows = max(1, min(budget // max(1, lengths[order[start]]), most_rows or budget))
        yield order[start : start + rows]
        start += rows


def trimmed(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Like `by_length`, but once a batch is large enough to run well, it takes no row that needs much padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        width = lengths[batch[0]] if batch else 0
        size = width * len(batch)
        if size + width > budget or (size >= _LEAST_FILL * budget and lengths[index] < (1 - _MOST_PADDING) * width):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
