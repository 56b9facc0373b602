"""Answers in JSON."""

import json
from typing import Any

from starlette.responses import Response

JSON = "application/json"


def json_reply(content: Any, status: int = 200) -> Response:
    """Unlike Starlette's own, it can hold a lone surrogate, which users' text may have."""
    body = json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace")
    return Response(body, status, media_type=JSON)
