"""Records from the rows of a table: which column holds what, and which rows do not fit the header."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from typing import Literal

from loraparse.corpus import delimited
from loraparse.corpus.delimited import Row, column_name
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import Input
from loraparse.jobs.lines import ESCAPED_CHARACTERS, Problem, read_lines
from loraparse.jobs.records import FieldNames, InputRecord, list_names

_UNCLEAR = "this row may be a record or a new header. If tables with other columns were joined, parse them apart."


class UnusableCell(str):
    """What a spreadsheet's cell shows in place of a value, such as `#REF!`. It is never parsed as a record's text."""


def read_csv(each: Input, names: FieldNames) -> Iterator[InputRecord | Problem]:
    """The records of a CSV or TSV file."""
    source = each.open()
    problems: dict[int, Problem] = {}

    def lines() -> Iterator[str]:
        for line in read_lines(source, ESCAPED_CHARACTERS):
            if line.problem:
                problems[line.number] = line.problem
            yield line.text or "\n"

    try:
        table = delimited.read_table(lines(), names.text)
    except delimited.NoHeaderError as error:
        if problems:
            raise LoraparseError(next(iter(problems.values())).message) from None
        if not error.opening:
            return
        likeliest = delimited.likeliest_header(delimited.split_opening(error.opening))
        raise no_column(source.name, likeliest.cells, "--text-field", names.text) from None

    def rows() -> Iterator[Row | Problem]:
        for row in table.rows:
            damaged = [problems.pop(n) for n in range(row.line, row.line + len(row.source)) if n in problems]
            if damaged or row.fault:
                yield damaged[-1] if damaged else Problem(f"{source.name}, line {row.line}: {row.fault}")
            else:
                yield row

    opening = list(islice(below := rows(), delimited.HEADER_WITHIN))
    trailing = _trailing_delimiters(table.header, opening)

    def misfit(cells: list[str], width: int, text_column: int) -> str | None:
        """Cells may be missing after the text. One too many means a delimiter in some cell, and nothing says which."""
        if text_column < len(cells) <= width + trailing and not "".join(cells[width:]).strip():
            return None
        return (
            f"the header has {width} cells, and this row has {len(cells)}. Put quotes around a cell that holds "
            f"{table.delimiter!r} or a line break."
        )

    yield from read_records(table.header, chain(opening, below), f"{source.name}, line", names, count(1), misfit)


def _trailing_delimiters(header: Row, opening: Sequence[Row | Problem]) -> int:
    """Some programs end each row but the header with a delimiter. One row cannot show that: a comma may be text."""
    rows = [row.cells for row in opening if isinstance(row, Row) and row.filled]
    width = len(header.cells)
    if len(rows) < 2 or any(len(cells) != len(rows[0]) or "".join(cells[width:]).strip() for cells in rows):
        return 0
    has_spaced_cell = any(
        cell.startswith(" ") for cells in rows for cell in cells[1:width]
    )  # as after a comma in prose
    return 0 if has_spaced_cell else max(0, len(rows[0]) - width)


def read_records(
    header: Row,
    rows: Iterable[Row | Problem],
    place: str,
    names: FieldNames,
    numbers: Iterator[int],
    misfit: Callable[[list[str], int, int], str | None] = lambda *_: None,
) -> Iterator[InputRecord | Problem]:
    """The records below a header. Tables that were joined have several headers, and each applies to the rows below it.

    `place` comes before a row's number in messages, and `numbers` counts the records. `misfit` gets a row's cells, the
    header's width and the text's column, and says why the row does not fit, if it does not.
    """
    columns: dict[str, int] | None = find_columns(header.cells, names, f"{place} {header.line}")
    for row in rows:
        if isinstance(row, Problem):
            next(numbers)
            yield row
        elif (likeness := _likeness(row, header, names)) == "header":
            try:
                header, columns = row, find_columns(row.cells, names, f"{place} {row.line}")
            except LoraparseError as error:
                columns = None
                yield Problem(f"{error} That row looks like a new header, so the rows below it are left out.", "file")
        elif row.filled and columns is not None:
            number, cells = next(numbers), row.cells + [""] * (len(header.cells) - len(row.cells))
            text = cells[columns[names.text]]
            cause = _UNCLEAR if likeness == "unclear" else misfit(row.cells, len(header.cells), columns[names.text])
            if cause := cause or _unusable(text):
                yield Problem(f"{place} {row.line}: {cause}")
            else:
                yield InputRecord(f"{place} {row.line}", number, _fields(cells, columns) | {names.text: text})


def _unusable(text: str) -> str | None:
    is_unusable = isinstance(text, UnusableCell)
    return f"the cell holds {text[:40]!r}, an error or a formula with no saved value." if is_unusable else None


def _fields(cells: list[str], columns: dict[str, int]) -> dict[str, str | None]:
    """A row's values by name. A filled cell in a column that has no name is called by its number."""
    fields = {name: cells[index].strip() or None for name, index in columns.items()}
    unnamed = sorted(set(range(len(cells))).difference(columns.values()))
    return {f"column {index + 1}": cells[index].strip() for index in unnamed if cells[index].strip()} | fields


def _likeness(row: Row, header: Row, names: FieldNames) -> Literal["record", "unclear", "header"]:
    """Whether a row is a further header, which is so if most of its names, or most of the last header's, are shared."""
    filled = [cell for cell in row.cells if cell.strip()]
    if len(filled) < 2 or any(len(cell) > delimited.LONGEST_NAME for cell in filled):
        return "record"
    own, known = row.names, _names(tuple(header.cells))
    if own == known:
        return "header"
    if not all(any(map(str.isalpha, cell)) for cell in filled):
        return "record"
    shared, id_name = len(set(own) & set(known) - {""}), column_name(names.id or "id")
    if shared > max(1, min(len(filled), header.filled) / 2):
        return "header"
    return "unclear" if shared > 1 or (id_name, id_name) in zip(own, known, strict=False) else "record"


@lru_cache(maxsize=8)
def _names(header: tuple[str, ...]) -> list[str]:
    return [column_name(cell) for cell in header]


def find_columns(header: Sequence[str], names: FieldNames, place: str) -> dict[str, int]:
    """The index of each named column. One that an option asks for is found in any letter case, and gets that name."""
    asked: dict[str, int] = {}
    for option, name in [("--id-field", "id")] * (names.id is None) + names.asked:
        exact = [index for index, cell in enumerate(header) if cell == name]
        matches = exact or [index for index, cell in enumerate(_names(tuple(header))) if cell == column_name(name)]
        if len(matches) > 1:
            raise LoraparseError(f"{place}: several columns are named {name!r}. Rename one.")
        if matches:
            asked[name] = matches[0]
        elif option != "--keep" and (option, name) in names.asked:
            raise no_column(place, header, option, name)
    columns = dict(asked)
    for index, cell in enumerate(header):
        if (name := cell.replace("\ufeff", "").strip()) and index not in asked.values():
            columns[f"{name} (column {index + 1})" if name in columns else name] = index
    return dict(sorted(columns.items(), key=lambda column: column[1]))


def no_column(place: str, header: Sequence[str], option: str, name: str) -> LoraparseError:
    return LoraparseError(
        f"{place}: the table has no column {name!r}. It needs a header row; choose with {option} from: "
        f"{list_names(cell.strip() for cell in header if cell.strip())}. If it is no table, give --input text."
    )
