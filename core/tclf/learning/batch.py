"""Running many setups on one set of training rows, sharing the work that they have in common."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from tclf.base.arrays import Matrix
from tclf.base.clock import work_clock
from tclf.base.errors import PLUGIN_FAULTS
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.features.matrices import submatrix
from tclf.features.representation import Representation
from tclf.features.stats import TermStats
from tclf.features.training import TrainingSet
from tclf.kernels.lanes import LANES
from tclf.learning.classifier import Classifier
from tclf.learning.fit import Fit
from tclf.learning.learners import class_scores_for, fit_learner
from tclf.learning.linear import LinearClassifier
from tclf.learning.linear_batch import CostPath, solve_paths
from tclf.learning.setup import Setup

BATCH_BYTES = 1 << 28
"""The most that a batch's scores and per-class weights should take."""
_BYTES_A_CELL = 4
_USUAL_COSTS = 5
"""About how many values of C share a lane when fits are rough, each with its own scores."""

Fits = Iterator[tuple[Setup, Fit | BaseException]]


def fit_setups(
    training: TrainingSet,
    setups: Sequence[Setup],
    held_out: Matrix | None = None,
    *,
    keep: bool = False,
    rough: bool = False,
) -> Fits:
    """Each setup with its fit, or with what it raised, in any order.

    `held_out` is counts over the training vocabulary. `keep` keeps the fitted models. `rough` is
    for ranking candidates: fits stop early, and start from their neighbours' solutions.
    """
    cells = len(training.classes) * (0 if held_out is None else held_out.shape[0])
    if any(setup.scheme.pooling == "per-class" for setup in setups):
        cells += len(training.classes) * len(training.columns)
    each = _BYTES_A_CELL * cells * (_USUAL_COSTS if rough else 1)
    size = int(np.clip(BATCH_BYTES // (each + 1), 1, LANES))
    for batch in batches(setups, size):
        yield from _Batch(training, batch, held_out, keep, rough).run()


def fit_all(
    training: TrainingSet, setups: Sequence[Setup], held_out: Matrix | None = None, **options: bool
) -> list[Fit]:
    """As `fit_setups`, but in order, and the first failure is raised."""
    fits = {}
    for setup, fit in fit_setups(training, setups, held_out, **options):
        if isinstance(fit, BaseException):
            raise fit
        fits[setup] = fit
    return [fits[setup] for setup in setups]


def fit_one(training: TrainingSet, setup: Setup, held_out: Matrix | None = None) -> Fit:
    """A grid of one, whose model is kept."""
    return fit_all(training, [setup], held_out, keep=True)[0]


def batches(setups: Sequence[Setup], size: int = LANES) -> list[list[Setup]]:
    """Setups that can share a matrix, up to `size` schemes and cuts each, like sizes together."""
    groups: dict[Hashable, dict[Hashable, list[Setup]]] = defaultdict(lambda: defaultdict(list))
    by_size = sorted(
        setups, key=lambda setup: (-(setup.cut.features or np.inf), setup.cut.threshold or 0)
    )
    for setup in by_size:
        scheme, classifier = setup.scheme, setup.classifier
        loss = classifier.loss_name() if isinstance(classifier, LinearClassifier) else None
        key = scheme.local_key(), scheme.row_norm(), setup.cut.normalise_first, loss
        groups[key][setup.scheme, setup.cut].append(setup)
    runs = [list(group.values()) for group in groups.values()]
    return [
        [setup for same in run[start : start + size] for setup in same]
        for run in runs
        for start in range(0, len(run), size)
    ]


@dataclass
class _Batch:
    training: TrainingSet
    setups: list[Setup]
    held_out: Matrix | None
    keep: bool
    rough: bool
    _selected: Memo = field(default_factory=lambda: Memo(size=2))

    def run(self) -> Fits:
        pending = dict.fromkeys(self.setups)
        try:
            for setup, fit in self._run():
                del pending[setup]
                if isinstance(fit, Fit):
                    self._charge_weighting(setup, fit)
                yield setup, fit
        except PLUGIN_FAULTS as error:  # In what the setups share, such as their local factor.
            yield from ((setup, error) for setup in pending)

    def _charge_weighting(self, setup: Setup, fit: Fit) -> None:
        """Each setup pays in full for the steps that it shares, as it would alone."""
        representing = self.training.seconds_to_represent(setup.scheme, setup.cut)
        fit.seconds += self._local_seconds + representing
        fit.predict_seconds += self._tested_seconds

    def _run(self) -> Fits:
        training, scheme = self.training, self.setups[0].scheme
        # A batch is linear throughout or not at all, and the solver reads single precision.
        dtype = np.float32 if isinstance(self.setups[0].classifier, LinearClassifier) else float
        began = work_clock()
        self.local = scheme.localise(training.counts, training.mean_length, dtype)
        localised = work_clock()
        self.tested = None
        if self.held_out is not None:
            self.tested = scheme.localise(self.held_out, training.mean_length, dtype)
        self._local_seconds, self._tested_seconds = localised - began, work_clock() - localised
        paths: dict[int, dict[CostPath, list[Setup]]] = defaultdict(dict)
        for (scheme, cut), same in groupby(self.setups, lambda setup: (setup.scheme, setup.cut)):
            matrices = Memo()
            for setups in self._sharing_a_fit(same):
                try:
                    features = matrices.get("features", partial(training.represent, scheme, cut))
                    classifier = setups[0].classifier
                    if note := self._nothing_to_learn(features):
                        yield from ((setup, self._class_shares(features, note)) for setup in setups)
                    elif isinstance(classifier, LinearClassifier):
                        costs = [setup.classifier.C for setup in setups]
                        balanced = classifier.class_weight == "balanced"
                        path = CostPath(features, classifier.loss_name(), balanced, costs)
                        paths[len(setups)][path] = setups
                    else:
                        yield from self._fit_learners(setups, features, matrices)
                except PLUGIN_FAULTS as error:
                    yield from ((setup, error) for setup in setups)
        for same_length in paths.values():
            yield from self._fit_linear(same_length)

    def _nothing_to_learn(self, features: Representation) -> str | None:
        labels = self.training.truth
        if len(labels.names) < 2 and not labels.multilabel:
            return "a training fold has only one class, so that class is predicted"
        if not features.in_use().any():
            return "no term is kept, so the largest class is predicted"
        return None

    def _class_shares(self, features: Representation, note: str) -> Fit:
        labels = self.training.truth
        intercept = labels.sizes / len(labels) - 0.5
        nothing = replace(features, kept=features.kept[:0], class_weights=None)
        scores = None if self.tested is None else np.tile(intercept, (self.tested.shape[0], 1))
        return Fit(nothing, np.zeros((len(intercept), 0)), intercept, scores=scores, note=note)

    def _fit_linear(self, paths: dict[CostPath, list[Setup]]) -> Fits:
        solve_paths(
            list(paths),
            self.training.truth,
            self.local,
            self.tested,
            keep=self.keep,
            rough=self.rough,
            threads=self.training.threads,
        )
        for path, setups in paths.items():
            yield from zip(setups, path.fits, strict=True)

    def _fit_learners(self, setups: list[Setup], features: Representation, matrices: Memo) -> Fits:
        start, labels = work_clock(), self.training.truth
        separately = labels.multilabel or features.per_class
        learners, notes, columns, predicting = [], [], [], 0.0
        for number in range(len(labels.names)) if separately else [None]:
            side = features if number is None else features.of_class(number)
            shared = Memo() if features.per_class else matrices
            y = labels.values if number is None else labels.holds(number).astype(np.int32)
            X = shared.get("training", partial(self._weigh, side, self.local))
            stats = partial(self._stats, features, number)
            learner = fit_learner(setups[0].classifier, X, y, stats, labels.weights)
            notes.append(getattr(learner, "note_", None))
            if self.keep:
                learners.append(learner)
            if self.tested is not None:
                fitted = work_clock()
                X = shared.get("held out", partial(self._weigh, side, self.tested))
                scores = class_scores_for(learner, X, [setup.classifier for setup in setups])
                columns.append([s if number is None else s[:, 1] - s[:, 0] for s in scores])
                predicting += work_clock() - fitted
        seconds = work_clock() - start - predicting
        for place, setup in enumerate(setups):
            fit = Fit(
                features,
                learners=learners,
                separately=separately,
                seconds=seconds,
                predict_seconds=predicting,
                note=next(filter(None, notes), None),
            )
            if parts := [column[place] for column in columns]:
                fit.scores = np.stack(parts, 1) if separately else parts[0]
            yield setup, fit

    def _weigh(self, features: Representation, local: Matrix) -> Matrix:
        """Schemes that keep the same terms follow each other, and share the cutting."""
        cut = partial(submatrix, local, columns=features.kept)
        return features.weigh(local, self._selected.get((id(local), id(features.kept)), cut))

    def _stats(self, features: Representation, number: int | None) -> TermStats:
        """Of the kept terms, for all classes or for one against the rest."""
        training = self.training
        if number is None:
            return training.stats[features.kept]
        sides = Labels((False, True), training.truth.holds(number).astype(np.int32))
        return TermStats.of(training.counts, sides)[features.kept]

    def _sharing_a_fit(self, setups: Iterable[Setup]) -> list[list[Setup]]:
        groups: list[list[Setup]] = []
        for setup in setups:
            for group in groups:
                if self._can_follow(group[-1].classifier, setup.classifier):
                    group.append(setup)
                    break
            else:
                groups.append([setup])
        # Two values of C are solved sooner side by side than one after the other.
        pairs = [g for g in groups if len(g) == 2 and isinstance(g[0].classifier, LinearClassifier)]
        return [g for g in groups if g not in pairs] + [[one] for pair in pairs for one in pair]

    def _can_follow(self, first: Any, second: Any) -> bool:
        if isinstance(first, LinearClassifier) and type(first) is type(second):
            # A warm start changes the last digits, which a setup's score must not depend on.
            alike = first.get_params() | {"C": second.C} == second.get_params()
            return self.rough and alike and first.C < second.C
        return not self.keep and isinstance(first, Classifier) and first.shares_fit(second)
