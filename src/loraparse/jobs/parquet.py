"""Records from a Parquet file."""

from collections.abc import Iterator
from typing import Any

from loraparse.jobs.inputs import Input
from loraparse.jobs.lines import Problem
from loraparse.jobs.records import FieldNames, InputRecord, reading_with_library
from loraparse.jobs.tables import find_columns

_BATCH_ROWS = 128
_BUFFER_BYTES = 1 << 20  # with a buffer, Arrow reads a column page by page and not a whole row group at once


def read_parquet(each: Input, names: FieldNames) -> Iterator[InputRecord | Problem]:
    """Only the columns that the output needs are read."""
    from pyarrow.parquet import ParquetFile

    with reading_with_library(each.name, "Parquet"), each.open_binary() as file:
        table = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        header = table.schema_arrow.names
        needed = {"id", *(name for _, name in names.asked)}
        found = find_columns(header, names, each.name)
        columns = {name: header[index] for name, index in found.items() if names.keep is None or name in needed}
        batches = table.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(columns.values())), use_threads=False)
        rows = (batch.slice(index, 1) for batch in batches for index in range(len(batch)))
        for number, row in enumerate(rows, 1):
            place = f"{each.name}, row {number}"
            try:
                (values,) = row.to_pylist()
                fields = {name: values[column] for name, column in columns.items()}
                yield InputRecord(place, number, fields | {name: _decoded(fields[name]) for name in needed & {*fields}})
            except (ValueError, OverflowError) as error:  # such as bad UTF-8, or a date beyond the year 9999
                yield Problem(f"{place}: a value cannot be read ({error}).")


def _decoded(value: Any) -> Any:
    """Older programs store strings as plain bytes."""
    return value.decode() if isinstance(value, bytes) else value
