"""A request's parameters, from its query and its form.

Starlette's own reader takes unescaped or faulty UTF-8 for Latin-1, which would garble the text silently.
"""

import asyncio
import codecs
from urllib.parse import parse_qsl

from python_multipart import FormParser
from python_multipart.multipart import Field, File, parse_options_header
from starlette.requests import Request

from loraparse.corpus.files import decode
from loraparse.errors import LoraparseError

_MOST_FIELDS = 100
_QUICK_BYTES = 1 << 14  # a larger form is decoded in a thread, so that the event loop stays free
_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


async def read_parameters(request: Request) -> dict[str, str]:
    """A parameter without a value is kept, as the empty string. The body overrides the query."""
    query, body = request.scope["query_string"], await request.body()
    if len(query) + len(body) <= _QUICK_BYTES:
        return _read(query, body, request.headers.get("content-type"))
    return await asyncio.to_thread(_read, query, body, request.headers.get("content-type"))


def _read(query: bytes, body: bytes, content_type: str | None) -> dict[str, str]:
    parameters = _read_query(query)
    if not body:
        return parameters
    kind, options = parse_options_header(content_type)
    if kind.lower() == _FORM.encode():
        return parameters | _read_query(body)
    if kind.lower() == _MULTIPART.encode():
        return parameters | _read_multipart(body, options.get(b"boundary"))
    raise LoraparseError(f"The body must be {_FORM} or {_MULTIPART}. For JSON, use /parse.")


def _read_query(query: bytes) -> dict[str, str]:
    try:
        # Latin-1 maps each byte to one character, so encoding a value again gives back its original bytes.
        pairs = parse_qsl(query.decode("latin-1"), True, encoding="latin-1", max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise LoraparseError(f"There are over {_MOST_FIELDS} parameters. Write each & in the text as %26.") from None
    return {name: _text(name, value.encode("latin-1")) for name, value in pairs}


def _read_multipart(body: bytes, boundary: bytes | None) -> dict[str, str]:
    parts: list[tuple[str, bytes, bool]] = []
    ended = []

    def take(part: Field | File) -> None:
        if len(parts) == _MOST_FIELDS:
            raise LoraparseError(f"There are over {_MOST_FIELDS} parameters.")
        if isinstance(part, File):
            part.file_object.seek(0)
        value = part.file_object.read() if isinstance(part, File) else part.value
        parts.append(((part.field_name or b"").decode("latin-1"), value or b"", isinstance(part, File)))

    try:
        in_memory = {"MAX_MEMORY_FILE_SIZE": len(body)}
        parser = FormParser(_MULTIPART, take, take, lambda: ended.append(True), boundary, config=in_memory)
        parser.write(body)
        parser.finalize()
    except ValueError:
        ended.clear()
    if not ended:
        raise LoraparseError(f"The body is not valid {_MULTIPART}, or is cut short.")
    return {name: _text(name, value, is_file) for name, value, is_file in parts}


def _text(name: str, value: bytes, is_file: bool = False) -> str:
    """A leading U+FEFF is part of a parameter, and offsets count it. In a file it only marks the encoding."""
    text = decode(value, f"The parameter {name[:40]!r}")
    return "\ufeff" + text if value.startswith(codecs.BOM_UTF8) and not is_file else text
