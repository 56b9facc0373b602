"""Significance tests for the difference between two systems, over test sentences or over random seeds."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loraparse.scoring.metrics import Count

_CELLS_AT_ONCE = 2_000_000  # bounds the memory of the resampling


class Difference(NamedTuple):
    delta: float
    """The second system's F1 minus the first's, in points."""
    low: float
    high: float
    """`low` to `high` is the 95% interval."""
    p: float
    """Two-sided."""


def paired_bootstrap(a: Sequence[Count], b: Sequence[Count], *, samples: int = 10_000, seed: int = 0) -> Difference:
    """Compare two systems, each given as one count for every gold sentence, by resampling the sentences.

    `p` is the share of samples whose difference lies as far from the observed one as that lies from zero.
    """
    table = _side_by_side(a, b)
    delta = float(_difference(table.sum(axis=0)))
    # Sentences with equal counts are interchangeable, so it is enough to draw how often each kind occurs.
    kinds, frequencies = np.unique(table, axis=0, return_counts=True)
    random, step = np.random.default_rng(seed), max(1, _CELLS_AT_ONCE // len(kinds))
    sizes = (min(step, samples - start) for start in range(0, samples, step))
    draws = (random.multinomial(len(table), frequencies / len(table), size) for size in sizes)
    deltas = np.concatenate([_difference(draw @ kinds) for draw in draws])
    low, high = np.percentile(deltas, [2.5, 97.5])
    as_far = int(np.sum(np.abs(deltas - delta) >= abs(delta) - 1e-9))
    return Difference(delta, float(low), float(high), (as_far + 1) / (samples + 1))


def paired_t_test(a: Sequence[Count], b: Sequence[Count]) -> float:
    """The two-sided p-value of Student's test on the sentences' own scores, in which each sentence weighs the same."""
    from scipy.stats import ttest_1samp

    differences = _difference(_side_by_side(a, b))
    if np.ptp(differences) < 1e-9:  # the statistic would divide by zero
        return float(len(differences) < 2 or abs(differences[0]) < 1e-9)
    return float(ttest_1samp(differences, 0).pvalue)


def welch_test(a: Sequence[float], b: Sequence[float]) -> float:
    """The two-sided p-value of Welch's t-test on two sets of runs, each with at least two scores."""
    from scipy.stats import ttest_ind_from_stats

    if not (stdev(a) or stdev(b)):
        return float(a[0] == b[0])
    return float(ttest_ind_from_stats(fmean(a), stdev(a), len(a), fmean(b), stdev(b), len(b), equal_var=False).pvalue)


def _side_by_side(a: Sequence[Count], b: Sequence[Count]) -> NDArray[np.float64]:
    """An array [sentences, 4]. Each system has two columns: its correct count, and the gold and system counts' sum."""
    if len(a) != len(b) or not a:
        raise ValueError(f"A paired test needs counts for the same sentences, and was given {len(a)} and {len(b)}.")
    rows = [(x.correct, x.gold + x.system, y.correct, y.gold + y.system) for x, y in zip(a, b, strict=True)]
    return np.array(rows, dtype=np.float64)


def _difference(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    f1 = 200 * totals[..., ::2] / np.maximum(totals[..., 1::2], 1)
    return f1[..., 1] - f1[..., 0]
