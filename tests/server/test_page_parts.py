"""Parsing the page's text in parts."""

import pytest
from server_support import rule_pipeline

from loraparse import read_conllu
from loraparse.server.page_parts import Position, first_part


def in_parts(text, window):
    """Each part's CoNLL-U, from windows like those that the page sends."""
    pipeline, start, size = rule_pipeline(), Position(), window
    while (done := start.characters) < len(text):
        part = first_part(text[done : done + size], start, is_last=done + size >= len(text))
        parsed = pipeline.parse(part.document())
        start, size = part.join(parsed), window if part.text else 2 * size
        yield parsed.to_conllu()


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\n\n\n" + " " * 100 + "\n"])
def test_parts_that_end_with_paragraphs_join_into_the_whole_parse(gap):
    text = gap.join(["It rains. We stay.", "Parle du thé."] * 5)
    parts = [part for part in in_parts(text, 50) if part]
    assert len(parts) > 2
    assert "".join(parts) == rule_pipeline().parse(text).to_conllu()


@pytest.mark.parametrize(
    "text",
    [
        "It is raining. Nobody goes outside. " * 10,
        "我们明天去图书馆看书。" * 20,
        " \n" * 100 + "x" * 300 + " is long.\n\n  Indented." + " " * 200,
        "One paragraph.\n\n" * 3 + " " * 200,
    ],
)
def test_no_text_is_lost_wherever_the_cuts_fall(text, tmp_path):
    (tmp_path / "parts.conllu").write_text("".join(in_parts(text, 60)), encoding="utf-8")
    document = read_conllu(tmp_path / "parts.conllu")
    assert document.text == text
    assert [int(sentence.get("sent_id")) for sentence in document.sentences] == list(
        range(1, len(document.sentences) + 1)
    )
    whole = rule_pipeline().parse(text)
    assert [word.text for word in document] == [word.text for word in whole]
    assert sum(s.starts_paragraph for s in document.sentences) == sum(s.starts_paragraph for s in whole.sentences)
