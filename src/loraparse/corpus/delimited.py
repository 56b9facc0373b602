"""Rows of cells from CSV and TSV, as spreadsheets and scripts save them.

The header shows which delimiter a file has, and rows above the header are a title. `csv.Sniffer` is not used, since the
commas and apostrophes of prose mislead it. Quoting is read by the `csv` module in strict mode, and a strict reading
that succeeds is final.
"""

import csv
import io
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from loraparse.corpus.files import UNDECODED, read_text
from loraparse.corpus.text import MAX_CHARACTERS
from loraparse.errors import LoraparseError

DELIMITERS = "\t,;|"
HEADER_WITHIN = 30
"""The header is sought in this many lines."""

LONGEST_NAME = 500
"""A longer cell is not taken for a column's name."""

_ONE_COLUMN = UNDECODED  # no text holds this character, so as the delimiter it leaves each row whole
_ROW_CHARACTERS = 2 * MAX_CHARACTERS  # quoting can double the length of a text
_EVIDENCE_CHARACTERS = 1_000_000  # how far to read ahead to learn whether a file quotes its cells
_STATED_DELIMITER = re.compile(rf"sep=([{DELIMITERS}])[\r\n]*")  # Excel's convention for a first line
_BAD_QUOTES = 'a quoted cell does not end properly. Close it, and write a quotation mark inside it as "".'


class Row(NamedTuple):
    line: int
    """The number of the row's first line, from 1."""
    cells: list[str]
    source: Sequence[str] = ()
    """The row's lines as they stand in the file."""
    fault: str | None = None
    """Why the row could not be read. It then has no cells."""

    @property
    def filled(self) -> int:
        """The number of cells that are not blank."""
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]


class DelimitedTable(NamedTuple):
    header: Row
    delimiter: str
    rows: Iterator[Row]
    """All rows below the header, blank and faulty ones included."""


class NoHeaderError(Exception):
    """No row near the top names the wanted column."""

    def __init__(self, opening: list[tuple[int, str]]) -> None:
        super().__init__()
        self.opening = opening
        """The numbered lines that were searched."""


def column_name(cell: str) -> str:
    """A header cell in the form in which names are compared: letter case, spacing and quotes do not count."""
    if len(cell) > LONGEST_NAME:  # this is text, and normalizing a long run of marks takes quadratic time
        return cell
    return " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").split()).strip('"').casefold()


def read_rows(path: Path, column: str | None = None) -> Iterator[Row]:
    """The rows of a CSV or TSV file that are not blank. A row that cannot be read is an error that names its line.

    If a row near the top names `column`, that header comes first and any title above it is dropped. Otherwise the file
    is taken to have no header, and its delimiter is the one that splits the most rows.
    """
    lines = list(io.StringIO(read_text(path), newline=""))
    try:
        header, _, below = read_table(lines, column)
        rows: Iterator[Row] = chain([header], below)
    except NoHeaderError as error:
        opening = error.opening
        if not opening:
            return
        delimiter = _commonest_delimiter(opening, str(path))
        width = len(likeliest_header([list(_split(opening, delimiter))]).cells)
        numbered = dropwhile(lambda line: line[0] < opening[0][0], enumerate(lines, 1))
        rows = _settle_quoting(_split(numbered, delimiter), delimiter, width)
    for row in rows:
        if row.fault:
            raise LoraparseError(f"{path}, line {row.line}: {row.fault}")
        if row.filled:
            yield row


def read_table(lines: Iterable[str], column: str | None) -> DelimitedTable:
    """Read lazily the table whose header names `column`. The lines keep their line ends."""
    numbered = dropwhile(lambda line: not line[1].strip(), enumerate(lines, 1))
    opening = list(islice(numbered, HEADER_WITHIN))
    stated = _STATED_DELIMITER.fullmatch(opening[0][1]) if opening else None
    if stated:
        del opening[0]
    readings = {delimiter: list(_split(opening, delimiter)) for delimiter in (stated[1] if stated else DELIMITERS)}
    if column is None or not (header := find_header(list(readings.values()), column)):
        raise NoHeaderError(opening)
    width = len(header.cells)
    delimiter = next(each for each, rows in readings.items() if header in rows) if width > 1 else _ONE_COLUMN
    spaced = width > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    below = (line for line in opening if line[0] >= header.line + len(header.source))
    rows = _split(chain(below, numbered), delimiter, spaced)
    is_quoted = any(cell.startswith('"') for cell in header.source[0].split(delimiter))
    return DelimitedTable(header, delimiter, rows if is_quoted else _settle_quoting(rows, delimiter, width))


def split_opening(opening: Sequence[tuple[int, str]]) -> list[list[Row]]:
    """The rows of some numbered lines, once for each of `DELIMITERS`."""
    return [list(_split(opening, delimiter)) for delimiter in DELIMITERS]


