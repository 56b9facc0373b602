"""A user's own words win over any model's."""

import pytest
from support import assert_guarantees

from loraparse import Lexicon, LoraparseError
from loraparse.analysis.lexicon import Entry
from loraparse.corpus.text import split_pieces

ENTRIES = [
    ("approx.", "approximately", "ADV"),
    ("C++", "C++", "PROPN"),
    ("gift", "poison", None, "de"),
    ("gift", "present"),
]


@pytest.mark.parametrize("kind", [("encoder", "heads"), ("llama", "onepass")], ids="-".join)
def test_forms_stay_whole_and_get_their_lemmas(random_pipeline, kind):
    text = "Approx. Ten C++, gift"
    document = random_pipeline(*kind).parse(text, lexicon=ENTRIES, language="en")
    assert_guarantees(document, text)
    found = {word.text: (word.lemma, word.upos) for word in document}
    assert (found["Approx."], found["C++"], found["gift"][0]) == (("approximately", "ADV"), ("C++", "PROPN"), "present")
    assert "Approx." not in [sentence.text for sentence in document.sentences]


def test_the_models_tag_chooses_among_a_forms_entries(default):
    lexicon = [("leaves", "LEAF", "NOUN"), ("leaves", "LEAVE", "VERB")]
    words = default.parse("She leaves the leaves.", lexicon=lexicon).words
    assert [word.lemma for word in words] == ["she", "LEAVE", "the", "LEAF", "."]


@pytest.mark.parametrize(
    ("text", "found"),
    [("don't don", ["don"]), ("C++11 C++'s", ["C++"]), ("我爱北京天", ["北京"]), ("New  York, Newark", ["New  York"])],
)
def test_a_form_is_not_found_inside_a_word(text, found):
    lexicon, pieces = (
        Lexicon({form: form for form in ("don", "C++", "北京", "天", "New York", "New")}),
        split_pieces(text),
    )
    assert [text[pieces[span[0]].start : pieces[span[-1]].end] for span in lexicon.spans(pieces, None)] == found


@pytest.mark.parametrize(
    "content",
    [
        b"gift\tpoison\tNOUN\tde\n",
        b"gift,poison,noun,German\r\n\r\n",
        "Language;Lemma;Form;UPOS;Note\nde;poison;gift;NOUN;x\n".encode("utf-8-sig"),
        "form\tlemma\tupos\tlanguage\ngift\tpoison\tNOUN\tde".encode("utf-16"),
    ],
)
def test_files_as_users_save_them(tmp_path, content):
    (tmp_path / "words.csv").write_bytes(content)
    lexicon = Lexicon.read(tmp_path / "words.csv")
    assert (lexicon.entries("Gift", "German"), lexicon.entries("gift", "English")) == (
        [Entry("gift", "poison", "NOUN", "German")],
        [],
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\tb\nc\n", "line 2: an entry needs a form and a lemma"),
        ("a\tb\tNN\n", "'NN' is not a UPOS"),
        ("a\tb\t\tElvish\n", "'Elvish' is not a language"),
        ("a\tb\na\tc\n", "line 2: 'a' already has the lemma 'b'"),
        ("form,lemma\n1,5,x\n", "more cells than the header"),
        ("\n", "no entries"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, cause):
    (tmp_path / "words.tsv").write_text(content)
    with pytest.raises(LoraparseError, match=cause):
        Lexicon.read(tmp_path / "words.tsv")
