"""The unit of work that threads, processes and cluster workers all run: some setups on a split."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.clock import work_clock
from tclf.base.errors import PLUGIN_FAULTS
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.features.preparation import Counts, Terms
from tclf.features.training import TrainingSet
from tclf.learning.batch import batches, fit_setups
from tclf.learning.fit import Fit
from tclf.learning.setup import Setup
from tclf.validation.held_out import HeldOut
from tclf.validation.splitter import INNER_FOLDS, Splitter


@dataclass(frozen=True, eq=False)
class Workload:
    """What every task of one corpus and preparation reads."""

    inputs: Any
    """The prepared texts: `Counts`, or an array with a row for each."""
    splitter: Splitter
    metric: str = "macro-f1"
    """What tuning chooses by."""
    learn_thresholds: bool = True
    """For multi-label data. Otherwise a score above 0 means yes."""
    threads: int = 1
    """How many cores one fit may use."""
    # Tasks come split by split, so older folds are finished with.
    folds: Memo = field(default_factory=lambda: Memo(size=1))

    @property
    def size(self) -> int:
        """About how many numbers a fit reads."""
        if isinstance(self.inputs, Counts):
            return int(self.inputs.matrix.nnz)
        if self.inputs.dtype.hasobject:
            return sum(map(len, self.inputs))
        return int(self.inputs.size)

    def fold(self, split: int, train_size: int | None) -> "Fold":
        def make() -> Fold:
            train = self.splitter.training_rows(split, train_size)
            return Fold(self, train, self.splitter.splits[split].test)

        return self.folds.get((split, train_size), make)


class Fold:
    """One split of a workload. Nothing here is learned from a row outside `train`."""

    def __init__(self, workload: Workload, train: Array, test: Array | None = None) -> None:
        # A copy without the memo that holds this fold, so that a finished fold is freed at once.
        self.workload = replace(workload, folds=Memo(size=INNER_FOLDS))
        self.train = train
        inputs, labels = workload.inputs, workload.splitter.labels
        self.training: TrainingSet | None = None
        if isinstance(inputs, Counts):
            self.training = inputs.training_set(labels, train, workload.threads)
            self.truth: Labels = self.training.truth
            self.classes: Array = self.training.classes
            """The number that each class of the training rows has in the whole corpus."""
            self._held_out = None if test is None else self.training.restrict(inputs.matrix, test)
        else:
            taken = labels.take(train)
            self.truth, self.classes = taken.without_empty_classes(), np.flatnonzero(taken.sizes)
            self._held_out = None if test is None else inputs[test]

    @cached_property
    def inner(self) -> Workload:
        """The training rows divided again, for the choices that are made inside them."""
        splitter = self.workload.splitter.within(self.train)
        return replace(self.workload, splitter=splitter, learn_thresholds=False)

    def fit(self, setups: Sequence[Setup], rough: bool) -> Iterator[tuple[Setup, HeldOut]]:
        """Each setup with its fault, or with its scores for `classes`, in any order."""
        if self.training is None:
            return ((setup, self._fit_method(setup)) for setup in setups)
        fits = fit_setups(self.training, setups, self._held_out, rough=rough)
        return ((setup, _scores_of(fit)) for setup, fit in fits)

    def _fit_method(self, setup: Setup) -> HeldOut:
        splitter = replace(self.workload.splitter.take(self.train), labels=self.truth)
        try:
            began = work_clock()
            scoring = setup.classifier.fit(self.workload.inputs[self.train], splitter)
            fitted = work_clock()
            scores = scoring(self._held_out)
        except PLUGIN_FAULTS as error:
            return HeldOut.of_error(error)
        ended = work_clock()
        return HeldOut(scores=scores, fit_seconds=fitted - began, predict_seconds=ended - fitted)


def _scores_of(fit: Fit | BaseException) -> HeldOut:
    if isinstance(fit, BaseException):
        return HeldOut.of_error(fit)
    return HeldOut(
        reason=fit.note,
        scores=fit.scores,
        terms=fit.terms,
        fit_seconds=fit.seconds,
        predict_seconds=fit.predict_seconds,
    )


@dataclass(frozen=True, eq=False)
class Task:
    """Its setups have one preparation and one training size."""

    split: int
    setups: list[Setup]
    rough: bool
    """Whether fits may stop early, because they only rank candidates or are blended."""
    keep_scores: bool

    @property
    def threaded(self) -> bool:
        return self.setups[0].threaded


def task_groups(setups: Sequence[Setup]) -> Iterator[list[Setup]]:
    """Setups of one preparation, with those together that can share their work."""
    by_size: dict[int | None, list[Setup]] = defaultdict(list)
    for setup in setups:
        by_size[setup.train_size].append(setup)
    for same in by_size.values():
        if isinstance(same[0].preparation, Terms):
            yield from batches([setup for setup in same if setup.threaded])
            yield from batches([setup for setup in same if not setup.threaded], size=1)
        else:
            yield from ([setup] for setup in same)
