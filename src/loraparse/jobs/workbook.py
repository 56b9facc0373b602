"""Records from the sheets of an Excel workbook."""

import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import chain, count, islice
from typing import Any, BinaryIO

from loraparse.corpus.delimited import HEADER_WITHIN, Row, find_header, likeliest_header
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import Input
from loraparse.jobs.lines import Problem
from loraparse.jobs.records import FieldNames, InputRecord, as_json, reading_with_library
from loraparse.jobs.tables import UnusableCell, no_column, read_records

MAX_STRING_BYTES = 500_000_000
"""The limit on a workbook's table of strings, which is held in memory whole. The sheets are streamed."""

logger = logging.getLogger(__name__)


def read_workbook(each: Input, names: FieldNames) -> Iterator[InputRecord | Problem]:
    """The records of every visible sheet that has the text's column."""
    numbers, passed = count(1), {}
    has_table = False
    with reading_with_library(each.name, "an .xlsx workbook"), each.open_binary() as file:
        for title, is_visible, rows in _read_sheets(file, each.name):
            opening = list(islice(rows, HEADER_WITHIN))
            if is_visible and (header := find_header([opening], names.text)):
                has_table = True
                below = chain(opening[header.line :], rows)
                try:
                    yield from read_records(header, below, f"{each.name}, sheet {title!r}, row", names, numbers)
                except LoraparseError as error:
                    yield Problem(str(error), "file")
            elif any(row.filled for row in opening):
                passed[title] = likeliest_header([opening]).cells if is_visible else None
    if not has_table and (first := next(filter(None, passed.values()), None)):
        raise no_column(each.name, first, "--text-field", names.text)
    for title, cells in passed.items():
        cause = f"has no column {names.text!r}" if cells else "is hidden"
        logger.warning("Passed over the sheet %r of %s, which %s.", title, each.name, cause)


def _read_sheets(file: BinaryIO, name: str) -> Iterator[tuple[str, bool, Iterator[Row]]]:
    """Each sheet's title, whether it is visible, and its rows."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist() if "sharedStrings" in part.filename) > MAX_STRING_BYTES:
            raise LoraparseError(f"{name} has over {MAX_STRING_BYTES:,} bytes of text, the limit. Save it as CSV.")
    warnings.filterwarnings("ignore", module="openpyxl")  # it warns of styles and extensions, which hold no text
    # openpyxl gives either values or formulas. Only the two together tell an empty cell from an uncalculated formula.
    values, formulas = (load_workbook(file, read_only=True, data_only=only, keep_links=False) for only in (True, False))
    with closing(values), closing(formulas):
        for sheets in zip(values.worksheets, formulas.worksheets, strict=True):
            yield sheets[0].title, sheets[0].sheet_state == "visible", _read_rows(*sheets)


def _read_rows(values: Any, formulas: Any) -> Iterator[Row]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    for number, rows in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        yield Row(number, [_cell_text(*cells) for cells in zip(*rows, strict=True)])


def _cell_text(cell: Any, formula: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if cell.data_type == "e":
        return UnusableCell(value)
    if value is None:
        return UnusableCell(formula.value) if formula.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, str):
        return unescape(value)  # Excel writes a carriage return as _x000D_
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else as_json(value))
