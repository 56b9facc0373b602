"""Score a model on whole test files, for its `scores.json`. Run it again to go on.

    python scripts/score_model.py MODEL_FOLDER path/to/ud [TREEBANK...]

By default it takes every treebank that the model's UD stage was trained on, if it has a test file. `card_tables.py`
puts the scores into the model card.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from loraparse import Pipeline
from loraparse.analysis.items import Arc, Words
from loraparse.corpus.treebank import Treebank
from loraparse.evaluation import evaluate
from loraparse.models.folder import ModelFolder
from loraparse.models.summary import SCORES
from loraparse.scoring.metrics import Comparison, figures

BINS = 10


class Remembering:
    """A UD stage that parses a sentence once if it has the same words from raw text as in the treebank."""

    def __init__(self, stage: Any) -> None:
        self._stage = stage
        self._answers: dict[tuple[str, ...], list[Arc]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stage, name)

    def __call__(self, items: Iterable[Words]) -> Iterator[list[Arc]]:
        asked = [((i.language, self.task.spec.treebank_for(i.language, i.treebank), *i.forms), i) for i in items]
        new = {key: item for key, item in asked if key not in self._answers}
        self._answers.update(zip(new, self._stage(new.values()), strict=True))
        return (self._answers[key] for key, _ in asked)


def confidence_bins(trees: Comparison | None) -> list[list[float]]:
    """For each tenth of the range, the words, their summed confidence and how many are right."""
    assert trees
    right = {trees.pairs[index] for index in trees.pairs if "LAS" in trees.right(index)}
    bins = np.zeros((BINS, 3))
    for index, placed in enumerate(trees.system.words):
        confidence = placed.word.confidence or 0
        bins[min(BINS - 1, int(confidence * BINS))] += 1, confidence, index in right
    return list(bins.round(1).tolist())


def score(pipeline: Pipeline, treebank: Treebank) -> dict[str, Any]:
    gold = treebank.sentences("test")
    for sentence in gold:
        sentence.set("treebank", treebank.name)
    ud: Any = Remembering(pipeline.ud)
    results = {
        "raw": evaluate(replace(pipeline, ud=ud), gold, "raw"),
        "stages": evaluate(Pipeline(ud=ud), gold, "stages"),
    }
    words = [word for sentence in gold for word in sentence.words]
    filled = {"XPOS": "xpos", "FEATS": "feats", "LEMMA": "lemma", "BLEX": "lemma"}
    lacking = {metric for metric, name in filled.items() if not any(getattr(word, name) for word in words)}
    found = {
        mode: {metric: round(figure, 2) for metric, figure in figures(counts).items()}
        for mode, (counts, _) in results.items()
    }
    bins = {mode: confidence_bins(trees) for mode, (_, trees) in results.items()}
    return {"language": treebank.language, **found, "lacks": sorted(lacking), "confidence": bins}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("treebanks", nargs="*")
    arguments = parser.parse_args()
    path, pipeline = arguments.model / SCORES, Pipeline.load(arguments.model)
    trained = ModelFolder.open(arguments.model).manifest.tasks["UD"].data

    def saved() -> dict[str, Any]:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    for name in dict.fromkeys(arguments.treebanks or [each.treebank for each in trained]):
        if name not in saved() and (treebank := Treebank.at(arguments.data / name)).files("test"):
            found = score(pipeline, treebank)
            with FileLock(arguments.model / ".lock"):  # several processes may each take some treebanks
                path.write_text(json.dumps(dict(sorted((saved() | {name: found}).items()))) + "\n")


if __name__ == "__main__":
    main()
