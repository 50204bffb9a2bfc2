"""From scores to labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels

OWN_THRESHOLD_AT = 20
"""A class with this many examples gets a threshold halfway between its own and the common one."""


@dataclass(frozen=True, eq=False)
class Decision:
    """The highest score wins or, for multi-label data, every score above its class's threshold."""

    thresholds: Array | None = None
    at_least_one: bool = True

    @classmethod
    def untuned(cls, labels: Labels) -> "Decision":
        if not labels.multilabel:
            return cls()
        return cls(np.zeros(len(labels.names)), bool(np.diff(labels.indicator.indptr).all()))

    @classmethod
    def learn(cls, scores: Array, labels: Labels) -> "Decision":
        """Thresholds for the best F1 on out-of-fold scores; -inf marks a score that is missing."""
        truth = labels.indicator.toarray()
        common = _best_threshold(scores.ravel(), truth.ravel(), 0.0)
        own = [_best_threshold(*column, common) for column in zip(scores.T, truth.T, strict=True)]
        trust = labels.sizes / (labels.sizes + OWN_THRESHOLD_AT)
        return cls(common + trust * (np.array(own) - common), cls.untuned(labels).at_least_one)

    def __call__(self, scores: Array) -> Array | Matrix:
        """`Labels.values` for document-by-class scores."""
        best = scores.argmax(1).astype(np.int32)
        if self.thresholds is None:
            return best
        chosen = scores > self.thresholds
        chosen[np.arange(len(best)), best] |= self.at_least_one & ~chosen.any(1)
        return sparse.csr_matrix(chosen)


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
