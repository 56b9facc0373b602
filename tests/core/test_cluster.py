import json
import subprocess
import time

import psutil
from support import COMMAND, analysis

from loraparse import Document


def test_two_workers_match_one_process_though_one_is_killed(cli, random_model, tmp_path):
    records = ({"id": n, "text": f"It rains on day {n}. " * 6 + "x" * 2500} for n in range(160))
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    arguments = [
        "parse",
        tmp_path / "a.jsonl",
        "--model",
        random_model("encoder", "heads"),
        "--engine",
        "onnx",
        "--to",
        "jsonl",
    ]
    (tmp_path / "words.tsv").write_text("rains\tpour\n" + "".join(f"w{n}\tw\n" for n in range(3000)))
    arguments += ["--lexicon", tmp_path / "words.tsv", "--enhanced"]
    alone = cli(*arguments).out.splitlines()  # this also exports the model, so no worker imports torch
    pipes = {"stdout": subprocess.PIPE, "stderr": (tmp_path / "log").open("w")}
    with pipes["stderr"], subprocess.Popen([*COMMAND, *arguments, "--workers", "2"], **pipes, encoding="utf-8") as job:
        lines = [job.stdout.readline()]  # the pipe is full now, so the job waits with most of its work undone
        workers = []
        for _ in range(600):
            family = psutil.Process(job.pid).children(recursive=True)
            if len(workers := [process for process in family if "ray::_Worker" in "".join(_command(process))]) == 2:
                break
            time.sleep(0.1)
        assert len(workers) == 2
        listening = {c.laddr.ip for process in family for c in _connections(process) if c.status == "LISTEN"}
        assert listening <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
        # Ray's API server would ask the cloud providers' metadata addresses where it runs.
        assert not any(part.endswith("dashboard.py") for process in family for part in _command(process))
        workers[0].kill()
        lines += job.stdout.readlines()
    assert job.returncode == 0
    assert "object store" not in (tmp_path / "log").read_text()

    def read(lines):
        return [
            (document.id, analysis(document), [word.deps for word in document])
            for document in map(Document.from_json, lines)
        ]

    assert '"lemma": "pour"' in lines[-1]
    assert '"deps"' in lines[-1]
    assert read(lines) == read(alone)


def _command(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def _connections(process):
    try:
        return process.net_connections()
    except psutil.Error:
        return []
