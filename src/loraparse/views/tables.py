"""Tables as Markdown, which also reads well in a terminal, and as CSV."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple, TypeAlias

from loraparse.corpus.files import write_whole
from loraparse.views.spreadsheet import to_csv

CsvRow: TypeAlias = Mapping[str, str | float | None]
"""A row of a CSV file."""

_SIGNIFICANT = 0.05
_MARKUP = re.compile(r"[\\|`*<>\[\]&]")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    """How many columns, from the left, hold names and not figures."""

    def markdown(self) -> str:
        lines = [[escape(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * (w - 1) + ("-" if i < self.names else ":") for i, w in enumerate(widths)])
        padded = (
            (cell.ljust(widths[i]) if i < self.names else cell.rjust(widths[i]) for i, cell in enumerate(line))
            for line in lines
        )
        return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def escape(text: str) -> str:
    """Escape Markdown's markup and a terminal's control characters."""
    shown = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    return _MARKUP.sub(r"\\\g<0>", shown)


def deviation(values: Sequence[float]) -> float | None:
    """The sample standard deviation, or `None` for a single value."""
    return stdev(values) if len(values) > 1 else None


def spread(values: Sequence[float]) -> str:
    if not values:
        return "-"
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def marked(figure: str, p: float | None, published: float | None) -> str:
    """A figure with a dagger if its difference is significant, and the published one after it."""
    dagger = "†" if p is not None and p < _SIGNIFICANT else ""
    return figure + dagger + ("" if published is None else f" ({round(published, 2)})")


def write_csv(path: Path, records: Sequence[CsvRow]) -> None:
    """Write a column for each key that any record has, with six significant digits in a float."""
    header = list(dict.fromkeys(key for record in records for key in record))
    rows = ([f"{v:.6g}" if isinstance(v, float) else v for v in map(record.get, header)] for record in records)
    with write_whole(path) as stream:
        stream.write(to_csv([header, *rows]))
