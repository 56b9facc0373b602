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
from support import DATA, ENGLISH, violations

from loraparse import Document, parse_conllu
from loraparse.bundled import MODELS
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
    assert tuple(rows[0]) == (*COLUMNS, "source_file")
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
    assert as_text("a;;\n\n=A1;-B1") == "a;;'\n'\n'=A1;'-B1"
    for cell in [
        "-",
        "--",
        "-1e-05",
        "a" + "\n" * 200_000,
        "+",
        "=",
        "@",
        "-3.5",
        "+1,000",
        "'s",
        "e-mail",
        "Case=Nom|Number=Sing",
        "a@b.org",
        '"',
    ]:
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


def test_a_changed_hub_model_is_noticed(parse, tmp_path, monkeypatch):
    snapshot = shutil.copytree(MODELS["starter"], tmp_path / "snapshot")
    monkeypatch.setattr(hub, "download", lambda *_, **__: snapshot)
    arguments = [ENGLISH, "--model", "someone/model", "-o", "out/"]
    assert [parse(*arguments).status for _ in range(2)] == [0, 0]
    shutil.copyfile(snapshot / "LS/adapter_model.safetensors", snapshot / "UD/adapter_model.safetensors")
    assert "differs in weights" in parse(*arguments).err


def test_a_job_of_the_first_release_resumes(parse):
    shutil.copytree(DATA / "job-0.1.0", "out")
    Path("a.jsonl").write_text("".join(json.dumps({"id": n, "text": f"Day {n}."}) + "\n" for n in range(3)))
    result = parse("a.jsonl", "-o", "out/")
    warning = "Warning: The model starter has been retrained since this job began, so its analyses may differ.\n"
    assert (result.status, result.err) == (0, warning + "Resuming after the 2 documents in out.\n")
    assert [line[-1] for line in joined("out").splitlines() if "newdoc" in line] == ["0", "1", "2"]


def test_a_job_of_the_second_releases_default_model_resumes_with_todays(parse):
    Path("a.jsonl").write_text('{"id": 0, "text": "One."}\n')
    assert parse("a.jsonl", "--model", "multilingual", "-o", "out/").status == 0
    state = json.loads(Path("out/job.json").read_text())
    state["settings"] |= {  # as that release's code describes its model
        "model": "2d87d07199bacaaae5fc76411bc9775b988938604c13c0c8419753fa8ab79998",
        "weights": "bdc9c585a9d7a4b9f2e3f0e6cb81c9e5eae4c130bf45806f7b6b1fe7fafb1aeb",
    }
    Path("out/job.json").write_text(json.dumps(state))
    Path("a.jsonl").write_text('{"id": 0, "text": "One."}\n{"id": 1, "text": "Two."}\n')
    assert "differs in model" in parse("a.jsonl", "--model", "starter", "-o", "out/").err
    assert "multilingual has been retrained" in parse("a.jsonl", "--model", "multilingual", "-o", "out/").err
    assert [line[-1] for line in joined("out").splitlines() if "newdoc" in line] == ["0", "1"]


@pytest.mark.parametrize("to", ["conllu", "jsonl"])
def test_a_job_of_the_second_release_resumes(parse, to):
    shutil.copytree(DATA / "jobs-0.2.0", ".", dirs_exist_ok=True)
    before = joined(to)
    arguments = ["a.txt", "b.csv", "c.conllu", "d.jsonl", "--language", "en", "--to", to, "-o", f"{to}/"]
    assert "differs in keep" in parse(*arguments, "--keep", "stars").err
    with Path("d.jsonl").open("a") as records:
        records.write('{"id": "new", "text": "More."}\n')
    result = parse(*arguments)
    assert (result.status, result.err) == (0, f"Resuming after the 4 documents in {to}.\n")
    added = joined(to).removeprefix(before)
    assert (parse_conllu(added) if to == "conllu" else Document.from_json(added)).text == "More."
    assert "differs in dtype" in parse(*arguments, "--dtype", "float32").err


