"""The held-out texts of all splits, and the scores of predictions for them."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.validation.metrics import METRICS, score


@dataclass(frozen=True, eq=False)
class Trials:
    """Every held-out prediction that a setup makes: the test parts of all splits, end to end."""

    rows: Array
    """The text's position in its corpus."""
    splits: Array
    """The split that held it out, from 0. Splits run through one repeat before the next."""
    repeats: Array
    pools: Array
    """Equal for trials that are scored together: a repeat or, in papers' protocols, a split."""
    units: Array
    """Equal for trials that are not independent: one text, its copies, or its group."""
    truth: Labels
    train_sizes: Array
    """The number of training texts in each split."""
    available: int
    """The number of texts that the training texts are drawn from."""

    @classmethod
    def of_test_set(cls, truth: Labels, units: Array) -> "Trials":
        """For judging fitted models, whose training texts then play no part."""
        size, zeros = len(truth), np.zeros(len(truth), int)
        return cls(np.arange(size), zeros, zeros, zeros, units, truth, np.array([size]), size)

    @cached_property
    def unit_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.units)))

    @cached_property
    def unit_numbers(self) -> Array:
        return without_gaps(self.units)

    @cached_property
    def visits(self) -> Array:
        """Equal for a unit's trials in one split."""
        pairs = self.unit_numbers * len(self.train_sizes) + self.splits
        return np.unique(pairs, return_inverse=True)[1]

    def scores(self, predicted: Labels) -> dict[str, float]:
        """Each metric, as its mean over the pools.

        A fold alone may lack the small classes, and macro-F1 would then leave out its worst terms.
        """
        by_pool = _scores_by_part(self._pools, predicted)
        return {name: fmean(scores) for name, scores in by_pool.items()}

    def take(self, positions: Array) -> "Trials":
        arrays = self.rows, self.splits, self.repeats, self.pools, self.units
        rows, splits, repeats, pools, units = (array[positions] for array in arrays)
        run, splits = np.unique(splits, return_inverse=True)
        truth = self.truth.take(positions)
        return Trials(
            rows, splits, repeats, pools, units, truth, self.train_sizes[run], self.available
        )

    def split_scores(self, predicted: Labels) -> dict[str, list[float]]:
        return _scores_by_part(self._splits, predicted)

    @cached_property
    def _pools(self) -> list[tuple[Array, Labels]]:
        return self._parts(self.pools)

    @cached_property
    def _splits(self) -> list[tuple[Array, Labels]]:
        return self._parts(self.splits)

    def _parts(self, numbers: Array) -> list[tuple[Array, Labels]]:
        parts = np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(numbers)) + 1)
        return [(part, self.truth.take(part)) for part in parts]


def without_gaps(numbers: Array) -> Array:
    """Renumbered from 0, in the same order. Unlike `np.unique`, it does not sort."""
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]


def _scores_by_part(parts: list[tuple[Array, Labels]], predicted: Labels) -> dict[str, list[float]]:
    scores = [score(truth, predicted.take(part)) for part, truth in parts]
    return {name: [one[name] for one in scores] for name in METRICS}
