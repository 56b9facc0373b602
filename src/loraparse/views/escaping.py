"""Escaping users' text for a terminal and for HTML."""

from functools import cache
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from jinja2 import Environment

_UNSAFE = regex.compile(r"[[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]--\n]", regex.V1)


def printable(text: str) -> str:
    """The text with control characters and bidirectional overrides written as escapes."""
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


@cache
def templates() -> "Environment":
    """The HTML templates, which escape every value."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("loraparse.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
