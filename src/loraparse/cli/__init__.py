"""The command line. Each command is a thin wrapper over a public function, and imports torch only if it needs it."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from loraparse.cli import baseline, compare, constituency, experiment, info, merge, parse, score, serve, train, treebank
from loraparse.cli.terminal import LogHandler, printable
from loraparse.errors import LoraparseError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    parse.parse,
    serve.serve,
    info.info,
    score.score,
    score.evaluate,
    compare.compare,
    train.prompts,
    train.train,
    train.download,
    train.publish,
    merge.merge,
    experiment.experiment,
):
    app.command()(command)
for name, group in {"baseline": baseline, "treebank": treebank, "constituency": constituency}.items():
    app.add_typer(group.app, name=name)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"loraparse {version('loraparse')}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Turn text in any language into Universal Dependencies trees."""


def main(arguments: Sequence[str] | None = None) -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    logger = logging.getLogger("loraparse")
    logger.handlers, logger.propagate = [LogHandler()], False
    logger.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="loraparse")
    except (LoraparseError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
