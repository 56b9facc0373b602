"""The default model, on the default engine. The expected analyses are model-labelled."""

import json
import textwrap
import zlib

import pytest
from support import analysis, assert_guarantees

from loraparse import Pipeline, parse_conllu
from loraparse.bundled import MODELS
from loraparse.engines.onnx_engine import OnnxEngine
from loraparse.models.folder import ModelFolder
from loraparse.training.recipe import load_recipe


def test_the_readmes_sentence(default):
    document = default.parse("She doesn't like rain.")
    assert [(w.text, w.lemma, w.upos, w.xpos, w.head, w.deprel) for w in document] == [
        ("She", "she", "PRON", "PRP", 4, "nsubj"),
        ("does", "do", "AUX", "VBZ", 4, "aux"),
        ("n't", "not", "PART", "RB", 4, "advmod"),
        ("like", "like", "VERB", "VB", 0, "root"),
        ("rain", "rain", "NOUN", "NN", 4, "obj"),
        (".", ".", "PUNCT", ".", 4, "punct"),
    ]
    assert [word.feats for word in document] == [
        "Case=Nom|Gender=Fem|Number=Sing|Person=3|PronType=Prs",
        "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
        *("Polarity=Neg", "VerbForm=Inf", "Number=Sing", None),
    ]
    assert default.ud.on_gpu or isinstance(default.ud.engine, OnnxEngine)


@pytest.mark.parametrize(
    "sentences",
    [
        [("Я дома.", "Russian"), (" Он спит.", "Russian")],
        [("彼は笑った。", "Japanese"), ("電車が来た。", "Japanese")],
        [("Ми повернемося додому після обіду.", "Ukrainian")],
        [("The shop opens at nine.", "English"), (" Le magasin ouvre à neuf heures.", "French")],
        [("Wir kommen morgen wieder, weil der Laden geschlossen ist.", "German"), (" OK.", "German")],
        [("Is it far?", "English"), (" No.", "English"), (" Peter lives at No. 5 now.", "English")],
        [("Ho incontrato il sig. Conti al mercato.", "Italian")],
        [("วันนี้ฝนตกหนักมาก", "Thai"), (" ฉันไม่อยากออกไปข้างนอก", "Thai")],
        [("pls fix asap thx", "English")],
        [("El perro come carne.", "Spanish")],
    ],
)
def test_sentences_and_their_languages(default, sentences):
    document = default.parse(text := "".join(text for text, _ in sentences))
    assert [(s.text, s.language) for s in document.sentences] == [(text.strip(), name) for text, name in sentences]
    assert all(0.5 < sentence.language_confidence <= 1 for sentence in document.sentences)
    assert document.warnings == []
    assert_guarantees(document, text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("আমরা আগামীকাল সকালে বাজারে যাব।", "Bengali"),
        ("Bihar goizean merkatura joango gara, eta gero etxera itzuliko gara.", "Basque"),
        ("ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ ᏓᏕᎶᏆᏍᎪ ᎠᏂᏲᏟ ᎯᎠ ᎦᏚᎲᎢ", "Undetermined"),
    ],
)
def test_an_unknown_language_gets_no_others_name_or_rules(default, text, language):
    document = default.parse(f"We will go to the market tomorrow morning.\n\n{text}")
    first, *rest = document.sentences
    assert (first.language, {sentence.language for sentence in rest}) == ("English", {language})
    assert {(word.lemma, word.xpos, word.feats) for sentence in rest for word in sentence.words} == {(None,) * 3}
    assert ["not trained to parse" in warning for warning in document.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("WE CAN'T STAY", "en", "WE CA N'T STAY"),
        ("she’s not here", "en", "she ’s not here"),
        ("VENGO DEL MERCADO.", "es", "VENGO DE EL MERCADO ."),
        ("Voy a comprártelo hoy.", "es", "Voy a comprar te lo hoy ."),
        ("Devo parlargli domani.", "it", "Devo parlar gli domani ."),
        ("Im Garten ist es kalt.", "de", "In dem Garten ist es kalt ."),
    ],
)
def test_multiword_tokens_in_any_letter_case(default, text, language, words):
    assert [word.text for word in default.parse(text, language=language)] == words.split()


def test_wrapping_and_batching_change_nothing(default):
    text = "The committee met in Lisbon on Monday and, after a long debate, approved the budget. Nobody objected to it."
    texts = [text, "雨が降る。" * 9, *(textwrap.fill(text, width) for width in (40, 60, 80))]
    first, _, *wrapped = map(analysis, default.parse_many(texts))
    assert [first, *wrapped] == [analysis(default.parse(text))] * 4


def test_the_bundled_models_leave_the_wheel_under_90_mb():
    files = [path for folder in MODELS.values() for path in folder.rglob("*") if path.is_file()]
    assert sum(len(zlib.compress(path.read_bytes(), 1)) for path in files) < 89e6


def test_the_models_data_is_the_recipes(cli):
    recipe, tasks = load_recipe("multilingual"), ModelFolder.open().manifest.tasks
    for name, task in tasks.items():
        assert [data.treebank for data in task.data] == [
            each.name for each in recipe.treebanks if each.weight_for(name)
        ]
    summary = json.loads(cli("info", "--json").out)
    assert summary["licence"] == "cc-by-sa-4.0"
    assert all(licence.startswith(("CC BY ", "CC BY-SA ")) for licence in summary["data_licences"])
    names = {language["name"].partition(" (")[0]: "UD" in language["stages"] for language in summary["languages"]}
    assert (sum(names.values()), len(names)) == (60, 60 + 44)


def test_the_engine_for_gpus_gives_the_same(default):
    text = "She doesn't like rain. Я дома.\n\n彼は笑った。"
    assert analysis(Pipeline.load(engine="transformers", dtype="float32").parse(text)) == analysis(default.parse(text))


def test_doubt_about_the_words_lowers_their_arcs_confidence(default):
    raw = default.parse("研究生命起源的人很多。")
    given = default.parse(parse_conllu(raw.to_conllu()))
    assert analysis(given) == analysis(raw)
    assert all(ours.confidence < theirs.confidence for ours, theirs in zip(raw, given, strict=True))
