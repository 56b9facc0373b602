"""Batches that are counted in tokens, since memory follows tokens and not sentences."""

from collections.abc import Iterator, Sequence


def by_length(lengths: Sequence[int], budget: int, most_rows: int | None = None) -> Iterator[list[int]]:
    """Indexes in batches of similar length, longest first, each within `budget` tokens once padded (or of one row)."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        rows = max(1, min(budget // max(1, lengths[order[start]]), most_rows or budget))
        yield order[start : start + rows]
        start += rows
