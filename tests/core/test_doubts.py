"""Confidences in MISC, and `loraparse doubts`."""

import gzip
import json

import pytest
from support import ENGLISH, violations
from tree_notation import document

from loraparse import parse_conllu

SENTENCES = {"English": [0.9, 0.9], "French": [0.99, 0.3, 0.99, 0.99], "Hebrew": [0.6], "Thai": [0.7] * 4}


def rated(language):
    confidences = SENTENCES[language]
    parsed = document(" ".join([f"{language}/X/0/root", *["x/X/1/dep"] * (len(confidences) - 1)]), language)
    for word, confidence in zip(parsed, confidences, strict=True):
        word.confidence = confidence
    return parsed


@pytest.fixture
def corpus(tmp_path):
    """A job's folder, with both formats."""
    english, french, hebrew, thai = map(rated, SENTENCES)
    conllu = english.to_conllu(confidence=True) + french.to_conllu(confidence=True)
    (tmp_path / "part-00001.conllu.gz").write_bytes(gzip.compress(conllu.encode()))
    (tmp_path / "part-00002.jsonl").write_text(f"\n{hebrew.to_json()}\n{thai.to_json()}\n", encoding="utf-8")
    (tmp_path / "job.json").write_text("{}")
    return tmp_path


def test_a_confidence_goes_into_misc_and_comes_back():
    parsed = parse_conllu(ENGLISH.read_text("utf-8"))
    for word in parsed:
        word.confidence = 0.934
    assert "Confidence" not in parsed.to_conllu()
    written = parsed.to_conllu(confidence=True)
    assert violations(written) == []
    assert {word.confidence for word in parse_conllu(written)} == {0.93}
    assert parse_conllu(written).to_conllu() == written


@pytest.mark.parametrize("asked", [False, True])
def test_a_stale_confidence_is_replaced(asked):
    parsed = parse_conllu("1\ta\t_\tX\t_\t_\t0\troot\t_\tGloss=x|Confidence=0.125\n\n")
    assert "Gloss=x|Confidence=0.125" in parsed.to_conllu(confidence=asked)
    parsed.words[0].confidence = 0.5
    assert parsed.to_conllu(confidence=asked).endswith("\tConfidence=0.50|Gloss=x\n\n")


@pytest.mark.parametrize("misc", ["Confidence=high", "Confidence=93", "Confidence=nan", "MyConfidence=0.5"])
def test_other_values_are_kept_and_not_read(misc):
    parsed = parse_conllu(text := f"1\ta\t_\tX\t_\t_\t0\troot\t_\t{misc}\n\n")
    assert (parsed.words[0].confidence, parsed.to_conllu()) == (None, text)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["Hebrew", "Thai", "French", "English"]),
        (["--by", "lowest", "--top", 2], ["French", "Hebrew"]),
        (["--by", "errors", "--top", 2], ["Thai", "French"]),
        (["--min-words", 2, "--language", "he,fr,English"], ["French", "English"]),
    ],
)
def test_the_most_doubtful_come_first(cli, corpus, options, expected):
    assert [entry["language"] for entry in json.loads(cli("doubts", corpus, "--json", *options).out)] == expected


def test_the_list_names_the_place_and_the_doubtful_words(cli, corpus):
    lines = cli("doubts", corpus, "--language", "fr").out.splitlines()
    assert "part-00001.conllu.gz:6  French  mean 0.82, lowest 0.30" in lines[0]
    assert lines[1:3] == ["French x x x", "  2 x (dep 0.30)"]


def test_a_confidence_that_is_no_number_does_not_upset_the_order(cli, corpus):
    english = rated("English")
    english.words[0].confidence = float("nan")
    (corpus / "a.jsonl").write_text(english.to_json())
    assert [entry["mean"] for entry in json.loads(cli("doubts", corpus, "--json").out)] == [0.6, 0.7, 0.818, 0.9, 0.9]


def test_text_cannot_steer_the_terminal(cli, tmp_path):
    (path := tmp_path / "a.conllu").write_text("1\ta\x1b[2J\t_\tX\t_\t_\t0\troot\t_\tConfidence=0.1\n\n")
    assert cli("doubts", path).out.splitlines()[1] == "a\\x1b[2J"


def test_unsuitable_input_is_explained(cli, tmp_path):
    (path := tmp_path / "raw.jsonl").write_text('{"body": "Not parsed."}\n')
    for file, problem in ((ENGLISH, "--confidence"), (path, "raw.jsonl, line 1"), (tmp_path / "no", "no file")):
        result = cli("doubts", file)
        assert (result.status, problem in result.err) == (1, True)