def find_header(readings: Sequence[Sequence[Row]], column: str) -> Row | None:
    """The first row that names `column` and has only a title above it, in any reading of a file's first rows."""
    found = [
        row
        for rows in readings
        for index, row in enumerate(rows)
        if column_name(column) in row.names and _is_title(rows[:index], row)
    ]
    found.sort(key=lambda row: (row.line, -len(row.cells)))
    if found and found[0].filled == 1:  # this may be a title that is just the column's name
        return next((row for row in found if row.filled > 1 and row.line <= found[0].line + 2), found[0])
    return found[0] if found else None


def likeliest_header(readings: Sequence[Sequence[Row]]) -> Row:
    """The row that looks most like a header: the first of the fullest rows that have the commonest width."""
    candidates = []
    for rows in readings:
        widths = [len(row.cells) for row in rows if row.filled]
        usual = [row for row in rows if row.filled and len(row.cells) == max(widths, key=widths.count)]
        candidates += [max(usual, key=lambda row: row.filled)] if usual else []
    return min(candidates, key=lambda row: (row.filled < 2, row.line, -row.filled), default=Row(0, []))


def _is_title(above: Sequence[Row], header: Row) -> bool:
    """Whether the rows above a supposed header are a title. If they are a table, the supposed header is a record."""
    readable = [row for row in above if not row.fault]
    set_apart = bool(readable) and not readable[-1].filled
    return set_apart or all(row.filled < max(header.filled, 2) for row in readable)


def _commonest_delimiter(opening: Sequence[tuple[int, str]], name: str) -> str:
    """The delimiter of a file without a header. A tab wins a tie, since text seldom holds one."""
    counts = {each: sum(each in text for _, text in opening) for each in DELIMITERS}
    best = [each for each, count in counts.items() if count == max(counts.values())]
    if len(best) > 1 and best[0] != "\t":
        raise LoraparseError(f"{name} could be split at {best[0]!r} or at {best[1]!r}. Add a header row, or use tabs.")
    return best[0]


def _split(lines: Iterable[tuple[int, str]], delimiter: str, spaced: bool = False) -> Iterator[Row]:
    """Read numbered lines strictly. A row with bad quotes costs its first line, and its other lines are read again."""
    csv.field_size_limit(max(csv.field_size_limit(), _ROW_CHARACTERS))
    unread = iter(lines)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    failed_at = 0

    def feed() -> Iterator[str]:
        size = 0
        while size <= _ROW_CHARACTERS and (line := again.popleft() if again else next(unread, None)):
            taken.append(line)
            size += len(line[1])
            yield line[1]
            # The reader wants another line, so a quote is open. If one was open here in a row that went on to fail,
            # this row would fail at the same place. Stopping now keeps the time linear.
            if line[0] < failed_at:
                return

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True), None)
        except csv.Error:
            failed_at = max(failed_at, taken[-1][0])
            again.extendleft(reversed(taken[1:]))
            yield Row(taken[0][0], [], [taken[0][1]], _BAD_QUOTES)
            continue
        if cells is None:
            return
        yield Row(taken[0][0], cells, [text for _, text in taken])


def _settle_quoting(rows: Iterator[Row], delimiter: str, width: int) -> Iterator[Row]:
    """Many programs write TSV, or a single column, without quoting, so that a quotation mark is just text.

    A file is read that way if the strict reading fails, in more rows than show that the file does quote.
    """
    if delimiter not in ("\t", _ONE_COLUMN):
        yield from rows
        return
    failures = quoted = 0
    for window in _windows(rows):
        failures += sum(bool(row.fault) for row in window)
        quoted += sum(_shows_quoting(row, delimiter, width) for row in window)
        if failures <= quoted:
            yield from window
            continue
        for row in window:
            for number, text in enumerate(row.source, row.line):
                yield Row(number, text.rstrip("\r\n").split(delimiter), [text])


def _windows(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Group the rows that follow a quotation mark, so that they are judged together. Other rows pass at once."""
    window: list[Row] = []
    size = 0
    for row in rows:
        window.append(row)
        size += sum(map(len, row.source))
        if size >= _EVIDENCE_CHARACTERS or '"' not in window[0].source[0]:
            yield window
            window, size = [], 0
    yield window


def _shows_quoting(row: Row, delimiter: str, width: int) -> bool:
    """Whether the row has a properly doubled quotation mark, or has the table's width only if it is read as quoted."""
    if '"' not in row.source[0]:
        return False
    written = "".join(row.source)
    if any('"' in cell and '"{}"'.format(cell.replace('"', '""')) in written for cell in row.cells):
        return True
    return len(row.cells) == width and any(line.count(delimiter) != width - 1 for line in row.source)
