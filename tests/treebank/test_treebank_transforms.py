import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from treebank_samples import ENHANCED, PORTUGUESE, as_text, errors_in, run, sentences

from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError
from loraparse.treebank.adaptation import ADAPTATIONS, Spelling
from loraparse.treebank.delexicalize import delexicalize
from loraparse.treebank.editing import Change
from loraparse.treebank.relabel import relabel
from loraparse.treebank.respell import respell
from loraparse.treebank.selection import combine, sample, split

GALICIAN = ADAPTATIONS.load("portuguese-galician").respell
EXPLETIVES = ADAPTATIONS.load("reflexives-to-expl").relabel
IN_PLACE = [
    delexicalize,
    lambda found: delexicalize(found, blank=True),
    lambda found: respell(found, GALICIAN),
    lambda found: relabel(found, EXPLETIVES),
]


def test_respelling_keeps_capitals_names_and_multiword_tokens():
    found = sentences(PORTUGUESE)
    assert respell(found, GALICIAN) == Change(5, 13)
    assert [each.get("text") for each in found] == ["Non deulle a INFORMACIÓN polo Coelho.", "Fillos vestense", "Chove"]
    assert [word.text for word in found[0].words[1:3]] == ["deu", "lle"]
    assert (found[0].words[4].lemma, found[0].words[4].misc) == ("información", "Gloss=information")


@pytest.mark.parametrize(
    ("portuguese", "upos", "galician"),
    [
        ("trabalho", "NOUN", "traballo"), ("caminho", "NOUN", "camiño"), ("Gente", "NOUN", "Xente"),
        ("viagens", "NOUN", "viaxes"), ("relações", "NOUN", "relacións"), ("possível", "ADJ", "posible"),
        ("falaram", "VERB", "falaron"), ("falavam", "VERB", "falaban"), ("serão", "AUX", "serán"),
        ("quando", "SCONJ", "cando"), ("presença", "NOUN", "presenza"), ("Em", "ADP", "En"),
    ],
)  # fmt: skip
def test_galician_spellings(portuguese, upos, galician):
    found = sentences(f"1\t{portuguese}\t_\t{upos}\t_\t_\t0\troot\t_\t_\n")
    respell(found, GALICIAN)
    assert found[0].words[0].text == galician


def test_relabeling_counts_real_changes_and_follows_into_the_enhanced_graph():
    found = sentences(ENHANCED)
    assert relabel(found, EXPLETIVES) == Change(1, 4)
    assert (found[0].words[0].deprel, found[0].words[0].deps) == ("expl", "2:expl|2:iobj")
    assert relabel(found, EXPLETIVES) == Change(0, 4)


@pytest.mark.parametrize("text", [PORTUGUESE, ENHANCED], ids=["multiword", "enhanced"])
def test_delexicalizing_leaves_no_word_anywhere(text):
    found, before = sentences(text), sentences(text)
    delexicalize(found)
    assert not [word for word in ("deu", "formac", "Coelho", "pelo", "lava", ":en", "Gloss") if word in as_text(found)]
    for new, old in zip(found, before, strict=True):
        assert [(w.text, w.feats, w.head, w.deprel) for w in new.words] == [
            (w.upos, w.feats, w.head, w.deprel) for w in old.words
        ]


def test_combining_gives_unique_ids_and_one_kind_of_graph(tmp_path):
    found = combine([sentences(PORTUGUESE), sentences(PORTUGUESE), sentences(ENHANCED)])
    assert [each.get("sent_id") for each in found] == ["1", "2", "3", "1-2", "2-2", "3-2", "1-3"]
    assert errors_in(tmp_path / "a", found) == []


def many():
    return combine([sentences(PORTUGUESE) for _ in range(7)])


def ids(found):
    return [each.get("sent_id") for each in found]


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_split_is_a_partition(tmp_path, seed):
    parts = split(many(), 0.2, 0.1, seed)
    assert [len(part) for part in parts.values()] == [15, 4, 2]
    joined = [name for part in parts.values() for name in ids(part)]
    assert sorted(joined) == sorted(ids(many()))
    assert (joined == ids(many())) == (seed is None)
    assert [errors_in(tmp_path / "a", part) for part in parts.values()] == [[], [], []]


def test_samples_are_nested_and_just_large_enough(tmp_path):
    small, large = sample(many(), 5), sample(many(), 12)
    assert (len(small), len(large)) == (5, 12)
    assert set(ids(small)) < set(ids(large))
    assert ids(small) != ids(sample(many(), 5, seed=2))
    assert 30 <= sum(len(each.words) for each in sample(many(), 30, in_words=True)) < 39
    assert errors_in(tmp_path / "a", large) == []
    with pytest.raises(LoraparseError, match="has 21 sentences"):
        sample(many(), 22)


