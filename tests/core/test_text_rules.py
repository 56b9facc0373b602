"""Line breaks, spans that stay whole, and partly analysed input. They hold whatever the model says."""

import multiprocessing
import pickle
import textwrap
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import analysis, assert_guarantees

from loraparse import Document, Pipeline, Sentence, from_tokens, parse_conllu
from loraparse.analysis.identification import SWITCH, smooth
from loraparse.analysis.items import Segment, Sentences
from loraparse.analysis.spec import Limits
from loraparse.corpus.text import split_pieces, to_form
from loraparse.stages.base import Stage

PROSE = (
    "The delegation spent three days in Madrid - longer than planned - before it went on to Lisbon. There, on 12 May "
    "1990, Mr Costa and Ms Silva met the press. They took 2. place, as the Daily Post put it, and left at noon."
)


class Model(Stage):
    """Cuts the text nowhere, or wherever it can."""

    languages, limits = ("English",), Limits()

    def __init__(self, cuts):
        self.cuts = cuts

    def __call__(self, items):
        for item in items:
            if not hasattr(item, "text"):
                yield Sentences({"English": 0.0}, list(range(1, len(item.pieces))) * self.cuts)
                continue
            spans = (
                [(p.start, p.end) for p in item.pieces] if self.cuts else [(item.pieces[0].start, item.pieces[-1].end)]
            )
            yield [Segment(start, end, (to_form(item.text[start:end]),), ("_",)) for start, end in spans]


def sentences(text, cuts=False, **options):
    return [sentence.text for sentence in Pipeline(ls=Model(cuts)).parse(text, until="LS", **options).sentences]


@pytest.mark.parametrize(
    "lines",
    [
        ["Lovely case for my tablet", "The zip broke within a month", "Never again", "Quick shipping and a fair price"],
        ["Too small for my kitchen table", "Arrived on time"],
        ["hi", "are you coming over tonight or what", "not sure yet", "ok let me know"],
        ["ana: are we still on for lunch today?", "bo: yes", "ana: great, see you at the usual place", "bo: ok"],
        ["Hey", "are you coming over tonight or what", "not sure yet", "ok let me know"],
        ["[09:14] is the build still failing on your side", "[09:15] yes, with the same error as before"],
        ["Results", "The yield fell in all three of the valleys that we\nvisited, and rose in none."],
        ["Summary", "The minister spent two days in the north, and then flew to\nOslo for more talks."],
        ["Bring these:", "- a torch, with spare batteries in a dry bag, and a\n  whistle",
         "- maps of the whole valley", "- tea"],
        ["1. Heat the oil in a heavy pan over a high flame.", "2. Add the onions, and stir them now and then."],
        ["• The desk is on the left as you come in by the door on\nKing Street",
         "• Dogs must stay outside the building at all times"],
        ["标题", "今天天气很好，我们去了公园，公园里的人非常多。"],
        ["Новости", "Вчера в городе открылся новый мост через реку."],
        [PROSE, PROSE],
    ],
)  # fmt: skip
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_break_that_is_no_wrap_ends_a_sentence(lines, end):
    assert sentences("\n".join(lines).replace("\n", end)) == [line.replace("\n", end) for line in lines]


@given(
    st.integers(20, 120),
    st.sampled_from([PROSE, PROSE.lower(), PROSE.upper(), "雨が降る、そして風も吹く。" * 12]),
    st.booleans(),
)
def test_wrapping_ends_no_sentence(width, text, indented):
    width = max(width, 48) if text.isupper() else width
    assert len(sentences(textwrap.fill(text, width, initial_indent="    " * indented))) == 1


def test_ragged_lines_from_a_proportional_font_end_no_sentence():
    lines = [
        "It is a little list, if a list it is, of all it fits in its still",
        "womb, where Mom would mow the warm meadow",
        "in May and in June, as I recall it, till it fell",
    ]
    lines[1] += " down by the"
    assert len(sentences("\n".join(lines))) == 1


def test_the_user_can_say_what_a_break_means():
    assert len(sentences("Title\nA much longer line of text.", line_breaks="space")) == 1
    assert sentences("The ferry leaves\nat noon", line_breaks="boundary") == ["The ferry leaves", "at noon"]
    assert sentences("a b\nc", cuts=True, line_breaks="boundary") == ["a", "b", "c"]


def test_a_japanese_sentence_holds_its_quotation():
    assert sentences("「雨。風。」と言う", cuts=True) == ["「雨。風。」と", "言", "う"]


def test_a_closing_mark_starts_no_sentence():
    assert sentences("走。”(好。) »Ja", cuts=True) == ["走", "。”", "(", "好", "。)", "»", "Ja"]


@pytest.mark.parametrize(
    "text",
    [
        "Sra. Vidal", "Dhr. Bakker", "проф. Иванов", "al. (", "?» disse", "!«, rief", "? —dijo", "? — perguntou",
        '?" she', "!” Tom",
    ],
)  # fmt: skip
def test_a_title_or_a_speech_tag_ends_no_sentence(text):
    assert [text in each for each in sentences(f"et {text} shouted.", cuts=True)].count(True) == 1


def test_a_new_sentence_may_follow_a_quotation():
    assert sentences('?" Tom left', cuts=True) == ["?", '"', "Tom", "left"]


