"""Answers in JSON."""

import json
from typing import Any

from starlette.responses import Response

JSON = "application/json"

REFUSALS = {
    400: "The request is invalid. The message names the cause.",
    408: "The body did not arrive in time.",
    413: "The body is over the size limit.",
    503: "The queue is full.",
}
"""The error statuses of the routes that parse, for the OpenAPI schema."""


def json_reply(content: Any, status: int = 200) -> Response:
    """A JSON response. Unlike Starlette's `JSONResponse`, it can hold a lone surrogate, which users' text may have."""
    body = json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace")
    return Response(body, status, media_type=JSON)
