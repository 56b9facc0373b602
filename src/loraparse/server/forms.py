"""A request's parameters, from its query and its form.

Starlette's own reader takes unescaped or faulty UTF-8 for Latin-1, which would garble the text without a word.
"""

from urllib.parse import parse_qsl

from python_multipart import FormParser
from python_multipart.multipart import Field, File, parse_options_header
from starlette.requests import Request

from loraparse.corpus.files import decode
from loraparse.errors import LoraparseError

_MOST_FIELDS = 100
_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


async def read_parameters(request: Request) -> dict[str, str]:
    """A parameter without a value is kept, as the empty string. The body's override the query's."""
    parameters = _read_query(request.scope["query_string"])
    if not (body := await request.body()):
        return parameters
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() == _FORM.encode():
        return parameters | _read_query(body)
    if kind.lower() == _MULTIPART.encode():
        return parameters | _read_multipart(body, options.get(b"boundary"))
    raise LoraparseError(f"The body must be {_FORM} or {_MULTIPART}. For JSON, use /parse.")


def _read_query(query: bytes) -> dict[str, str]:
    try:
        # Latin-1 gives each byte a character, escaped or not, so the values' bytes can be had back.
        pairs = parse_qsl(query.decode("latin-1"), True, encoding="latin-1", max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise LoraparseError(f"There are over {_MOST_FIELDS} parameters. Write each & in the text as %26.") from None
    return {name: _text(name, value.encode("latin-1")) for name, value in pairs}


def _read_multipart(body: bytes, boundary: bytes | None) -> dict[str, str]:
    parts: list[tuple[str, bytes]] = []
    ended = []

    def take(part: Field | File) -> None:
        if len(parts) == _MOST_FIELDS:
            raise LoraparseError(f"There are over {_MOST_FIELDS} parameters.")
        if isinstance(part, File):
            part.file_object.seek(0)
        value = part.file_object.read() if isinstance(part, File) else part.value
        parts.append(((part.field_name or b"").decode("latin-1"), value or b""))

    try:
        in_memory = {"MAX_MEMORY_FILE_SIZE": len(body)}
        parser = FormParser(_MULTIPART, take, take, lambda: ended.append(True), boundary, config=in_memory)
        parser.write(body)
        parser.finalize()
    except ValueError:
        ended.clear()
    if not ended:
        raise LoraparseError(f"The body is not valid {_MULTIPART}, or is cut short.")
    return {name: _text(name, value) for name, value in parts}


def _text(name: str, value: bytes) -> str:
    return decode(value, f"The parameter {name[:40]!r}")
