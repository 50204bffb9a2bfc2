"""Precision against coverage: what abstaining below a probability buys, and what it costs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.validation.metrics import right_labels
from tclf.validation.significance import NORMAL_QUANTILE, Interval, wilson_interval

LEAST_SURE = 1.645
"""A promise always rests on a one-sided 95% bound."""
SUREST = 3.719
"""It moves towards a 99.99% bound, since precision on the next thousand texts is noisy too."""
MOST_GIVEN_UP = 0.04
"""The coverage that the surer bound may cost, against having no bound at all."""
_FEWEST_ERRORS = 5
_LEVEL = 0.6
"""The surest quarter of labels has at least this share of the next quarter's errors."""
_NEVER_SURE = 1e-6


class Cutoff(NamedTuple):
    """What answering only at or above `min_probability` does."""

    min_probability: float
    coverage: float
    """The share of texts that get a label."""
    precision: float | None
    """The share of the labels given that are right."""
    interval: Interval | None


@dataclass(frozen=True, eq=False)
class GivenLabels:
    """A model's likeliest labels, however unsure, for texts that it has not seen."""

    truth: Labels
    predicted: Labels
    probabilities: Array
    """Of each predicted label, in the order of `predicted.indicator`."""
    units: Array
    """For each text: equal for texts that are not independent."""
    withheld: Array | bool = False
    """Which labels any threshold withholds, whatever their probability."""

    @cached_property
    def right(self) -> Array:
        return right_labels(self.truth, self.predicted)

    def at(self, min_probability: float) -> Cutoff:
        count = int(np.count_nonzero(self._sureness >= min_probability))
        if not count:
            return Cutoff(min_probability, 0.0, None, None)
        precision = float(self._precisions[count - 1])
        low, high = wilson_interval(precision, count / self._labels_per_toss, NORMAL_QUANTILE)
        coverage = float(self._coverages[count - 1])
        return Cutoff(min_probability, coverage, precision, (float(low), float(high)))

    def promising(self, goal: float) -> Cutoff | None:
        """The cutoff that answers most texts while a lower bound on precision reaches `goal`."""
        reaching = self._cuts[self._lower_bounds(LEAST_SURE) >= goal]
        if not len(reaching):
            return None
        unbounded = self._coverages[self._most_reaching(goal, 0) - 1]
        affordable = self._coverages.searchsorted(unbounded - MOST_GIVEN_UP) + 1
        wanted = max(self._most_reaching(goal, SUREST), affordable)
        count = reaching[reaching >= min(wanted, reaching[-1])][0]
        return self.at(float(self._sureness[count - 1]))

    def best_promise(self) -> float:
        """The highest goal that `promising` meets."""
        return float(self._lower_bounds(LEAST_SURE).max(initial=0))

    def error_floor(self) -> float | None:
        """The error rate of the surest labels, if being surer no longer lowers it.

        Hard texts get low probabilities, but wrong labels strike the easy texts as well.
        """
        surest, next_surest, *_ = np.array_split(~self.right[self._order], 4)
        errors = int(surest.sum())
        is_level = errors >= _FEWEST_ERRORS and errors >= _LEVEL * next_surest.sum()
        return errors / len(surest) if is_level else None

    def _most_reaching(self, goal: float, quantile: float) -> int:
        return int(self._cuts[self._lower_bounds(quantile) >= goal].max(initial=0))

    def _lower_bounds(self, quantile: float) -> Array:
        tosses = self._cuts / self._labels_per_toss
        return wilson_interval(self._precisions[self._cuts - 1], tosses, quantile)[0]

    @cached_property
    def _order(self) -> Array:
        """The labels, surest first. All that follows is in this order."""
        return np.argsort(-np.where(self.withheld, 0, self.probabilities), kind="stable")

    @cached_property
    def _sureness(self) -> Array:
        return np.where(self.withheld, 0, self.probabilities)[self._order]

    @cached_property
    def _texts(self) -> Array:
        return self.predicted.indicator.nonzero()[0][self._order]

    @cached_property
    def _cuts(self) -> Array:
        """How many labels a threshold can keep, since it cannot part equal probabilities."""
        return np.flatnonzero(np.diff(self._sureness, append=-1)) + 1

    @cached_property
    def _precisions(self) -> Array:
        return np.cumsum(self.right[self._order]) / np.arange(1, len(self.right) + 1)

    @cached_property
    def _coverages(self) -> Array:
        is_first = np.zeros(len(self._texts), bool)
        is_first[np.unique(self._texts, return_index=True)[1]] = True
        return np.cumsum(is_first) / len(self.units)

    @cached_property
    def _labels_per_toss(self) -> float:
        """Kish's design effect: copies, groups and repeats go wrong together."""
        surprises = self.right[self._order] - np.clip(self._sureness, _NEVER_SURE, 1 - _NEVER_SURE)
        by_unit = np.bincount(self.units[self._texts], surprises)
        return max(float(by_unit @ by_unit / (surprises @ surprises)), 1.0) if len(by_unit) else 1.0
