from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from loraparse.corpus.trees import best_tree, find_fault


def matrices(elements, most):
    return st.integers(1, most).flatmap(
        lambda size: arrays(float, (size, size + 1), elements=elements, fill=st.nothing())
    )


def total(scores, heads):
    return scores[np.arange(len(heads)), list(heads)].sum()


@settings(max_examples=300)
@given(matrices(st.integers(-9, 9), 5), st.sampled_from([1, 2.0**-60, 2.0**20, 2.0**1019]))
def test_the_best_tree_equals_brute_force(scores, scale):
    size = len(scores)
    trees = (heads for heads in product(range(size + 1), repeat=size) if not find_fault(heads))
    found = best_tree(scores * scale)
    assert not find_fault(found)
    assert total(scores, found) == max(total(scores, heads) for heads in trees)


@given(matrices(st.floats(), 9))
def test_any_scores_give_a_tree(scores):
    assert not find_fault(best_tree(scores))


@pytest.mark.parametrize("seed", range(3))
def test_no_single_change_improves_a_large_tree(seed):
    scores = np.random.default_rng(seed).normal(5, 10, (60, 61))
    found = best_tree(scores)
    changed = ([*found[:word], head, *found[word + 1 :]] for word in range(60) for head in range(61))
    assert total(scores, found) >= max(total(scores, heads) for heads in changed if not find_fault(heads))
