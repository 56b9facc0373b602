"""Records with named fields, and reading them from JSON Lines and JSON."""

import base64
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

from loraparse.corpus.files import UNDECODED
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import Input, InputText
from loraparse.jobs.lines import ESCAPED_CHARACTERS, InputLine, Problem, not_decoded, read_lines

_DEEPEST_FIELD = 100


class FieldNames(NamedTuple):
    """The fields of a record that the user has named. By default the id is in `id`, if the record has that."""

    text: str = "text"
    id: str | None = None
    language: str | None = None
    keep: tuple[str, ...] | None = None
    """The other fields that go into the output. `None` keeps all."""

    @property
    def asked(self) -> list[tuple[str, str]]:
        """Each named field, after the option that names it."""
        roles = {"--text-field": self.text, "--id-field": self.id, "--language-field": self.language}
        named = [(option, name) for option, name in roles.items() if name is not None]
        return named + [("--keep", name) for name in self.keep or ()]


class InputRecord(NamedTuple):
    place: str
    """For messages, such as `a.csv, line 7`."""
    number: int
    """The record's number in its file, from which a missing id is made."""
    fields: Any


class WrittenNumber(float):
    """A JSON number with a fraction, which remembers its spelling: the ids 1.1 and 1.10 differ."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


_DECODER = json.JSONDecoder(parse_float=WrittenNumber)
_VALUE_START = re.compile(r"[^ \t\r\n\ufeff]")


def list_names(names: Iterable[str]) -> str:
    return ", ".join(name[:40] for name in list(names)[:20])


def as_json(value: Any, depth: int = 0) -> Any:
    """A field's value in JSON's types. NaN becomes `None`, a date ISO 8601 text, and bytes Base64."""
    if depth > _DEEPEST_FIELD:
        raise LoraparseError(f"a field is nested over {_DEEPEST_FIELD} deep, which is the limit.")
    match value:
        case None | int() | str():
            return value
        case float():
            return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
        case dict():
            return {key: as_json(each, depth + 1) for key, each in value.items()}
        case list() | tuple():
            return [as_json(each, depth + 1) for each in value]
        case bytes():
            return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


@contextmanager
def reading_with_library(name: str, file_type: str) -> Iterator[None]:
    """Name the file in any error. A damaged one raises errors of many classes, from zip, XML, Thrift and codecs."""
    try:
        yield
    except LoraparseError:
        raise
    except Exception as error:
        raise LoraparseError(f"{name} cannot be read as {file_type}: {str(error)[:200] or repr(error)}") from None


def read_jsonl(each: Input, names: FieldNames) -> Iterator[InputRecord | Problem]:
    source = each.open()
    return _each_line(source, read_lines(source, ESCAPED_CHARACTERS))


def _each_line(source: InputText, lines: Iterable[InputLine]) -> Iterator[InputRecord | Problem]:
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


def read_json(each: Input, names: FieldNames) -> Iterator[InputRecord | Problem]:
    """A list of records, an object that holds one such list, or records one after another, as in JSON Lines."""
    source = each.open()
    lines = read_lines(source, ESCAPED_CHARACTERS)
    held: list[InputLine] = []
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
        if filled == 2 and not line.text.isspace() and _is_object("".join(one.text for one in held[:-1])):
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
