"""Fitting the rule that turns scores into probabilities."""

import math

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.runtime.judging import Calibration, gaps, sigmoid, softmax

MOST_CELLS = 1 << 21
"""Two numbers need no more scores than this to be estimated from."""
_BINS = 15


def learn_calibration(scores: Array, labels: Labels) -> Calibration:
    """From out-of-fold scores, in which -inf marks a class that the fold's model lacked."""
    rows = np.arange(0, len(scores), scores.size // MOST_CELLS + 1)
    scores, truth = scores[rows].astype(float), labels.indicator[rows].toarray()
    known = np.isfinite(scores)
    if labels.multilabel:
        return Calibration(*_sigmoid_fit(scores[known], truth[known]))
    fair = (known & truth).any(1) & (known.sum(1) > 1)
    lead, scale = _softmax_fit(scores[fair], truth[fair])
    return Calibration(scale, lead=lead)


def calibration_error(confidence: Array, right: Array) -> float:
    """The mean gap between probability and accuracy, over equal-width bins of probability."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(bins), 1))


def _softmax_fit(scores: Array, truth: Array) -> tuple[float, float]:
    """The scales of both gaps with the least cross-entropy, which is convex in them."""
    from scipy.optimize import minimize

    winners, leads, behind = gaps(scores)
    known, finite = np.isfinite(scores), np.nan_to_num(behind, posinf=0)
    if not (spread := leads.sum() / max(len(leads), 1) + finite.sum() / max(known.sum(), 1)):
        return 1.0, 1.0

    def mean_gaps(chances: Array) -> Array:
        return np.array([(1 - chances[winners]) @ leads, np.vdot(chances, finite)])

    # Laplace's rule: a few texts, all of them right, do not make a model certain.
    doubt = 2 / (len(scores) + 2)
    wanted = mean_gaps((1 - doubt) * truth + doubt * known / known.sum(1, keepdims=True))

    def loss(logs: Array) -> tuple[float, Array]:
        scales = np.exp(logs) / spread
        chances, first = softmax(winners, leads, behind, *scales)
        return scales @ wanted - np.log(first).sum(), scales * (wanted - mean_gaps(chances))

    best = minimize(loss, [1, 1], jac=True, method="L-BFGS-B", bounds=[(-4, 9)] * 2, tol=1e-6).x
    return math.exp(best[0]) / float(spread), math.exp(best[1]) / float(spread)


def _sigmoid_fit(scores: Array, truth: Array) -> tuple[float, float]:
    """Platt's method, with his softened targets, and a scale that stays above zero."""
    from scipy.optimize import minimize

    if not len(scores) or not (spread := scores.std()):
        return 1.0, 0.0
    positives, standard = truth.sum(), (scores - scores.mean()) / spread
    targets = np.where(truth, (positives + 1) / (positives + 2), 1 / (len(truth) - positives + 2))

    def loss(point: Array) -> tuple[float, Array]:
        logits = point[0] * standard + point[1]
        errors = sigmoid(logits) - targets
        value = (np.logaddexp(0, logits) - targets * logits).sum()
        return value, np.array([(errors * standard).sum(), errors.sum()])

    start, bounds = [1.0, np.log(targets.mean() / (1 - targets.mean()))], [(0.01, 100), (None,) * 2]
    scale, shift = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(scale / spread), float(shift - scale * scores.mean() / spread)
