"""Measure how the default model takes rewrapped text, and Thai, which has no full stop.

python scripts/check_text_rules.py path/to/ud
"""

import argparse
import textwrap
from pathlib import Path

from loraparse import Document, Pipeline, Sentence
from loraparse.corpus.download import DEFAULT_RELEASE
from loraparse.corpus.rawtext import as_raw_text
from loraparse.corpus.text import visible
from loraparse.corpus.treebank import Treebank
from loraparse.training.entries import TreebankEntry
from loraparse.training.sources import Source

REWRAPPED = ("English-EWT", "German-GSD", "French-GSD", "Russian-GSD", "Hebrew-IAHLTwiki", "Chinese-GSD", "Thai-TUD")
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


def thai(pipeline: Pipeline, data: Path) -> None:
    """Thai ends a sentence with a space, which Thai-TUD leaves out. These sentences are joined as writers join them."""
    for name in ("ntrex/tha", "tatoeba/tha"):
        sentences = Source.find(TreebankEntry(name=name), DEFAULT_RELEASE, data).read("dev", ["LS"])
        runs = [
            [each.text for each in sentences[start : start + SENTENCES]]
            for start in range(0, len(sentences), SENTENCES)
        ]
        right = found = 0
        for run, document in zip(runs, pipeline.parse_many(map(" ".join, runs), until="LS"), strict=True):
            right += sum(sentence.text in run for sentence in document.sentences)
            found += len(document.sentences)
        print(f"{name}: SENT {200 * right / (found + len(sentences)):.1f} on {len(sentences)} held-back sentences.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data, pipeline = parser.parse_args().data, Pipeline.load()
    pipeline.quiet = True
    rewrapping(pipeline, data)
    thai(pipeline, data)


if __name__ == "__main__":
    main()
