"""This checkout beside an earlier commit, each with its own default model, in alternating runs."""

import argparse
import statistics
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from measuring import call, print_table
from ways import TREEBANKS

_ROOT = Path(__file__).parents[2]


def run(arguments: argparse.Namespace) -> None:
    if not arguments.against:
        print("Name the earlier commit with --against.")
        return
    rows: dict[str, dict[str, Any]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "earlier.tar")
        subprocess.run(["git", "-C", _ROOT, "archive", "--output", archive, arguments.against], check=True)
        with tarfile.open(archive) as files:
            files.extractall(scratch, filter="data")
        sources = {arguments.against: Path(scratch, "src"), "now": _ROOT / "src"}
        for language, name in TREEBANKS.items():
            job = {"way": "long document", "model": arguments.model, "folder": arguments.data / name}
            for source in sources.values():  # makes the caches, which is not timed
                call("ways:time_python", source=source, words=arguments.words // 10, **job)
            runs = [
                [call("ways:time_python", source=source, words=arguments.words, **job) for source in sources.values()]
                for _ in range(arguments.runs)
            ]
            for measure, values in _figures(arguments.against, runs).items():
                rows.setdefault(measure, {})[language] = statistics.median(values)
    print_table("Median", rows)


def _figures(earlier: str, runs: list[list[dict[str, float]]]) -> dict[str, list[float]]:
    rates = [[each["rate"] for each in pair] for pair in runs]
    outside = [[1e6 * (1 - each["networks"]) / each["rate"] for each in pair] for pair in runs]
    figures = {}
    for measure, pairs in {"Words/s": rates, "µs a word outside the networks": outside}.items():
        figures[f"{measure}, {earlier}"] = [then for then, _ in pairs]
        figures[f"{measure}, now"] = [now for _, now in pairs]
        figures[f"{measure}, ratio"] = [now / then for then, now in pairs]
    return figures
