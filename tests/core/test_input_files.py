import bz2
import csv
import gzip
import io
import json
import lzma
import random
import sys
import textwrap
import tracemalloc
from datetime import datetime
from importlib import import_module
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
import stub_pipeline
from hypothesis import given
from hypothesis import strategies as st
from support import ENGLISH, violations

from loraparse import Document, parse_conllu
from loraparse.corpus import files
from loraparse.corpus.languages import canonical
from loraparse.jobs import lines, parts, reading, records
from loraparse.jobs.inputs import InputFile, InputString

RECORDS = [("007", 'She said "no"; twice, in fact.'), ("1.10", "Le café\nferme."), ("c", "")]
TABLE = 'id,text\n007,"She said ""no""; twice, in fact."\n1.10,"Le café\nferme."\nc,\n'
OBJECTS = [{"id": name, "text": text} for name, text in RECORDS]
JSON_LINES = "".join(json.dumps(each) + "\n" for each in OBJECTS)


@pytest.fixture
def parse(cli, tmp_path, monkeypatch):
    """Saves the files that are given as keywords, with `_` for a dot, and runs the command."""
    stub_pipeline.install(monkeypatch, tmp_path)

    def run(*arguments, **contents):
        names = [name.replace("_", ".") for name in contents]
        for name, content in zip(names, contents.values(), strict=True):
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("parse", *names, *arguments)

    return run


def read(result):
    return [(document.id, document.text) for document in map(Document.from_json, result.out.splitlines())]


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def workbook(*sheets, hidden=()):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def parquet(**columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream, row_group_size=2)
    return stream.getvalue()


