"""Word rows as CSV or TSV, in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from loraparse.corpus.document import Document
from loraparse.views.escaping import printable
from loraparse.views.fields import SOURCE_FIELD, as_cell, field_key, free_name
from loraparse.views.rows import COLUMNS, word_rows

# Where the comma is the decimal sign, a spreadsheet starts a new cell at each semicolon, even inside our quotes.
_CELL_START = re.compile(r"""(?:^|(?<=[;\n]))[\s"']*+(?P<sign>[-+=@＝＋－＠])?""")
_HARMLESS = re.compile(r"[+=@＝＋－＠]|-+|[-+][0-9]+(?:[.,][0-9]+)*(?:e[-+]?[0-9]+)?")
_SENTENCE = COLUMNS.index("sentence")


def as_text(cell: str) -> str:
    """The cell with an apostrophe before what a spreadsheet would run. A lone sign, a dash or a number needs none."""
    if cell.isalnum() or _HARMLESS.fullmatch(cell):
        return cell
    return _CELL_START.sub(_defuse, printable(cell))


def _defuse(start: re.Match[str]) -> str:
    return "'" + start[0].replace("\n", "\n'") if start["sign"] else start[0]


def to_csv(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    """Rows as CSV. Every table that the package writes goes through here, so that no cell is a formula."""
    return _join(([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows), delimiter)


def _join(rows: Iterable[Iterable[Any]], delimiter: str) -> str:
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return stream.getvalue()


@dataclass(frozen=True)
class Spreadsheet:
    delimiter: str
    keep: tuple[str, ...] = ()
    """The record's fields that get a column."""
    deps: bool = False

    def header(self) -> str:
        own = [*COLUMNS, *["deps"] * self.deps, SOURCE_FIELD]
        kept = [free_name(name, [*own, *self.keep]) if name in own else name for name in self.keep]
        return to_csv([own + kept], self.delimiter)

    def body(self, document: Document) -> str:
        """Offsets count from the start of the file, as in CoNLL-U, if the document is a part of one."""
        offset = document.part.offset if document.part else 0
        keys = [SOURCE_FIELD, *(field_key(name, self.keep) for name in self.keep)]
        fields = [as_cell(document.fields.get(key)) for key in keys]
        rows = []
        for row in word_rows(document, deps=self.deps):
            row["start_char"] += offset
            row["end_char"] += offset
            if row["confidence"] is not None:
                row["confidence"] = round(row["confidence"], 4)
            rows.append([*row.values(), *fields])
        return to_csv(rows, self.delimiter)

    def renumber(self, body: str, earlier: int) -> str:
        """Add `earlier` to the sentence numbers in rows that `body` wrote."""
        csv.field_size_limit(max(csv.field_size_limit(), len(body)))
        rows = list(csv.reader(io.StringIO(body, newline=""), delimiter=self.delimiter))
        for row in rows:
            row[_SENTENCE] = str(int(row[_SENTENCE]) + earlier)
        return _join(rows, self.delimiter)
