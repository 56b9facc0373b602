"""What holds for any input and any weights."""

import textwrap
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import analysis, assert_guarantees, grapheme_edges, violations

from loraparse import Document, LoraparseError, Pipeline, from_sentences, from_tokens, parse_conllu
from loraparse.analysis.items import Sentences
from loraparse.analysis.spec import Limits
from loraparse.corpus import text as text_rules
from loraparse.stages.base import Stage

KINDS = [(style, name) for style in ("llama", "gemma") for name in ("onepass", "table")]
KINDS[2:2] = [("encoder", "heads")]
KINDS += [("gemma", "heads")]
AWKWARD = [
    *" \t\n\r\u00a0\u2028\u3000\u200b\u200d\u200f\ufeff\u00ad\x00\x1f\x85",
    *"\u0301\u0600\ufe0f\u1100\u1161\u2581\ud800\ufffd_#|\\=",
    *("\n\n", "\r\n", "rain", "doesn't", "du", "7 300", "雨が", "。", "👩‍🚀", "🇫🇷", "<eos>", "<bos>", "<0x41>", "..."),
    *("http://a.example/b?c=1", "a@b.example", "$1.50", "7:45", "\u00ad\n", "\n- ", "<s>", "DÁRTELO", "del"),
]
texts = st.lists(st.one_of(st.sampled_from(AWKWARD), st.text(max_size=4)), max_size=25).map("".join)
PROSE = "The café by the ferry doesn't open at noon. We'll wait for Zoë, or go home.\n\nIt rains all day."


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
@settings(max_examples=60)
@given(text=texts)
@example(text="")
@example(text=" \r\n\t\r\n")
@example(text="# text = _ 1\t_\t_ #")
@example(text="e \u0301 a\u200b\u0301 \u1100\u200b\u1161")
def test_any_text_gives_valid_trees_and_loses_nothing(random_pipeline, kind, text):
    document = random_pipeline(*kind).parse(text)
    assert_guarantees(document, text)
    assert Document.from_json(document.to_json().encode().decode()) == document
    read_back = parse_conllu(document.to_conllu())
    assert analysis(read_back) == analysis(document)
    if document.sentences:
        assert unicodedata.normalize("NFC", read_back.text) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize("kind", KINDS[:3], ids="-".join)
def test_no_token_ends_inside_a_grapheme(random_pipeline, kind):
    text = "Hi👩‍🚀👨‍👩‍👧🇫🇷🇩🇪 cafe\u0301s 1️⃣2 नमस्ते น้ำแข็ง \u1112\u1161\u11ab\u1100\u1173\u11af"
    tokens = [token for sentence in random_pipeline(*kind).parse(text).sentences for token in sentence.tokens]
    assert {edge for token in tokens for edge in (token.start_char, token.end_char)} <= grapheme_edges(text)


@pytest.mark.parametrize("kind", KINDS[:3], ids="-".join)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\n\n".join(textwrap.fill(paragraph, 40) for paragraph in text.split("\n\n")),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\ufeff" + text.replace(" at ", "\u00a0at \u200e"),
    ],
)
def test_layout_and_normal_form_change_nothing(random_pipeline, kind, change):
    def words(text):  # a random model may join words, and then the form has whichever invisible characters lay there
        found = analysis(random_pipeline(*kind).parse(text))
        return [[(text_rules.visible(form), *rest) for form, *rest in sentence] for sentence in found]

    assert words(change(PROSE)) == words(PROSE)


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_a_document_does_not_depend_on_its_neighbours(random_pipeline, kind):
    pipeline, many = random_pipeline(*kind), [PROSE, "", "雨が降る。", "No.", "Il parle du café. " * 5]
    assert [analysis(document) for document in pipeline.parse_many(many)] == [analysis(pipeline.parse(t)) for t in many]


def test_parse_many_is_lazy(random_pipeline, monkeypatch):
    def endless():
        while True:
            yield "It rains."

    monkeypatch.setattr(random_pipeline(), "batch_characters", 50)
    assert next(random_pipeline().parse_many(endless())).text == "It rains."


