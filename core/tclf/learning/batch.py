"""Running many jobs on one set of training rows, sharing all the work that they have in common."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from time import perf_counter
from typing import Any

import numpy as np

from tclf.base.arrays import Matrix
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.features.matrices import submatrix
from tclf.features.representation import Representation
from tclf.features.stats import TermStats
from tclf.features.training import Training
from tclf.learning.classifier import Classifier
from tclf.learning.descent import LANES
from tclf.learning.fitted import Job, LearnerFit, LinearFit, Outcome
from tclf.learning.learners import class_scores_for, fit_learner
from tclf.learning.linear import NOT_CONVERGED, LinearClassifier
from tclf.learning.linear_batch import Path, solve_paths

BATCH_BYTES = 1 << 28
"""The most that a batch's scores and per-class weights should take."""

Results = Iterator[tuple[Job, Outcome | Exception]]


def run_jobs(
    training: Training,
    jobs: Sequence[Job],
    held_out: Matrix | None = None,
    *,
    keep: bool = False,
    rough: bool = False,
) -> Results:
    """Each job with its outcome, or with what it raised, in any order.

    `held_out` is counts over the training vocabulary. `keep` keeps the fitted models. `rough` is
    for ranking candidates: fits stop early, and start from their neighbours' solutions.
    """
    cells = len(training.classes) * (0 if held_out is None else held_out.shape[0])
    if any(job.recipe.scheme.pooling == "per-class" for job in jobs):
        cells += len(training.classes) * len(training.vocabulary)
    size = int(np.clip(BATCH_BYTES // (4 * cells * (5 if rough else 1) + 1), 1, LANES))
    for batch in batches(jobs, size):
        yield from _Batch(training, batch, held_out, keep, rough).run()


def run_all_jobs(
    training: Training, jobs: Sequence[Job], held_out: Matrix | None = None, **options: bool
) -> list[Outcome]:
    """As `run_jobs`, but in order, and the first failure is raised."""
    outcomes = {}
    for job, outcome in run_jobs(training, jobs, held_out, **options):
        if isinstance(outcome, Exception):
            raise outcome
        outcomes[job] = outcome
    return [outcomes[job] for job in jobs]


def run_job(training: Training, job: Job, held_out: Matrix | None = None) -> Outcome:
    """A grid of one, whose model is kept."""
    return run_all_jobs(training, [job], held_out, keep=True)[0]


def batches(jobs: Sequence[Job], size: int = LANES) -> list[list[Job]]:
    """Jobs that can share a matrix, up to `size` recipes at a time, like sizes together."""
    groups: dict[Hashable, dict[Hashable, list[Job]]] = defaultdict(lambda: defaultdict(list))
    by_size = sorted(
        jobs, key=lambda job: (-(job.recipe.features or np.inf), job.recipe.threshold or 0)
    )
    for job in by_size:
        scheme, classifier = job.recipe.scheme, job.classifier
        loss = classifier.loss_name() if isinstance(classifier, LinearClassifier) else None
        key = scheme.local_key(), scheme.row_norm(), job.recipe.normalise_first, loss
        groups[key][job.recipe].append(job)
    runs = [list(group.values()) for group in groups.values()]
    return [
        [job for same in run[start : start + size] for job in same]
        for run in runs
        for start in range(0, len(run), size)
    ]


@dataclass
class _Batch:
    training: Training
    jobs: list[Job]
    held_out: Matrix | None
    keep: bool
    rough: bool
    _selected: Memo = field(default_factory=lambda: Memo(size=2))

    def run(self) -> Results:
        pending = dict.fromkeys(self.jobs)
        try:
            for job, outcome in self._run():
                del pending[job]
                yield job, outcome
        except Exception as error:  # In what the jobs share, such as their local factor.
            yield from ((job, error) for job in pending)

    def _run(self) -> Results:
        training, scheme = self.training, self.jobs[0].recipe.scheme
        # A batch is linear throughout or not at all, and the solver reads single precision.
        dtype = np.float32 if isinstance(self.jobs[0].classifier, LinearClassifier) else float
        self.local = scheme.localise(training.counts, training.mean_length, dtype)
        self.tested = None
        if self.held_out is not None:
            self.tested = scheme.localise(self.held_out, training.mean_length, dtype)
        paths: dict[int, dict[Path, list[Job]]] = defaultdict(dict)
        for recipe, same in groupby(self.jobs, lambda job: job.recipe):
            matrices = Memo()
            for jobs in self._sharing_a_fit(same):
                try:
                    features = matrices.get("features", partial(training.represent, recipe))
                    classifier = jobs[0].classifier
                    if note := self._nothing_to_learn(features):
                        yield from ((job, self._class_shares(features, note)) for job in jobs)
                    elif isinstance(classifier, LinearClassifier):
                        costs = [job.classifier.C for job in jobs]
                        paths[len(jobs)][Path(classifier, costs, features)] = jobs
                    else:
                        yield from self._fit_learners(jobs, features, matrices)
                except Exception as error:
                    yield from ((job, error) for job in jobs)
        for same_length in paths.values():
            yield from self._fit_linear(same_length)

    def _nothing_to_learn(self, features: Representation) -> str | None:
        labels = self.training.labels
        if len(labels.names) < 2 and not labels.multilabel:
            return "a training fold has only one class, so that class is predicted"
        return (
            None
            if features.in_use().any()
            else "no term is kept, so the largest class is predicted"
        )

    def _class_shares(self, features: Representation, note: str) -> Outcome:
        labels = self.training.labels
        intercept = labels.sizes / len(labels) - 0.5
        nothing = replace(features, kept=features.kept[:0], class_weights=None)
        fit = LinearFit(nothing, np.zeros((len(intercept), 0)), intercept)
        scores = None if self.tested is None else np.tile(intercept, (self.tested.shape[0], 1))
        return Outcome(0, scores, fit, note=note)

    def _fit_linear(self, paths: dict[Path, list[Job]]) -> Results:
        labels, tested = self.training.labels, self.tested
        for path in paths:
            path.allocate(len(labels.names), None if tested is None else tested.shape[0], self.keep)
        solve_paths(list(paths), labels, self.local, tested, self.rough, self.training.threads)
        for path, jobs in paths.items():
            terms = int(path.features.in_use().sum())
            for job, result in zip(jobs, path.results, strict=True):
                fit = (
                    None
                    if result.coef is None
                    else LinearFit(path.features, result.coef, result.intercept)
                )
                note = None if result.converged else NOT_CONVERGED
                yield job, Outcome(terms, result.scores, fit, result.seconds, note)

    def _fit_learners(self, jobs: list[Job], features: Representation, matrices: Memo) -> Results:
        start, labels = perf_counter(), self.training.labels
        separately = labels.multilabel or features.per_class
        learners, notes, columns = [], [], []
        for number in range(len(labels.names)) if separately else [None]:
            side = features if number is None else features.of_class(number)
            shared = Memo() if features.per_class else matrices
            y = labels.values if number is None else labels.holds(number).astype(np.int32)
            X = shared.get("training", partial(self._weigh, side, self.local))
            learner = fit_learner(jobs[0].classifier, X, y, partial(self._stats, features, number))
            notes.append(getattr(learner, "note_", None))
            learners += [learner] * self.keep
            if self.tested is not None:
                X = shared.get("held out", partial(self._weigh, side, self.tested))
                scores = class_scores_for(learner, X, [job.classifier for job in jobs])
                columns.append([s if number is None else s[:, 1] - s[:, 0] for s in scores])
        terms, seconds = int(features.in_use().sum()), perf_counter() - start
        for place, job in enumerate(jobs):
            parts = [column[place] for column in columns]
            stacked = None if not parts else np.stack(parts, 1) if separately else parts[0]
            fit = LearnerFit(features, learners, separately) if self.keep else None
            yield job, Outcome(terms, stacked, fit, seconds, next(filter(None, notes), None))

    def _weigh(self, features: Representation, local: Matrix) -> Matrix:
        """Schemes that keep the same terms follow each other, and share the cutting."""
        cut = partial(submatrix, local, columns=features.kept)
        return features.weigh(local, self._selected.get((id(local), id(features.kept)), cut))

    def _stats(self, features: Representation, number: int | None) -> TermStats:
        """Of the kept terms, for all classes or for one against the rest."""
        training = self.training
        if number is None:
            return training.stats[features.kept]
        sides = Labels((False, True), training.labels.holds(number).astype(np.int32))
        return TermStats.of(training.counts, sides)[features.kept]

    def _sharing_a_fit(self, jobs: Iterable[Job]) -> list[list[Job]]:
        groups: list[list[Job]] = []
        for job in jobs:
            for group in groups:
                if self._can_follow(group[-1].classifier, job.classifier):
                    group.append(job)
                    break
            else:
                groups.append([job])
        return groups

    def _can_follow(self, first: Any, second: Any) -> bool:
        if isinstance(first, LinearClassifier) and type(first) is type(second):
            # A warm start changes the last digits, which a cell's score must not depend on.
            alike = first.get_params() | {"C": second.C} == second.get_params()
            return self.rough and alike and first.C < second.C
        return not self.keep and isinstance(first, Classifier) and first.shares_fit(second)
