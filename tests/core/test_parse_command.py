import csv
import gzip
import json
import os
import subprocess
import time

import pytest
from support import COMMAND, ENGLISH, analysis, violations

from loraparse import Document, Pipeline, parse_conllu
from loraparse.corpus import files
from loraparse.jobs import folder

TEXT = "Le café ferme.\nIt rains.\n\n雨が降る。\n"


@pytest.fixture
def parse(cli, random_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: cli("parse", "--model", random_model(), "--dtype", "float32", *arguments)


def write_records(path, count, text="It rains on day {}."):
    path.write_text("".join(json.dumps({"id": n, "text": text.format(n)}) + "\n" for n in range(count)))
    return path


def joined(path):
    return "".join(part.read_text(encoding="utf-8") for part in sorted(path.glob("part-*")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(parse, tmp_path, monkeypatch, encoding, line_end):
    monkeypatch.setattr(files, "CHUNK_BYTES", 3)
    text = TEXT.replace("\n", line_end)
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    document = parse_conllu(parse("a.txt").out)
    assert document.text == text
    assert analysis(document) == analysis(parse_conllu(parse("--text", TEXT).out))


@pytest.mark.parametrize(
    ("data", "cause"),
    [("café".encode("latin-1"), "not utf-8"), ("rain".encode("utf-16-le"), "NUL"), (b"\x89PNG\0", "NUL")],
)
def test_a_file_that_is_not_text_leaves_the_output_alone(parse, tmp_path, data, cause):
    (tmp_path / "a.txt").write_bytes(data)
    (tmp_path / "out").write_text("old")
    result = parse("a.txt", "-o", "out")
    assert (result.status, (tmp_path / "out").read_text(), sorted(os.listdir())) == (1, "old", ["a.txt", "out"])
    assert cause in result.err
    assert "--encoding" in result.err


def test_encoding_option_and_gzip(parse, tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress("дождь".encode("cp1251")))
    assert parse_conllu(parse("a.txt.gz", "--encoding", "windows-1251").out).text == "дождь"


@pytest.mark.parametrize("kind", ["text", "lines", "tokens"])
def test_a_long_file_goes_in_parts_that_do_not_show(parse, tmp_path, monkeypatch, kind):
    (tmp_path / "a.txt").write_text(TEXT * 3, encoding="utf-8")
    whole = parse("a.txt", "--input", kind, "--language", "en").out
    monkeypatch.setattr("loraparse.cli.parse.PART_CHARACTERS", 10)
    parts = parse("a.txt", "--input", kind, "--language", "en").out
    assert "# sent_id = a.txt-3-1" in parts
    assert violations(parts) == []
    assert [x for x in parts.split("\n") if "sent_id" not in x] == [x for x in whole.split("\n") if "sent_id" not in x]


def test_lines_and_tokens(parse):
    text = "New\u00a0York  is\tbig. Yes\n\n \u200b\nNo"
    lines = parse_conllu(parse("--text", text, "--input", "lines").out).sentences
    assert [sentence.text for sentence in lines] == ["New\u00a0York  is\tbig. Yes", "No"]
    tokens = parse_conllu(parse("--text", text, "--input", "tokens").out).sentences
    assert [[word.text for word in sentence.words] for sentence in tokens] == [
        ["New York", "is", "big.", "Yes"],
        ["No"],
    ]


def test_conllu_keeps_all_but_the_tree_and_deps(parse, tmp_path):
    (tmp_path / "a.conllu").write_text(
        "# note = mine\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\tA=1\n1\tde\tde\t_\tP\t_\t2\tcase\t2:case\t_\n"
        "2\tle\tle\t_\tD\tGender=Masc\t0\troot\t0:root\tB=2\n"
    )
    out = parse("a.conllu").out
    (sentence,) = parse_conllu(out).sentences
    assert violations(out) == []
    assert (sentence.get("note"), sentence.tokens[0].form, sentence.tokens[0].misc) == ("mine", "du", "A=1")
    kept = [(word.text, word.lemma, word.xpos, word.feats, word.deps, word.misc) for word in sentence.words]
    assert kept == [("de", "de", "P", None, None, None), ("le", "le", "D", "Gender=Masc", None, "B=2")]


def test_bad_records_are_reported_and_the_rest_goes_on(parse, tmp_path):
    lines = ['{"id": 7, "body": "Hi"}', "{oops", "[1]", '{"body": 3}', "", '{"id": "7", "body": ""}', '{"body": "No"}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    result = parse("a.jsonl", "--text-field", "body", "-o", "out.jsonl")
    documents = map(Document.from_json, (tmp_path / "out.incomplete.jsonl").read_text().splitlines())
    assert [(document.id, document.text) for document in documents] == [(7, "Hi"), ("7", ""), ("a.jsonl:7", "No")]
    assert result.status == 1
    assert [f"a.jsonl, line {n}:" in result.err for n in range(1, 6)] == [False, True, True, True, False]
    (tmp_path / "out.jsonl").write_text("old")
    assert parse("a.jsonl", "--text-field", "body", "-o", "out.jsonl").status == 1
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert len((tmp_path / "out.incomplete.jsonl").read_text().splitlines()) == 3


def test_a_record_states_its_language(parse, tmp_path):
    (tmp_path / "a.csv").write_text("text,lang\nOui,fr\nYes,JA-jp\nJa,Basque\nNo,\nNo,und\n")
    result = parse("a.csv", "--language-field", "lang", "--language", "en", "--to", "jsonl")
    found = [document.sentences[0].language for document in map(Document.from_json, result.out.splitlines())]
    assert found == ["French", "Japanese", "Basque", "English", "English"]
    assert "no column 'tongue'" in parse("a.csv", "--language-field", "tongue").err


def test_line_breaks_are_spaces_or_boundaries(parse):
    def sentences(text, *options):
        return analysis(parse_conllu(parse("--text", text, "--language", "en", *options).out))

    words = ["rain", "on", "a", "hill", "by", "the", "sea"]
    assert sentences("\n".join(words), "--line-breaks", "space") == sentences(" ".join(words))
    assert sentences("\n".join(words), "--line-breaks", "boundary") == sentences("\n\n".join(words))
    assert "--line-breaks applies to text" in parse(ENGLISH, "--line-breaks", "space").err


def test_ids_are_unique_and_stay_on_their_line(parse, tmp_path):
    names = ["a/b", "a_b", "a b", "a_b", "x\n1\ty", "", {"k": 1}, "\ud800"]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"id": name, "text": "Hi"}) + "\n" for name in names))
    out = parse("a.jsonl", "a.jsonl").out
    assert violations(out) == []
    assert out.count("# newdoc") == 16
    assert "# newdoc id = a/b\n" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["It rains."], "use --text"),
        ([ENGLISH, "-o", ENGLISH], "both input and output"),
        ([ENGLISH, "-o", "nowhere/out"], "does not exist"),
        ([ENGLISH, "--encoding", "morse"], "Unknown encoding"),
        ([ENGLISH, "-o", ENGLISH.parent, "--to", "tree"], "A folder takes"),
        ([ENGLISH, "--engine", "transformers", "--tensor-parallel", 2], "needs the vLLM engine"),
    ],
)
def test_mistakes(parse, arguments, message):
    result = parse(*arguments)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_a_folder_resumes_from_a_failure_at_any_write(parse, tmp_path, monkeypatch):
    write_records(tmp_path / "a.jsonl", 3)
    expected, record = parse("a.jsonl").out, folder.OutputFolder._record
    monkeypatch.setattr(folder, "FILE_BYTES", len(expected) // 2)
    monkeypatch.setattr(folder, "_SAVE_SECONDS", 0)
    for crash in range(1, 9):
        calls = iter(range(1, 99))

        def failing(self, calls=calls, crash=crash):
            if next(calls) == crash:
                raise OSError("disk full")
            record(self)

        monkeypatch.setattr(folder.OutputFolder, "_record", failing)
        assert parse("a.jsonl", "-o", f"out{crash}/").status == 1
        assert parse("a.jsonl", "-o", f"out{crash}/").status == 0
        assert joined(tmp_path / f"out{crash}") == expected


def test_a_folder_takes_only_its_own_job(parse, tmp_path):
    write_records(tmp_path / "a.jsonl", 2)
    assert parse("a.jsonl", "-o", "out/").status == 0
    assert "differs in until" in parse("a.jsonl", "-o", "out/", "--until", "WX").err
    assert "differs in line_breaks" in parse("a.jsonl", "-o", "out/", "--line-breaks", "space").err
    for count, text in [(1, "It rains on day {}."), (3, "Other {}")]:
        assert "other input" in parse(write_records(tmp_path / "a.jsonl", count, text).name, "-o", "out/").err
    assert parse(write_records(tmp_path / "a.jsonl", 4).name, "-o", "out/").status == 0
    assert joined(tmp_path / "out") == parse("a.jsonl").out
    assert "holds other files" in parse("a.jsonl", "-o", ".").err


def test_a_killed_job_loses_and_repeats_nothing(parse, random_model, tmp_path):
    write_records(tmp_path / "a.jsonl", 60, "Day {} " + "x" * 2000)
    arguments = ["a.jsonl", "--to", "jsonl", "-o", "out/"]
    with subprocess.Popen([*COMMAND, "parse", "--model", random_model(), "--dtype", "float32", *arguments]) as job:
        state = tmp_path / "out/job.json"
        while job.poll() is None and not (state.exists() and json.loads(state.read_text())["size"]):
            time.sleep(0.005)
        job.kill()
    assert 0 < json.loads(state.read_text())["done"][0] < 60
    assert "Resuming after" in parse(*arguments).err
    assert [json.loads(line)["id"] for line in joined(tmp_path / "out").splitlines()] == list(range(60))


def test_standard_input_and_a_closed_pipe(random_model):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "parse", "--model", random_model(), "--input", "lines"], **pipes) as job:
        job.stdin.write(b"It rains.\n" * 2500)
        job.stdin.close()
        assert job.stdout.readline() == b"# newdoc\n"
        job.stdout.close()
        assert job.stderr.read() == b""


def test_treebank_lexicon_and_enhanced_reach_the_pipeline(cli, default, tmp_path, monkeypatch):
    monkeypatch.setattr(Pipeline, "load", lambda *_, **__: default)
    (tmp_path / "words.csv").write_text("Lemma;Form\nblorf;blorves\n")
    text = "The blorves spoke and left."
    treebank = max(name for name, language in default.treebanks.items() if language == "English")
    arguments = ["parse", "--text", text, "--enhanced", "--treebank", treebank, "--lexicon", tmp_path / "words.csv"]
    out = cli(*arguments).out
    (sentence,) = parse_conllu(out).sentences
    assert violations(out) == []
    assert (sentence.get("treebank"), sentence.words[1].lemma) == (treebank, "blorf")
    assert sentence.words[1].deps == "3:nsubj|5:nsubj"
    assert "has not learnt the treebank" in cli(*arguments, "--treebank", "Klingon").err
    rows = list(csv.DictReader(cli(*arguments, "--to", "csv").out.splitlines()))
    assert [row["deps"] for row in rows] == [word.deps for word in sentence.words]
