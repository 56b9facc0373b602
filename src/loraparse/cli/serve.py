"""`loraparse serve`."""

import logging
from typing import Annotated

from typer import Option

from loraparse.cli import options
from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.server.settings import MEGABYTE, Settings

logger = logging.getLogger(__name__)


def serve(
    model: options.Model = None,
    parser: options.Parser = None,
    host: Annotated[str, Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on. 0 takes any free one.")] = 8000,
    allow_origin: Annotated[
        list[str] | None, Option(help="A site whose pages may read the answers: https://example.org, or *. Repeatable.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="Another name that clients call this server by, or *. Repeatable.")
    ] = None,
    max_body: Annotated[int, Option(min=1, help="The largest request body, in MB.")] = Settings.max_body // MEGABYTE,
    max_queue: Annotated[
        int, Option(min=1, help="The most requests that may be waiting or running.")
    ] = Settings.max_queue,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    dtype: options.Dtype = "auto",
    batch_tokens: Annotated[int | None, Option(min=1, help="Tokens in a forward pass.")] = None,
    tensor_parallel: Annotated[int, Option(min=1, help="On vLLM, the GPUs that share the model.")] = 1,
) -> None:
    """Serve UDPipe's REST protocol, a JSON API and a page that draws trees."""
    try:
        from loraparse.server.app import create_app, listen, make_server, url_of
    except ModuleNotFoundError as error:
        raise LoraparseError(f"The server needs {error.name}. Install the extra: loraparse[serve].") from None

    settings = Settings(
        max_body=max_body * MEGABYTE, max_queue=max_queue, origins=allow_origin or (), hosts=[host, *(allow_host or ())]
    )
    engine_options = {"device": device, "dtype": dtype, "batch_tokens": batch_tokens}
    with listen(host, port) as listener:  # before loading the model, so that a port in use is reported at once
        pipeline = Pipeline.load(model, parser=parser, engine=engine, tensor_parallel=tensor_parallel, **engine_options)
        server = make_server(create_app(pipeline, settings))
        logger.info("Serving on %s (Ctrl+C stops it)", url_of(listener))
        server.run([listener])
