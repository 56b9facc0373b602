from itertools import product
from random import Random

import numpy as np
import pytest
from scipy import stats

from loraparse.scoring.metrics import Count
from loraparse.scoring.significance import paired_bootstrap, paired_t_test, welch_test


def f1(counts):
    return Count(*map(sum, zip(*counts, strict=True))).f1


def systems(random, sentences, edge=0.0):
    lengths = [random.randint(3, 30) for _ in range(sentences)]
    return ([Count(sum(random.random() < p for _ in range(n)), n, n) for n in lengths] for p in (0.7, 0.7 + edge))


def test_the_bootstrap_matches_all_possible_samples():
    a = [Count(3, 5, 4), Count(8, 9, 9), Count(1, 4, 6), Count(2, 2, 2), Count(2, 2, 2)]
    b = [Count(5, 5, 5), Count(6, 9, 8), Count(4, 4, 4), Count(2, 2, 2), Count(2, 2, 2)]
    deltas = np.array([f1([b[i] for i in s]) - f1([a[i] for i in s]) for s in product(range(5), repeat=5)])
    found = paired_bootstrap(a, b, samples=200_000)
    assert found.delta == pytest.approx(f1(b) - f1(a))
    assert found.p == pytest.approx(np.mean(np.abs(deltas - found.delta) >= found.delta - 1e-9), abs=0.005)
    assert [found.low, found.high] == pytest.approx(np.percentile(deltas, [2.5, 97.5]), abs=1)


def test_equal_systems_differ_one_time_in_twenty():
    random = Random(0)
    alarms = sum(paired_bootstrap(*systems(random, 60), samples=400).p < 0.05 for _ in range(400))
    assert 8 <= alarms <= 36


def test_the_extremes():
    a, b = systems(Random(1), 200, edge=0.1)
    assert paired_bootstrap(a, a) == (0, 0, 0, 1)
    assert paired_bootstrap(a, b, samples=999).p == 0.001
    assert paired_t_test(a, a) == welch_test([1, 1], [1, 1]) == 1
    with pytest.raises(ValueError, match="same sentences"):
        paired_bootstrap(a, b[1:])


def test_the_t_tests_match_scipy():
    a, b = systems(Random(2), 30, edge=0.03)
    x, y = [count.f1 for count in a], [count.f1 for count in b]
    assert paired_t_test(a, b) == pytest.approx(stats.ttest_rel(x, y).pvalue)
    assert welch_test(x[:4], y[:3]) == pytest.approx(stats.ttest_ind(x[:4], y[:3], equal_var=False).pvalue)
