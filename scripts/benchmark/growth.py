"""The time and memory of `loraparse parse`, from one sentence to long and unusual inputs. Start-up is counted."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import ENGLISH, call, first_words, print_table, run_command

_STARTS = 5


def run(arguments: argparse.Namespace) -> None:
    from loraparse import parse_conllu
    from loraparse.corpus.rawtext import as_raw_text

    call("systems:prepare", model=arguments.model)
    parse = [sys.executable, "-m", "loraparse", "parse", *(["--model", arguments.model] if arguments.model else [])]
    starts = {"`import torch`": [sys.executable, "-c", "import torch"], "`It rains.`": [*parse, "--text", "It rains."]}
    rows: dict[str, dict[str, float]] = {}
    for name, command in starts.items():
        runs = [run_command(command) for _ in range(_STARTS)]
        rows[name] = {"Seconds": statistics.median(each.seconds for each in runs), "MB": runs[-1].megabytes}

    gold = first_words(arguments.data / ENGLISH, arguments.words // 2)
    words = [word.text.lower() for sentence in gold for word in sentence.words if word.text.isalpha()]
    texts = {
        "A long document": as_raw_text(gold).text,
        "That, ten times over": "\n\n".join([as_raw_text(gold).text] * 10),
        "Its words, without punctuation": " ".join(words),
        "One token of 1,000,000 characters": "Qx9z" * 250_000,
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in texts.items():
            Path(scratch, "input.txt").write_text(text, encoding="utf-8")
            finished = run_command([*parse, Path(scratch, "input.txt")])
            document = parse_conllu(finished.output)
            if document.text.split() != text.split():
                raise SystemExit(f"The output does not hold the input: {name}.")
            rows[name] = {"Seconds": finished.seconds, "MB": finished.megabytes, "Words": len(document.words)}
    print_table("Input", rows)
