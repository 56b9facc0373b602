"""Tables as Markdown, which also reads well in a terminal, and as CSV."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple, TypeAlias

from loraparse.corpus.files import write_whole
from loraparse.views.spreadsheet import as_text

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
    """Text that neither Markdown nor a terminal takes for anything else."""
    shown = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    return _MARKUP.sub(r"\\\g<0>", shown)


def deviation(values: Sequence[float]) -> float | None:
    """The sample standard deviation, which one value does not have."""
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
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def cell(value: str | float | None) -> str | float | None:
        if isinstance(value, str):
            return as_text(value)
        return f"{value:.6g}" if isinstance(value, float) else value

    with write_whole(path) as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(key for r in records for key in r)), lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: cell(value) for key, value in record.items()} for record in records)
