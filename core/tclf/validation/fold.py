"""One set of training rows, and the choices that are made by cross-validation inside it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.features.training import Training
from tclf.learning.batch import run_jobs
from tclf.learning.decision import decide, learn_decision, untuned_decision
from tclf.learning.fitted import Job
from tclf.runtime.judging import Decision
from tclf.validation.metrics import score
from tclf.validation.splits import make_splits
from tclf.workflows.experiment import Experiment
from tclf.workflows.grid import Cell

INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Counted:
    """A tokenized corpus, with the settings that apply to every fit on it."""

    counts: Matrix
    labels: Labels
    units: Array
    """Documents with the same unit are never split between training and testing."""
    min_df: int = 1
    seed: int = 0
    metric: str = "macro-f1"
    threads: int = 1


class Fold:
    """Nothing here is learned from a row outside `rows`."""

    def __init__(self, data: Counted, rows: Array) -> None:
        self.data, self.rows = data, rows
        self.training = Training(data.counts, data.labels, rows, data.min_df, data.threads)
        self._memo = Memo()

    def choose(self, cells: Sequence[Cell]) -> dict[Cell, Job]:
        """Each cell's best candidate. If none can be fitted, the first, whose fit will say why."""
        jobs = [job for cell in cells if len(cell.candidates) > 1 for job in cell.candidates]
        labels, results = self.training.labels, defaultdict(list)
        decision = untuned_decision(labels)
        for job, rows, scores in self.inner_scores(jobs, rough=True):
            predicted = Labels(labels.names, decide(decision, scores))
            results[job].append(score(labels.take(rows), predicted)[self.data.metric])
        return {cell: max(cell.candidates, key=lambda job: sum(results[job])) for cell in cells}

    def decisions(self, jobs: Sequence[Job]) -> dict[Job, Decision]:
        labels = self.training.labels
        if not labels.multilabel:
            return dict.fromkeys(jobs, Decision())
        return {
            job: learn_decision(scores, labels) for job, scores in self.out_of_fold(jobs).items()
        }

    def out_of_fold(self, jobs: Sequence[Job]) -> dict[Job, Array]:
        """Each training row's scores from a model that did not see it; -inf where none."""
        shape = len(self.rows), len(self.training.classes)
        tables = {job: np.full(shape, -np.inf, np.float32) for job in jobs}
        for job, rows, scores in self.inner_scores(jobs, rough=False):
            tables[job][rows] = scores
        return tables

    def inner_scores(self, jobs: Sequence[Job], rough: bool) -> Iterator[tuple[Job, Array, Array]]:
        """For each job that works and each inner fold: its rows, and their scores."""
        for training, held_out, rows in self._memo.get("inner", self._inner_folds) if jobs else ():
            for job, outcome in run_jobs(training, jobs, held_out, rough=rough):
                if not isinstance(outcome, Exception):
                    scores = np.full((len(rows), len(self.training.classes)), -np.inf, np.float32)
                    scores[:, training.classes] = outcome.scores
                    yield job, rows, scores

    def _inner_folds(self) -> list[tuple[Training, Matrix, Array]]:
        counts, labels, units = (
            self.training.counts,
            self.training.labels,
            self.data.units[self.rows],
        )
        folds = min(INNER_FOLDS, len(np.unique(units)))
        plan = Experiment(folds=max(folds, 2), seed=self.data.seed)
        inner = []
        for train, test in make_splits(labels, units, plan) if folds > 1 else ():
            training = Training(counts, labels, train, self.data.min_df, self.data.threads)
            inner.append((training, training.restrict(counts, test), test))
        return inner
