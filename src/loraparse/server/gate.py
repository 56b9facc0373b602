"""The middleware that enforces the size and queue limits, checks the Host header, and turns errors into replies."""

import asyncio
import logging
import socket
import traceback
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from loraparse.errors import LoraparseError
from loraparse.server.replies import json_reply
from loraparse.server.settings import Settings

MAX_QUERY = 1 << 16
_FREE_BYTES = 1 << 16  # of each body are not counted, so that large requests cannot crowd out small ones
_LARGEST_BODIES_HELD = 8
_DRAIN_SECONDS = 5
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"

logger = logging.getLogger(__name__)


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Gate:
    """ASGI middleware. It reads a request's body whole, and cancels the handler if the client then leaves."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self.settings = settings
        self.hosts = {name.lower() for name in ("localhost", socket.gethostname(), *settings.hosts)}
        self.requests = 0
        self.bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(scope["path"]))
            await send(message)

        body = _Body(Request(scope, receive))
        try:
            self._check_host(body.request)
            if scope["method"] == "POST" or scope["path"] == "/process":
                await self._admit(body, send_with_headers)
            else:
                await self.app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            await _refuse(_reply_to(error, scope["path"]), body, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Refuse an unknown host name. By DNS rebinding, another site's pages could otherwise read the answers."""
        name = ""
        with suppress(ValueError):
            name = urlsplit(f"//{request.headers.get('host', 'localhost')}").hostname or ""
            ip_address(name)
            return
        if not self.hosts & {name, "*"}:
            raise _Refusal(400, f"This server does not answer to the name {name!r}. Allow it with --allow-host.")

    async def _admit(self, body: "_Body", send: Send) -> None:
        if len(body.request.scope["query_string"]) > MAX_QUERY:
            raise _Refusal(414, f"The query is over the limit of {MAX_QUERY:,} bytes. Send the text by POST.")
        declared = int(body.request.headers.get("content-length", 0))
        self._check_room(declared, _counted(declared))
        held = 0
        try:
            async with asyncio.timeout(self.settings.body_seconds):
                while not body.complete:
                    await body.read()
                    more = _counted(len(body.data)) - held
                    self._check_room(len(body.data), more)
                    self.bytes, held = self.bytes + more, held + more
            self.requests += 1
            try:
                await body.hand_to(self.app, send)
            finally:
                self.requests -= 1
        except TimeoutError:
            if body.complete:
                raise
            raise _Refusal(408, f"The body did not arrive within {self.settings.body_seconds:g} seconds.") from None
        finally:
            self.bytes -= held

    def _check_room(self, size: int, more: int) -> None:
        limit = self.settings.max_body
        if size > limit:
            raise _Refusal(413, f"The body is over the limit of {limit:,} bytes. Split the text, or raise --max-body.")
        if self.requests >= self.settings.max_queue or self.bytes + more > _LARGEST_BODIES_HELD * limit:
            raise _Refusal(503, "The queue is full. Try again shortly.")


def _headers(path: str) -> dict[str, str]:
    scripts = "; script-src 'self' 'unsafe-inline'" if path == "/docs" else ""  # that is how Swagger UI starts
    return {
        "Cache-Control": "no-store",
        "Content-Security-Policy": _POLICY + scripts,
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }


def _counted(size: int) -> int:
    return max(0, size - _FREE_BYTES)


class _Body:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.data = bytearray()
        self.complete = False

    async def read(self) -> None:
        message = await self.request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self.data += message.get("body", b"")
        self.complete = not message.get("more_body")

    async def hand_to(self, app: ASGIApp, send: Send) -> None:
        async def replay() -> Message:
            data, self.data = bytes(self.data), bytearray()
            return {"type": "http.request", "body": data}

        handler = asyncio.ensure_future(app(self.request.scope, replay, send))
        gone = asyncio.ensure_future(self.request.receive())  # after the body, the next message is a disconnect
        gone.add_done_callback(lambda _: handler.cancel())
        try:
            await asyncio.wait([handler])
        finally:
            gone.cancel()
        if not handler.cancelled():
            handler.result()


def _reply_to(error: Exception, path: str) -> Response:
    status, message = getattr(error, "status", 400), str(error)
    if not isinstance(error, _Refusal | LoraparseError):
        # An exception's message can quote the user's text, so the log gets only its kind and its place.
        logger.error("%s in a request:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        status, message = 500, "The server failed on this request. Its log says where."
    reply: Response = json_reply({"detail": message}, status)
    if path == "/process":  # UDPipe's errors are plain text
        reply = PlainTextResponse(f"{message}\n".encode(errors="backslashreplace"), status)
    if status == 503:
        reply.headers["Retry-After"] = "1"
    return reply


async def _refuse(reply: Response, body: _Body, send: Send) -> None:
    """Answer at once, but read on for a moment: a client that is cut off while it sends never sees the answer."""
    await send({"type": "http.response.start", "status": reply.status_code, "headers": reply.raw_headers})
    await send({"type": "http.response.body", "body": reply.body, "more_body": True})
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while not body.complete:
                body.data.clear()
                await body.read()
    await send({"type": "http.response.body"})