ROWS = [("id", "text"), *RECORDS]
SAME_RECORDS = {
    "plain": ("a_csv", TABLE),
    "semicolons": ("a_CSV", saved(ROWS, delimiter=";").encode("utf-8-sig")),
    "all quoted": ("a_csv", saved(ROWS, quoting=csv.QUOTE_ALL)),
    "unicode text": ("a_tsv", saved(ROWS, delimiter="\t").encode("utf-16")),
    "title": ("a_csv", "Reviews, 2024,\n\n" + TABLE),
    "title like the column": ("a_csv", "Text\n" + TABLE),
    "delimiter stated": ("a_csv", "sep=;\n" + saved(ROWS, delimiter=";")),
    "empty rows and columns": ("a_csv", saved([each for row in ROWS for each in (("", *row, ""), ("",) * 4, ())])),
    "header in other case": ("a_csv", TABLE.replace("id,text", "ID,Text ")),
    "spaces after commas": ("a_csv", TABLE.replace(",text", ", text").replace(',"', ', "')),
    "joined": ("a_csv", TABLE.replace("c,\n", "\ufeffid,text\nc,")),
    "joined in another order": ("a_csv", TABLE.replace("c,\n", "Text,note,id\n,x,c")),
    "a delimiter ends each record": ("a_csv", "id,text\n" + saved([(*record, "") for record in RECORDS])),
    "Excel's text": ("a_txt", saved(ROWS, delimiter="\t").encode("utf-16")),
    "csv named txt": ("a_txt", TABLE),
    "lines named txt": ("a_txt", JSON_LINES),
    "workbook": ("a_xlsx", workbook(ROWS)),
    "workbook with a title": ("a_XLSX", workbook([["Reviews"], [], *([None, *row] for row in ROWS)])),
    "two sheets": ("a_xlsx", workbook(ROWS[:2], [], [row[::-1] for row in (ROWS[0], *ROWS[2:])])),
    "parquet": ("a_parquet", parquet(ID=["007", "1.10", "c"], text=[RECORDS[0][1], RECORDS[1][1], None])),
    "parquet of bytes": (
        "a_parquet",
        parquet(**{name: [r[i].encode() for r in RECORDS] for i, name in enumerate(ROWS[0])}),
    ),
    "ndjson": ("a_NDJSON", JSON_LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
    "null, and a number": ("a_jsonl", JSON_LINES.replace('""', "null").replace('"1.10"', "1.10")),
    "NaN": ("a_jsonl", JSON_LINES.replace('""', "NaN")),
    "list": ("a_json", json.dumps(OBJECTS, indent=2)),
    "wrapped list": ("a_json", json.dumps({"count": 3, "data": OBJECTS})),
    "lines named json": ("a_json", JSON_LINES),
    "objects in a row": ("a_json", "".join(json.dumps(each, indent=1) for each in OBJECTS)),
    "gzip": ("a_csv_GZ", gzip.compress(TABLE.encode())),
    "bzip2": ("a_csv_bz2", bz2.compress(TABLE.encode())),
    "xz": ("a_jsonl_xz", lzma.compress(JSON_LINES.encode())),
    "zstd": ("a_jsonl_zst", import_module(files.COMPRESSIONS[".zst"]).compress(JSON_LINES.encode())),
}


@pytest.mark.parametrize("way", SAME_RECORDS)
def test_records_as_people_save_them(parse, way):
    result = parse("--to", "jsonl", **dict([SAME_RECORDS[way]]))
    assert (result.status, result.err, read(result)) == (0, "", RECORDS)


@given(
    st.lists(st.text(',;\t|"\n\r ab', max_size=8), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(texts, delimiter, quoting):
    table = saved([("id", "text"), *enumerate(texts)], delimiter=delimiter, quoting=quoting)
    documents = reading.CorpusReader()([InputString(table, "csv")])
    assert [(document.id, document.text) for document in documents] == [(str(n), t) for n, t in enumerate(texts)]


def test_tables_without_quoting(parse):
    texts = ['"Great," he said.', '"Never closed', 'A nail of 5"']
    tsv = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [text for _, text in read(parse("--to", "jsonl", a_tsv=tsv))] == texts
    one_column = parse("--to", "jsonl", a_csv='text\nYes, it is; no.\n"Two\nlines"\n')
    assert read(one_column) == [("a.csv:1", "Yes, it is; no."), ("a.csv:2", "Two\nlines")]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a_tsv", 'id\ttext\n1\t"Dear Bob,\n\tI am fine."', [("1", "Dear Bob,\n\tI am fine.")]),
        ("a_csv", "id,text,stars\n1,Fine.,3\nid,stars,text\n2,5,Great.", [("1", "Fine."), ("2", "Great.")]),
        ("a_tsv", 'text\n"Go," she said.', [("a.tsv:1", '"Go," she said.')]),
        ("a_csv", "id,text,lang\n1,text,id\n", [("1", "text")]),
    ],
)
def test_tables_that_are_easy_to_misread(parse, name, content, expected):
    result = parse("--to", "jsonl", **{name: content})
    assert (result.status, read(result)) == (0, expected)


@pytest.mark.parametrize("rows", [1, 2])
def test_a_comma_in_the_text_is_reported_though_the_last_cell_is_empty(parse, rows):
    result = parse(a_csv="id,text,note\n" + "1,Good, but slow,\n" * rows)
    assert (result.status, result.out, result.err.count("has 3 cells, and this row has 4")) == (1, "", rows)


def test_a_joined_table_without_the_column_is_left_out(parse):
    result = parse("--to", "jsonl", a_csv="id,text,stars\n1,One,1\nid,stars\n2,5\ntext,id,stars\nThree,3,3")
    assert (result.status, read(result)) == (1, [("1", "One"), ("3", "Three")])
    assert "line 3: the table has no column 'text'" in result.err


@pytest.mark.parametrize("row", ["id,Halo,x,y", "a2,Halo,text,id"])
def test_a_row_that_may_be_a_header_is_reported_and_changes_no_column(parse, row):
    result = parse("--to", "jsonl", a_csv=f"id,text,type,lang\n{row}\na3,Three,text,en\n")
    assert (result.status, read(result)) == (1, [("a3", "Three")])
    assert "line 2: this row may be a record or a new header" in result.err


def test_a_workbook_gives_its_values_and_says_what_it_leaves_out(parse):
    rows = [
        ["id", "text", "day", "share"],
        [7, "One_x000D_\nline", datetime(2024, 2, 1), 0.5],
        [8, "=A1"],
        [9, "#REF!"],
    ]
    result = parse("--to", "jsonl", a_xlsx=workbook(rows, [["total", 3]], ROWS, hidden=[2]))
    (document,) = map(Document.from_json, result.out.splitlines())
    assert (document.id, document.text) == ("7", "One\r\nline")
    assert document.fields == {"source_file": "a.xlsx", "day": "2024-02-01", "share": "0.5"}
    for message in ["'S0', row 3: the cell holds '=A1'", "row 4: the cell holds '#REF!'", "'S1' of", "is hidden"]:
        assert message in result.err


def test_parquet_values_become_json(parse):
    table = parquet(text=["Hi"], at=[datetime(2024, 2, 1, 9)], score=[float("nan")], tags=[["a"]], raw=[b"\xff"])
    fields = {"source_file": "a.parquet", "at": "2024-02-01T09:00:00", "score": None, "tags": ["a"], "raw": "/w=="}
    assert Document.from_json(parse("--to", "jsonl", a_parquet=table).out).fields == fields


@pytest.mark.parametrize(
    "text",
    [
        "\tIt rains.\n\tWe wait.\n",
        "1.\tBuy milk.\n2.\tGo home.\n",
        "Ann:\tHello.\nBob:\tHi.\n",
        "Images, text, and sound\nare fine, he said, really.\n",
        "From: Ann\nSubject: Lunch\n\nShall we?",
        "[1] It rains.\n",
        "1\nIt rains at 10:30, we hear.\n",
    ],
)
def test_prose_is_not_taken_for_a_table_or_markup(parse, text):
    assert read(parse("--to", "jsonl", a_txt=text)) == [("a.txt", text)]


def test_a_piped_table_is_not_parsed_as_prose(parse, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"id\ttext\n1\tHi\n")))
    assert "standard input looks like tsv" in parse().err


