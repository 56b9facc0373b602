"""The default model on everyday sentences. The expected answers are model-labelled."""

import pytest
from support import DATA, violations

from loraparse import Document, LoraparseError, from_tokens, parse_conllu, read_conllu
from loraparse.analysis.dictionary import Dictionary
from loraparse.analysis.hosts import Hosts
from loraparse.analysis.lemma_table import LemmaTable
from loraparse.evaluation import evaluate
from loraparse.scoring.metrics import figures

FLOORS = {"LANG": 100, "SENT": 100, "WORD": 100, "UPOS": 99, "LEMMA": 98, "LAS": 98}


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
        ("en", "She tore the page.", {"tore": "tear"}),
        ("de", "Die Kinder haben saubere Handtücher.", {"Handtücher": "Handtuch"}),
        ("es", "¿Vienes cuando lo sepa? Pensamos que sí.", {"Vienes": "venir", "sepa": "saber", "Pensamos": "pensar"}),
        ("pt", "Eu desisto, porque não pude dormir.", {"desisto": "desistir", "pude": "poder"}),
        ("pt", "Retiro o que disse.", {"Retiro": "retirar"}),
        ("cs", "Já zimu nemiluji.", {"nemiluji": "milovat"}),
        ("it", "La casa è stata venduta.", {"stata": "essere"}),
        ("bg", "Децата четат книги.", {"Децата": "дете", "книги": "книга"}),
    ],
)
def test_lemmas_are_real_and_follow_the_treebank(default, language, text, lemmas):
    found = {word.text: word.lemma for word in default.parse(Document(text, language=language))}
    assert {form: found.get(form) for form in lemmas} == lemmas


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        (
            "pt",
            "Ele disse-me a verdade, e deu-nos disso uma prova.",
            "Ele disse me a verdade , e deu nos de isso uma prova .",
        ),
        ("fr", "Veux-tu du pain ? Dis-moi.", "Veux -tu du pain ? Dis -moi ."),
        (
            "it",
            "Chiesi dove dovevi andare, e stavo per dirglielo.",
            "Chiesi dove dovevi andare , e stavo per dir glie lo .",
        ),
        ("es", "Mi gemelo quiere ayudarte.", "Mi gemelo quiere ayudar te ."),
        (
            "de",
            "Ich bin im Krankenhaus und schaue durchs Fenster.",
            "Ich bin in dem Krankenhaus und schaue durch das Fenster .",
        ),
    ],
)
def test_a_split_invents_no_word(default, language, text, words):
    assert [word.text for word in default.parse(text, language=language)] == words.split()


@pytest.mark.parametrize(
    ("language", "words", "is_real"),
    [
        *(("Italian", words, True) for words in ("dir glie lo", "por lo", "porta mi", "di mi", "su le")),
        *(("Italian", words, False) for words in ("sta vo", "chies i", "dove vi", "diver si")),
        *(("Spanish", words, True) for words in ("cuenta me lo", "haz lo", "de el")),
        ("Spanish", "ge me lo", False),
    ],
)
def test_only_pronouns_are_cut_from_a_word_and_only_from_a_verb(language, words, is_real):
    assert Hosts(language, ()).allows(words.split(), 0) == is_real


def test_only_a_treebank_with_the_same_conventions_fills_the_lemma_table():
    own = ["VERB\twent\tgo", "NOUN\tdogs\tdog"]
    other = ["VERB\twent\tto go", "VERB\tran\tto run", "NOUN\tdogs\tdog", "NOUN\tcats\tcat"]
    lemmas = LemmaTable(own, [other], "English", Dictionary("")).lemmas
    assert (lemmas["VERB"], lemmas["NOUN"]) == ({"went": "go"}, {"dogs": "dog", "cats": "cat"})


def test_an_italian_passive_has_its_subtypes(default):
    assert {"nsubj:pass", "obl:agent"} <= {word.deprel for word in default.parse("Il libro è stato scritto da Maria.")}


def test_cyrillic_serbian_is_analysed_as_the_latin(default):
    latin, cyrillic = default.parse_many(
        ["Učenici čitaju knjige u školi.", "Ученици читају књиге у школи."], language="sr"
    )
    assert [(w.upos, w.feats, w.head, w.deprel) for w in cyrillic] == [
        (w.upos, w.feats, w.head, w.deprel) for w in latin
    ]
    assert default.parse(cyrillic.text).sentences[0].language == "Serbian"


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
