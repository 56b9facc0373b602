"""Measure how the default model takes rewrapped text, and languages that it does not know.

python scripts/check_text_rules.py path/to/ud
"""

import argparse
import textwrap
from collections import Counter
from pathlib import Path

from loraparse import Document, Pipeline, Sentence
from loraparse.corpus.languages import UNDETERMINED
from loraparse.corpus.rawtext import as_raw_text
from loraparse.corpus.text import visible
from loraparse.corpus.treebank import Treebank

REWRAPPED = ("English-EWT", "German-GSD", "French-GSD", "Russian-GSD", "Hebrew-IAHLTwiki", "Chinese-GSD", "Thai-TUD")
UNSEEN = ("Amharic", "Breton", "Estonian", "Galician", "Hungarian", "Kazakh", "Tamil", "Yoruba")
WIDTHS = (40, 60, 80, 100)
SENTENCES = 3  # in a paragraph


def paragraphs(sentences: list[Sentence], most: int) -> list[str]:
    """Runs of consecutive sentences, spread over the file."""
    starts = range(0, len(sentences) - SENTENCES, max(SENTENCES, len(sentences) // most))[:most]
    return [as_raw_text(sentences[start : start + SENTENCES]).text.replace("\n\n", " ") for start in starts]


def boundaries(document: Document) -> set[int]:
    """Where its sentences end, counted in visible characters."""
    return {len(visible(document.text[: sentence.end_char])) for sentence in document.sentences}


def rewrapping(pipeline: Pipeline, data: Path) -> None:
    changed = total = 0
    for name in REWRAPPED:
        texts = paragraphs(Treebank.at(data / f"UD_{name}").sentences("dev"), 25)
        plain = list(map(boundaries, pipeline.parse_many(texts, until="LS")))
        for width in WIDTHS:
            wrapped = (
                textwrap.fill(t, width, break_long_words="Chinese" in name, break_on_hyphens=False) for t in texts
            )
            for before, after in zip(plain, pipeline.parse_many(wrapped, until="LS"), strict=True):
                changed, total = changed + len(before ^ boundaries(after)), total + len(before)
        print(f"{name}: {changed} of {total} so far")
    print(f"Rewrapping changes {changed / total:.2%} of the sentence boundaries.")


def languages(pipeline: Pipeline, data: Path) -> None:
    counts: Counter[tuple[bool, bool]] = Counter()
    for treebank in map(Treebank.at, sorted(data.iterdir())):
        if not (known := treebank.language in pipeline.languages) and treebank.language not in UNSEEN:
            continue
        own: Counter[bool] = Counter()
        for document in pipeline.parse_many(paragraphs(treebank.sentences("test"), 6 if known else 25), until="LS"):
            names = {sentence.language for sentence in document.sentences}
            own[names <= (set(pipeline.languages) if known else {treebank.language, UNDETERMINED})] += 1
        counts.update({(known, right): count for right, count in own.items()})
        if not known or own[False]:
            print(f"{treebank.name}: {own[True]} of {own.total()}")
    for known, claim in (
        (False, "in unseen languages get no other's name"),
        (True, "in known ones are taken as known"),
    ):
        print(f"{counts[known, True]} of {counts[known, True] + counts[known, False]} paragraphs {claim}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data, pipeline = parser.parse_args().data, Pipeline.load()
    pipeline.quiet = True
    rewrapping(pipeline, data)
    languages(pipeline, data)


if __name__ == "__main__":
    main()