@pytest.mark.parametrize(
    ("options", "parsed"), [([], ["a.txt"]), (["--input", "text"], ["a.txt", "b.en", "c.html"])], ids=["any", "stated"]
)
def test_a_folder_lists_what_it_passes_over(parse, tmp_path, options, parsed):
    names = ["a.txt", "a.txt~", "a.txt.bak", "b.en", "c.html", "logo.png", "run.py"]
    (tmp_path / "in").mkdir()
    for name in names:
        (tmp_path / "in" / name).write_text("Hi")
    result = parse("in", "--to", "jsonl", *options)
    assert (result.status, [Path(name).name for name, _ in read(result)]) == (0, parsed)
    assert sorted(
        Path(word.strip(",")).name for word in result.err.split() if Path(word).parent.name == "in"
    ) == sorted(set(names) - set(parsed))


def test_a_missing_language_is_left_to_be_detected(parse):
    marks = ["NA", "NaN", "nan", "N/A", "#N/A", "<NA>", "null", "None", "\\N", "-", "?", "und", "unk", "(unknown)", " "]
    table = saved([("text", "lang"), *(("Hi", mark) for mark in [*marks, "no"])])
    result = parse("--to", "jsonl", "--language-field", "lang", a_csv=table, a_jsonl='{"text": "Hi", "lang": NaN}')
    stated = [document.language for document in map(Document.from_json, result.out.splitlines())]
    assert stated == [None] * len(marks) + ["no", None]


def test_old_and_corpus_codes_name_their_languages():
    names = {"iw": "Hebrew", "iw-IL": "Hebrew", "in": "Indonesian", "ji": "Yiddish", "jw": "Javanese", "mo": "Romanian"}
    names |= {"sh": "Serbian", "scr": "Croatian", "arb_Arab": "Arabic", "cmn": "Chinese", "nau": "Nauru"}
    assert {code: canonical(code) for code in names} == names


