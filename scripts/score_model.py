"""Score a model on whole test files, for its `scores.json` and its model card. Run it again to go on.

    python scripts/score_model.py MODEL_FOLDER path/to/ud [TREEBANK...] [--peers FILE]

By default it takes every treebank that the model's UD stage was trained on. `--peers` is a TSV file of published
figures, with the columns system, treebank, input (raw, or gold words) and one for each metric.
"""

import argparse
import csv
import json
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from filelock import FileLock

from loraparse import Pipeline
from loraparse.corpus.treebank import Treebank
from loraparse.evaluation import evaluate
from loraparse.models.folder import ModelFolder
from loraparse.models.summary import SCORES
from loraparse.scoring.metrics import figures
from loraparse.views.tables import Table

BINS = 10
PEER = "UDPipe 2"
SHOWN = {
    "raw": ("LANG", "SENT", "WORD", "UPOS", "FEATS", "LEMMA", "UAS", "LAS"),
    "stages": ("UPOS", "XPOS", "FEATS", "LEMMA", "UAS", "LAS", "MLAS", "BLEX"),
}


def score(pipeline: Pipeline, treebank: Treebank) -> dict[str, Any]:
    """`confidence` has, for each tenth of its range, the words, their summed confidence and how many are right."""
    gold = treebank.sentences("test")
    for sentence in gold:
        sentence.set("treebank", treebank.name)
    raw, trees = evaluate(pipeline, gold, "raw")
    stages, _ = evaluate(Pipeline(ud=pipeline.ud), gold, "stages")
    assert trees
    right = {trees.pairs[index] for index in trees.pairs if "LAS" in trees.right(index)}
    bins = np.zeros((BINS, 3))
    for index, placed in enumerate(trees.system.words):
        confidence = placed.word.confidence or 0
        bins[min(BINS - 1, int(confidence * BINS))] += 1, confidence, index in right
    words = [word for sentence in gold for word in sentence.words]
    filled = {"XPOS": "xpos", "FEATS": "feats", "LEMMA": "lemma", "BLEX": "lemma"}
    lacking = {metric for metric, name in filled.items() if not any(getattr(word, name) for word in words)}
    found = {
        mode: {metric: round(figure, 2) for metric, figure in figures(counts).items()}
        for mode, counts in (("raw", raw), ("stages", stages))
    }
    return {"language": treebank.language, **found, "lacks": sorted(lacking), "confidence": bins.round(1).tolist()}


def report(scores: dict[str, Any], peers: Path | None) -> None:
    rows = csv.DictReader(peers.read_text("utf-8").splitlines(), delimiter="\t") if peers else []
    published = {(row["treebank"], row["input"] == "raw"): row["LAS"] for row in rows if row["system"] == PEER}
    for mode, metrics in SHOWN.items():
        lines = []
        for name, entry in sorted(scores.items()):
            cells = ("" if metric in entry["lacks"] else f"{entry[mode][metric]:.1f}" for metric in metrics)
            peer = published.get((name.removeprefix("UD_").lower(), mode == "raw"))
            lines.append([name.removeprefix("UD_"), *cells, f"{float(peer):.1f}" if peer else ""])
        lines.append(["Mean", *(f"{fmean(e[mode][metric] for e in scores.values()):.1f}" for metric in metrics), ""])
        print(Table(["Treebank", *metrics, f"{PEER}'s LAS"], lines).markdown(), end="\n\n")
    words, stated, right = np.sum([entry["confidence"] for entry in scores.values()], axis=0).T
    print(f"Expected calibration error, from raw text: {np.abs(stated - right).sum() / words.sum():.3f}")
    print(f"Above 0.9: {words[-1] / words.sum():.1%} of the words, of which {right[-1] / words[-1]:.1%} are right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("treebanks", nargs="*")
    parser.add_argument("--peers", type=Path)
    arguments = parser.parse_args()
    path, pipeline = arguments.model / SCORES, Pipeline.load(arguments.model)
    trained = ModelFolder.open(arguments.model).manifest.tasks["UD"].data

    def saved() -> dict[str, Any]:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    for name in dict.fromkeys(arguments.treebanks or [each.treebank for each in trained]):
        if name not in saved():
            found = score(pipeline, Treebank.at(arguments.data / name))
            with FileLock(arguments.model / ".lock"):  # several processes may each take some treebanks
                path.write_text(json.dumps(dict(sorted((saved() | {name: found}).items()))) + "\n")
    report(saved(), arguments.peers)


if __name__ == "__main__":
    main()
