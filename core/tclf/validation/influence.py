"""How much each independent unit adds to a score, or to the gap between two scores."""

from dataclasses import dataclass

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.validation.metrics import Metric, exact_matches
from tclf.validation.trials import Trials


@dataclass(frozen=True, eq=False)
class Tally:
    """Events, such as predicted labels, each sorted into a bin and credited to a unit."""

    units: Array
    bins: Array
    misses: Array
    """The number of wrong events, by split and class."""
    hits: Array


class Influence:
    """Splits scores into sums over units, from which their sampling errors follow.

    Every metric is a weighted mean of F1 = 2 hits / (true members + predicted members). Micro-F1
    merges the classes into one. So does accuracy, where each document makes one prediction.
    """

    def __init__(self, trials: Trials, metric: Metric) -> None:
        self._truth, self._metric = trials.truth, metric
        self._units = np.unique(trials.units, return_inverse=True)[1]
        self.unit_count = int(self._units.max()) + 1
        self._merged = metric in ("accuracy", "micro-f1")
        splits = np.unique(trials.pools, return_inverse=True)[1]
        self._shape = int(splits.max()) + 1, 1 if self._merged else len(trials.truth.names)
        self._first_bins = 2 * self._shape[1] * splits
        self._actual = self.tally(trials.truth)

    def tally(self, predicted: Labels) -> Tally:
        units, bins, classes = self._units, self._first_bins, predicted.values
        if predicted.multilabel and self._metric != "accuracy":
            trials, classes = predicted.values.nonzero()
            right = self._truth.values[trials, classes] if len(trials) else trials
            units, bins, right = units[trials], bins[trials], np.asarray(right).ravel()
        else:
            right = exact_matches(self._truth, predicted)
        bins = bins + right
        if not self._merged:
            bins += 2 * classes.astype(np.intp)
        counts = np.bincount(bins, minlength=2 * self._shape[0] * self._shape[1])
        return Tally(units, bins, *counts.reshape(*self._shape, 2).transpose(2, 0, 1))

    def of_score(self, tally: Tally) -> Array:
        """Each unit's first-order effect on the score. The sum of squares is its variance."""
        sizes = self._sizes(tally)
        # Slopes come from all splits at once: a class with one member in a split has an F1 there
        # of 0 or 1, which no small change would move.
        total, hits = np.maximum(sizes.sum(axis=0), 1), tally.hits.sum(axis=0)
        doubt = 0 if self._merged else len(self._units) / self.unit_count
        f1 = (2 * hits + doubt) / (total + 2 * doubt)
        weights = self._weights(sizes).mean(axis=0)
        per_member = per_claim = -weights * f1 / total
        if self._metric == "weighted-f1":
            per_member = per_claim + (f1 - weights @ f1) / max(self._actual.hits.sum(), 1)
        claims = self._credit(tally, per_claim, 2 * weights / total)
        return claims + self._credit(self._actual, per_member, 0 * per_member)

    def of_gap(self, first: Tally, second: Tally) -> Array:
        """Each unit's part of the first score minus the second.

        Were the two equally good, each part would be as likely to have the other sign.
        """
        sizes = self._sizes(first), self._sizes(second)
        # Secants, not tangents, so that the parts add up to the gap however rare a class is.
        one, other = (np.maximum(size, 1) for size in sizes)
        weights = (self._weights(sizes[0]) + self._weights(sizes[1])) / 2
        per_hit = weights * (1 / one + 1 / other)
        per_claim = -weights * (first.hits + second.hits) / (one * other)
        if self._metric == "macro-f1":
            # Predicting a class that the split lacks adds a zero to the mean.
            f1_sum = (first.hits / one + second.hits / other).sum(axis=1, keepdims=True)
            counts = [np.maximum((size > 0).sum(axis=1, keepdims=True), 1) for size in sizes]
            cost = f1_sum / (counts[0] * counts[1]) / np.maximum(sizes[0] + sizes[1], 1)
            per_claim = np.where(self._actual.hits == 0, -cost, per_claim)
        parts = self._credit(first, per_claim, per_hit) - self._credit(second, per_claim, per_hit)
        return parts / self._shape[0]

    def _sizes(self, tally: Tally) -> Array:
        return self._actual.hits + tally.hits + tally.misses

    def _weights(self, sizes: Array) -> Array:
        """Each class's share of the score, by split."""
        shares = self._actual.hits if self._metric == "weighted-f1" else sizes > 0
        return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)

    def _credit(self, tally: Tally, per_event: Array, per_hit: Array) -> Array:
        values = np.empty((*self._shape, 2))
        values[..., 0], values[..., 1] = per_event, per_event + per_hit
        return np.bincount(tally.units, values.ravel()[tally.bins], self.unit_count)