def test_a_folder_is_read_by_name_and_each_file_by_its_suffix(parse, tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    for name, content in {"b.csv": TABLE, "a": "One.", "sub/c.conll": ENGLISH.read_text(), ".hidden": "No."}.items():
        (tmp_path / "in" / name).write_text(content, encoding="utf-8")
    (tmp_path / "in/sub/loop").symlink_to(tmp_path / "in")
    texts = [text[:7] for _, text in read(parse("in", "--to", "jsonl"))]
    assert texts == ["One.", "She sai", "Le café", "", "She doe"]
    assert [parse("in", "-o", "in/parsed/").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "cp932", "UTF_16_LE", "cp437", "mac_roman", "iso2022_kr"])
def test_encodings_have_their_python_names(parse, encoding):
    text = {"cp932": "雨が降る。", "iso2022_kr": "비"}.get(encoding, "café")
    assert read(parse("--to", "jsonl", "--encoding", encoding, a=text.encode(encoding))) == [("a", text)]


@pytest.mark.parametrize(
    ("arguments", "contents", "message"),
    [
        ([], {"a_HTML": "<p>Hi"}, "a.HTML is HTML"),
        ([], {"a_docx_gz": ""}, "word processor"),
        ([], {"a_txt": "\n<!DOCTYPE html>"}, "is HTML"),
        ([], {"a_txt": r"{\rtf1 Hi}"}, "is RTF"),
        ([], {"a_srt": ""}, "a.srt is a subtitle file"),
        ([], {"a_txt": "1\r\n00:00:01,000 --> 00:00:02,000\r\nHi\r\n"}, "is a subtitle file"),
        ([], {"a": "WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n"}, "is a subtitle file"),
        ([], {"a_eml": ""}, "is mail"),
        ([], {"a": "From a@example.org Fri Jan  1 2021\nTo: b@example.org\nSubject: Hi\n\nHi"}, "is mail"),
        ([], {"a_txt": "Subject: Hi\r\n  again\r\nMIME-Version: 1.0\r\n\r\nHi"}, "is mail"),
        ([], {"a_ipynb": "{}"}, "is a notebook"),
        ([], {"a_py": "print()"}, "is source code"),
        ([], {"a_txt": "order\treview\n1\tFine.\n"}, "--text-field from: order, review."),
        ([], {"a_xlsx": "Hi"}, "a.xlsx cannot be read as an .xlsx workbook"),
        ([], {"a_parquet": "Hi"}, "a.parquet cannot be read as Parquet"),
        ([], {"a_xlsx": workbook([["id", "body"], [1, "Hi"]])}, "--text-field from: id, body."),
        ([], {"a_parquet": parquet(id=[1], body=["Hi"])}, "--text-field from: id, body."),
        (["--input", "parquet", "--text", "Hi"], {}, "takes files"),
        (["--keep", "stars"], {"a_csv": TABLE}, "No record has the field 'stars'. Choose with --keep"),
        (["--keep", "id", "--to", "tree"], {"a_csv": TABLE}, "no place for --keep"),
        ([], {"a": "%PDF-1.7"}, "is a PDF"),
        ([], {"a_csv": b"PK\3\4"}, "is a zip archive"),
        ([], {"a": gzip.compress(b"Hi")}, "compressed"),
        ([], {"a_xz": "Hi"}, "Cannot read a.xz"),
        (["--encoding", "base64"], {"a": "Hi"}, "Unknown encoding"),
        (["--encoding", "latin-1", "--text", "Hi"], {}, "not to --text"),
        (["--text-field", "body"], {"a_txt": "Hi"}, "--text-field applies to csv"),
        (["--id-field", "key"], {"a_jsonl": JSON_LINES}, "No record has the field 'key'. Choose with --id-field"),
        (["--text-field", "body"], {"a_json": JSON_LINES}, "No record has the field 'body'"),
        (["--id-field", "key"], {"a_csv": TABLE}, "no column 'key'"),
        ([], {"a_csv": "Chat\nid;type;body\n1;text;Hi, you\n"}, "--text-field from: id, type, body."),
        ([], {"a_csv": "text,text\na,b\n"}, "several columns"),
        ([], {"a_json": '[\n{"text": "Hi"},\n]'}, "a.json, line "),
    ],
)
def test_refusals_name_the_cause(parse, arguments, contents, message):
    result = parse(*arguments, **contents)
    assert (result.status, result.out) == (1, "")
    assert result.err.count(message) == 1


