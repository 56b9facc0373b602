"""The server's limits, and the origins and host names that it accepts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from loraparse.errors import LoraparseError

MEGABYTE = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Settings:
    max_body: int = 4 * MEGABYTE
    """Bytes in a request's body."""
    max_queue: int = 512
    """Requests that are waiting or being parsed."""
    body_seconds: float = 60
    """How long a client may take to send its body, and how long it may pause while it reads the answer."""
    header_seconds: float = 10
    """How long a client may take to send a request's headers."""
    stop_seconds: float = 5
    """Once the server is stopping, how long a client may take to finish sending, or to read its answer."""
    origins: Sequence[str] = ()
    """Other sites whose pages may read the answers, such as `https://example.org`, or `*` for all."""
    hosts: Sequence[str] = ()
    """The names that clients may call the server by, besides addresses and the machine's own names, or `*` for all."""

    def __post_init__(self) -> None:
        # A value of another shape would never match, and the operator would not learn why.
        for origin in self.origins:
            if not re.fullmatch(r"\*|[\w+.-]+://[^/*\s]+/?", origin):
                raise LoraparseError(f"{origin!r} is not an origin. Write one like https://example.org, or *.")
        for host in self.hosts:
            if not re.fullmatch(r"\*|[\w.-]+|[\w.]*:[\w.]*:[\w:.%]*", host):
                raise LoraparseError(f"{host!r} is not a host. Write a name like parser.example.org, with no port.")