def test_json_lines_of_the_second_release_open():
    lines = (DATA / "jobs-0.2.0/jsonl/part-00001.jsonl").read_text("utf-8").splitlines()
    documents = list(map(Document.from_json, lines))
    assert [(each.id, each.fields) for each in documents] == [("a.txt", {}), ("007", {}), ("c", {}), ("1.10", {})]
    assert "".join(each.to_conllu() for each in documents) == joined(DATA / "jobs-0.2.0/conllu")


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        (["--dtype", "float32"], "dtype"),
        (["--engine", "transformers"], "engine"),
        (["--device", "mps"], "device"),
        (["--keep", "stars"], "keep"),
        (["--confidence"], "confidence"),
        (["--enhanced"], "enhanced"),
        (["--treebank", "UD_English-GUM"], "treebank"),
        (["--lexicon", "words.tsv"], "lexicon"),
    ],
)
def test_a_folder_resumes_only_with_the_same_options(parse, options, setting):
    Path("a.csv").write_text("text,stars\nHi,5\n")
    Path("words.tsv").write_text("Hi\thello\n")
    for name, first, second in [("one/", [], options), ("two/", options, [])]:
        assert [parse("a.csv", "-o", name, *first).status for _ in range(2)] == [0, 0]
        assert f"differs in {setting}" in parse("a.csv", "-o", name, *second).err


def test_a_lexicon_is_checked_first_and_guarded_like_input(parse):
    Path("words.tsv").write_text("Hi\thello\n")
    arguments = ["--text", "Hi", "--lexicon", "words.tsv", "-o"]
    assert "both input and output" in parse(*arguments, "words.tsv").err
    assert parse(*arguments, "out/").status == 0
    Path("words.tsv").write_text("Hi\thowdy\n")
    assert "differs in lexicon" in parse(*arguments, "out/").err
    Path("words.tsv").write_text("Hi\thello\tGREETING\n")
    assert ("line 1" in parse(*arguments, "new/").err, Path("new").exists()) == (True, False)


def test_a_folder_without_output_takes_other_options(parse):
    Path("a.csv").write_text("text,stars\nHi,5\n")
    assert [parse("a.csv", "-o", "out/", "--keep", name).status for name in ("starz", "stars")] == [1, 0]


def test_a_folder_notices_a_changed_field_but_not_a_renamed_file(parse):
    for name, stars in [("a.csv", 5), ("b.csv", 5), ("c.csv", 1)]:
        Path(name).write_text(f"id,text,stars\n1,Hi,{stars}\n")
    assert [parse(name, "--to", "jsonl", "-o", "out/").status for name in ("a.csv", "b.csv", "c.csv")] == [0, 0, 1]


def test_json_lines_keep_all_fields_and_name_the_file(parse):
    fields = {"stars": 4.5, "tags": ["a", {"b": None}], "ok": True, "big": 10**30}
    Path("a.jsonl").write_text(json.dumps({"id": 1, "text": "Hi", "source_file": "own", **fields}))
    Path("b.csv").write_text("id,text,note,note,\n1,Hi,x,,y\n")
    first, second = map(Document.from_json, parse("a.jsonl", "b.csv", "--to", "jsonl").out.splitlines())
    assert first.fields == {"source_file": "a.jsonl", "record_source_file": "own", **fields}
    assert second.fields == {"source_file": "b.csv", "note": "x", "note (column 4)": None, "column 5": "y"}
    assert Document.from_json(parse("a.jsonl", "--to", "jsonl", "--keep", "ok").out).fields.keys() == {
        "source_file",
        "ok",
    }
    assert '"fields"' not in parse("--text", "Hi", "--to", "jsonl").out


def test_a_field_that_is_nested_too_deeply_costs_its_record(parse):
    Path("a.jsonl").write_text('{"text": "Hi", "deep": ' + "[" * 400 + "]" * 400 + '}\n{"text": "Next"}')
    result = parse("a.jsonl", "--to", "jsonl")
    assert (Document.from_json(result.out).text, "line 1: a field is nested" in result.err) == ("Next", True)


