"""`loraparse baseline train` and `coverage`."""

import json
import logging
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from loraparse.baselines.coverage import coverage as measure
from loraparse.baselines.coverage import read_trees
from loraparse.baselines.encodings import ENCODINGS
from loraparse.baselines.recipe import Tags, load_baseline_recipe
from loraparse.cli import options
from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Split
from loraparse.errors import LoraparseError
from loraparse.views.tables import Table

app = typer.Typer(no_args_is_help=True, help="Sequence-labeling parsers, to compare with the language model.")

logger = logging.getLogger(__name__)


@app.command()
def train(
    recipe_name: Annotated[str, Option("--recipe", help="bilstm, encoder, or a YAML file.")] = "bilstm",
    treebanks: options.Treebanks = None,
    split: Annotated[
        Literal["train", "dev"] | None, Option(help="The file to train on. With dev, its last tenth is held out.")
    ] = None,
    sentences: Annotated[
        int | None, Option(min=1, help="Train on this many random sentences of each --treebank.")
    ] = None,
    dev: Annotated[
        list[str] | None, Option(help="Dev data for early stopping. [default: the dev files, or else the last tenth]")
    ] = None,
    language: options.TreebankLanguage = None,
    data: options.Data = None,
    encoding: Annotated[str | None, Option(help=f"One of {', '.join(ENCODINGS)}.")] = None,
    tags: Annotated[Tags | None, Option(help="The UPOS tags that the parser reads.")] = None,
    delexicalized: Annotated[bool, Option("--delexicalized", help="Read only UPOS tags, and no word forms.")] = False,
    encoder: Annotated[str | None, Option(help="For the encoder recipe, a Hugging Face repository or folder.")] = None,
    max_steps: Annotated[int | None, Option(min=1, help="Train for at most this many steps.")] = None,
    seed: Annotated[int | None, Option(min=0, help="The random seed. [default: the recipe's]")] = None,
    device: options.Device = "auto",
    output: Annotated[Path | None, Option(help="The model folder to make. [default: runs/RECIPE]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a baseline in the output folder.")] = False,
) -> None:
    """Train a baseline parser from a recipe, with early stopping on dev data."""
    recipe = load_baseline_recipe(recipe_name)
    changes = _given(encoding=encoding, tags=tags, delexicalized=delexicalized or None, dev=dev)
    changes["training"] = _given(max_steps=max_steps, seed=seed)
    if encoder:
        if recipe.network != "encoder":
            raise LoraparseError(f"The recipe {recipe_name} has no encoder. Use --encoder with --recipe encoder.")
        changes["encoder"] = {"name": encoder, "revision": None, "layers": None}
    own = _given(train_on=split, sentences=sentences, language=language)
    if not treebanks:
        changes["train"] = [entry.model_dump() | own for entry in recipe.train]
    elif all(entry.name for entry in recipe.train):
        changes["train"] = [{}]
    recipe = recipe.changed(changes).about(treebanks, **own) if treebanks else recipe.changed(changes)
    output = output or Path("runs", Path(recipe_name).stem)

    from loraparse.baselines import training

    training.train(recipe, output, data=data, device=device, overwrite=overwrite)
    logger.info("The baseline is saved in %s.", output)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


@app.command()
def coverage(
    treebanks: Annotated[list[str], Argument(metavar="TREEBANK...", help="UD folders, CoNLL-U files or UD names.")],
    split: Annotated[Split | None, Option(help="Which of a folder's files to use. [default: all]")] = None,
    data: options.Data = None,
    as_json: options.Json = False,
) -> None:
    """Count each encoding's labels, and the percentage of arcs and of trees that it recovers."""
    found = [find_treebank(name, data=data, download=True) for name in treebanks]
    trees = [tree for treebank in found for tree in read_trees(treebank, split)]
    results = {name: measure(encoding, trees) for name, encoding in ENCODINGS.items()}
    if as_json:
        print(json.dumps({name: result._asdict() for name, result in results.items()}))
    else:
        rows = [[name, f"{r.labels:,}", f"{r.arcs:.3f}", f"{r.trees:.3f}"] for name, r in results.items()]
        print(Table(["Encoding", "Labels", "Arcs %", "Trees %"], rows).markdown())