SUBSTITUTIONS = st.tuples(st.sampled_from([".", "^", "$", "a", "-", ".*", "o$"]), st.text("a-_#\u0301ß", max_size=2))


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(SUBSTITUTIONS.map(list), max_size=3), st.lists(SUBSTITUTIONS.map(list), max_size=1))
def test_any_respelling_is_valid(tmp_path_factory, patterns, multiword):
    found = sentences(PORTUGUESE)
    respell(found, Spelling.model_validate({"patterns": patterns, "multiword_tokens": multiword}))
    assert errors_in(tmp_path_factory.getbasetemp() / "respelled.conllu", found) == []


def test_valid_files_stay_valid(tmp_path):
    for text in (PORTUGUESE, ENHANCED):
        assert errors_in(tmp_path / "a", sentences(text)) == []
        for transform in IN_PLACE:
            transform(found := sentences(text))
            assert errors_in(tmp_path / "a", found) == []


def test_the_validators_own_valid_files_stay_valid(tmp_path, corpora):
    texts = [as_text(read_conllu(path).sentences) for path in (corpora / "conllu-cases/valid").glob("*.conllu")]
    texts = [text for text in texts if text and not errors_in(tmp_path / "a", sentences(text))]
    assert errors_in(tmp_path / "a", combine([sentences(text) for text in texts])) == []
    assert texts
    for text in texts:
        for transform in IN_PLACE:
            transform(found := sentences(text))
            assert errors_in(tmp_path / "a", found) == []


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("respell:\n  patterns:\n    - [a, b]\n    - ['(', b]", "line 4, .*not a regular expression"),
        ("respell:\n  patterns:\n    - [a, '\\1']", "line 3, .*groups"),
        ("respell:\n  words:\n    a: b\n    a: c", "line 4: a key must be a string, given once"),
        ("respell:\n  word: {a: b}", "line 2, respell.word: Extra"),
        ("relabel:\n  - where: {upos: PRONOUN}\n    deprel: expl", "line 2, .*not a universal tag"),
        ("relabel:\n  - where: {}\n    deprel: dobj", "line 3, .*not a universal relation"),
        ("relabel:\n  - {where: {}, deprel: root}", "line 2, .*HEAD 0"),
        ("a: &a [x]\nb: [*a, *a]", "an alias may stand only for a string"),
        ("respell: [", "line 1"),
        ("[" * 600, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_wrong_rule_names_its_line(tmp_path, rules, message):
    (tmp_path / "rules.yaml").write_text(rules)
    with pytest.raises(LoraparseError, match=message):
        ADAPTATIONS.load(tmp_path / "rules.yaml")


def test_words_that_yaml_would_take_for_booleans_stay_words(tmp_path):
    (tmp_path / "rules.yaml").write_text("respell: {words: {no: on, 1: null}}")
    assert ADAPTATIONS.load(tmp_path / "rules.yaml").respell.words == {"no": "on", "1": "null"}


def test_a_copy_of_the_rules_and_a_windows_file_give_the_same_result(tmp_path, capsys):
    (tmp_path / "clean.conllu").write_text(PORTUGUESE, encoding="utf-8")
    (tmp_path / "odd.conllu.gz").write_bytes(gzip.compress(PORTUGUESE.replace("\n", "\r\n").encode("utf-8-sig")))
    (tmp_path / "copy.yaml").write_text(run(capsys, "rules", "portuguese-galician")[1], "utf-16", newline="\r\n")
    clean = run(capsys, "respell", tmp_path / "clean.conllu", "--rules", "portuguese-galician")
    assert clean[::2] == (0, "Changed 5 of 13 words (38.5%).\n")
    assert run(capsys, "respell", tmp_path / "odd.conllu.gz", "--rules", tmp_path / "copy.yaml") == clean


def test_outputs_are_not_overwritten_and_a_split_is_a_treebank(tmp_path, capsys):
    (source := tmp_path / "pt_x-ud-train.conllu").write_text(PORTUGUESE, encoding="utf-8")
    status, _, error = run(capsys, "delexicalize", source, "-o", source)
    assert (status, source.read_text("utf-8")) == (1, PORTUGUESE)
    assert "--overwrite" in error
    assert run(capsys, "split", source, "-o", tmp_path / "parts")[0] == 0
    assert [each.language for each in Treebank.at(tmp_path / "parts").sentences("dev")] == ["Portuguese"]
    assert run(capsys, "split", source, "-o", tmp_path / "parts")[0] == 1