def test_markup_is_text_if_the_user_says_so(parse):
    assert read(parse("--input", "text", "--to", "jsonl", a_html="<html> Hi")) == [("a.html", "<html> Hi")]


def test_a_field_may_first_appear_late_in_long_input(parse, monkeypatch):
    monkeypatch.setattr(reading, "_LOOKAHEAD_RECORDS", 2)
    arguments = ["--to", "jsonl", "--id-field", "key"]
    assert parse(*arguments, a_jsonl=JSON_LINES + '{"key": 1, "text": ""}').status == 0
    never = parse(*arguments, a_jsonl=JSON_LINES)
    assert (never.status, len(read(never)), never.err.count("No record has")) == (1, 3, 1)


LAYOUTS = {
    "jsonl": ("", '{{"text": "{}"}}\n', ""),
    "json": ("[", '{{"text": "{}"}},\n', '{"text": ""}]'),
    "csv": ("id,text\n", "1,{}\n", ""),
    "conllu": ("", "1\t{}" + "\t_" * 8 + "\n\n", ""),
    "tokens": ("", "{}\n", ""),
    "text": ("", "{}\n", ""),
}


def forms(conllu):
    return [word.text for sentence in parse_conllu(conllu).sentences for word in sentence.words]


@pytest.mark.parametrize("kind", LAYOUTS)
@pytest.mark.parametrize("bad", [0, 199, 299])
def test_one_bad_byte_costs_one_record(parse, kind, bad):
    head, row, foot = LAYOUTS[kind]
    words = [f"café{n}" if n == bad else f"tea{n}" for n in range(300)]
    result = parse("--input", kind, a=(head + "".join(map(row.format, words)) + foot).encode("latin-1"))
    assert forms(result.out) == words[:bad] + words[bad + 1 :]
    assert (result.status, result.err.count("not utf-8 text")) == (1, 1)
    assert result.err.endswith("Could not read 1 record. The rest was parsed.\n")


@pytest.mark.parametrize("row", ['2,"Never closed', "2,Yes, no", "2,Yes,", "2", '2,"a"b', "2,N\0L"])
def test_one_bad_row_costs_one_record(parse, row):
    result = parse("--to", "jsonl", a_csv=f'id,text\n1,One\n{row}\n3,Three\n4,"Four"\n')
    assert read(result) == [("1", "One"), ("3", "Three"), ("4", "Four")]
    assert "a.csv, line 3:" in result.err
    assert "Could not read 1 record." in result.err