@pytest.mark.parametrize("kind", KINDS[:3], ids="-".join)
def test_a_long_sentence_is_divided_and_that_is_told(random_model, kind, caplog):
    document = Pipeline.load(random_model(*kind), engine="transformers").parse(from_tokens([["pears", ","] * 40]))
    assert_guarantees(document, document.text)
    assert [(len(sentence.words), sentence.divided) for sentence in document.sentences] == [(80, True)]
    assert "divided" in caplog.text


def test_a_huge_token_costs_few_model_tokens(random_pipeline):
    pipeline, text = random_pipeline(), "Qx9z" * 25_000
    before = pipeline.ud.engine.usage.tokens
    assert_guarantees(pipeline.parse(text), text)
    assert pipeline.ud.engine.usage.tokens - before < 2000


def test_work_grows_linearly(random_pipeline):
    pipeline, spent = random_pipeline(), []
    for repeats in (200, 2000):
        before = pipeline.ud.engine.usage.tokens
        pipeline.parse("pears " * repeats)
        spent.append(pipeline.ud.engine.usage.tokens - before)
    assert spent[1] < 11 * spent[0]


def test_a_blank_line_always_ends_a_sentence(random_pipeline):
    sentences = random_pipeline().parse("a\n\nb\r\n \r\nc\u2029d").sentences
    assert [(sentence.text, sentence.starts_paragraph) for sentence in sentences] == [(c, True) for c in "abcd"]


@pytest.mark.parametrize("until", ["LS", "WX"])
def test_a_run_that_stops_early_is_valid_at_level_1(random_pipeline, until):
    document = random_pipeline().parse(PROSE, until=until)
    assert {word.head for sentence in document.sentences for word in sentence.words} == {None}
    assert violations(document.to_conllu(), level=1) == []


def test_given_sentences_and_tokens_are_kept(random_pipeline):
    parsed = random_pipeline().parse(from_sentences(["It rains. It pours.", " No\nway "]))
    assert [sentence.text for sentence in parsed.sentences] == ["It rains. It pours.", "No\nway"]
    tokens = [["New York", "does", "n't"], ["_", "#"]]
    parsed = random_pipeline().parse(from_tokens(tokens))
    assert [[word.text for word in sentence.words] for sentence in parsed.sentences] == tokens
    assert_guarantees(parsed, "New York does n't\n_ #")
    with pytest.raises(LoraparseError, match="sentence 2 has no visible character"):
        from_tokens([["a"], ["b", "\u200b"]])


@pytest.mark.parametrize(
    ("language", "allowed"), [("FR", {"French"}), ("jpn", {"Japanese"}), (["english", "fr"], {"English", "French"})]
)
def test_languages_by_name_or_code(random_pipeline, language, allowed):
    assert {sentence.language for sentence in random_pipeline().parse(PROSE, language=language).sentences} <= allowed


@pytest.mark.parametrize(("middle", "expected"), [("OK", "French"), ("A long paragraph. " * 9, "English")])
def test_only_a_short_paragraph_leans_on_its_neighbours(middle, expected):
    class Guesser(Stage):
        languages, limits = ("English", "French"), Limits()

        def __call__(self, passages):
            for passage in passages:
                scores = (-9.0, 0.0) if passage.pieces[0].shown == "Oui" else (-0.05, -3.0)
                yield Sentences(dict(zip(self.languages, scores, strict=True)), [])

    sentences = Pipeline(ls=Guesser()).parse(f"Oui\n\n{middle}\n\nOui", until="LS").sentences
    assert [sentence.language for sentence in sentences] == ["French", expected, "French"]


def test_refusals(random_pipeline):
    with pytest.raises(LoraparseError, match=r"does not know the language 'de'.*English, French, Japanese"):
        random_pipeline().parse("Ja.", language="de")
    with pytest.raises(LoraparseError, match="the limit is 20,000,000"):
        random_pipeline().parse("a" * (text_rules.MAX_CHARACTERS + 1))
