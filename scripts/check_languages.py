"""Measure how well a model names the language of single everyday sentences, and of paragraphs.

    python scripts/check_languages.py path/to/ud [--model MODEL]

The sentences are the part of Tatoeba that training keeps back. The paragraphs are from treebanks' test files.
"""

import argparse
from collections import Counter
from pathlib import Path

from check_text_rules import paragraphs

from loraparse import Pipeline
from loraparse.corpus.download import DEFAULT_RELEASE
from loraparse.corpus.languages import UNDETERMINED
from loraparse.corpus.treebank import Treebank
from loraparse.training.entries import TreebankEntry
from loraparse.training.recipe import load_recipe
from loraparse.training.sources import Source
from loraparse.views.tables import Table

UNPARSED = ("Amharic", "Breton", "Estonian", "Galician", "Hungarian", "Kazakh", "Tamil", "Yoruba")
# One short sentence often cannot tell these apart.
SAME = {"Serbian": "Croatian", "Chinese (Simplified)": "Chinese"}


def sentences(pipeline: Pipeline, data: Path, parsed: set[str]) -> None:
    names = {entry.name for entry in load_recipe("multilingual").treebanks if (entry.name or "").startswith("tatoeba/")}
    totals: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    rows = []
    for name in sorted({*names, "tatoeba/cmn"}):
        source = Source.find(TreebankEntry(name=name), DEFAULT_RELEASE, data)
        language, counts = source.treebank.language or "", Counter[str]()
        for document in pipeline.parse_many((each.text for each in source.read("dev", ["LS"])), until="LS"):
            found = document.sentences[0].language or ""
            is_right = SAME.get(found, found) == SAME.get(language, language)
            counts["right" if is_right else "undetermined" if found == UNDETERMINED else "wrong"] += 1
        totals[language in parsed] += counts
        rows.append(_row(f"{language} ({name})", counts))
    rows += [_row("All that it parses", totals[True]), _row("All others", totals[False])]
    print(Table(["Language", "Sentences", "Right", "Undetermined", "Wrong"], rows).markdown())


def _row(label: str, counts: Counter[str]) -> list[str]:
    shares = (f"{counts[kind] / counts.total():.1%}" for kind in ("right", "undetermined", "wrong"))
    return [label, f"{counts.total():,}", *shares]


def treebank_paragraphs(pipeline: Pipeline, data: Path, parsed: set[str]) -> None:
    counts: Counter[tuple[bool, bool]] = Counter()
    for treebank in map(Treebank.at, sorted(data.iterdir())):
        is_parsed = treebank.language in parsed
        if not treebank.files("test") or not (is_parsed or treebank.language in UNPARSED):
            continue
        texts = paragraphs(treebank.sentences("test"), 6 if is_parsed else 25)
        for document in pipeline.parse_many(texts, until="LS"):
            names = {sentence.language for sentence in document.sentences}
            counts[is_parsed, names <= (parsed if is_parsed else {treebank.language, UNDETERMINED})] += 1
    for is_parsed, claim in (
        (False, "in languages that it does not parse get no other's name"),
        (True, "in languages that it parses get one of those"),
    ):
        right = counts[is_parsed, True]
        print(f"{right} of {right + counts[is_parsed, False]} paragraphs {claim}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    pipeline = Pipeline.load(arguments.model)
    pipeline.quiet = True
    parsed = set(pipeline.ud.languages if pipeline.ud else ())
    sentences(pipeline, arguments.data, parsed)
    treebank_paragraphs(pipeline, arguments.data, parsed)


if __name__ == "__main__":
    main()