@pytest.mark.parametrize("kind", ["jsonl", "csv", "conllu", "tokens", "text"])
def test_a_file_that_breaks_off_is_parsed_up_to_there(parse, kind):
    head, row, _ = LAYOUTS[kind]
    words = [f"tea{n}" for n in range(900)]
    packed = gzip.compress((head + "".join(map(row.format, words))).encode())
    result = parse("--input", kind, a_gz=packed[: len(packed) * 9 // 10])
    found = forms(result.out)
    assert 700 < len(found) < 900
    assert found == words[: len(found)]
    assert result.err.endswith("Could not read all or part of 1 file. The rest was parsed.\n")


def test_a_line_over_the_limit_costs_itself_and_escapes_do_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr("loraparse.corpus.text.MAX_CHARACTERS", 100)
    monkeypatch.setattr(records, "ESCAPED_CHARACTERS", lines.ESCAPED_CHARACTERS * 100 // lines.MAX_CHARACTERS)
    texts = ["😀" * 100, "x" * 101, "x" * 500_000, "Last"]
    items = reading.CorpusReader()([InputString("".join(json.dumps({"text": text}) + "\n" for text in texts), "jsonl")])
    first, long, longer, last = items
    assert (first.text, last.text) == (texts[0], "Last")
    assert "line 2: A document has 101 characters" in long.message
    assert "line 3: the line has over" in longer.message


def test_a_token_over_the_limit_costs_its_line(monkeypatch):
    monkeypatch.setattr(parts, "MAX_CHARACTERS", 300_000)
    first, problem, last = reading.CorpusReader()([InputString(f"One.\n{'x' * 700_000}\nTwo.")])
    assert (first.text, last.text, last.part.offset) == ("One.\n", "Two.", 700_006)
    assert "line 2" in problem.message


@given(st.lists(st.text("a\r\n", max_size=9), max_size=5))
def test_lines_are_the_same_however_the_chunks_fall(chunks):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "FRAGMENT_CHARACTERS", 3)
        assert list(lines.split_lines(chunks)) == list(lines.split_lines(["".join(chunks)]))
        found = [line.text for line in lines.read_lines(InputString("".join(chunks)).open())]
    assert found == "".join(chunks).splitlines(keepends=True)


def prose(characters):
    choose = random.Random(0).choices
    words = ["ferry", "leaves", "at", "noon", "with", "Dr. Lee", "and", "passengers"]
    return " ".join(f"The {' '.join(choose(words, k=9))} {choose(words[:2])[0]}." for _ in range(characters // 60))


@pytest.mark.parametrize("layout", ["one line", "wrapped", "record", "no spaces"])
def test_a_paragraph_without_end_is_cut_between_sentences(parse, layout):
    text = "雨が降る。「猫だ」と言った。" * 9_000 if layout == "no spaces" else prose(130_000)
    text = textwrap.fill(text, 70) if layout == "wrapped" else text
    out = (parse(a_jsonl=json.dumps({"text": text})) if layout == "record" else parse(a_txt=text)).out
    (whole,) = stub_pipeline.StubPipeline().parse_many([Document(text)])
    found = parse_conllu(out)
    assert found.text == text
    assert [sentence.text for sentence in found.sentences] == [sentence.text for sentence in whole.sentences]
    assert (out.count("# newdoc"), out.count("# newpar"), "-2-1\n" in out) == (1, 1, True)
    if layout == "wrapped":
        assert all(part.text.endswith("\n") for part in list(reading.CorpusReader()([InputString(text)]))[:-1])


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("See Mr. Lee at 5 p.m. on Monday, e.g. here. Then it stopped. We left", "We left"),
        ("It stopped. We left the\nharbour together.\nIt rained", "It rained"),
        ("ask tp. HCM now . we left", "we left"),
        ("ask Dr. Lee\nno stop here", "no stop here"),
        ("no\u00a0stop here", "here"),
        ("กินข้าว", "ว"),
        ("x" * 50, None),
    ],
)
def test_the_place_of_a_cut(text, rest):
    cut = parts.find_cut(text, 4, len(text))
    assert (cut and text[cut:]) == rest


def test_memory_is_flat_without_line_breaks(tmp_path):
    """The peak is a few copies of one part, some at four bytes a character, so it cannot be as low as 1.5 MB."""

    def peak(sentences):
        (tmp_path / "a.txt").write_text(("The" + " long" * 200 + " sentence. ") * sentences)
        tracemalloc.start()
        sizes = [len(part.text) for part in reading.CorpusReader()([InputFile(tmp_path / "a.txt")])]
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert sum(sizes) == (tmp_path / "a.txt").stat().st_size
        assert max(sizes) <= 100_000
        return most

    assert peak(5_000) < min(3_000_000, 1.1 * peak(1_000))


def test_a_range_of_one_word_is_read_as_the_validator_reads_it(parse):
    conllu = "# sent_id = 1\n# text = du\n1-1\tdu" + "\t_" * 8 + "\n1\tde\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    assert violations(conllu, level=1) == []
    assert parse(a_conllu=conllu).out == conllu
    assert "ends before it starts" in parse(a_conllu=conllu.replace("1-1", "2-1")).err
