"""A record's other fields, as table cells and as CoNLL-U comments."""

import json
import re
from collections.abc import Container, Mapping
from typing import Any

from loraparse.corpus.text import normalize
from loraparse.views.escaping import printable

SOURCE_FIELD = "source_file"
"""The key in `Document.fields` that names the file which the document was read from."""


def free_name(name: str, taken: Container[str]) -> str:
    """The name for a record's field, which gets a prefix if the output already uses that name for something else."""
    while name in taken:
        name = f"record_{name}"
    return name


def field_key(name: str, kept: Container[str]) -> str:
    """The key in `Document.fields` for one of the `kept` fields. A record's own `source_file` must not hide ours."""
    return free_name(name, kept) if name == SOURCE_FIELD else name


def as_cell(value: Any) -> str | int | float | None:
    """A string or a number as it is, and any other value as JSON."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else value


def with_comments(conllu: str, fields: Mapping[str, Any]) -> str:
    """Put a `# meta::NAME = value` comment for each field that has a value below the document's `# newdoc` line."""
    if not fields or not conllu.startswith("# newdoc"):
        return conllu
    values = {name: _one_line(str(as_cell(value))) for name, value in fields.items() if value is not None}
    comments = (
        f"# meta::{re.sub('[ =]', '_', _one_line(name))} = {value}\n" for name, value in values.items() if value
    )
    newdoc, _, rest = conllu.partition("\n")
    return f"{newdoc}\n{''.join(comments)}{rest}"


def _one_line(text: str) -> str:
    return normalize(printable(" ".join(text.split())))
