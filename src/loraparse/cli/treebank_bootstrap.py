"""`loraparse treebank bootstrap`."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from loraparse.bundled import DEFAULT_MODEL
from loraparse.cli import options
from loraparse.cli.terminal import print_figures, printable
from loraparse.corpus.conllu import parse_conllu
from loraparse.corpus.document import Document
from loraparse.corpus.files import read_text
from loraparse.corpus.given import mark_lines, mark_tokens
from loraparse.corpus.languages import canonical
from loraparse.corpus.text import check_length
from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.treebank.bootstrap.project import Project
from loraparse.treebank.bootstrap.retraining import check_retraining, retrain
from loraparse.treebank.bootstrap.settings import Order, Settings

app = typer.Typer(no_args_is_help=True, help="Grow a treebank by correcting a parser, round by round.")
logger = logging.getLogger(__name__)

Folder = Annotated[Path, Argument(help="The project's folder.")]
InputKind = Literal["text", "lines", "tokens", "conllu"]


@app.command()
def start(
    folder: Folder,
    texts: Annotated[list[Path], Argument(metavar="FILE...", help="The text to annotate.")],
    language: Annotated[str, Option(help="The text's language. The model need not have been trained on it.")],
    input_kind: Annotated[
        InputKind | None,
        Option("--input", help="The input format, as for parse. [default: conllu by the suffix, or text]"),
    ] = None,
    model: options.Model = None,
    parser: options.Parser = None,
    treebanks: Annotated[
        list[str] | None, Option("--treebank", help="Also train on this treebank in every round. Repeatable.")
    ] = None,
    words: Annotated[int, Option(min=1, help="Words in a round, rounded up to a whole sentence.")] = 1000,
    order: Annotated[Order, Option(help="Take sentences in the text's order, or the least confident first.")] = "text",
    recipe: Annotated[str, Option(help="The language model's training recipe. A baseline keeps its own.")] = "small",
    max_steps: options.MaxSteps = None,
    repeat: Annotated[int, Option(min=1, help="Count the corrections this many times in training.")] = 1,
    data: options.Data = None,
) -> None:
    """Parse the first words of a text into a file for a person to correct."""
    if not canonical(language):
        raise LoraparseError("--language is empty. Give a name or an ISO code, such as Galician or gl.")
    if not input_kind:
        input_kind = "conllu" if all(".conllu" in path.suffixes for path in texts) else "text"
    documents = [_read(path, input_kind) for path in texts]
    settings = Settings(
        language=canonical(language),
        model=_anchored(model or DEFAULT_MODEL),
        parser=parser and _anchored(parser),
        treebanks=[_anchored(name) for name in treebanks or []],
        words=words,
        order=order,
        given_words=input_kind in ("tokens", "conllu"),
        recipe=_anchored(recipe) if Path(recipe).is_file() else recipe,
        max_steps=max_steps,
        repeat=repeat,
    )
    check_retraining(settings, data)
    _ask_for(Project.start(folder, settings, documents, Pipeline.load).file(1))


def _read(path: Path, kind: InputKind) -> Document:
    document = Document(read_text(path))
    if kind == "conllu":
        return parse_conllu(document.text, str(path))
    check_length(document.text)
    if kind != "text":
        (mark_lines if kind == "lines" else mark_tokens)(document)
    return document


def _anchored(name: str) -> str:
    path = Path(name).expanduser()
    return str(path.resolve()) if path.exists() else name


def _ask_for(path: Path) -> None:
    print(printable(str(path)))
    logger.info("Correct that file in place, then run `loraparse treebank bootstrap next %s`.", path.parent)


@app.command()
def check(folder: Folder) -> None:
    """Check the corrected files, and score each draft against its corrections."""
    reviews = Project.open(folder).check()
    rows = {f"{each.path.name}, {each.words:,} words": each.draft_scores for each in reviews}
    print_figures("No faults. F1 of each draft against its corrections:", rows)
    for each in reviews:
        if each.untouched:
            logger.warning("%s is unchanged from the parser's draft.", each.path)
        if changed := each.sentences - each.same_text:
            logger.info("%s: %d sentences have a new id or text, and are not scored.", each.path, changed)


@app.command("next")
def next_round(
    folder: Folder,
    accept: Annotated[bool, Option("--accept", help="Go on although the last file needed no correction.")] = False,
    data: options.Data = None,
) -> None:
    """Check the corrections, retrain with them, and write the next file to correct."""
    if path := Project.open(folder).advance(Pipeline.load, partial(retrain, data=data), accept_untouched=accept):
        _ask_for(path)
    else:
        logger.info("No text is left. Join the rounds: `loraparse treebank combine %s`.", folder / "round-*.conllu")
