"""Word rows as CSV or TSV, in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from loraparse.corpus.document import Document
from loraparse.views.escaping import printable
from loraparse.views.rows import COLUMNS, word_rows

# Where the comma is the decimal sign, a spreadsheet starts a new cell at each semicolon, and heeds no quotes before it.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\n]))(?=[\s"']*+[-+=@＝＋－＠])""")
_HARMLESS = re.compile(r"[+=@＝＋－＠]|-+|[-+][0-9]+(?:[.,][0-9]+)*")
_SENTENCE = COLUMNS.index("sentence")


def as_text(cell: str) -> str:
    """The cell with an apostrophe before what a spreadsheet would run. A lone sign, a dash or a number needs none."""
    if cell.isalnum() or _HARMLESS.fullmatch(cell):
        return cell
    return _FORMULA_START.sub("'", printable(cell))


@dataclass(frozen=True)
class Spreadsheet:
    delimiter: str

    def header(self) -> str:
        return self._write([COLUMNS])

    def body(self, document: Document) -> str:
        """Offsets count from the start of the file, as in CoNLL-U, if the document is a part of one."""
        offset = document.part.offset if document.part else 0
        rows = []
        for row in word_rows(document):
            row["start_char"] += offset
            row["end_char"] += offset
            if row["confidence"] is not None:
                row["confidence"] = round(row["confidence"], 4)
            rows.append([as_text(cell) if isinstance(cell, str) else cell for cell in row.values()])
        return self._write(rows)

    def renumber(self, body: str, earlier: int) -> str:
        csv.field_size_limit(max(csv.field_size_limit(), len(body)))
        rows = list(csv.reader(io.StringIO(body, newline=""), delimiter=self.delimiter))
        for row in rows:
            row[_SENTENCE] = str(int(row[_SENTENCE]) + earlier)
        return self._write(rows)

    def _write(self, rows: Iterable[Iterable[Any]]) -> str:
        stream = io.StringIO()
        csv.writer(stream, delimiter=self.delimiter, lineterminator="\n").writerows(rows)
        return stream.getvalue()
