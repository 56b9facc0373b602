"""Building the ASGI application, and serving it with uvicorn."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.server import api, page, udpipe
from loraparse.server.connections import TimedConnection
from loraparse.server.gate import MAX_QUERY, Gate
from loraparse.server.replies import JSON, json_reply
from loraparse.server.scheduler import Scheduler
from loraparse.server.settings import Settings

_QUOTING_LOGGER = logging.getLogger("python_multipart.multipart")  # its messages can quote a request
_MOST_FAULTS = 5


def create_app(pipeline: Pipeline, settings: Settings | None = None) -> FastAPI:
    """The ASGI application. While it runs, nothing else may use the pipeline."""
    settings, scheduler = settings or Settings(), Scheduler(pipeline)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        def silence(_: logging.LogRecord) -> bool:
            return False

        _QUOTING_LOGGER.addFilter(silence)
        yield
        scheduler.close()
        _QUOTING_LOGGER.removeFilter(silence)

    app = FastAPIOffline(
        title="loraparse",
        version=version("loraparse"),
        description=(
            f"Text to Universal Dependencies trees. A body may have {settings.max_body:,} bytes, and "
            f"{settings.max_queue:,} requests may wait."
        ),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
        exception_handlers={RequestValidationError: _explain},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},  # it would log text
    )
    app.state.settings = settings
    for module in (api, udpipe, page):
        app.include_router(module.routes(scheduler))
    app.mount("/static", StaticFiles(packages=[("loraparse.server", "static")]))
    api.correct_schemas(app.openapi()["components"]["schemas"])
    app.add_middleware(Gate, settings=settings)
    if settings.origins:
        origins = [origin.rstrip("/").lower() for origin in settings.origins]
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"])
    return app


async def _explain(request: Request, error: RequestValidationError) -> Response:
    """Answer an invalid request with a short 400. FastAPI's default is a 422 that repeats the whole body."""
    if "json" not in request.headers.get("content-type", "").lower():
        return json_reply({"detail": f"Send JSON, with the header Content-Type: {JSON}."}, 400)
    faults = [
        f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()[:_MOST_FAULTS]
    ]
    return json_reply({"detail": "; ".join(faults) + "."}, 400)


def listen(host: str = "127.0.0.1", port: int = 8000) -> socket.socket:
    """A listening socket. Port 0 takes any that is free."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4, if there is a choice
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise LoraparseError(f"Cannot listen on {host}, port {port} ({error}). Try another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # otherwise a short answer waits 40 ms for an ACK
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(app: FastAPI) -> uvicorn.Server:
    """A server to start with `run([listener])`. SIGINT, SIGTERM or `should_exit` stops it after the open requests."""
    connection: Any = partial(TimedConnection, settings=app.state.settings)
    config = uvicorn.Config(
        app,
        access_log=False,  # a GET has the text in its URL
        log_level="error",
        http=connection,  # built on h11, the only one of uvicorn's parsers that limits the size of headers
        h11_max_incomplete_event_size=4 * MAX_QUERY,
        ws="none",
    )
    return uvicorn.Server(config)
