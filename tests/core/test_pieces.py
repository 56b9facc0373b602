"""The text rules' fast paths agree with their plain definitions, and odd text takes bounded work."""

import tracemalloc
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_guarantees, grapheme_edges

from loraparse import parse_conllu
from loraparse.corpus import text as rules
from loraparse.corpus import wholes

CHARACTERS = [*"aZé7٧я雨가.-!'’“:/ 。％", *"\u0301\u200d\u200b\u0600\u1100\u1161\u094d\u0915\u212b\ufffd🇫🇷👩"]
runs = st.lists(st.sampled_from([*CHARACTERS, "http://", "...", "b" * 33]), max_size=12).map("".join)


@settings(max_examples=300)
@given(runs)
def test_pieces_are_those_of_the_general_pattern(text):
    expected = [
        (*match.span(), "".join(grapheme.shown for grapheme in rules._graphemes(match[0], 0)))
        for run in rules._UNBROKEN.finditer(text)
        for match in rules._PIECE.finditer(text, *run.span())
    ]
    assert [piece[:3] for piece in rules.split_pieces(text)] == expected


@given(st.text("🇫🇷\u0301\u200d👩a", max_size=12).map("a".__add__))
def test_flags_are_paired_as_unicode_says(text):
    assert {0, *(match.end() for match in rules._GRAPHEME.finditer(text))} == grapheme_edges(text)


@given(st.text("ae\u1ea1\u0301\u0323\u0344\u0f73\u0f72\u1adf\u05b0", max_size=8), st.integers(30, 90))
def test_composing_equals_nfc(unit, repeats):
    text = "e" + unit * repeats + "\u0301\u0323" * repeats + unit
    assert rules.compose(text) == unicodedata.normalize("NFC", text)


def test_python_is_never_asked_to_sort_a_long_run_of_marks(monkeypatch):
    asked, normalize = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: asked.append(text) or normalize(form, text))
    rules.to_form("a" + "\u0301\u0323" * 500)
    assert asked[-1] == "a" + "\u0323" * 500 + "\u0301" * 500


@pytest.mark.parametrize("unit", ["a", "я", "e\u0301", "7"])
def test_a_huge_token_takes_memory_only_for_its_text(unit):
    text = unit * (100_000 // len(unit))
    tracemalloc.start()
    pieces = rules.split_pieces(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (pieces[0].start, pieces[-1].end) == (0, len(text))
    assert peak < 10 * len(text)


@given(
    st.lists(
        st.sampled_from(["a", "12", "$", "€", "7:45", "p.m.", "b.org", "@", "#", ",", " ", " ", "\n"]), min_size=1
    ).map("".join)
)
def test_wholes_are_sought_only_around_signs_and_none_is_missed(text):
    if pieces := rules.split_pieces(text := text.strip()):
        everywhere = (wholes.covered_pieces(pieces, *match.span()) for match in wholes._WHOLE.finditer(text))
        assert wholes.whole_spans(text, pieces) == [span for span in everywhere if span]


@pytest.mark.parametrize("text", ["\u0338\ufffd", "a \u0338\u0301\ufffd b", "\u200b\u0338\ufffd"])
def test_a_mark_does_not_compose_with_the_equals_sign_in_misc(random_pipeline, text):
    document = random_pipeline("encoder", "heads").parse(text)
    assert_guarantees(document, text)
    assert parse_conllu(document.to_conllu()).text == text
