"""Score the derived enhanced dependencies on every treebank that has gold ones, starting from the gold trees.

    python scripts/score_enhanced.py path/to/ud [--split dev]

The figures are the official scorer's, and the last column counts the official validator's errors at level 2. Both are
in `udtools`, from the `test` extra. For figures from raw text, use `loraparse evaluate --enhanced`.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean

from udtools import Validator, udeval

from loraparse import read_conllu
from loraparse.analysis.enhanced import enhance
from loraparse.corpus.treebank import Treebank
from loraparse.views.tables import Table

METRICS = ("ELAS", "EULAS")


def judge(gold: Path, system: str) -> tuple[list[float], int]:
    """The metrics, and the number of the validator's errors that the gold file does not have too."""
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "system.conllu")).write_bytes(system.encode())
        scores = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(path)))
        states = (Validator(lang="ud", level=2, output=None).validate_files([str(file)]) for file in (path, gold))
        ours, theirs = ({(e.sentid, e.testid) for e in state.error_tracker if e.is_error()} for state in states)
    return [100 * scores[metric].f1 for metric in METRICS], len(ours - theirs)


def has_graphs(path: Path) -> bool:
    with path.open(encoding="utf-8") as lines:
        rows = (line.split("\t") for line in lines)
        return next(row[8] != "_" for row in rows if row[0].isdigit())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    results, words, seconds = {}, 0, 0.0
    for treebank in map(Treebank.at, sorted(arguments.data.glob("UD_*"))):
        for path in filter(has_graphs, treebank.files(arguments.split)):
            document = read_conllu(path)
            for sentence in document.sentences:
                sentence.set("language", treebank.language)
            start = time.process_time()
            for sentence in document.sentences:
                enhance(sentence)
            words, seconds = words + len(document.words), seconds + time.process_time() - start
            results[treebank.name.removeprefix("UD_")] = judge(path, document.to_conllu())
    means = [fmean(column) for column in zip(*(scores for scores, _ in results.values()), strict=True)]
    results[f"Mean of {len(results)}"] = means, sum(errors for _, errors in results.values())
    rows = [[name, *(f"{score:.1f}" for score in scores), str(errors)] for name, (scores, errors) in results.items()]
    print(Table(["Treebank", *METRICS, "New errors"], rows).markdown())
    print(f"\n{1e6 * seconds / words:.1f} µs of CPU time a word")


if __name__ == "__main__":
    main()
