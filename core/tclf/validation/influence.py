"""How much each held-out text adds to a score, or to the gap between two scores."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.choices import Metric
from tclf.base.labels import Labels
from tclf.validation.metrics import exact_matches, right_labels
from tclf.validation.trials import Trials, without_gaps


class Claims(NamedTuple):
    """The labels that were given, each sorted into a bin by pool, class and whether it is right."""

    trials: Array
    bins: Array
    misses: Array
    """The number of wrong ones, by pool and class."""
    hits: Array


class Influence:
    """Splits scores into sums over trials, from which their sampling errors follow.

    Every metric is a weighted mean of F1 = 2 hits / (true members + predicted members). Micro-F1
    merges the classes into one. So does accuracy, where each document makes one prediction.
    """

    def __init__(self, trials: Trials, metric: Metric) -> None:
        self._truth, self._metric = trials.truth, metric
        self._trials = np.arange(len(trials.truth))
        self._trials_per_unit = len(trials.units) / trials.unit_count
        self._merged = metric in ("accuracy", "micro-f1")
        pools = without_gaps(trials.pools)
        self._pools = int(pools.max()) + 1
        self._classes = 1 if self._merged else len(trials.truth.names)
        self._first_bins = 2 * self._classes * pools
        self._actual = self.claims(trials.truth)

    def claims(self, predicted: Labels) -> Claims:
        trials, bins, classes = self._trials, self._first_bins, predicted.values
        if predicted.multilabel and self._metric != "accuracy":
            trials, classes = predicted.values.nonzero()
            bins, right = bins[trials], right_labels(self._truth, predicted)
        else:
            right = exact_matches(self._truth, predicted)
        bins = bins + right
        if not self._merged:
            bins += 2 * classes.astype(np.intp)
        counts = np.bincount(bins, minlength=2 * self._pools * self._classes)
        counts = counts.reshape(self._pools, self._classes, 2)
        return Claims(trials, bins, misses=counts[..., 0], hits=counts[..., 1])

    def of_score(self, claims: Claims) -> Array:
        """Each trial's first-order effect on the score."""
        sizes = self._sizes(claims)
        # Slopes come from all pools at once, so that a pool that did well keeps its surplus.
        total, hits = np.maximum(sizes.sum(axis=0), 1), claims.hits.sum(axis=0)
        # A class of one text has an F1 of 0 or 1, which no small change would move.
        doubt = 0 if self._merged else self._trials_per_unit
        f1 = (2 * hits + doubt) / (total + 2 * doubt)
        weights = self._weights(sizes).mean(axis=0)
        per_member = per_claim = -weights * f1 / total
        if self._metric == "weighted-f1":
            per_member = per_claim + (f1 - weights @ f1) / max(self._actual.hits.sum(), 1)
        as_claims = self._credit(claims, per_claim, per_hit=2 * weights / total)
        as_members = self._credit(self._actual, per_member, per_hit=np.zeros(self._classes))
        return self._by_trial(claims, as_claims) + self._by_trial(self._actual, as_members)

    def of_gap(self, first: Claims, second: Claims) -> Array:
        """Each trial's part of the first score minus the second.

        Were the two equally good, each part would be as likely to have the other sign.
        """
        slopes = self._gap_slopes(first, second)
        one, other = (self._by_trial(own, self._credit(own, *slopes)) for own in (first, second))
        return one - other

    def of_gap_by_class(self, first: Claims, second: Claims) -> Matrix:
        """The same parts, trial by class."""
        slopes, shape = self._gap_slopes(first, second), (len(self._trials), self._classes)

        def table(claims: Claims) -> Matrix:
            places = claims.trials, claims.bins // 2 % self._classes
            return sparse.csr_matrix((self._credit(claims, *slopes), places), shape)

        return table(first) - table(second)

    def _gap_slopes(self, first: Claims, second: Claims) -> tuple[Array, Array]:
        """Secants, not tangents, so that the parts add up to the gap however rare a class is."""
        sizes = self._sizes(first), self._sizes(second)
        one, other = (np.maximum(size, 1) for size in sizes)
        weights = (self._weights(sizes[0]) + self._weights(sizes[1])) / 2
        per_hit = weights * (1 / one + 1 / other)
        per_claim = -weights * (first.hits + second.hits) / (one * other)
        if self._metric == "macro-f1":
            # Predicting a class that the pool lacks adds a zero to the mean.
            f1_sum = (first.hits / one + second.hits / other).sum(axis=1, keepdims=True)
            counts = [np.maximum((size > 0).sum(axis=1, keepdims=True), 1) for size in sizes]
            cost = f1_sum / (counts[0] * counts[1]) / np.maximum(sizes[0] + sizes[1], 1)
            per_claim = np.where(self._actual.hits == 0, -cost, per_claim)
        return per_claim / self._pools, per_hit / self._pools

    def _sizes(self, claims: Claims) -> Array:
        return self._actual.hits + claims.hits + claims.misses

    def _weights(self, sizes: Array) -> Array:
        """Each class's share of the score, by pool."""
        shares = self._actual.hits if self._metric == "weighted-f1" else sizes > 0
        return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)

    def _credit(self, claims: Claims, per_claim: Array, per_hit: Array) -> Array:
        values = np.empty((self._pools, self._classes, 2))
        values[..., 0], values[..., 1] = per_claim, per_claim + per_hit
        return values.ravel()[claims.bins]

    def _by_trial(self, claims: Claims, credits: Array) -> Array:
        return np.bincount(claims.trials, credits, len(self._trials))
