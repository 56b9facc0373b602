"""Records from CSV and TSV, as spreadsheets and scripts save them.

The header is the first row that names the text's column, and it shows which delimiter the file has. Rows above it are
a title. The `csv` module's own guess is not used, since the commas and apostrophes of prose mislead it.
"""

import csv
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from loraparse.corpus.text import MAX_CHARACTERS
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import InputText
from loraparse.jobs.lines import ESCAPED_CHARACTERS, Line, Problem, read_lines
from loraparse.jobs.records import FieldNames, InputRecord, list_names

_DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"  # as the delimiter, it leaves each row whole
_HEADER_WITHIN = 30  # lines


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def names(self) -> list[str]:
        return [_plain(cell) for cell in self.cells]


class _Header(NamedTuple):
    row: _Row
    delimiter: str


def read_table(source: InputText, names: FieldNames) -> Iterator[InputRecord | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CHARACTERS))
    lines = read_lines(source, ESCAPED_CHARACTERS)
    opening = list(islice(dropwhile(lambda line: line.text.isspace(), lines), _HEADER_WITHIN))
    if not opening:
        return
    header, delimiter = _find_header(source, opening, names.text)
    columns = _find_columns(source, header, names)
    width, header_names = len(header.cells), header.names
    spaced = width > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    from_header = chain((line for line in opening if line.number >= header.line), lines)
    number = 0
    for row in islice(_read_rows(source, from_header, delimiter, width, spaced), 1, None):
        if isinstance(row, Problem):
            number += 1
            yield row
            continue
        if not row.filled or (width > 1 and all(map(_is_named, row.cells + [""] * width, header_names))):
            continue  # files that were joined repeat the header
        number += 1
        place = f"{source.name}, line {row.line}"
        if len(row.cells) <= columns[names.text] or any(cell.strip() for cell in row.cells[width:]):
            yield Problem(
                f"{place}: the header has {width} cells, and this row has {len(row.cells)}. Put quotes around a cell "
                f"that holds {delimiter!r} or a line break."
            )
        else:
            cells = row.cells + [""] * (width - len(row.cells))
            fields = {name: cells[column].strip() or None for name, column in columns.items()}
            yield InputRecord(place, number, fields | {names.text: cells[columns[names.text]]})


def _read_rows(
    source: InputText, lines: Iterable[Line], delimiter: str, width: int = 0, spaced: bool = False
) -> Iterator[_Row | Problem]:
    """A quote that is never closed costs its own line: the lines that it took in are read again."""
    unread = iter(lines)
    again: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, None):
            taken.append(line)
            yield line.text

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True), None)
        except csv.Error as error:
            cells, cause = None, str(error)
        if not taken:
            return
        first = taken[0]
        # Many programs write TSV without quoting, so that a quotation mark is just text.
        unquoted = delimiter == "\t" and first.text.count("\t") == width - 1
        took_rows = unquoted and width > 1 and len(taken) > 1 and taken[-1].text.count("\t") == width - 1
        if cells is None or took_rows:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = first.text.rstrip("\r\n").split("\t") if unquoted else None
        if problems := [line.problem for line in taken if line.problem]:
            yield problems[-1]
        elif cells is None:
            remedy = 'Close each quoted cell, and write a quotation mark inside one as "".'
            yield Problem(f"{source.name}, line {first.number}: the row cannot be read ({cause}). {remedy}")
        else:
            yield _Row(first.number, cells)


def _find_header(source: InputText, opening: list[Line], text_field: str) -> _Header:
    readable = [line._replace(problem=None) for line in opening]  # a bad byte in another column's name does no harm
    tables = {
        delimiter: [row for row in _read_rows(source, readable, delimiter) if isinstance(row, _Row)]
        for delimiter in _DELIMITERS
    }
    found = [
        _Header(row, delimiter)
        for delimiter, rows in tables.items()
        for index, row in enumerate(rows)
        if _plain(text_field) in row.names and _is_title(rows[:index], row)
    ]
    if not found:
        if problem := next((line.problem for line in opening if line.problem), None):
            raise LoraparseError(problem.message)
        firsts = [row for rows in tables.values() for row in _widest(rows)]
        likeliest = min(firsts, key=lambda row: (row.filled < 2, row.line, -row.filled), default=_Row(0, []))
        raise _no_column(source, likeliest, "--text-field", text_field)
    found.sort(key=lambda header: (header.row.line, -len(header.row.cells)))
    first = found[0]
    if first.row.filled == 1:  # it may be a title that is just the column's name
        first = next((each for each in found if each.row.filled > 1 and each.row.line <= first.row.line + 2), first)
    return first if len(first.row.cells) > 1 else _Header(first.row, _ONE_COLUMN)


def _is_title(above: list[_Row], header: _Row) -> bool:
    """Whether the rows above are no table, in which the supposed header would be a record."""
    set_apart = bool(above) and not above[-1].filled
    return set_apart or all(row.filled < max(header.filled, 2) for row in above)


def _widest(rows: list[_Row]) -> list[_Row]:
    """The likeliest header: the first of the fullest rows that have the commonest width."""
    widths = [len(row.cells) for row in rows if row.filled]
    usual = [row for row in rows if row.filled and len(row.cells) == max(widths, key=widths.count)]
    return [max(usual, key=lambda row: row.filled)] if usual else []


def _find_columns(source: InputText, header: _Row, names: FieldNames) -> dict[str, int]:
    columns = {}
    for option, name in ({"--id-field": "id"} | names.required).items():
        exact = [index for index, cell in enumerate(header.cells) if cell == name]
        matches = exact or [index for index, cell in enumerate(header.names) if cell == _plain(name)]
        if len(matches) > 1:
            raise LoraparseError(f"{source.name}, line {header.line}: several columns are named {name!r}. Rename one.")
        if matches:
            columns[name] = matches[0]
        elif option in names.required:
            raise _no_column(source, header, option, name)
    return columns


def _no_column(source: InputText, header: _Row, option: str, name: str) -> LoraparseError:
    return LoraparseError(
        f"{source.name} has no column {name!r}. A table needs a header row; choose with {option} from: "
        f"{list_names(cell.strip() for cell in header.cells if cell.strip())}."
    )


def _is_named(cell: str, name: str) -> bool:
    return _plain(cell) == name


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split()).strip('"').casefold()
