"""Records with named fields, from JSON Lines and JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from loraparse.corpus.files import UNDECODED
from loraparse.jobs.inputs import InputText
from loraparse.jobs.lines import ESCAPED_CHARACTERS, Line, Problem, not_decoded, read_lines


class FieldNames(NamedTuple):
    """Where a record has what. Without a name for it, the id is in `id` if the record has that."""

    text: str = "text"
    id: str | None = None
    language: str | None = None

    @property
    def required(self) -> dict[str, str]:
        """The fields that the input must have, by the option that names each."""
        return {f"--{role}-field": name for role, name in self._asdict().items() if name is not None}


class InputRecord(NamedTuple):
    place: str
    """For messages, such as `a.csv, line 7`."""
    number: int
    """Stands in for a missing id."""
    fields: Any


class Decimal(str):
    """A JSON number with a fraction, as it is written: the ids 1.1 and 1.10 differ."""


_DECODER = json.JSONDecoder(parse_float=Decimal)
_VALUE_START = re.compile(r"[^ \t\r\n\ufeff]")


def list_names(names: Iterable[str]) -> str:
    return ", ".join(name[:40] for name in list(names)[:20])


def read_jsonl(source: InputText, names: FieldNames) -> Iterator[InputRecord | Problem]:
    return _each_line(source, read_lines(source, ESCAPED_CHARACTERS))


def _each_line(source: InputText, lines: Iterable[Line]) -> Iterator[InputRecord | Problem]:
    for line in lines:
        if line.problem:
            yield line.problem
        elif text := line.text.removeprefix("\ufeff").strip():
            place = f"{source.name}, line {line.number}"
            try:
                yield InputRecord(place, line.number, _DECODER.decode(text))
            except (ValueError, RecursionError) as error:
                yield Problem(
                    f"{place}: not JSON ({_cause(error)}). JSON Lines has one whole object on each line; for other "
                    "JSON, use --input json."
                )


def read_json(source: InputText, names: FieldNames) -> Iterator[InputRecord | Problem]:
    """A list of records, an object that holds one such list, or records one after another, as in JSON Lines."""
    lines = read_lines(source, ESCAPED_CHARACTERS)
    held: list[Line] = []
    size = filled = 0
    for line in lines:
        held.append(line)
        if (size := size + line.size) > ESCAPED_CHARACTERS:
            limit = f"over {ESCAPED_CHARACTERS:,} characters, which is the limit for JSON"
            yield Problem(f"{source.name} has {limit}. Save it as JSON Lines, which has none.", "file")
            return
        if line.problem and line.problem.cost == "file":
            yield Problem(f"{line.problem.message} None of it was parsed.", "file")
            return
        filled += not line.text.isspace()
        if filled == 2 and not line.text.isspace() and _is_object("".join(each.text for each in held[:-1])):
            yield from _each_line(source, chain(held, lines))
            return
    yield from _each_value(source, "".join(line.text for line in held), names)


def _each_value(source: InputText, text: str, names: FieldNames) -> Iterator[InputRecord | Problem]:
    position = number = 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            where = f", line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
            yield Problem(f"{source.name}{where}: not JSON ({_cause(error)}).", "file")
            return
        for fields in _records_in(value, names):
            number += 1
            place = f"{source.name}, record {number}"
            if _is_damaged(fields):
                yield Problem(f"{place}: {not_decoded(source)}")
            else:
                yield InputRecord(place, number, fields)


def _records_in(value: Any, names: FieldNames) -> list[Any]:
    if isinstance(value, dict) and names.text not in value:
        lists = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if len(lists) == 1:
            return lists[0]
    if isinstance(value, list):
        return [{names.text: each} if type(each) is str else each for each in value]
    return [value]


def _is_damaged(fields: Any) -> bool:
    return isinstance(fields, dict) and any(isinstance(each, str) and UNDECODED in each for each in fields.values())


def _is_object(text: str) -> bool:
    try:
        return isinstance(_DECODER.decode(text), dict)
    except (ValueError, RecursionError):
        return False


def _cause(error: Exception) -> str:
    return getattr(error, "msg", "too large or too deep")
