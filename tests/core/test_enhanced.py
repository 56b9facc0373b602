"""Enhanced dependencies. The examples are model-labelled, after UD's guidelines."""

from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import violations
from tree_notation import document

from loraparse import Document, Sentence, Token, Word, from_tokens
from loraparse.analysis.enhanced import enhance
from loraparse.corpus.conllu import blocks, read_sentence
from loraparse.corpus.spacing import make_valid, restore_text
from loraparse.scoring.metrics import score

REL, FIRST, THIRD = "PronType=Rel", "Person=1|VerbForm=Fin", "Person=3|VerbForm=Fin"
CASES = {
    "conjoined subjects": (
        "en", "Paul/PROPN/4/nsubj and/CCONJ/3/cc Mary/PROPN/1/conj ran/VERB/0/root", {"Mary": "1:conj:and|4:nsubj"},
    ),
    "conjoined verbs": (
        "en", "She/PRON/2/nsubj buys/VERB/0/root or/CCONJ/4/cc sells/VERB/2/conj cars/NOUN/2/obj",
        {"She": "2:nsubj|4:nsubj", "sells": "2:conj:or", "cars": "2:obj|4:obj"},
    ),
    "a conjunct's own voice": (
        "en", "He/PRON/2/nsubj fell/VERB/0/root and/CCONJ/5/cc was/AUX/5/aux:pass hurt/VERB/2/conj",
        {"He": "2:nsubj|5:nsubj:pass", "hurt": "2:conj:and"},
    ),
    "a conjunct's own preposition": (
        "en", "Sit/VERB/0/root in/ADP/3/case it/PRON/1/obl or/CCONJ/6/cc on/ADP/6/case that/PRON/3/conj",
        {"it": "1:obl:in", "that": "1:obl:on|3:conj:or"},
    ),
    "no shared subject without agreement": (
        "es", f"Ana/PROPN/2/nsubj vino/VERB/0/root/{THIRD} y/CCONJ/4/cc salí/VERB/2/conj/{FIRST}", {"salí": "2:conj:y"},
    ),
    "object control": (
        "en", "I/PRON/2/nsubj asked/VERB/0/root her/PRON/2/iobj to/PART/5/mark go/VERB/2/xcomp",
        {"her": "2:iobj|5:nsubj:xsubj"},
    ),
    "subject control past an object": (
        "en", "I/PRON/2/nsubj promised/VERB/0/root//promise her/PRON/2/iobj to/PART/5/mark go/VERB/2/xcomp",
        {"I": "2:nsubj|5:nsubj:xsubj"},
    ),
    "control inside a relative clause": (
        "fr", f"gens/NOUN/0/root qui/PRON/3/nsubj/{REL} veulent/VERB/1/acl:relcl partir/VERB/3/xcomp",
        {"gens": "0:root|3:nsubj|4:nsubj:xsubj", "qui": "1:ref"},
    ),
    "a pronoun without features": (
        "en", "town/NOUN/0/root in/ADP/3/case which/PRON/5/obl I/PRON/5/nsubj live/VERB/1/acl:relcl",
        {"town": "0:root|5:obl:in", "which": "1:ref"},
    ),
    "an object without a pronoun": (
        "en", "book/NOUN/0/root I/PRON/3/nsubj want/VERB/1/acl:relcl to/PART/5/mark read/VERB/3/xcomp",
        {"book": "0:root|5:obj", "I": "3:nsubj|5:nsubj:xsubj"},
    ),
    "an oblique without a pronoun": (
        "en", "day/NOUN/0/root we/PRON/3/nsubj met/VERB/1/acl:relcl", {"day": "0:root|3:obl"},
    ),
    "a subject without a pronoun": (
        "zh", "来/VERB/3/acl:relcl 的/SCONJ/1/mark:rel 人/NOUN/0/root", {"人": "0:root|1:nsubj"},
    ),
    "a preposition and its case": (
        "ru", "Живу/VERB/0/root во/ADP/3/case//в Франции/PROPN/1/obl/Case=Loc", {"Франции": "1:obl:в:loc"},
    ),
    "a case alone": ("tr", "köyde/NOUN/2/obl/Case=Loc yaşar/VERB/0/root", {"köyde": "2:obl:loc"}),
    "a fixed marker": (
        "en", "Go/VERB/0/root according/VERB/4/case//accord to/ADP/2/fixed plan/NOUN/1/obl",
        {"plan": "1:obl:according_to"},
    ),
    "a marker that no label can hold": ("en", "Meet/VERB/0/root @/ADP/3/case noon/NOUN/1/obl", {}),
}  # fmt: skip


@pytest.mark.parametrize(("language", "text", "expected"), CASES.values(), ids=CASES)
def test_the_edges_that_differ_from_the_tree(language, text, expected):
    (sentence,) = document(text, language).sentences
    enhance(sentence)
    assert {word.text: word.deps for word in sentence.words if word.deps != f"{word.head}:{word.deprel}"} == expected


def test_a_sentence_without_a_tree_is_left_alone():
    (sentence,) = from_tokens([["It", "rains"]]).sentences
    enhance(sentence)
    assert [word.deps for word in sentence.words] == [None, None]


@st.composite
def any_sentences(draw):
    relations = ["conj", "conj", "acl:relcl", "acl", "nsubj", "obj", "xcomp", "obl:arg", "case", "cc", "mark", "fixed"]
    order = draw(st.integers(1, 10).flatmap(lambda size: st.permutations(range(1, size + 1))))
    heads = {word: draw(st.sampled_from(order[:place] or [0])) for place, word in enumerate(order)}
    sentence = Sentence("", 0, 0)
    for number, head in sorted(heads.items()):
        form = draw(st.sampled_from(["who", "İ", "ǅ", "a:b", "x|y", "_x", "3", "з-за", "के"]))
        word = Word(number, form, draw(st.sampled_from(["VERB", "PRON", "ADP"])), head=head)
        word.deprel = draw(st.sampled_from(relations)) if head else "root"
        word.feats = draw(st.sampled_from([None, REL, "Case=Dat", "Case=Acc,Dat", "Voice=Pass"]))
        sentence.tokens.append(Token(form, 0, 0, [word]))
    sentence.set("language", draw(st.sampled_from(["English", "Czech", "Finnish", "Klingon"])))
    return sentence


def test_any_tree_gives_a_graph_that_the_validator_accepts():
    sentences = []

    @given(st.lists(any_sentences(), min_size=3, max_size=3))
    def collect(some):
        for sentence in some:
            enhance(sentence)
        sentences.extend(some)

    collect()
    make_valid(whole := restore_text(sentences))
    assert violations(whole.to_conllu()) == []


def test_gold_trees_give_nearly_the_gold_graphs(corpora):
    found = {}
    for name in ("English-EWT", "Czech-CAC", "Finnish-TDT", "Swedish-Talbanken"):
        lines = next((corpora / f"ud/UD_{name}").glob("*-dev.conllu")).read_text("utf-8").splitlines()[:1500]
        gold, system = ([read_sentence(list(block), name) for block in [*map(list, blocks(lines))][:-1]] for _ in "ab")
        for sentence in system:
            sentence.set("language", name.partition("-")[0])
            enhance(sentence)
        assert violations(Document("", system).to_conllu()) == []
        found[name] = score(gold, system)["ELAS"]
    assert found["English-EWT"] > 98
    assert fmean(found.values()) > 96
