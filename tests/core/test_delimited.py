import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loraparse import LoraparseError
from loraparse.corpus import delimited


def cells_below_header(text):
    table = delimited.read_table(io.StringIO(text, newline=""), "text")
    return [row.fault or row.cells for row in table.rows]


@settings(max_examples=300)
@given(
    st.data(),
    st.sampled_from([["text"], ["id", "text"], ["text", "note"], ["id", "text", "note"]]),
    st.sampled_from(delimited.DELIMITERS),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\r\n", "\n"]),
)
def test_what_the_csv_module_writes_is_read_back(data, header, delimiter, quoting, line_end):
    cell = st.text(',;\t|"\x1f\\ aé' + line_end, max_size=6)
    rows = data.draw(st.lists(st.lists(cell, min_size=len(header), max_size=len(header)), max_size=5))
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=quoting, lineterminator=line_end).writerows([header, *rows])
    assert cells_below_header(stream.getvalue()) == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('id\ttext\n1\t"Dear Bob,\n\tI am fine."', [["1", "Dear Bob,\n\tI am fine."]]),
        ('text\n"Go," she said.\nFine.', [['"Go," she said.'], ["Fine."]]),
        ('id\ttext\n1\t"Hello."\n2\t"Go," she said.', [["1", '"Hello."'], ["2", '"Go," she said.']]),
        ('id\ttext\n1\t"A ""b"""\n2\t"Go," she said.', [["1", 'A "b"'], delimited._BAD_QUOTES]),
        ('id\ttext\n1\t"A\nb"\n2\t"Cut sho', [["1", "A\nb"], delimited._BAD_QUOTES]),
        ('"id"\t"text"\n"1"\t"A"\n"2"\t"Cut sho', [["1", "A"], delimited._BAD_QUOTES]),
    ],
)
def test_quoting_is_settled_for_the_whole_file(text, rows):
    assert cells_below_header(text) == rows


def test_bad_quotes_make_no_line_be_read_more_than_twice(monkeypatch):
    fed, reader = [], csv.reader
    monkeypatch.setattr(csv, "reader", lambda lines, **form: reader((fed.append(x) or x for x in lines), **form))
    assert cells_below_header("id,size,text\n" + '1,5","Nice\n' * 2000) == [delimited._BAD_QUOTES] * 2000
    assert len(fed) <= 2 * 2000 + 2 * len(delimited.DELIMITERS) * delimited.HEADER_WITHIN


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"went\tgo\n\n,\t,\n", [1, 3]),
        (b'\xef\xbb\xbfwent,go\r\n",",","\r\n', [1, 2]),
        (b"sep=;\nwent;go\n,;,\n", [2, 3]),
        ("went\tgo\r\n,\t,".encode("utf-16"), [1, 2]),
    ],
)
def test_a_file_without_a_header(tmp_path, content, lines):
    (tmp_path / "a").write_bytes(content)
    rows = list(delimited.read_rows(tmp_path / "a", "form"))
    assert [row.cells for row in rows] == [["went", "go"], [",", ","]]
    assert [row.line for row in rows] == lines


def test_a_header_comes_first_without_its_title(tmp_path):
    (tmp_path / "a").write_text("My words, 2024\n\nForm;Lemma\nwent;go\n")
    assert [row.cells for row in delimited.read_rows(tmp_path / "a", "form")] == [["Form", "Lemma"], ["went", "go"]]


@pytest.mark.parametrize(("text", "cause"), [("a,b;c\n", "could be split at"), ('a,b\n"c,d\n', "line 2: a quoted")])
def test_what_is_ambiguous_or_broken_is_refused(tmp_path, text, cause):
    (tmp_path / "a").write_text(text)
    with pytest.raises(LoraparseError, match=cause):
        list(delimited.read_rows(tmp_path / "a"))
