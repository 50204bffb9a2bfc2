"""The unit of work that threads, processes and cluster workers all run: some cells on one split."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Literal

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import Unsuitable, describe
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.learning.batch import batches, run_jobs
from tclf.learning.decision import decide, margins
from tclf.validation.fold import Counted, Fold
from tclf.validation.splits import Split
from tclf.workflows.grid import Cell


@dataclass(frozen=True, eq=False)
class Workload:
    """What every task of one corpus and tokenizer reads."""

    data: Counted
    splits: Sequence[Split]
    # Tasks come split by split, so older folds are finished with.
    _latest: Memo = field(default_factory=lambda: Memo(size=1))

    def fold(self, number: int) -> tuple[Fold, Matrix]:
        def prepare() -> tuple[Fold, Matrix]:
            fold = Fold(self.data, self.splits[number].train)
            return fold, fold.training.restrict(self.data.counts, self.splits[number].test)

        return self._latest.get(number, prepare)


@dataclass(frozen=True, eq=False)
class Task:
    split: int
    cells: list[Cell]

    @property
    def threaded(self) -> bool:
        return self.cells[0].threaded


@dataclass(frozen=True, eq=False)
class Part:
    """One cell's result on one split."""

    status: Literal["ok", "skipped", "failed"] = "ok"
    reason: str | None = None
    predicted: Array | Matrix | None = None
    margins: Array | None = None
    terms: int = 0
    seconds: float = 0.0
    tuned: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of_error(cls, error: BaseException) -> "Part":
        return cls("skipped" if isinstance(error, Unsuitable) else "failed", describe(error))


def plan_tasks(
    cells: Sequence[Cell], splits: int, done: Collection[tuple[Cell, int]]
) -> list[Task]:
    tasks = []
    for split in range(splits):
        waiting = {cell.job: cell for cell in cells if (cell, split) not in done}
        quick = [job for job, cell in waiting.items() if cell.threaded]
        slow = [job for job, cell in waiting.items() if not cell.threaded]
        for batch in batches(quick) + batches(slow, size=1):
            tasks.append(Task(split, [waiting[job] for job in batch]))
    return tasks


def run_task(workload: Workload, task: Task) -> list[Part]:
    """A part for each of the task's cells, in order."""
    fold, held_out = workload.fold(task.split)
    start, names = perf_counter(), workload.data.labels.names
    chosen = {job: cell for cell, job in fold.choose(task.cells).items()}
    decisions = fold.decisions(list(chosen))
    choosing = (perf_counter() - start) / len(chosen)
    parts = {}
    for job, outcome in run_jobs(fold.training, list(chosen), held_out):
        cell = chosen[job]
        if isinstance(outcome, Exception):
            parts[cell] = Part.of_error(outcome)
            continue
        assert outcome.scores is not None
        predicted = Labels(fold.training.labels.names, decide(decisions[job], outcome.scores))
        parts[cell] = Part(
            reason=outcome.note,
            predicted=predicted.renumbered(names).values,
            margins=margins(outcome.scores),
            terms=outcome.terms,
            seconds=outcome.seconds + choosing,
            tuned=cell.candidates[job],
        )
    return [parts[cell] for cell in task.cells]
