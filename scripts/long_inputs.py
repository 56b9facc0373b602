"""How the time and memory of `loraparse parse` grow with its input, in a fresh process for each file.

    python scripts/long_inputs.py UD_English-EWT [--only KIND...]

start     one word, which shows the start-up that every row includes
token     one token of many characters
unbroken  the dev file's words, in lower case, with no punctuation or line break
corpus    the dev file's first sentences as running text, once and ten times over

Each result is checked to hold all of its text.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from loraparse import read_conllu
from loraparse.corpus.rawtext import as_raw_text
from loraparse.corpus.treebank import Treebank

KINDS = ("start", "token", "unbroken", "corpus")


def inputs(treebank: str) -> Iterator[tuple[str, str]]:
    gold = Treebank.at(treebank).sentences("dev")
    words = [word.text.lower() for sentence in gold for word in sentence.words if word.text.isalpha()]
    yield "start", "Hello"
    yield from (("token", "Qx9z" * (size // 4)) for size in (10_000, 100_000, 1_000_000))
    yield from (("unbroken", " ".join(words[:size])) for size in (2_000, 20_000))
    yield from (("corpus", "\n\n".join([as_raw_text(gold[:24]).text] * times)) for times in (1, 10))


def parse(text: str) -> tuple[int, float, float]:
    """The words found, the seconds taken and the peak memory in GB."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "input.txt"), Path(folder, "output.conllu")
        source.write_text(text, encoding="utf-8")
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, "-m", "loraparse", "parse", source, "-o", output]) as process:
            usage = os.wait4(process.pid, 0)[2]
        taken = time.perf_counter() - start
        sentences = read_conllu(output).sentences
    if "".join(token.text for sentence in sentences for token in sentence.tokens).replace(" ", "") != "".join(
        text.split()
    ):
        raise SystemExit("The output does not hold the input.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return sum(len(sentence.words) for sentence in sentences), taken, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("treebank")
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    arguments = parser.parse_args()
    print("| Input | Characters | Words | Seconds | Peak RAM (GB) |\n|---|--:|--:|--:|--:|")
    for kind, text in inputs(arguments.treebank):
        if kind in arguments.only:
            words, taken, peak = parse(text)
            print(f"| {kind} | {len(text):,} | {words:,} | {taken:.0f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main()
