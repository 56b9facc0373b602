import re
import runpy
from collections import Counter

import pytest
from constituency_samples import SCRIPTS, tree, tree_pairs
from hypothesis import given, settings

from loraparse.constituency.analysis import CLASSES, MAX_WRONG_BRACKETS, find_mistakes
from loraparse.constituency.evalb import brackets, score_sentence
from loraparse.constituency.grammar import GRAMMARS
from loraparse.constituency.pairing import make_pair
from loraparse.constituency.parameters import USUAL
from loraparse.constituency.repair import repair

LABELS = {name: GRAMMARS.load(name).errors for name in ("english", "french")}

# A class, and two trees that differ by one error of it. A bare tag stands for a word.
CASES = {
    "english": [
        ("PP", "(VP VB (NP DT NN) (PP IN (NP NN)))", "(VP VB (NP (NP DT NN) (PP IN (NP NN))))"),
        ("PP", "(VP VB (PP IN (NP DT NN)) (PP IN (NP NN)))", "(VP VB (PP IN (NP (NP DT NN) (PP IN (NP NN)))))"),
        ("NP", "(VP VB (S (VP TO (VP VB RP))) (NP DT NN))", "(VP VB (S (VP TO (VP VB RP (NP DT NN)))))"),
        ("VP", "(VP VB (NP DT NN) (VP VBG RP))", "(VP VB (NP DT NN (VP VBG RP)))"),
        ("MD", "(S (NP DT NN) (ADVP RB) (VP VB RP))", "(S (NP DT NN) (VP (ADVP RB) VB RP))"),
        ("CL", "(VP VB (NP DT NN) (SBAR IN (S (NP NN) (VP VB))))", "(VP VB (NP DT NN (SBAR IN (S (NP NN) (VP VB)))))"),
        ("PR", "(S (NP DT NN PRP) (VP VB RP))", "(S (NP DT NN) (VP PRP VB RP))"),
        ("CO", "(NP (NP NN) (PP IN (NP (NP NN) CC (NP NN))))", "(NP (NP NN) (PP IN (NP NN)) CC (NP NN))"),
        ("SW", "(S (NP NN) (VP VB (ADVP RB)))", "(S (NP NN) (VP VB RB))"),
        ("DL", "(VP VB (PP IN (NP NN)))", "(VP VB (SBAR IN (NP NN)))"),
        ("UN", "(VP VB (S (VP TO VB)))", "(VP VB (VP TO VB))"),
        ("NI", "(NP DT (NML NN NN) NN)", "(NP DT NN NN NN)"),
        ("UD", "(VP VB (PP IN (NP DT NN)))", "(VP VB IN (NP DT NN))"),
    ],
    "french": [
        ("PP", "(NP N N (NP N A) (PP P (NP N)))", "(NP N N (NP N A (PP P (NP N))))"),
        ("NP", "(SENT (VN V) (PP P (NP D N)) (NP D N))", "(SENT (VN V) (PP P (NP D N (NP D N))))"),
        ("VP", "(SENT (VN V) (NP D N) (VPinf P (VN V)))", "(SENT (VN V) (NP D N (VPinf P (VN V))))"),
        ("MD", "(NP D N (PP P (NP N)) (AP A))", "(NP D N (PP P (NP N (AP A))))"),
        ("CL", "(NP N (PP P (NP D N)) (Srel (NP PRO) (VN V)))", "(NP N (PP P (NP D N (Srel (NP PRO) (VN V)))))"),
        ("PR", "(SENT (NP D N) (VN CL V))", "(SENT (NP D N) CL (VN V))"),
        ("CO", "(NP N (PP P (NP N (AP A (COORD C A)))))", "(NP N (PP P (NP N (AP A))) (COORD C A))"),
        ("SW", "(PP P (NP N))", "(PP P N)"),
        ("DL", "(NP N (PP P N))", "(NP N (ADV+ P N))"),
        ("UN", "(SENT (VN V) (VPinf (VN CL V)))", "(SENT (VN V) (VN CL V))"),
        ("NI", "(NP D (N+ N A) (AP A))", "(NP D N A (AP A))"),
        ("UD", "(SENT (VN V) (Ssub C (NP D N)))", "(SENT (VN V) C (NP D N))"),
    ],
}


def kinds(gold, system, language="english"):
    gold, system = ([tree(re.sub(r" ([A-Z]+)", r" (\1 w)", text))] for text in (gold, system))
    return [mistake.kind for mistake in find_mistakes([make_pair(gold, system, USUAL)], LABELS[language], USUAL)]


@pytest.mark.parametrize(
    ("language", "kind", "one", "other"), [(name, *case) for name, cases in CASES.items() for case in cases]
)
def test_an_error_is_put_in_its_class_whichever_tree_is_gold(language, kind, one, other):
    assert kinds(one, other, language) == kinds(other, one, language) == [kind]


def test_errors_in_one_sentence_are_kept_apart():
    gold = "(S (NP DT (NML NN NN) NN) (VP VB (NP DT NN) (PP IN (NP NN)) (PRT RP)))"
    system = "(SQ (NP DT NN NN NN) (VP VB (NP DT NN (PP IN NN)) (ADVP RP)))"
    assert sorted(kinds(gold, system)) == ["DL", "NI", "PP", "SW"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(tree_pairs())
def test_a_repair_ends_at_the_gold_tree_and_accounts_for_every_wrong_bracket(trees):
    pair = make_pair(trees[:1], trees[1:], USUAL)
    score = score_sentence(pair, USUAL)
    mended = sum(mistake.step.brackets for mistake in find_mistakes([pair], LABELS["english"], USUAL))
    assert mended == score.gold + score.system - 2 * score.matched
    repair(pair.system, pair.gold)
    assert Counter(brackets(pair.system)) == Counter(brackets(pair.gold))
    assert [leaf.word for leaf in pair.system.leaves()] == [leaf.word for leaf in pair.gold.leaves()]


def test_a_deep_tree_is_repaired_and_a_hopeless_one_left_out():
    deep = "(VP VB " * 2000 + "{}" + ")" * 2000
    assert kinds(deep.format("(NP DT NN)"), deep.format("(PP DT NN)")) == ["DL"]
    size = MAX_WRONG_BRACKETS + 2
    assert kinds("(VP VB " * size + ")" * size, "(VP" + " VB" * size + ")") == []


@pytest.mark.parametrize("language", list(LABELS))
def test_errors_planted_in_real_trees(language, corpora):
    found = runpy.run_path(str(SCRIPTS / "constituency_planted_errors.py"))["measure"](corpora, language, 10)
    for kind in CLASSES:
        assert found[kind][kind] >= 0.9 * found[kind].total(), (kind, found[kind])