def test_a_list_mark_stays_with_its_item():
    assert sentences("1. Go\n2. Stop", cuts=True) == ["1. Go", "2. Stop"]


@pytest.mark.parametrize("cuts", [False, True])
@pytest.mark.parametrize(
    "whole",
    [
        "help-desk@example.org", "a.b+c@mail.example.co.uk", "www.example.org/antrag-2024.pdf",
        "shop.example.org/a?b=1", "anna7...@example.org",
        "example.com", "Example.de/x", "https://example.org/faq?id=12&lang=en", "ftp://example.org/a", "пример.рф",
        "7:45", "23:59:01", "#slow_food2", "@ana_77", "３．５％", "devel\u00ad\nopment", "in\u00ad\r\n  deed",
    ],
)  # fmt: skip
def test_a_whole_is_one_token_and_leaves_the_full_stop_alone(whole, cuts):
    document = Pipeline(ls=Model(cuts), wx=Model(cuts)).parse(f"See {whole}.", until="WX")
    assert [token.text for sentence in document.sentences for token in sentence.tokens] == ["See", whole, "."]
    assert "\n" not in document.words[1].text


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("$12.50.", "$ 12.50 ."), ("1.299,00€", "1.299,00 €"), ("见www.example.com了", "见 www.example.com 了"),
        ("late.The", "late . The"), ("left.it", "left . it"), ("a@b.org.Then", "a@b.org . Then"), ("9:30am", "9:30 am"),
    ],
)  # fmt: skip
def test_where_a_whole_ends(text, tokens):
    document = Pipeline(ls=Model(False), wx=Model(True)).parse(text, until="WX")
    assert [word.text for word in document] == tokens.split()


def test_smoothing_equals_the_sum_over_all_runs():
    logits, prior = np.random.default_rng(0).normal(0, 3, (4, 3)), np.array([0.7, 0.2, 0.1])
    expected = np.zeros_like(logits)
    for run in product(range(3), repeat=4):
        moves = [SWITCH * prior[b] + (1 - SWITCH) * (a == b) for a, b in zip(run, run[1:], strict=False)]  # noqa: RUF007
        expected[range(4), run] += prior[run[0]] * np.prod(moves) * np.exp(logits[range(4), run].sum())
    assert smooth(logits, prior) == pytest.approx(expected / expected.sum(1, keepdims=True))


@pytest.mark.parametrize(
    "through", [lambda d: d, lambda d: parse_conllu(d.to_conllu()), lambda d: Document.from_json(d.to_json())]
)
def test_a_result_that_stopped_after_ls_gets_its_words(random_pipeline, through):
    pipeline, text = random_pipeline("encoder", "heads"), "It rains.\n\nNo, it's dry."
    again = pipeline.parse(through(pipeline.parse(text, until="LS")))
    assert again.to_conllu() == pipeline.parse(text).to_conllu()


def test_tokenized_and_bare_sentences_mix(random_pipeline):
    document = from_tokens([["It", "rains"]])
    document.words[0].misc = "Note=1"
    document.text += "\n\nNo,  it's dry."
    document.sentences.append(Sentence("No,  it's dry.", 10, 24))
    parsed = random_pipeline().parse(document)
    assert_guarantees(parsed, document.text)
    assert parse_conllu(parsed.to_conllu()).text == document.text
    assert [(word.text, word.misc) for word in parsed.words[:1]] == [("It", "Note=1|TokenRange=0:2")]


@pytest.mark.parametrize("kind", [("encoder", "heads"), ("llama", "onepass")], ids="-".join)
def test_a_document_can_state_its_language(random_pipeline, kind):
    known, unknown = random_pipeline(*kind).parse_many(
        [Document("Il pleut.", language="fr-CA"), Document("Du del.", language="eu")], language="en"
    )
    assert ({s.language for s in known.sentences}, known.warnings) == ({"French"}, [])
    assert {(s.language, s.language_confidence) for s in unknown.sentences} == {("Basque", None)}
    assert "not trained to parse Basque" in unknown.warnings[0]
    assert {(len(t.words), t.words[0].lemma, t.words[0].xpos) for s in unknown.sentences for t in s.tokens} == {
        (1, None, None)
    }


def test_an_item_that_is_no_text_is_named(random_pipeline):
    with pytest.raises(TypeError, match="position 2 is float"):
        list(random_pipeline().parse_many(["a", "b", float("nan")]))


def test_a_pipeline_goes_to_another_process(random_pipeline):
    pipeline, texts = random_pipeline("encoder", "heads"), ["It rains.", "Il pleut."]
    assert len(pickle.dumps(pipeline)) < 5000
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert list(map(analysis, pool.map(pipeline.parse, texts))) == list(map(analysis, pipeline.parse_many(texts)))


@pytest.mark.parametrize("unit", ["🇫🇷", "я.", "\ud800", "）", "\ufffd\u0301"], ids=ascii)
def test_a_huge_unbroken_run_is_one_piece(unit):
    run = unit * 60_000
    text = f"See \u200b{run}\u200b now"
    assert [text[piece.start : piece.end] for piece in split_pieces(text)] == ["See", run, "now"]


def test_a_huge_run_of_chinese_keeps_its_pieces():
    assert len(split_pieces("雨。" * 30_000)) == 60_000
