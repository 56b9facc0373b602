"""Time limits on a client's connection, so that a stalled client holds no memory and cannot delay a stop.

Uvicorn limits only the idle time between requests. Its limit on a stop would also drop requests that are being parsed.
"""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from loraparse.server.settings import Settings

_CHECKS_IN_SHORTEST_LIMIT = 5


class TimedConnection(H11Protocol):
    """Uvicorn's HTTP/1.1 connection, which is dropped when the server has waited too long for the client."""

    def __init__(self, *arguments: Any, settings: Settings, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._settings = settings
        self._interval = min(settings.header_seconds, settings.stop_seconds) / _CHECKS_IN_SHORTEST_LIMIT
        self._stopping = False
        self._progress: object = None
        self._waited = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(self._interval, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        self._stopping, self._waited = True, 0.0
        super().shutdown()

    def _check(self) -> None:
        """Add up the checks and not the clock's time, so that a client is not blamed for a busy event loop."""
        unsent = self.transport.get_write_buffer_size()
        limit = self._time_limit(unsent)
        progress = (self.cycle, unsent)  # a new request, or a client that reads, starts the wait again
        if limit is None or (progress != self._progress and not self._stopping):
            self._progress, self._waited = progress, 0.0
        else:
            self._waited += self._interval
            if self._waited >= limit:
                self.transport.abort()
                return
        self._timer = self.loop.call_later(self._interval, self._check)

    def _time_limit(self, unsent: int) -> float | None:
        """The seconds that the client has for its next step, or `None` if the next step is the application's."""
        in_request = self.cycle is not None and not self.cycle.response_complete
        if self._stopping:
            being_answered = in_request and not self.cycle.more_body and not unsent
            return None if being_answered else self._settings.stop_seconds
        if unsent:
            return self._settings.body_seconds
        return None if in_request else self._settings.header_seconds
