"""Fit `WEIGHTS` in `formats/heads/lemmatizer.py`, on the last tenth of dev files, which training keeps back.

python scripts/fit_lemma_weights.py path/to/ud [--model MODEL]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from loraparse import Pipeline
from loraparse.analysis import gold
from loraparse.analysis.lemmas import without_joints
from loraparse.corpus.treebank import Treebank
from loraparse.formats.heads.lemmatizer import WEIGHTS, Evidence
from loraparse.formats.heads.subwords import starts_of

Choice = tuple[np.ndarray, np.ndarray]
"""Each candidate's score from the network followed by its evidence, and whether each is right."""


def choices(stage: Any, treebank: Treebank) -> Iterator[Choice]:
    """One for each word that the lemma table lacks and that has the right lemma among its candidates."""
    dev, task = treebank.sentences("dev"), stage.task
    trees = [gold.arcs(sentence) for sentence in dev[len(dev) - len(dev) // 10 :]]
    items = [item._replace(treebank=treebank.name) for item, _ in trees]
    task.run(stage.engine, stage.adapter, items[:1])  # loads the label table
    conventions = task.conventions(treebank.name)
    if not (lemmatizer := task.lemmatizer(conventions)):
        return
    table = conventions.lemmas
    for rows, outputs in task.forward(
        stage.engine, stage.adapter, "UD", task.encode(items, [treebank.name] * len(items))
    ):
        words = [
            word for row in rows for word in zip(conventions.standard(items[row].forms), trees[row][1], strict=True)
        ]
        for (form, arc), query in zip(words, outputs["lemma"], strict=True):
            if arc.lemma and form not in table.lemmas[arc.upos] and form.lower() not in table.lemmas[arc.upos]:
                found, wanted = lemmatizer.candidates(form, arc.upos), table.plain(without_joints(form, arc.lemma))
                right = np.array([table.plain(lemma) == wanted for lemma in found.lemmas])
                if len(right) > 1 and right.any():
                    yield np.c_[found.scores(query), found.evidence], right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    stage: Any = Pipeline.load(arguments.model).ud
    treebanks = [Treebank.at(arguments.data / name) for name in stage.task.spec.defaults.values()]
    found = [choice for treebank in treebanks if treebank.files("dev") for choice in choices(stage, treebank)]
    features, right = (np.concatenate(column) for column in zip(*found, strict=True))
    sizes = np.array([len(each) for _, each in found])
    starts = starts_of(sizes)

    def loss(weights: np.ndarray) -> float:
        scores = features @ weights
        chances = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        return float(np.log(np.add.reduceat(chances, starts) / np.add.reduceat(chances * right, starts)).mean())

    def accuracy(weights: np.ndarray) -> float:
        scores = features @ weights
        is_best = scores == np.maximum.reduceat(scores, starts).repeat(sizes)
        return float(np.logical_or.reduceat(is_best & right, starts).mean())

    current = np.array([1, *WEIGHTS])
    fitted = minimize(loss, current).x
    print(f"{len(found):,} words. Right: {accuracy(current):.1%} now, {accuracy(fitted):.1%} with these weights:")
    print(Evidence(*(round(float(weight / fitted[0]), 1) for weight in fitted[1:])))


if __name__ == "__main__":
    main()
