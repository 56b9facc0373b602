from html.parser import HTMLParser

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from support import ENGLISH, TREEBANKS

from loraparse import Document, LoraparseError, from_tokens, read_conllu
from loraparse.views import arcs, tree
from loraparse.views.direction import sentence_direction

MARKUP = ["<script>alert(1)</script>", '"><img/onerror=x>', "[bold]this[/bold]", "{{7*7}}"]


def read_html(page):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(page)
    return tags, texts


def test_tree():
    document = read_conllu(ENGLISH)
    document.sentences[2].words[4].confidence = 0.4
    assert tree.draw(document).split("\n\n")[2].splitlines() == [
        "The ferry leaves at noon.",
        "    ╭─> The     DET    det",
        "    ├─> ferry   NOUN   nsubj",
        "╭─┬─┴── leaves  VERB   root",
        "│ │ ╭─> at      ADP    case",
        "│ ╰─┴─> noon    NOUN   obl    ? 0.40",
        "╰─────> .       PUNCT  punct",
    ]


def test_markup_stays_text(random_pipeline):
    document = random_pipeline().parse(from_tokens([MARKUP], id="<b>\x1b[2J"))
    document.sentences[0].words[0].xpos = "<i>"
    for page in (document.to_html(), document._repr_html_()):
        tags, texts = read_html(page)
        assert not tags & {"script", "img", "b", "i"}
        assert set(MARKUP) <= set(texts)
        assert "\x1b" not in page
    document.sentences[0].words[3].text = "\x1b[2J\u202e"
    assert "[bold]this[/bold]" in tree.draw(document)
    assert not {"\x1b", "\u202e"} & set(tree.draw(document))


@pytest.mark.parametrize(
    ("text", "language", "direction"),
    [
        ("קניתי MacBook Pro חדש.", "Hebrew", "rtl"),
        ("أعلنت Microsoft عن Windows الجديد.", "Arabic", "rtl"),
        ("Microsoft Windows يېڭى", "Uyghur", "rtl"),
        ("Microsoft Windows جدید", "fa", "rtl"),
        ("1948", "Hebrew", "rtl"),
        ("שלום עליכם is it.", "English", "ltr"),
        ("Ana b7ebbak", "Arabic", "ltr"),
        ("مەن قازاقپىن", "Kazakh", "rtl"),
        ("קניתי MacBook Pro חדש.", None, "rtl"),
        ("קניתי MacBook Pro חדש.", "Undetermined", "rtl"),
        ("1948", None, "ltr"),
    ],
)
def test_the_language_gives_the_direction_of_mixed_text(text, language, direction):
    assert sentence_direction(text, language) == direction


def test_doubtful_and_wrong_arcs_are_marked():
    (sentence,) = from_tokens([["It", "rains", "now"]]).sentences
    for word, head, confidence in zip(sentence.words, (2, 0, 2), (0.3, 0.99, 0.3), strict=True):
        word.head, word.confidence = head, confidence
    assert [(word.arc, word.style) for word in arcs.diagram(sentence, wrong={3}).words] == [
        ("head-after", "doubtful"),
        ("root", "sure"),
        ("head-before", "wrong"),
    ]


def test_words_without_a_tree_are_drawn_without_arcs():
    document = from_tokens([["It", "rains"]])
    assert [word.arc for word in arcs.diagram(document.sentences[0]).words] == [None, None]
    assert {"It", "rains"} <= set(read_html(document.to_html())[1])


@pytest.mark.parametrize("line", ["", "[]", '{"text": 3}', '{"text": "a", "sentences": [{}]}'])
def test_other_json_is_refused(line):
    with pytest.raises(LoraparseError, match="not a line that"):
        Document.from_json(line)


def test_multiword_tokens_in_spacy():
    doc = read_conllu(ENGLISH).to_spacy()
    assert [(t.text, t.tag_, t.dep_, t.head.text) for t in doc[1:4]] == [
        ("does", "VBZ", "aux", "like"),
        ("n't", "RB", "advmod", "like"),
        ("like", "VB", "ROOT", "like"),
    ]
    assert [sentence.text.strip() for sentence in doc.sents][1:3] == ["Do you?", "The ferry leaves at noon."]
    du = read_conllu(next(TREEBANKS[1].iterdir())).to_spacy()[2]
    assert (du.text, du._.ud_words, du.pos_, du.head.text) == ("du", ["de", "le"], "ADP", "café")


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([" ", "\n", "\u200b", "du", "doesn't", "e\u0301", "雨", "."]), max_size=12).map("".join),
    st.sampled_from(["WX", "UD"]),
)
def test_spacy_keeps_the_text(random_pipeline, text, until):
    document = random_pipeline().parse(text, until=until)
    doc = document.to_spacy(VOCAB)
    assert doc.text == text
    if document.sentences:
        starts = [sentence.start_char for sentence in document.sentences]
        assert [sentence.start_char for sentence in doc.sents] == [0, *starts[1:]]


VOCAB = spacy.blank("xx").vocab


def test_component(random_model, random_pipeline, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CITY", "pattern": "Paris"}])
    nlp.add_pipe("loraparse", config={"model": str(random_model()), "engine": "transformers"})
    nlp.to_disk(tmp_path)
    texts = [" Il parle  du café.\n", "", "Paris"]
    results = list(spacy.load(tmp_path).pipe(zip(texts, "abc", strict=True), as_tuples=True))
    assert [(doc.text, context) for doc, context in results] == list(zip(texts, "abc", strict=True))
    assert [(entity.text, entity.label_) for entity in results[2][0].ents] == [("Paris", "CITY")]
    (stored,) = DocBin(docs=[nlp(texts[0])], store_user_data=True).get_docs(nlp.vocab)
    assert stored.has_annotation("DEP", require_complete=True)
    assert stored[1]._.ud_language in random_pipeline().languages
