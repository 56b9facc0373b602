"""Documents as JSON Lines."""

import json
import re
from dataclasses import fields
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from loraparse.corpus.document import Document, Sentence, Token, Word
from loraparse.errors import LoraparseError

# Some readers end a line at the first three, and UTF-8 cannot hold a lone surrogate.
_NEEDS_ESCAPE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_ALWAYS = {"upos", "xpos", "head", "deprel", "confidence", "sentences"}


def _as_object(node: Document | Sentence | Token | Word) -> dict[str, Any]:
    values = {field.name: getattr(node, field.name) for field in fields(node) if field.compare}
    kept = {name: value for name, value in values.items() if name in _ALWAYS or value not in (None, [], {})}
    if isinstance(node, Sentence):
        return {"language": node.language, **kept}
    return {"id": node.id, **kept} if isinstance(node, Document) else kept


def dump(document: Document) -> str:
    line = json.dumps(document, default=_as_object, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match.group()):04x}", line)


@cache
def _adapter() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def load(line: str) -> Document:
    try:
        return _adapter().validate_python(json.loads(line.removeprefix("\ufeff")))
    except ValidationError as error:
        fault = error.errors()[0]
        problem = f"{'.'.join(map(str, fault['loc'])) or 'the line'}: {fault['msg']}"
    except (ValueError, RecursionError) as error:
        problem = str(error)
    raise LoraparseError(f"This is not a line that `--to jsonl` or `Document.to_json` wrote ({problem}).")
