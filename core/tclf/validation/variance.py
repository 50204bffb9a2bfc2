"""How far a sum over trials would move with other test texts, and with other training texts."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.validation.trials import Trials, without_gaps

DRAW_EFFECT = 0.4
"""A training text's variance as a share of a test text's, in small draws from public corpora."""
NOISE_DEVIATIONS = 2
"""Splits count as differing when their spread is this many standard deviations above noise."""


class Variance(NamedTuple):
    size: float
    degrees_of_freedom: float = math.inf


class Sampling:
    """The units and splits of some trials. docs/statistics.md derives the formulas."""

    def __init__(self, trials: Trials) -> None:
        self.units, self.splits = trials.unit_count, len(trials.train_sizes)
        self._units, self._splits = without_gaps(trials.units), trials.splits
        self._trained, self._available = int(trials.train_sizes.sum()), trials.available

    @cached_property
    def _visits(self) -> Array:
        """Equal for a unit's trials in one split."""
        return np.unique(self._units * self.splits + self._splits, return_inverse=True)[1]

    def by_unit(self, parts: Array) -> Array:
        return np.bincount(self._units, parts)

    def of_models(self, parts: Array) -> Variance:
        """With other test texts, for the models as they were fitted."""
        return Variance(_squares(self.by_unit(parts)))

    def of_methods(self, parts: Array, score: float) -> list[Variance]:
        """With other training texts too: as assumed and, from several splits, as measured.

        A claim must stand under each.
        """
        tested = self.of_models(parts).size
        per_text = _squares(np.bincount(self._visits, parts)) * len(parts)
        if self.splits == 1:
            # Nothing shows the draw's effect, so test texts count for no more than training texts.
            return [Variance(max(tested, per_text / self._trained))]
        known = tested + corpus_effect(score) * per_text / self._available
        left_out = 1 - self._trained / self.splits / self._available
        # Learning curves draw single texts, not units.
        drawn = DRAW_EFFECT * left_out * _squares(parts) * len(parts) / self._trained
        variances = [Variance(known + drawn)]
        if (between := self._between_splits(parts)) > 0:
            # Satterthwaite's degrees of freedom, as only this term comes from a few values.
            freedom = (self.splits - 1) * ((known + between) / between) ** 2
            variances.append(Variance(known + between, freedom))
        return variances

    def _between_splits(self, parts: Array) -> float:
        """What the spread among splits adds, beyond what the luck of single texts explains."""
        centred, count = parts - parts.mean(), self.splits
        spread = _squares(np.bincount(self._splits, centred))
        visits, units = np.bincount(self._visits, centred), self.by_unit(centred)
        noise = _squares(visits) - _squares(units) / count
        most_noise = noise * (1 + NOISE_DEVIATIONS * math.sqrt(2 / (count - 1)))
        excess = (spread - most_noise) * count / (count - 1)
        return excess if excess > 1e-18 else 0.0


def corpus_effect(score: float) -> float:
    """A text's effect through training, as a share of the variance that it has when tested.

    Set by simulation: the weaker the signal, the more a model hangs on single texts.
    """
    return 1.25 * min(1 - score, 0.5)


def _squares(values: Array) -> float:
    return float(np.square(values).sum())
