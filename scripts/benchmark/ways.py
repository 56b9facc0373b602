"""Each way to call the model, as a share of `parse_many`'s rate on one long document."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from measuring import ENGLISH, call, count_words, first_words, print_table, run_command, seconds

TREEBANKS = {"English": ENGLISH, "Russian": "UD_Russian-GSD", "Chinese": "UD_Chinese-GSDSimp"}
_IN_PYTHON = ("long document", "short texts", "short texts, one by one", "spaCy component")


def run(arguments: argparse.Namespace) -> None:
    call("systems:prepare", model=arguments.model)
    rows: dict[str, dict[str, Any]] = {}
    for language, name in TREEBANKS.items():
        job = {"model": arguments.model, "folder": arguments.data / name, "words": arguments.words}
        figures = _medians([_time_ways(**job) for _ in range(arguments.runs)])
        rows.setdefault("long document (words/s)", {})[language] = figures.pop("long document")
        for way, share in figures.items():
            rows.setdefault(way, {})[language] = f"{share:.0%}"
    print_table("Way", rows)


def cores(arguments: argparse.Namespace) -> None:
    call("systems:prepare", model=arguments.model)
    job = {"model": arguments.model, "folder": arguments.data / ENGLISH, "words": arguments.words}
    runs = []
    for _ in range(arguments.runs):
        one, two = (call("ways:time_python", way="long document", cores=count, **job)["rate"] for count in (1, 2))
        runs.append({"one": one, "two": two, "ratio": two / one})
    print("One core: {one:,.0f} words/s. Two: {two:,.0f}, which is {ratio:.2f} times as many.".format(**_medians(runs)))


def _medians(runs: list[dict[str, float]]) -> dict[str, float]:
    return {name: statistics.median(each[name] for each in runs) for name in runs[0]}


def _time_ways(**job: Any) -> dict[str, float]:
    """The rate on a long document, and the rest as shares."""
    found = {way: call("ways:time_python", way=way, **job) for way in _IN_PYTHON}
    whole = found.pop("long document")
    rates = {way: figures["rate"] for way, figures in found.items()} | _time_commands(**job)
    shares = {way: rate / whole["rate"] for way, rate in rates.items()}
    return {"long document": whole["rate"], "its time in the networks": whole["networks"], **shares}


def time_python(way: str, model: str | None, folder: str, words: int) -> dict[str, float]:
    from loraparse import Pipeline
    from loraparse.corpus.rawtext import as_raw_text

    gold = first_words(folder, words)
    plain = as_raw_text(gold)
    texts = [sentence.text for sentence in plain.sentences]
    if way == "spaCy component":
        import spacy

        nlp = spacy.blank("xx")
        nlp.add_pipe("loraparse", config={"model": model})
        nlp(texts[-1])
        return {"rate": count_words(gold) / seconds(lambda: list(nlp.pipe(texts)))[0]}
    pipeline = Pipeline.load(model)
    pipeline.parse(texts[-1])
    work = {
        "long document": lambda: list(pipeline.parse_many([plain.text])),
        "short texts": lambda: list(pipeline.parse_many(texts)),
        "short texts, one by one": lambda: [pipeline.parse(text) for text in texts],
    }[way]
    usage = pipeline.ud.engine.usage  # type: ignore[union-attr]
    before = usage.seconds
    taken, _ = seconds(work)
    return {"rate": count_words(gold) / taken, "networks": (usage.seconds - before) / taken}


def _time_commands(model: str | None, folder: Path, words: int) -> dict[str, float]:
    """Their start-up is counted."""
    from loraparse import Document
    from loraparse.corpus.rawtext import as_raw_text
    from loraparse.evaluation import gold_words

    gold = first_words(folder, words)
    plain, rates = as_raw_text(gold), {}
    records = "".join(json.dumps({"text": sentence.text}) + "\n" for sentence in plain.sentences)
    jobs = {
        "command line, text": ("parse", "input.txt", plain.text),
        "command line, JSON Lines": ("parse", "input.jsonl", records),
        "command line, CoNLL-U": ("parse", "input.conllu", gold_words(gold).to_conllu()),
        "evaluate": ("evaluate", "gold.conllu", Document("", gold).to_conllu()),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for way, (command, name, content) in jobs.items():
            Path(scratch, name).write_text(content, encoding="utf-8")
            line = [
                sys.executable,
                "-m",
                "loraparse",
                command,
                Path(scratch, name),
                *(["--model", model] if model else []),
            ]
            rates[way] = count_words(gold) / run_command(line).seconds
    return rates
