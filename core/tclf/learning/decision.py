"""From scores to labels."""

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.runtime.judging import Decision

OWN_THRESHOLD_AT = 20
"""A class with this many examples gets a threshold halfway between its own and the common one."""


def untuned_decision(labels: Labels) -> Decision:
    if not labels.multilabel:
        return Decision()
    return Decision(np.zeros(len(labels.names)), bool(np.diff(labels.indicator.indptr).all()))


def learn_decision(scores: Array, labels: Labels) -> Decision:
    """Thresholds for the best F1 on out-of-fold scores; -inf marks a score that is missing."""
    truth = labels.indicator.toarray()
    common = _best_threshold(scores.ravel(), truth.ravel(), 0.0)
    own = [_best_threshold(*column, common) for column in zip(scores.T, truth.T, strict=True)]
    trust = labels.sizes / (labels.sizes + OWN_THRESHOLD_AT)
    thresholds = common + trust * (np.array(own) - common)
    return Decision(thresholds, untuned_decision(labels).at_least_one)


def decide(decision: Decision, scores: Array) -> Array | Matrix:
    """`Labels.values` for text-by-class scores."""
    chosen = decision(scores)
    return chosen if chosen.ndim == 1 else sparse.csr_matrix(chosen)


def margins(scores: Array) -> Array:
    """How far the highest score is ahead of the next."""
    first, second = np.full((2, len(scores)), -np.inf, scores.dtype)
    for column in scores.T:
        np.maximum(second, np.minimum(first, column), out=second)
        np.maximum(first, column, out=first)
    return np.nan_to_num(first - second, posinf=0).astype(np.float32)


def _best_threshold(scores: Array, truth: Array, otherwise: float) -> float:
    known = np.isfinite(scores)
    scores, truth = scores[known], truth[known]
    if not truth.any():
        return otherwise
    # No cut below the lowest true score can be the best.
    near = scores >= scores[truth].min()
    order = np.argsort(-scores[near], kind="stable")
    ranked, hits = scores[near][order], truth[near][order].cumsum()
    following = np.append(ranked[1:], scores.max(where=~near, initial=ranked[-1] - 1))
    f1 = 2 * hits / (hits[-1] + np.arange(1, len(hits) + 1))
    best = np.where(ranked > following, f1, -1).argmax()
    return float(ranked[best] + following[best]) / 2