def test_kept_fields_reach_tables_and_conllu_as_text(parse):
    Path("a.csv").write_text('id,text,Language,=x\n1,Hi,en,"=A1\n# text = \x1b"\n')
    Path("b.jsonl").write_text('{"id": "1", "text": "Ho", "language": ["e\\u0301"]}')
    arguments = ["a.csv", "b.jsonl", "--keep", "language", "--keep", "=x"]
    header, *rows = csv.reader(io.StringIO(parse(*arguments, "--to", "csv").out))
    assert header[len(COLUMNS) :] == ["source_file", "record_language", "'=x"]
    assert [row[len(COLUMNS) :] for row in rows] == [
        ["a.csv", "en", "'=A1\n# text = \\x1b"],
        ["b.jsonl", '["e\u0301"]', ""],
    ]
    conllu = parse(*arguments).out
    assert violations(conllu) == []
    assert [line for line in conllu.splitlines() if "meta::" in line] == [
        "# meta::source_file = a.csv",
        "# meta::language = en",
        "# meta::_x = =A1 # text = \\x1b",
        "# meta::source_file = b.jsonl",
        '# meta::language = ["é"]',
    ]


def test_confidence_goes_into_misc(parse):
    assert "Confidence=0.50" in parse("--text", "Hi", "--confidence").out
    assert "Confidence" not in parse("--text", "Hi").out


@pytest.mark.parametrize("bad", ["{oops", '{"text": "CRASH"}'])
def test_output_with_a_record_missing_is_always_named_incomplete(parse, monkeypatch, bad):
    Path("a.jsonl").write_text(f'{{"text": "One"}}\n{bad}\n{{"text": "Two"}}\n{{"text": "Three"}}\n')
    result = parse("a.jsonl", "-o", "out.conllu")
    assert (result.status, sorted(os.listdir())) == (1, ["a.jsonl", "out.incomplete.conllu"])
    assert "The output is in out.incomplete.conllu" in result.err
    monkeypatch.setattr(folder, "FILE_BYTES", 1)
    monkeypatch.setattr(folder, "_SAVE_SECONDS", 0)
    for _ in range(2):  # a rerun reports the loss again
        result = parse("a.jsonl", "-o", "parts/")
        assert (result.status, result.err.count("Error: a.jsonl")) == (1, 1)
        names = sorted(path.name for path in Path("parts").glob("part-*"))
        assert names == ["part-00001.conllu", "part-00002.incomplete.conllu", "part-00003.conllu"]
    assert joined("parts") == Path("out.incomplete.conllu").read_text()


def test_a_folder_is_whole_again_once_its_last_record_is_repaired(parse):
    Path("a.jsonl").write_text('{"text": "One"}\n{"text": "Tw')
    assert parse("a.jsonl", "-o", "out/").status == 1
    assert [path.name for path in Path("out").glob("part-*")] == ["part-00001.incomplete.conllu"]
    Path("a.jsonl").write_text('{"text": "One"}\n{"text": "Two"}')
    assert parse("a.jsonl", "-o", "out/").status == 0
    assert sorted(path.name for path in Path("out").glob("part-*")) == ["part-00001.conllu", "part-00002.conllu"]


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("jsonl", '{{"text": "{}"}}\n'),
        ("text", "{}\n"),
        ("lines", "{}\n"),
        ("tokens", "{}\n"),
        ("conllu", "1\t{}" + "\t_" * 8 + "\n\n"),
    ],
)
def test_text_that_the_pipeline_fails_on_costs_only_itself(parse, kind, row):
    words = ["CRASH" if number in (0, 5, 6, 19) else f"w{number}" for number in range(20)]
    Path("a").write_text("".join(map(row.format, words)))
    result = parse("a", "--input", kind)
    assert [word.text for word in parse_conllu(result.out)] == [word for word in words if word != "CRASH"]
    assert violations(result.out) == []
    assert (result.status, result.err.count("'CRASH' could not be parsed (MemoryError)")) == (1, 4)
    assert result.err.endswith("Could not parse 4 texts. The rest was parsed.\n")


def test_a_broken_engine_stops_the_job_and_no_record_is_blamed(parse, monkeypatch):
    def broken(_, documents):
        raise OSError("the GPU is gone")

    Path("a.jsonl").write_text('{"text": "One"}\n{"text": "Two"}\n')
    with monkeypatch.context() as patch:
        patch.setattr(stub_pipeline.StubPipeline, "_parse_batch", broken)
        assert parse("a.jsonl", "-o", "out/").err == "Error: the GPU is gone\n"
    assert parse("a.jsonl", "-o", "out/").status == 0
    assert joined("out") == parse("a.jsonl").out
