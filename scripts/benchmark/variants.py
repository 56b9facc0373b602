"""What quantization costs on dev, and how often a batch changes a word's analysis."""

import argparse
from statistics import fmean
from typing import Any

from measuring import call, print_table

_WORDS = 400  # of each treebank


def run(arguments: argparse.Namespace) -> None:
    job = {"model": arguments.model, "data": arguments.data}
    rows = {name: call("variants:measure", dtype=dtype, **job) for name, dtype in (("int8", "auto"), ("float32",) * 2)}
    print_table("Variant", {name: {key: f"{row[key]:.2f}" for key in row if key != "MB"} for name, row in rows.items()})


def _held_back(data: str) -> list[list[Any]]:
    """The end of each of the paper's dev files, which the bundled models are not trained on."""
    from pathlib import Path

    from loraparse.corpus.treebank import Treebank
    from loraparse.training.recipe import load_recipe

    samples = []
    for entry in load_recipe("paper").treebanks:
        if "Estonian" not in str(entry.name):
            dev, sample = Treebank.at(Path(data, str(entry.name))).sentences("dev"), []
            for sentence in dev[len(dev) - len(dev) // 10 :]:
                if sum(len(each.words) for each in sample) < _WORDS:
                    sentence.set("treebank", str(entry.name))
                    sample.append(sentence)
            samples.append(sample)
    return samples


def measure(model: str | None, data: str, dtype: str) -> dict[str, float]:
    from loraparse import Pipeline
    from loraparse.evaluation import gold_words
    from loraparse.scoring.metrics import score

    def analysis(sentence: Any) -> list[tuple[Any, ...]]:
        return [(w.text, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in sentence.words]

    pipeline, samples = Pipeline.load(model, dtype=dtype), _held_back(data)
    parsed = [document.sentences for document in pipeline.parse_many(map(gold_words, samples))]
    same = []
    for gold, system in zip(samples, parsed, strict=True):
        for sentence, batched in list(zip(gold, system, strict=True))[::4]:
            (alone,) = pipeline.parse(gold_words([sentence])).sentences
            same += [a == b for a, b in zip(analysis(alone), analysis(batched), strict=True)]
    return {
        "Mean LAS": fmean(score(gold, system)["LAS"] for gold, system in zip(samples, parsed, strict=True)),
        "Words that agree, alone and in a batch (%)": 100 * fmean(same),
    }
