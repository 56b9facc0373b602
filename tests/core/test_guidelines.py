"""The rules of `analysis.guidelines`, judged by the official validator. The example trees are model-labelled."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax
from support import violations
from udtools import Validator

from loraparse.analysis.guidelines import Auxiliaries, conform
from loraparse.analysis.items import Arc
from loraparse.corpus.annotation import RELATIONS, UPOS
from loraparse.corpus.trees import find_fault

FEATS = (None, None, "Number=Sing", "Polarity=Neg", "Poss=Yes", "ExtPos=ADV", "ExtPos=ADP")
LABELS = (*RELATIONS, *["punct", "nsubj", "obj", "obl"] * 4, "nsubj:outer", "nsubj:pass")


class Scores:
    """Gives the listed probabilities, by word index, and the same small one to everything else."""

    def __init__(self, size, upos=(), heads=(), relations=()):
        self.size, self.given = size, (dict(upos), dict(heads), dict(relations))

    def _row(self, kind, word, labels):
        return np.log([self.given[kind].get(word, {}).get(label, 1e-6) for label in labels])

    def upos(self, word):
        return self._row(0, word, UPOS)

    def heads(self, word):
        return self._row(1, word, range(self.size + 1))

    def relations(self, word, head):
        return self._row(2, word, RELATIONS)


class RandomScores(Scores):
    """Peaked scores, a tenth of which rule their label out."""

    def __init__(self, size, seed):
        self.size, self.seed = size, seed

    def _row(self, kind, word, labels):
        random = np.random.default_rng([self.seed, kind, word])
        return np.where(random.random(len(labels)) < 0.1, -np.inf, log_softmax(random.normal(0, 3, len(labels))))


def tree(text):
    """The forms and arcs of words written as form/UPOS/head/relation, then perhaps /confidence."""
    rows = [word.split("/") for word in text.split()]
    arcs = [Arc(row[1], int(row[2]), row[3], float([*row, 1][4]), row[0].lower()) for row in rows]
    return [row[0] for row in rows], arcs


def conllu(sentences):
    lines = []
    for number, (forms, arcs) in enumerate(sentences):
        lines += [f"# sent_id = {number}", f"# text = {' '.join(forms)}"]
        for index, (form, a) in enumerate(zip(forms, arcs, strict=True), 1):
            lines.append(
                f"{index}\t{form}\t{a.lemma or '_'}\t{a.upos}\t_\t{a.feats or '_'}\t{a.head}\t{a.relation}\t_\t_"
            )
        lines.append("")
    return "\n".join([*lines, ""])


@st.composite
def any_trees(draw):
    order = draw(st.integers(1, 14).flatmap(lambda size: st.permutations(range(1, size + 1))))
    heads = {word: draw(st.sampled_from(order[:place] or [0])) for place, word in enumerate(order)}
    arcs = []
    for word in sorted(heads):
        label = draw(st.sampled_from(LABELS))
        upos = draw(st.sampled_from(["PUNCT"] * 40 * (label == "punct") + list(UPOS)))
        confidence, lemma, feats = draw(st.floats(0, 1)), draw(st.sampled_from("ab")), draw(st.sampled_from(FEATS))
        arcs.append(Arc(upos, heads[word], label, confidence, lemma, feats))
    return ["," if arc.upos == "PUNCT" else "x" for arc in arcs], arcs


def test_any_tree_and_any_scores_end_in_a_tree_that_the_validator_accepts():
    mended = []

    @settings(max_examples=200)
    @given(any_trees(), st.none() | st.integers(0, 99), st.sampled_from([None, Auxiliaries({"a"}, set())]))
    def mend(sentence, seed, auxiliaries):
        forms, arcs = sentence
        before = list(arcs)
        found = conform(arcs, forms, auxiliaries, None if seed is None else RandomScores(len(arcs), seed))
        assert arcs == before
        assert not find_fault([arc.head for arc in found])
        assert all(0 <= arc.confidence <= 1 for arc in found)
        assert conform(found, forms, None) is found
        mended.append((forms, found))

    mend()
    assert violations(conllu(mended), level=3) == []


def test_punctuation_moves_in_just_those_small_trees_that_the_validator_refuses(tmp_path):
    kept, refused, mended = [], [], []
    for marks in ({1}, {2}, {3}, {1, 3}, {2, 4}, {2, 3}):
        forms = ["," if word in marks else "x" for word in range(1, 6)]
        for heads in product([0, *set(range(1, 6)) - marks], repeat=5):
            if find_fault(heads) or heads.index(0) + 1 in marks:
                continue
            labels = [("PUNCT", "punct") if form == "," else ("X", "dep") for form in forms]
            arcs = [Arc(tag, head, label if head else "root") for (tag, label), head in zip(labels, heads, strict=True)]
            if (found := conform(arcs, forms, None)) is arcs:
                kept.append((forms, arcs))
            else:
                refused.append((forms, arcs))
                mended.append((forms, found))
    assert kept
    assert refused
    assert not violations(conllu(kept + mended), level=3)
    (path := tmp_path / "refused.conllu").write_text(conllu(refused))
    incidents = Validator(lang="ud", level=3, output=None, max_store=0).validate_files([str(path)]).error_tracker
    assert len({incident.sentid for incident in incidents if incident.is_error()}) == len(refused)


def test_a_valid_tree_is_returned_without_a_look_at_the_scores():
    forms, arcs = tree(
        "What/PRON/4/obl did/AUX/4/aux you/PRON/4/nsubj talk/VERB/0/root about/ADP/1/case ?/PUNCT/4/punct"
    )
    assert conform(arcs, forms, Auxiliaries({"did"}, set()), scores=object()) is arcs


@pytest.mark.parametrize(
    ("tag", "relation", "expected"), [(0.4, 0.01, ("DET", "det")), (0.001, 0.4, ("NUM", "nummod"))]
)
def test_the_tag_and_the_relation_are_chosen_together(tag, relation, expected):
    forms, arcs = tree("un/NUM/2/det an/NOUN/0/root")
    scores = Scores(2, {0: {"NUM": 1 - tag, "DET": tag}}, {0: {2: 1}}, {0: {"det": 1 - relation, "nummod": relation}})
    found = conform(arcs, forms, None, scores)[0]
    assert (found.upos, found.relation) == expected
    assert found.confidence == pytest.approx(1 if found.relation == "det" else relation)


def test_the_weaker_of_two_subjects_is_relabelled():
    forms, arcs = tree("Das/PRON/2/nsubj/0.5 sieht/VERB/0/root er/PRON/2/nsubj/0.9")
    relations = {0: {"nsubj": 0.5, "obj": 0.4}, 2: {"nsubj": 0.9, "obj": 0.1}}
    found = conform(arcs, forms, None, Scores(3, {0: {"PRON": 1}, 2: {"PRON": 1}}, {0: {2: 1}, 2: {2: 1}}, relations))
    assert [arc.relation for arc in found] == ["obj", "root", "nsubj"]
    guessed = conform(arcs, forms, None)
    assert guessed[1:] == arcs[1:]
    assert guessed[0].confidence < 0.5


def test_a_function_words_dependent_is_lifted():
    forms, arcs = tree("She/PRON/2/nsubj/0.5 is/AUX/3/cop ill/ADJ/0/root")
    assert [arc[:3] for arc in conform(arcs, forms, None)] == [("PRON", 3, "nsubj"), arcs[1][:3], arcs[2][:3]]


@pytest.mark.parametrize(("doubt", "expected"), [(0.3, ("VERB", "advcl")), (0.001, ("AUX", "aux"))])
def test_an_unlisted_auxiliary_becomes_a_verb_unless_the_model_is_sure(doubt, expected):
    forms, arcs = tree("quiso/AUX/2/aux ir/VERB/0/root")
    scores = Scores(2, {0: {"AUX": 1 - doubt, "VERB": doubt}}, {0: {2: 1}}, {0: {"aux": 1 - doubt, "advcl": doubt}})
    found = conform(arcs, forms, Auxiliaries({"haber"}), scores)[0]
    assert (found.upos, found.relation) == expected


def test_a_copula_must_be_listed_as_one():
    forms, arcs = tree("has/AUX/2/cop/0.4 gone/VERB/0/root")
    assert conform(arcs, forms, Auxiliaries({"has", "is"}, {"is"}))[0].relation == "aux"


def test_a_fixed_expression_keeps_its_tree_and_gains_its_external_tag():
    forms, arcs = tree("sin/ADP/3/advmod embargo/NOUN/1/fixed llueve/VERB/0/root")
    arcs[2] = arcs[2]._replace(feats="Mood=Ind")
    assert conform(arcs, forms, None) == [arcs[0]._replace(feats="ExtPos=ADV"), *arcs[1:]]


def test_a_doubtful_word_moves_out_of_a_sure_marks_way():
    forms, arcs = tree("a/X/0/root b/X/1/dep c/X/1/dep/0.5 ,/PUNCT/2/punct")
    heads = {2: {1: 0.5, 2: 0.4}, 3: {2: 0.99, 1: 0.01}}
    scores = Scores(4, {2: {"X": 1}}, heads, {2: {"dep": 1}, 3: {"punct": 1}})
    assert [arc.head for arc in conform(arcs, forms, None, scores)] == [0, 1, 2, 2]


def test_a_language_keeps_its_treebanks_own_convention():
    forms, arcs = tree('sá/VERB/0/root bók/NOUN/1/obj um/ADP/4/case hest/NOUN/2/obl ./PUNCT/1/punct "/PUNCT/5/punct')
    assert conform(arcs, forms, None, language="Icelandic") is arcs
    found = conform(arcs, forms, None, language="Danish")
    assert not violations(conllu([(forms, found)]), level=3)
