import csv
import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import stub_pipeline
from support import DATA, ENGLISH

from loraparse.jobs import folder
from loraparse.models import hub
from loraparse.views.rows import COLUMNS
from loraparse.views.spreadsheet import as_text

STUB_COMMAND = [sys.executable, stub_pipeline.__file__, "parse"]


@pytest.fixture
def parse(cli, tmp_path, monkeypatch):
    stub_pipeline.install(monkeypatch, tmp_path)
    monkeypatch.setattr("loraparse.cli.parse.PART_CHARACTERS", 20)
    return lambda *arguments: cli("parse", "--model", "starter", *arguments)


def joined(path):
    return "".join(part.read_text(encoding="utf-8") for part in sorted(Path(path).glob("part-*")))


@pytest.mark.parametrize(("name", "delimiter"), [("out.CSV", ","), ("out.tsv", "\t")])
def test_a_table_counts_sentences_and_characters_through_a_file(parse, name, delimiter):
    text = 'The café, "Lee", closes.\n\nIt rains. We wait.\n\nA third paragraph ends it.'
    Path("a.txt").write_text(text, encoding="utf-8")
    assert parse("a.txt", "a.txt", "-o", name).status == 0
    assert Path(name).read_bytes().startswith(b"\xef\xbb\xbf") == (delimiter == ",")
    rows = list(csv.DictReader(io.StringIO(Path(name).read_text(encoding="utf-8-sig")), delimiter=delimiter))
    assert tuple(rows[0]) == COLUMNS
    assert [row["text"] for row in rows] == 2 * text.split()
    assert [text[int(row["start_char"]) : int(row["end_char"])] for row in rows] == 2 * text.split()
    assert "".join(row["sentence"] for row in rows) == 2 * "1111223344444"


def test_no_cell_is_a_formula(parse):
    Path("a.jsonl").write_text(json.dumps({"id": "=1+1\x1b", "text": "@SUM(A1) -5"}))
    rows = list(csv.DictReader(io.StringIO(parse("a.jsonl", "--to", "csv").out)))
    cells = [(row["document"], row["text"], row["head_text"]) for row in rows]
    assert cells == [("'=1+1\\x1b", "'@SUM(A1)", ""), ("'=1+1\\x1b", "-5", "'@SUM(A1)")]
    for cell in ["+A1", "-2+3", "-LRB-", " =A1", "＝A1", "'=A1", "=="]:
        assert as_text(cell) == f"'{cell}"
    assert as_text("a;=A1") == "a;'=A1"
    for cell in ["-", "--", "+", "=", "@", "-3.5", "+1,000", "'s", "e-mail", "Case=Nom|Number=Sing", "a@b.org", '"']:
        assert as_text(cell) == cell


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        (["out"], "# newdoc"),
        (["out.conll"], "# newdoc"),
        (["out.NDJSON"], '{"id"'),
        (["out.htm"], "<!"),
        (["out.txt", "--to", "tree"], "Hi"),
        (["out.txt"], None),
        (["out.json"], None),
        (["out.xlsx", "--to", "csv"], None),
        (["out.csv", "--to", "conllu"], None),
        (["out.conllu.xz"], None),
    ],
)
def test_a_suffix_gets_its_format_or_a_refusal(parse, arguments, start):
    result = parse("--text", "Hi", "-o", *arguments)
    if start:
        assert Path(arguments[0]).read_text(encoding="utf-8").startswith(start)
    else:
        assert (result.status, os.listdir()) == (1, [])


@pytest.mark.parametrize("way", ["standard input", "standard output", "link", "spare"])
def test_input_is_never_written_over(parse, monkeypatch, way):
    source = Path(shutil.copyfile(ENGLISH, "a.incomplete.conllu"))
    os.link(source, "link.conllu")
    arguments = {"standard input": ["-o", source], "link": [source, "-o", "link.conllu"]}
    arguments |= {"standard output": [source], "spare": [source, "-o", "a.conllu"]}
    with source.open("r+") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout" if way == "standard output" else "stdin", stream)
        result = parse(*arguments[way])
    assert "both input and output" in result.err
    assert source.read_bytes() == ENGLISH.read_bytes()


