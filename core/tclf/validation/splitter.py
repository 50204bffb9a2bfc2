"""Every division of a corpus, outer and inner, under one rule for copies, groups and time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.validation.dealing import deal, drawing_order, units_of
from tclf.validation.trials import Trials

INNER_FOLDS = 3
LATER_SHARE = 0.5
"""In time order, only the latest texts are tested, so that no model is trained on a mere few."""
LUMP_SHARE = 0.1
"""Groups that share copies are joined, unless a unit would so grow by this share of the texts."""


class Split(NamedTuple):
    train: Array
    test: Array
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Splitter:
    """No split has a unit on both sides and, given times, each tests later texts than it trains on.

    It starts with no splits. Each way of dividing gives a copy that has them.
    """

    labels: Labels
    units: Array
    """Equal for texts that must stay together: copies of a text, and the texts of a group."""
    times: Array | None = None
    seed: int = 0
    pooled: bool = True
    """Whether the splits of a repeat are scored together, and not one by one."""
    splits: Sequence[Split] = ()
    copies: Array | None = None
    """Equal for copies, if units part them. No split trains on a copy of what it tests."""

    @cached_property
    def trials(self) -> Trials:
        rows = np.concatenate([split.test for split in self.splits])
        sizes = [len(split.test) for split in self.splits]
        splits = np.repeat(np.arange(len(sizes)), sizes)
        repeats = np.repeat([split.repeat for split in self.splits], sizes)
        return Trials(
            rows,
            splits,
            repeats,
            pools=repeats if self.pooled else splits,
            units=self.units[rows],
            truth=self.labels.take(rows),
            train_sizes=np.array([len(split.train) for split in self.splits]),
            # Texts that are only ever tested, as those of a test file, come last.
            available=1 + max(int(split.train.max()) for split in self.splits),
        )

    def with_splits(self, splits: Iterable[Split]) -> "Splitter":
        return replace(self, splits=list(splits))

    def grouped(self, groups: Array) -> "Splitter":
        """Also keeping together the texts that have equal numbers in `groups`."""
        size = len(groups)
        joined, alone = units_of(size, [self.units, groups]), units_of(size, [groups])
        largest = max(np.bincount(alone).max(), np.bincount(self.units).max())
        if np.bincount(joined).max() <= largest + LUMP_SHARE * size:
            return replace(self, units=joined)
        return replace(self, units=alone, copies=self.units if self.copies is None else self.copies)

    def in_folds(self, count: int, repeats: int = 1, shuffle: bool = True) -> "Splitter":
        if self.times is not None:
            return self._required(self._in_time_order(count, LATER_SHARE))
        pattern = np.arange(self._unit_count) % count
        if self._unit_count < count:
            raise self._too_few(f"{count} folds")
        return self._dealt(pattern, range(count), repeats, shuffle)

    def holding_out(self, share: float, repeats: int = 1, shuffle: bool = True) -> "Splitter":
        if self.times is not None:
            return self._required(self._in_time_order(1, share))
        held_out_so_far = np.floor(np.arange(self._unit_count + 1) * share)
        pattern = np.diff(held_out_so_far).astype(int)
        if pattern.all() or not pattern.any():
            raise self._too_few(f"a hold-out of {share}")
        return self._dealt(pattern, [1], repeats, shuffle)

    def within(self, rows: Array, folds: int = INNER_FOLDS) -> "Splitter":
        """Folds of just these rows: as many as they allow, which may be none."""
        part = self.take(rows)
        if part.times is not None:
            splits = part._in_time_order(folds, LATER_SHARE).splits
        else:
            count = min(folds, part._unit_count)
            splits = part.in_folds(count).splits if count > 1 else []
        return self.with_splits(Split(rows[train], rows[test]) for train, test, _ in splits)

    def take(self, rows: Array) -> "Splitter":
        """For a corpus of just these rows, not yet divided."""
        times = None if self.times is None else self.times[rows]
        copies = None if self.copies is None else self.copies[rows]
        labels, units = self.labels.take(rows), self.units[rows]
        return replace(self, labels=labels, units=units, times=times, copies=copies, splits=())

    def abridged(self, enough: int, most_per_split: int | None = None) -> "Splitter":
        """Only as many splits as hold out `enough` texts. In time order, the latest come first."""
        splits = list(self.splits if self.times is None else reversed(self.splits))
        held_out = np.cumsum([len(split.test) for split in splits])
        random = np.random.RandomState(self.seed)
        return self.with_splits(
            split._replace(test=np.sort(random.permutation(split.test)[:most_per_split]))
            for split in splits[: held_out.searchsorted(enough) + 1]
        )

    def training_rows(self, number: int, size: int | None) -> Array:
        """Those of a split, or a stratified draw from them that holds every smaller draw."""
        train = self.splits[number].train
        if size is None:
            return train
        random = np.random.default_rng([self.seed, number])
        return np.sort(train[drawing_order(self.labels.take(train), random)[:size]])

    def majority_answers(self) -> Labels:
        """For the trials: the largest class among each split's training rows."""
        answers = [
            np.full(len(split.test), self.labels.take(split.train).sizes.argmax())
            for split in self.splits
        ]
        guess = Labels(self.labels.names, np.concatenate(answers))
        return Labels(guess.names, guess.indicator) if self.labels.multilabel else guess

    @cached_property
    def _unit_count(self) -> int:
        return len(np.unique(self.units))

    def _dealt(
        self, pattern: Array, tested: Sequence[int], repeats: int, shuffle: bool
    ) -> "Splitter":
        random = np.random.RandomState(self.seed) if shuffle else None
        splits = []
        for repeat in range(repeats):
            parts = deal(self.labels, self.units, pattern, random)
            for part in tested:
                held_out = parts == part
                train = np.flatnonzero(~(held_out | self._copies_of(held_out)))
                if not len(train):
                    raise InputError(
                        "Each group only repeats the texts of others, which leaves nothing to "
                        "train on. Check --group-column, or add --split-duplicates."
                    )
                splits.append(Split(train, np.flatnonzero(held_out), repeat))
        return self.with_splits(splits)

    def _copies_of(self, rows: Array) -> Array:
        if self.copies is None:
            return np.zeros(len(self.units), bool)
        return np.isin(self.copies, self.copies[rows])

    def _in_time_order(self, count: int, share: float) -> "Splitter":
        """The latest `share` of the texts, tested period by period on all that came before."""
        assert self.times is not None
        _, moments, sizes = np.unique(self.times, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            return self.with_splits([])
        # Texts of one moment stay together, so a period starts where the nearest moment ends.
        ends = np.cumsum(sizes)[:-1]
        wanted = len(moments) * (1 - share + share * np.arange(count) / count)
        starts = np.unique([np.abs(ends - place).argmin() + 1 for place in wanted])
        splits = []
        for start, end in pairwise([*starts, len(sizes)]):
            train = np.flatnonzero(moments < start)
            is_new = ~(np.isin(self.units, self.units[train]) | self._copies_of(train))
            test = np.flatnonzero((moments >= start) & (moments < end) & is_new)
            if len(test):
                splits.append(Split(train, test))
        return self.with_splits(splits)

    def _too_few(self, wanted: str) -> InputError:
        return InputError(
            f"There are only {self._unit_count} distinct texts or groups, too few for {wanted}. "
            "Add data, or lower --folds. Near-copies count as one text, but for --split-duplicates."
        )

    @staticmethod
    def _required(in_time_order: "Splitter") -> "Splitter":
        if not in_time_order.splits:
            raise InputError(
                "No later text is left to test on: all have one time, or repeat an earlier text "
                "or group. Check --time-column and --group-column."
            )
        return in_time_order
