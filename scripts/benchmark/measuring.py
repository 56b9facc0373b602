"""Timing work in a fresh process. spaCy's own Python runs this too, so it imports loraparse only where it must."""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ENGLISH = "UD_English-EWT"


class Finished(NamedTuple):
    output: str
    seconds: float
    megabytes: float
    """The peak of its memory."""


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_command(command: Sequence[object], cores: int = 1, source: Path | None = None) -> Finished:
    """Run a command on so many of this process's cores. `source` is a folder from which to import loraparse."""

    def confine() -> None:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])

    environment, start = os.environ | {"OMP_NUM_THREADS": str(cores)}, time.perf_counter()
    environment |= {"PYTHONPATH": str(source)} if source else {}
    arguments = list(map(str, command))
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, encoding="utf-8", env=environment, preexec_fn=confine
    ) as job:
        output = job.stdout.read() if job.stdout else ""
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(arguments)[:200]} failed.")
    return Finished(
        output, time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    )


def call(
    function: str, *, python: str = sys.executable, cores: int = 1, source: Path | None = None, **arguments: Any
) -> dict[str, Any]:
    """The result of `module:function`, with the peak memory of its process as `MB`."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "job.json").write_text(json.dumps(arguments, default=str))
        finished = run_command([python, __file__, function, Path(scratch, "job.json")], cores, source)
    return dict(json.loads(finished.output.splitlines()[-1])) | {"MB": finished.megabytes}


def first_words(folder: Path | str, words: int) -> list[Any]:
    """The test file's first sentences, up to about so many words."""
    from loraparse.corpus.treebank import Treebank

    sentences = []
    for sentence in Treebank.at(folder).sentences("test"):
        sentences.append(sentence)
        if (words := words - len(sentence.words)) <= 0:
            break
    return sentences


def count_words(sentences: Sequence[Any]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def print_table(corner: str, rows: dict[str, dict[str, Any]]) -> None:
    from loraparse.views.tables import Table

    def shown(value: Any) -> str:
        return value if isinstance(value, str) else f"{value:,.{0 if value >= 100 else 2 if value < 10 else 1}f}"

    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    cells = [[name, *(shown(row.get(column, "")) for column in columns)] for name, row in rows.items()]
    print(Table([corner, *columns], cells).markdown(), flush=True)


if __name__ == "__main__":
    print(json.dumps(pkgutil.resolve_name(sys.argv[1])(**json.loads(Path(sys.argv[2]).read_bytes()))))