@pytest.mark.parametrize(("name", "content"), [("a.txt", ""), ("a.txt", " \n"), ("a.csv", "text\n"), ("a.json", "[]")])
def test_empty_input_empties_no_file(parse, name, content):
    Path(name).write_text(content)
    Path("old.csv").write_text("good")
    result = parse(name, "-o", "old.csv")
    assert (result.status, Path("old.csv").read_text()) == (1, "good")
    assert "has no text" in result.err
    assert (parse(name, "-o", "new.conllu").status, Path("new.conllu").read_text()) == (0, "")


def test_a_terminated_job_leaves_no_file(tmp_path):
    with subprocess.Popen([*STUB_COMMAND, "-o", tmp_path / "out.conllu"], stdin=subprocess.PIPE) as job:
        while job.poll() is None and not os.listdir(tmp_path):
            time.sleep(0.01)
        job.terminate()
        assert job.wait() == 143
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("options", [[], ["--to", "jsonl"], ["--input", "tokens"]])
def test_text_added_at_the_end_gives_what_one_run_would(parse, options):
    text = "It rains.\n\nWe wait for the ferry.\nIt is late.\n\n\nGo.\n"
    for size in range(0, len(text) + 1, 2):
        Path("a.txt").write_text(text[:size])
        assert parse("a.txt", "-o", "out/", *options).status == 0
        assert joined("out") == parse("a.txt", *options).out
    kept = joined("out")
    for other in [text[:-3], text.replace("Go", "No") + "More."]:
        Path("a.txt").write_text(other)
        assert "other input" in parse("a.txt", "-o", "out/", *options).err
        assert joined("out") == kept


def test_added_text_survives_a_failure_at_any_write(parse, monkeypatch):
    record = folder.OutputFolder._record
    for crash in range(1, 5):
        Path("a.txt").write_text("We wait for the ferry.\n\nIt ra")
        assert parse("a.txt", "-o", f"out{crash}/").status == 0
        Path("a.txt").write_text("We wait for the ferry.\n\nIt rains.")
        calls = iter(range(1, 99))

        def failing(self, calls=calls, crash=crash):
            record(self)
            if next(calls) == crash:
                raise OSError("disk full")

        with monkeypatch.context() as patch:
            patch.setattr(folder.OutputFolder, "_record", failing)
            assert parse("a.txt", "-o", f"out{crash}/").status == 1
        assert parse("a.txt", "-o", f"out{crash}/").status == 0
        assert joined(f"out{crash}") == parse("a.txt").out


def test_a_lost_part_is_noticed(parse):
    assert parse(ENGLISH, "-o", "out/").status == 0
    Path("out/part-00001.conllu").write_text("#")
    assert "part-00001.conllu, which this job wrote, has been changed" in parse(ENGLISH, "-o", "out/").err
    Path("out/part-00001.conllu").unlink()
    assert "part-00001.conllu, which this job wrote, is missing" in parse(ENGLISH, "-o", "out/").err


def test_a_changed_hub_model_is_noticed(parse, random_model, tmp_path, monkeypatch):
    snapshot = shutil.copytree(random_model(), tmp_path / "snapshot")
    monkeypatch.setattr(hub, "download", lambda *_, **__: snapshot)
    arguments = [ENGLISH, "--model", "someone/model", "-o", "out/"]
    assert [parse(*arguments).status for _ in range(2)] == [0, 0]
    shutil.copyfile(snapshot / "LS/adapter_model.safetensors", snapshot / "UD/adapter_model.safetensors")
    assert "differs in weights" in parse(*arguments).err


def test_a_job_of_the_first_release_resumes(parse):
    shutil.copytree(DATA / "job-0.1.0", "out")
    Path("a.jsonl").write_text("".join(json.dumps({"id": n, "text": f"Day {n}."}) + "\n" for n in range(3)))
    result = parse("a.jsonl", "-o", "out/")
    warning = "Warning: The starter has been retrained since this job began, so it may find other sentence ends.\n"
    assert (result.status, result.err) == (0, warning + "Resuming after the 2 documents in out.\n")
    assert [line[-1] for line in joined("out").splitlines() if "newdoc" in line] == ["0", "1", "2"]
