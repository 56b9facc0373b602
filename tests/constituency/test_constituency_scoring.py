import re
from collections import Counter
from dataclasses import replace

import pytest
from constituency_samples import tree, tree_pairs
from hypothesis import given, settings

from loraparse.constituency.evalb import brackets, score_sentence, summarize
from loraparse.constituency.pairing import make_pair, read_pairs
from loraparse.constituency.parameters import USUAL, Parameters, read_parameters
from loraparse.errors import LoraparseError

ONE, TWO = "(S (NP (N a)) (V b))", "(S (N c) (VP (V d)))"


def score(gold, system, parameters=USUAL):
    return score_sentence(make_pair([tree(gold)], [tree(system)], parameters), parameters)


def statuses(folder, gold, system, parameters=USUAL):
    (folder / "gold").write_text(gold)
    (folder / "system").write_text(system)
    return [pair.status for pair in read_pairs(folder / "gold", folder / "system", parameters)]


def test_evalbs_sample_gives_evalbs_result(corpora):
    folder = corpora / "constituency/evalb"
    parameters = read_parameters(folder / "sample.prm")
    scores = [
        score_sentence(p, parameters) for p in read_pairs(folder / "sample.gld", folder / "sample.tst", parameters)
    ]
    result = (folder / "sample.rsl").read_text()
    for ours, line in zip(scores, result.splitlines()[3:27], strict=True):
        _, length, status, _, _, *counts, _ = map(float, line.split())
        assert (ours.length, ["valid", "error", "skipped"].index(ours.status)) == (length, status)
        assert status or list(ours[2:]) == counts
    summaries = summarize(scores), summarize([each for each in scores if each.length <= parameters.cutoff])
    figures = [value for summary in summaries for name, value in summary.items() if name != "f1"]
    assert figures == [float(value) for value in re.findall(r"= +([\d.]+)$", result, re.MULTILINE)]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(tree_pairs())
def test_counts_are_those_of_brute_force(trees):
    pair = make_pair(trees[:1], trees[1:], Parameters())
    gold, system = brackets(pair.gold), brackets(pair.system)
    found = score_sentence(pair, Parameters())
    assert found.matched == (Counter(gold) & Counter(system)).total()
    assert found.crossing == sum(any(a < c < b < d or c < a < d < b for _, a, b in gold) for _, c, d in system)
    unlabeled = Counter(each[1:] for each in gold) & Counter(each[1:] for each in system)
    assert score_sentence(pair, Parameters(labeled=False)).matched == unlabeled.total()


def test_the_default_ignores_wrappers_punctuation_traces_and_functions():
    gold = "( (S (NP-SBJ (-NONE- *)) (VP (V go) (PRT-DIR (R up))) (. !)))"
    system = "(ROOT (S (VP (V go) (ADVP (R up) (. !)))))"
    assert score(gold, system) == (3, "valid", 3, 3, 3, 0, 2, 2)
    assert score(gold, system, replace(USUAL, functions=True)).matched == 2


def test_a_quote_taken_for_a_possessive_is_kept():
    gold, system = "(NP (N cats) (POS '))", "(NP (N cats) ('' '))"
    assert score(gold, system).status == "error"
    assert score(gold, system, replace(USUAL, quote_tags=frozenset({"POS", "''"})))[1:3] == ("valid", 1)


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        (f"{ONE}\n{TWO}\n", f"\n{ONE}\n\n{TWO}\n\n", ["valid", "valid"]),
        (f"{ONE}\n{TWO}\n", f"\n{TWO}\n", ["skipped", "valid"]),
        (f"{ONE}\n\n{TWO}\n", f"{ONE}\n\n", ["valid", "skipped"]),
        (f"{ONE}\n{TWO}\n", f"(())\n{TWO}", ["skipped", "valid"]),
        (f"{ONE}\n{TWO}\n", f"{TWO}\n" + TWO.replace(" (", "\n ("), ["error", "valid"]),
    ],
)
def test_trees_are_lined_up(tmp_path, gold, system, expected):
    assert statuses(tmp_path, gold, system) == expected


def test_files_that_do_not_belong_together_are_refused(tmp_path):
    with pytest.raises(LoraparseError, match=r"has 2 trees and .* has 1"):
        statuses(tmp_path, f"{ONE}\n{TWO}\n", f"{ONE}\n")
    with pytest.raises(LoraparseError, match="same text"):
        statuses(tmp_path, ONE, TWO)
    with pytest.raises(LoraparseError, match=r"line 2: found 'c'.*MAX_ERROR"):
        statuses(tmp_path, f"{ONE}\n" * 3, f"{TWO}\n" * 3, Parameters(max_errors=1))


@pytest.mark.parametrize("line", ["LABELLED 1", "LABELED yes", "EQ_LABEL A", "DELETE_LABEL A B"])
def test_a_wrong_parameter_names_its_line(tmp_path, line):
    (tmp_path / "a.prm").write_text(f"## settings\n{line}\n")
    with pytest.raises(LoraparseError, match="line 2"):
        read_parameters(tmp_path / "a.prm")
