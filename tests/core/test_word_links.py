import pickle
from copy import deepcopy
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TREEBANKS

from loraparse import Document, LoraparseError, Sentence, Token, Word, parse_conllu, read_conllu
from loraparse.corpus.document import make_token

FRENCH = TREEBANKS[1] / "fr_tiny-ud-train.conllu"
# As version 0.1.0 wrote it.
RELEASED = (
    '{"id": "a", "text": "du pain", "sentences": [{"language": "French", "text": "du pain", "start_char": 0, '
    '"end_char": 7, "tokens": [{"text": "du", "start_char": 0, "end_char": 2, "words": [{"id": 1, "text": "de", '
    '"upos": "ADP", "xpos": null, "head": 3, "deprel": "case", "confidence": null, "lemma": "de"}, {"id": 2, '
    '"text": "le", "upos": "DET", "xpos": null, "head": 3, "deprel": "det", "confidence": null, "lemma": "le", '
    '"feats": "Number=Sing"}], "range_row": ["du", "_", "_", "_", "_", "_", "_", "_", "_"]}, {"text": "pain", '
    '"start_char": 3, "end_char": 7, "words": [{"id": 3, "text": "pain", "upos": "NOUN", "xpos": null, "head": 0, '
    '"deprel": "root", "confidence": null, "lemma": "pain"}]}], "comments": ["# language = French"]}], '
    '"part": [2, 5, true]}'
)
COPIES = {
    "read": lambda document: document,
    "deepcopy": deepcopy,
    "pickle": lambda document: pickle.loads(pickle.dumps(document)),
    "json": lambda document: Document.from_json(document.to_json()),
    "conllu": lambda document: parse_conllu(document.to_conllu()),
}


def texts(words):
    return [word.text for word in words]


@pytest.mark.parametrize("copy", COPIES)
def test_a_word_leads_to_its_neighbours_in_the_tree(copy):
    document = COPIES[copy](read_conllu(FRENCH))
    sentence = document.sentences[0]
    article = sentence.tokens[2].words[1]
    assert article.sentence is sentence
    noun = article.head_word
    assert noun is sentence.tokens[3].words[0]
    assert texts(noun.children) == ["de", "le"]
    assert texts(noun.subtree) == ["de", "le", "café"]
    assert texts(noun.head_word.children) == ["Il", "café", "."]
    assert noun.head_word.head_word is None
    assert texts(document) == texts(document.words) == [*texts(sentence.words), *texts(document.sentences[1].words)]


@pytest.mark.parametrize("copy", COPIES)
def test_a_word_has_its_token_and_offsets(copy):
    document = COPIES[copy](read_conllu(FRENCH))
    article, noun = document.words[3:5]
    assert article.token is document.sentences[0].tokens[2]
    assert document.text[article.start_char : article.end_char] == "du"
    assert noun.subtree.text == "du café"


def test_words_that_spell_their_token_have_their_own_offsets():
    words = [Word(1, "does"), Word(2, "n't")]
    Sentence("doesn't", 3, 10, [make_token("doesn't", 3, words)])
    assert [(word.start_char, word.end_char) for word in words] == [(3, 7), (7, 10)]


def test_words_link_through_enhanced_edges():
    words = [Word(1, "man", deps="0:root|3:nsubj|3.1:obj"), Word(2, "who", deps="1:ref"), Word(3, "left", deps="1:acl")]
    Sentence("", 0, 0, [Token("w", 0, 0, [word]) for word in words])
    assert words[0].enhanced_heads == [(words[2], "nsubj")]
    assert words[0].enhanced_children == [(words[1], "ref"), (words[2], "acl")]
    with pytest.raises(LoraparseError, match="enhanced=True"):
        _ = read_conllu(FRENCH).words[0].enhanced_children


def test_a_word_takes_its_sentence_along_when_it_is_pickled():
    word = pickle.loads(pickle.dumps(read_conllu(FRENCH).words[0]))
    assert word.head_word.children[0] is word


def test_links_follow_tokens_that_are_appended_or_moved():
    sentence = Sentence("a b c", 0, 5)
    for number, form in enumerate("abc", 1):
        sentence.tokens.append(make_token(form, 2 * number - 2, [Word(number, form)]))
        assert sentence.tokens[-1].words[0].sentence is sentence
    tokens = sentence.tokens
    first, second = Sentence("a b", 0, 3, tokens[:2]), Sentence("c", 4, 5)
    second.tokens = tokens[2:]
    assert tokens[0].words[0].sentence is first
    assert second.tokens[0].words[0].sentence is second


def test_the_link_is_no_field():
    word = read_conllu(FRENCH).words[0]
    assert Word(**asdict(word)) == word
    assert "Sentence" not in repr(word)
    with pytest.raises(LoraparseError, match="in no sentence"):
        _ = Word(1, "alone", head=2).head_word


@given(st.integers(1, 8).flatmap(lambda size: st.lists(st.integers(0, size), min_size=size, max_size=size)))
def test_a_subtree_has_the_words_whose_heads_lead_to_it_even_in_a_cycle(heads):
    words = [Word(number, "w", head=head) for number, head in enumerate(heads, 1)]
    Sentence("", 0, 0, [Token("w", 0, 0, [word]) for word in words])

    def ancestors(number):
        for _ in heads:
            yield number
            number = number and heads[number - 1]

    for word in words:
        assert word.subtree == [other for other in words if word.id in ancestors(other.id)]
        assert word.head_word is (words[word.head - 1] if word.head else None)


def test_features_are_a_dict():
    assert Word(1, "", feats="Case=Acc,Dat|Number[psor]=Sing").features == {"Case": "Acc,Dat", "Number[psor]": "Sing"}
    assert Word(1, "").features == {}


def test_a_table_has_a_row_for_each_word_and_the_same_types_when_empty():
    table, empty = read_conllu(FRENCH).to_pandas(), Document("").to_pandas()
    assert len(table) == 12
    row = table.loc[3, ["sentence", "id", "text", "head", "head_text", "start_char", "end_char"]]
    assert list(row) == [1, 4, "le", 5, "café", 9, 11]
    assert list(empty.columns) == list(table.columns)
    numbers = ["sentence", "id", "head", "confidence", "start_char", "end_char"]
    assert list(empty.dtypes[numbers]) == list(table.dtypes[numbers])


def test_json_of_the_release_loads_and_is_written_the_same():
    document = Document.from_json(RELEASED)
    assert (document.language, document.warnings, document.sentences[0].language_confidence) == (None, [], None)
    assert document.words[1].head_word.text == "pain"
    assert document.to_json() == RELEASED


def test_json_keeps_the_language_its_confidence_and_the_warnings():
    document = Document.from_json(RELEASED)
    document.language, document.warnings, document.sentences[0].language_confidence = "fr", ["Beware."], 0.0
    assert Document.from_json(document.to_json()) == document
