"""`loraparse compare`."""

import json
import logging
from typing import Annotated, Any

from typer import Argument, Option

from loraparse.cli import options
from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Split
from loraparse.experiments.comparison import Footprint, footprint, measure
from loraparse.experiments.results import short_names
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import TREE_METRICS
from loraparse.views.tables import Table

logger = logging.getLogger(__name__)


def compare(
    treebanks: Annotated[list[str], Argument(metavar="TREEBANK...", help="UD folders, CoNLL-U files or UD names.")],
    models: Annotated[
        list[str],
        Option("--model", help="multilingual, starter, a model's or a baseline's folder, or a repository. Repeatable."),
    ],
    split: Annotated[Split, Option(help="Which of a folder's files to use.")] = "test",
    limit: Annotated[int | None, Option(min=1, help="Use only each treebank's first N sentences.")] = None,
    language: options.TreebankLanguage = None,
    data: options.Data = None,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    dtype: options.Dtype = "auto",
    as_json: options.Json = False,
) -> None:
    """Put models side by side on the same treebanks' gold words: accuracy, speed and size."""
    gold = {
        name: find_treebank(given, data=data, download=True).sentences(split, language)[:limit]
        for name, given in short_names(treebanks).items()
    }
    descriptions = {model: footprint(model) for model in models}
    results: dict[str, dict[str, Any]] = {}
    for model, description in descriptions.items():
        logger.info("Running %s.", model)
        pipeline = Pipeline.load(model, engine=engine, device=device, dtype=dtype)
        results[model] = description._asdict() | {
            "data": [source.model_dump() for source in description.data],
            "treebanks": {name: measure(pipeline, sentences) for name, sentences in gold.items()},
        }
        pipeline.close()  # before the next one is loaded
    if as_json:
        print(json.dumps(results))
        return
    header = ["Treebank", "Model", *TREE_METRICS, "Repaired %", "Words/s"]
    header += ["Parameters", "Own MB", "Base MB", "Training words"]
    rows = []
    for name in gold:
        for model, description in descriptions.items():
            figures = results[model]["treebanks"][name]
            scores = (
                "given" if m == "UPOS" and description.reads_gold_tags else f"{figures[m]:.2f}" for m in TREE_METRICS
            )
            repaired = f"{figures['repaired']:.1f}" if "repaired" in figures else "-"
            rows.append([name, model, *scores, repaired, f"{figures['words_per_second']:,.0f}", *_sizes(description)])
    print(Table(header, rows, 2).markdown())


def _sizes(model: Footprint) -> list[str]:
    megabytes = (f"{size / 1e6:,.0f}" for size in (model.own_bytes, model.base_bytes))
    return [f"{model.parameters / 1e6:,.1f}M", *megabytes, f"{sum(source.words for source in model.data):,}"]
