"""Making confidences mean what they say, with Platt's scaling on held-back sentences."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.spec import Calibration, log_odds
from loraparse.corpus.annotation import universal
from loraparse.engines.protocol import HeadsEngine
from loraparse.formats.base import Task

_FEWEST_WORDS = 500

logger = logging.getLogger(__name__)


def calibrate(
    task: Task[Words, list[Arc]], engine: HeadsEngine, pairs: Sequence[tuple[Words, list[Arc]]]
) -> Calibration | None:
    """The mapping under which the task's confidences best predict which arcs are right, if there are enough."""
    if sum(len(arcs) for _, arcs in pairs) < _FEWEST_WORDS:
        return None
    answers = task.run(engine, None, [item for item, _ in pairs])
    arcs = [both for (_, gold), found in zip(pairs, answers, strict=True) for both in zip(gold, found, strict=True)]
    right = np.array([a.head == b.head and universal(a.relation) == universal(b.relation) for a, b in arcs])
    logger.info("Confidences are calibrated on %d dev words, which have LAS %.2f.", len(right), 100 * right.mean())
    return fit_calibration(np.array([found.confidence for _, found in arcs]), right)


def fit_calibration(confidences: np.ndarray, right: np.ndarray) -> Calibration:
    odds, signs = log_odds(confidences), np.where(right, 1, -1)
    fitted = minimize(lambda x: -log_expit(signs * (x[0] * odds + x[1])).mean(), [1, 0], bounds=[(0.1, 3), (-5, 5)])
    return Calibration(slope=round(fitted.x[0], 4), offset=round(fitted.x[1], 4))
