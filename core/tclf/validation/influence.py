"""How much each held-out text adds to a score, or to the gap between two scores."""

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.choices import Metric
from tclf.base.labels import Labels
from tclf.features.matrices import csr
from tclf.validation.metrics import exact_matches, right_labels
from tclf.validation.trials import Trials, without_gaps


class Influence:
    """Splits scores into sums over trials, from which their sampling errors follow.

    Every metric is a weighted mean of F1 = 2 hits / (true members + predicted members). Micro-F1
    merges the classes into one. So does accuracy, where each document makes one prediction.
    """

    def __init__(self, trials: Trials, metric: Metric) -> None:
        self._truth, self._metric = trials.truth, metric
        self._trials_per_unit = len(trials.units) / trials.unit_count
        self._merged = metric in ("accuracy", "micro-f1")
        pools = without_gaps(trials.pools)
        self._pools = int(pools.max()) + 1
        self._classes = 1 if self._merged else len(trials.truth.names)
        self._first_bins = 2 * self._classes * pools
        self._ones, self._one_each = np.ones(len(pools)), np.arange(len(pools) + 1)
        self._actual = self.claims(trials.truth)
        self._members, _ = self._tallied(self._actual)

    def claims(self, predicted: Labels) -> Matrix:
        """Trial-by-bin, with a 1 for each label given: by pool, class and whether it is right."""
        if predicted.multilabel and self._metric != "accuracy":
            trials, classes = predicted.values.nonzero()
            bins = self._first_bins[trials] + right_labels(self._truth, predicted)
            sizes = np.bincount(trials, minlength=len(predicted))
            ones, starts = np.ones(len(bins)), np.append(0, sizes.cumsum())
        else:
            classes = predicted.values
            bins = self._first_bins + exact_matches(self._truth, predicted)
            ones, starts = self._ones, self._one_each
        if not self._merged:
            bins += 2 * classes.astype(np.intp)
        return csr(ones, bins, starts, 2 * self._pools * self._classes)

    def of_score(self, claims: Matrix) -> Array:
        """Each trial's first-order effect on the score."""
        hits, claimed = self._tallied(claims)
        sizes = self._members + claimed
        # Slopes come from all pools at once, so that a pool that did well keeps its surplus.
        total = np.maximum(sizes.sum(axis=0), 1)
        # A class of one text has an F1 of 0 or 1, which no small change would move.
        doubt = 0 if self._merged else self._trials_per_unit
        f1 = (2 * hits.sum(axis=0) + doubt) / (total + 2 * doubt)
        weights = self._weights(sizes).mean(axis=0)
        per_member = per_claim = -weights * f1 / total
        if self._metric == "weighted-f1":
            per_member = per_claim + (f1 - weights @ f1) / max(self._members.sum(), 1)
        as_claims = claims @ self._credits(per_claim, per_hit=2 * weights / total)
        as_members = self._actual @ self._credits(per_member, per_hit=np.zeros(self._classes))
        return as_claims + as_members

    def of_gap(self, first: Matrix, second: Matrix) -> Array:
        """Each trial's part of the first score minus the second.

        Were the two equally good, each part would be as likely to have the other sign.
        """
        credits = self._gap_credits(first, second)
        return first @ credits - second @ credits

    def of_gap_by_class(self, first: Matrix, second: Matrix) -> Matrix:
        """The same parts, trial by class."""
        credits = self._gap_credits(first, second)
        bins = np.arange(len(credits))
        by_class = sparse.csr_matrix((credits, (bins, bins // 2 % self._classes)))
        return first @ by_class - second @ by_class

    def _gap_credits(self, first: Matrix, second: Matrix) -> Array:
        """Secants, not tangents, so that the parts add up to the gap however rare a class is."""
        first_hits, first_claimed = self._tallied(first)
        second_hits, second_claimed = self._tallied(second)
        sizes = self._members + first_claimed, self._members + second_claimed
        one, other = (np.maximum(size, 1) for size in sizes)
        weights = (self._weights(sizes[0]) + self._weights(sizes[1])) / 2
        per_hit = weights * (1 / one + 1 / other)
        per_claim = -weights * (first_hits + second_hits) / (one * other)
        if self._metric == "macro-f1":
            # Predicting a class that the pool lacks adds a zero to the mean.
            f1_sum = (first_hits / one + second_hits / other).sum(axis=1, keepdims=True)
            counts = [np.maximum((size > 0).sum(axis=1, keepdims=True), 1) for size in sizes]
            cost = f1_sum / (counts[0] * counts[1]) / np.maximum(sizes[0] + sizes[1], 1)
            per_claim = np.where(self._members == 0, -cost, per_claim)
        return self._credits(per_claim / self._pools, per_hit / self._pools)

    def _tallied(self, claims: Matrix) -> tuple[Array, Array]:
        """The right labels and all the labels, by pool and class."""
        counts = np.bincount(claims.indices, minlength=claims.shape[1])
        misses, hits = counts.reshape(self._pools, self._classes, 2).transpose(2, 0, 1)
        return hits, hits + misses

    def _weights(self, sizes: Array) -> Array:
        """Each class's share of the score, by pool."""
        shares = self._members if self._metric == "weighted-f1" else sizes > 0
        return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)

    def _credits(self, per_claim: Array, per_hit: Array) -> Array:
        """What a label in each bin is worth."""
        values = np.empty((self._pools, self._classes, 2))
        values[..., 0], values[..., 1] = per_claim, per_claim + per_hit
        return values.ravel()
