"""The default model on everyday sentences. The expected answers are model-labelled."""

import pytest
from support import DATA, violations

from loraparse import Document, LoraparseError, from_tokens, parse_conllu, read_conllu
from loraparse.evaluation import evaluate
from loraparse.scoring.metrics import figures

FLOORS = {"LANG": 100, "SENT": 100, "WORD": 100, "UPOS": 98, "LEMMA": 97, "LAS": 96}


def test_the_default_model_keeps_its_floor(default):
    found = figures(evaluate(default, read_conllu(DATA / "everyday.conllu").sentences)[0])
    assert {metric: found[metric] for metric, floor in FLOORS.items() if found[metric] < floor} == {}


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("fr", "Il pleut.", {"pleut": "pleuvoir"}),
        ("de", "Du liest viel und vergisst alles.", {"liest": "lesen", "vergisst": "vergessen"}),
        ("es", "¿Quieres dormir o prefieres leer?", {"Quieres": "querer", "prefieres": "preferir"}),
        ("en", "The thieves stole our knives.", {"thieves": "thief", "stole": "steal", "knives": "knife"}),
        ("en", "The plumbing is charming, and he is singing.", {"plumbing": "plumbing", "singing": "sing"}),
        ("en", "We shop at the Eastwood Mall and Hobby Lobby.", {"Mall": "Mall", "Lobby": "Lobby"}),
        ("tr", "Ispanakları İzmir'de aldım.", {"Ispanakları": "ıspanak", "İzmir'de": "İzmir"}),
        ("fi", "Istumme kahvipöydässä.", {"kahvipöydässä": "kahvi#pöytä"}),
        ("nl", "Hij belde zijn moeder op.", {"belde": "op_bellen"}),
        ("nl", "Hij belde zijn moeder.", {"belde": "bellen"}),
        ("bg", "Децата четат книги.", {"Децата": "дете", "книги": "книга"}),
    ],
)
def test_lemmas_are_real_and_follow_the_treebank(default, language, text, lemmas):
    found = {word.text: word.lemma for word in default.parse(Document(text, language=language))}
    assert {form: found.get(form) for form in lemmas} == lemmas


def test_a_split_invents_no_word(default):
    words = [word.text for word in default.parse("Ele disse-me a verdade, e deu-nos disso uma prova.", language="pt")]
    assert (
        {"de", "isso"}
        <= set(words)
        <= {
            *["Ele", "disse", "-", "me", "a", "verdade", ",", "e", "deu", "nos", "de", "isso", "uma", "prova", "."],
            "disse-me",
            "deu-nos",
        }
    )


def test_trees_follow_the_guidelines(default):
    text = 'He, she (the other one, "not - him) said: they they will, of course, be be there; or not" ok.'
    assert violations(default.parse(text).to_conllu(), level=3) == []


def test_a_guess_comes_with_a_warning(default):
    doubtful, sure = default.parse_many(["Radio.", "The radio is in the kitchen."])
    assert doubtful.sentences[0].language_confidence < 0.5
    assert (["only a guess" in warning for warning in doubtful.warnings], sure.warnings) == ([True], [])


def test_a_treebank_chooses_the_conventions_of_its_language(default):
    text = "Мы читаем книги.\n\nWe read books."
    usual, taiga = (default.parse(text, treebank=name) for name in (None, "russian-taiga"))
    assert [sentence.get("treebank") for sentence in taiga.sentences] == ["UD_Russian-Taiga", None]
    assert (usual.words[0].xpos, taiga.words[0].xpos, taiga.words[-2].xpos) == ("PRP", "PRON", "NNS")


def test_a_treebank_that_the_model_lacks_is_an_error(default):
    with pytest.raises(LoraparseError, match=r"not learnt the treebank 'UD_French-FTB'.*UD_French-GSD"):
        default.parse("Il pleut.", treebank="UD_French-FTB")
    with pytest.raises(LoraparseError, match="not learnt the treebank 'mine'"):
        default.parse(parse_conllu("# treebank = mine\n" + from_tokens([["Oui"]]).to_conllu()))
    with pytest.raises(LoraparseError, match="both French"):
        default.parse("Il pleut.", treebank="French-GSD,French-Rhapsodie")


def test_info_lists_what_a_language_gets(cli):
    lines = [" ".join(line.split()) for line in cli("info", "--language", "de").out.splitlines()]
    assert {"Treebank UD_German-GSD", "Columns LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL"} <= set(lines)
    assert any(line.startswith("Case ") and "Dat" in line for line in lines)
    assert any(line.startswith("Subtypes ") and "nsubj:pass" in line for line in lines)
