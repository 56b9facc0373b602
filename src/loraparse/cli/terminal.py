"""Logging to the terminal, and printing tables of scores."""

import logging
import sys
from collections.abc import Mapping

from tqdm.auto import tqdm

from loraparse.scoring.metrics import METRICS
from loraparse.views.escaping import printable

__all__ = ["LogHandler", "print_figures", "printable"]


class LogHandler(logging.Handler):
    """Writes to standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.title()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + printable(record.getMessage()), file=sys.stderr)


def print_figures(title: str, rows: Mapping[str, Mapping[str, float]]) -> None:
    metrics = [metric for metric in METRICS if any(metric in row for row in rows.values())]
    width = max(len(printable(name)) for name in rows)
    print(title)
    print(" " * width + "".join(f"{metric:>8}" for metric in metrics))
    for name, row in rows.items():
        cells = (f"{row[metric]:8.2f}" if metric in row else f"{'-':>8}" for metric in metrics)
        print(printable(name).ljust(width) + "".join(cells))
