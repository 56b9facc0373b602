"""The command line. Each command is a thin wrapper over a public function, and imports torch only if it needs it."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Annotated

import typer

from loraparse.cli.terminal import LogHandler, printable
from loraparse.errors import LoraparseError

# Each command's function, or its group of commands.
COMMANDS = {
    "parse": "parse:parse",
    "serve": "serve:serve",
    "info": "info:info",
    "score": "score:score",
    "evaluate": "score:evaluate",
    "doubts": "doubts:doubts",
    "compare": "compare:compare",
    "prompts": "train:prompts",
    "train": "train:train",
    "download": "train:download",
    "publish": "train:publish",
    "merge": "merge:merge",
    "experiment": "experiment:experiment",
    "baseline": "baseline:app",
    "treebank": "treebank:app",
    "constituency": "constituency:app",
}
_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # collect garbage seldom: parsing makes many small objects and few cycles


def make_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """The program with these commands. The others are not imported."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_start)
    for name in names:
        if isinstance(command := resolve_name(f"loraparse.cli.{COMMANDS[name]}"), typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"loraparse {version('loraparse')}")
        raise typer.Exit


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
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # freeing the model object by object at exit would take longer than a short parse
    logger = logging.getLogger("loraparse")
    logger.handlers, logger.propagate = [LogHandler()], False
    logger.setLevel(logging.INFO)
    first = sys.argv[1:2] if arguments is None else arguments[:1]
    app = make_app([name for name in first if name in COMMANDS] or COMMANDS)
    try:
        app(arguments, prog_name="loraparse")  # only with None does Typer expand wildcards on Windows
    except (LoraparseError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
