"""`loraparse score` and `loraparse evaluate`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from tqdm.auto import tqdm
from typer import Argument, Option

from loraparse import evaluation
from loraparse.cli import options
from loraparse.cli.terminal import print_figures
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Split
from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import Comparison, figures, summarize

logger = logging.getLogger(__name__)


def score(
    gold: Annotated[Path, Argument(help="The right analysis, in CoNLL-U.")],
    system: Annotated[Path, Argument(help="Another analysis of the same text.")],
    as_json: options.Json = False,
) -> None:
    """Score one CoNLL-U file against another, as the CoNLL 2018 shared task does."""
    result = figures(Comparison(read_conllu(gold).sentences, read_conllu(system).sentences).counts())
    if as_json:
        print(json.dumps(result))
    else:
        print_figures("F1, with the words aligned through the text", {system.name: result})


def evaluate(
    treebanks: Annotated[list[str], Argument(metavar="TREEBANK...", help="UD folders, CoNLL-U files or UD names.")],
    model: options.Model = None,
    mode: Annotated[evaluation.Mode, Option(help="From raw text, or each stage on gold input.")] = "raw",
    split: Annotated[Split, Option(help="Which of a folder's files to use.")] = "test",
    limit: Annotated[int | None, Option(min=1, help="Use only each treebank's first N sentences.")] = None,
    language: options.TreebankLanguage = None,
    data: options.Data = None,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    dtype: options.Dtype = "auto",
    as_json: options.Json = False,
) -> None:
    """Run a model on treebanks and score it."""
    gold = {}
    for treebank in (find_treebank(name, data=data, download=True) for name in treebanks):
        name = treebank.name if treebank.name not in (*gold, "average", "pooled") else str(treebank.path)
        gold[name] = treebank.sentences(split, language)[:limit]
    pipeline = Pipeline.load(model, engine=engine, device=device, dtype=dtype)
    if mode == "raw" and not (pipeline.ls and pipeline.wx and pipeline.ud):
        raise LoraparseError(
            "Raw text needs adapters for LS, WX and UD. Score those that there are with --mode stages."
        )
    progress = tqdm(gold.items(), unit="treebank", disable=None, leave=False)
    rows = summarize({name: evaluation.evaluate(pipeline, sentences, mode)[0] for name, sentences in progress})
    title = f"F1 {evaluation.MODES[mode]} (--mode {mode})"
    if as_json:
        logger.info(title)
        print(json.dumps(rows))
    else:
        print_figures(title, rows)
