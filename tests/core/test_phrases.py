"""Spans and noun phrases, also as spaCy's noun chunks. The trees are model-labelled."""

import pickle

import pytest
import spacy
from tree_notation import document

from loraparse.analysis.enhanced import enhance

MAYOR = "Le/DET/2/det maire/NOUN/6/nsubj du=2 de/ADP/5/case le/DET/5/det village/NOUN/2/nmod dort/VERB/0/root"
CASES = {
    "French": (MAYOR, ["Le maire du village", "village"], ["Le maire", "village"]),
    "Chinese": (
        "村~/NOUN/3/nmod 的~/PART/1/case 市长~/NOUN/4/nsubj 来/VERB/0/root", ["村", "村的市长"], ["村的市长"],
    ),
    "Hebrew": ("גר/VERB/0/root בבית=3 ב/ADP/4/case ה/DET/4/det בית/NOUN/1/obl", ["בבית"], ["בבית"]),
    "English": (
        "Ann's=2 Ann/PROPN/3/nmod:poss 's/PART/1/case dog/NOUN/8/nsubj that/PRON/5/nsubj barks/VERB/3/acl:relcl "
        "is/AUX/8/cop my/PRON/8/nmod:poss friend/NOUN/0/root and/CCONJ/10/cc guard/NOUN/8/conj",
        ["Ann", "Ann's dog", "that", "my friend", "guard"], ["Ann's dog", "that", "my friend", "guard"],
    ),
    "German": (
        "„~/PUNCT/2/punct kleine~/ADJ/6/amod ,/PUNCT/4/punct alte~/ADJ/2/conj “/PUNCT/2/punct Häuser~/NOUN/0/root "
        "./PUNCT/6/punct",
        ["„kleine, alte“ Häuser"], ["„kleine, alte“ Häuser"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("language", CASES)
def test_noun_phrases_are_cut_from_the_text(language):
    text, phrases, chunks = CASES[language]
    parsed = document(text, language)
    assert [phrase.text for phrase in parsed.noun_phrases] == phrases
    assert [parsed.text[phrase.start_char : phrase.end_char] for phrase in parsed.noun_phrases] == phrases
    doc = parsed.to_spacy()
    assert doc.lang_ == {"French": "fr", "Chinese": "zh", "Hebrew": "he", "English": "en", "German": "de"}[language]
    assert [chunk.text for chunk in doc.noun_chunks] == chunks


def test_a_subtree_is_a_span_and_a_list():
    words = document(MAYOR).words
    span = pickle.loads(pickle.dumps(words[4].subtree))
    assert (str(span), span.root, span, span.is_continuous) == ("du village", words[4], words[2:5], True)


def test_a_subtree_with_a_gap_leaves_the_gap_out():
    text = "A/DET/2/det talk/NOUN/3/nsubj follows/VERB/0/root on/ADP/5/case tax/NOUN/2/nmod"
    noun = document(text).words[1]
    assert (noun.subtree.text, noun.subtree.is_continuous) == ("A talk on tax", False)
    assert noun.noun_phrase.text == "A talk"


@pytest.mark.parametrize("language", [None, "Undetermined", "Wolof", "Bororo", "Korean"])
def test_noun_chunks_need_no_support_from_spacy(language):
    doc = document(MAYOR, language).to_spacy()
    assert [chunk.text for chunk in next(doc.sents).noun_chunks] == ["Le maire", "village"]


def test_spacy_tokens_have_the_enhanced_edges():
    parsed = document(f"{MAYOR} et/CCONJ/8/cc rêve/VERB/6/conj", "French")
    enhance(parsed.sentences[0])
    doc = parsed.to_spacy()
    assert [(doc[head].text, label) for head, label in doc[1]._.ud_deps] == [("dort", "nsubj"), ("rêve", "nsubj")]


def test_the_component_gives_noun_chunks_and_enhanced_edges(default):
    nlp = spacy.blank("xx")
    nlp.add_pipe("loraparse", config={"language": "en", "enhanced": True}).pipeline = default
    doc = nlp("The mayor wants to open the bridge.")
    restored = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    for each in (doc, restored):
        assert [chunk.text for chunk in each.noun_chunks] == ["The mayor", "the bridge"]
    assert doc[1]._.ud_deps == [(2, "nsubj"), (4, "nsubj:xsubj")]
