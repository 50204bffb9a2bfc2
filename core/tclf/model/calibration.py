"""From scores to probabilities, by a rule that keeps the classes in their order."""

import math
from dataclasses import dataclass

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels

MOST_CELLS = 1 << 21
"""Two numbers need no more scores than this to be estimated from."""
_BINS = 15
Places = tuple[Array, Array]


@dataclass(frozen=True)
class Calibration:
    """A softmax of scaled scores or, for multi-label data, sigmoid(scale * score + shift).

    In the softmax, the winner's lead over the runner-up has a scale of its own. With one scale for
    all gaps, a support vector machine is too sure of clear cases and too unsure of the rest.
    """

    scale: float = 1.0
    shift: float = 0.0
    lead: float = 1.0

    @classmethod
    def learn(cls, scores: Array, labels: Labels) -> "Calibration":
        """From out-of-fold scores, in which -inf marks a class that the fold's model lacked."""
        rows = np.arange(0, len(scores), scores.size // MOST_CELLS + 1)
        scores, truth = scores[rows].astype(float), labels.indicator[rows].toarray()
        known = np.isfinite(scores)
        if labels.multilabel:
            return cls(*_sigmoid_fit(scores[known], truth[known]))
        fair = (known & truth).any(1) & (known.sum(1) > 1)
        lead, scale = _softmax_fit(scores[fair], truth[fair])
        return cls(scale, lead=lead)

    def __call__(self, scores: Array, multilabel: bool) -> Array:
        if multilabel:
            return sigmoid(scores * self.scale + self.shift)
        return _softmax(*_gaps(scores), self.lead, self.scale)[0]


def sigmoid(scores: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(scores, -60, 60)))


def calibration_error(confidence: Array, right: Array) -> float:
    """The mean gap between probability and accuracy, over equal-width bins of probability."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(bins), 1))


def _gaps(scores: Array) -> tuple[Places, Array, Array]:
    """The winners, their leads, and how far each other class is behind the runner-up."""
    winners, behind = (np.arange(len(scores)), scores.argmax(1)), scores.copy()
    behind[winners] = -np.inf
    seconds = behind.max(1)
    return winners, scores[winners] - seconds, np.subtract(seconds[:, None], behind, out=behind)


def _softmax(
    winners: Places, leads: Array, behind: Array, lead: float, scale: float
) -> tuple[Array, Array]:
    """Every class's probability, and the winner's."""
    chances, second = behind * -scale, np.exp(leads * -lead)
    first = 1 / (1 + second * np.exp(chances, out=chances).sum(1))
    chances *= (second * first)[:, None]
    chances[winners] = first
    return chances, first


def _softmax_fit(scores: Array, truth: Array) -> tuple[float, float]:
    """The scales of both gaps with the least cross-entropy, which is convex in them."""
    from scipy.optimize import minimize

    winners, leads, behind = _gaps(scores)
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
        chances, first = _softmax(winners, leads, behind, *scales)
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
