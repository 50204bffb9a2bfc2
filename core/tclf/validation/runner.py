"""Running tasks on this machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace

from threadpoolctl import threadpool_limits

from tclf.base.progress import Progress
from tclf.features.counting import Spread
from tclf.features.workers import cores, thread_pool
from tclf.validation import budget
from tclf.validation.held_out import HeldOut
from tclf.validation.store import Store
from tclf.validation.tasks import Task, Workload

WORTH_PROCESSES = 500_000
"""Counts x tasks below which starting processes takes longer than the work."""

RunTask = Callable[[Workload, Task], list[HeldOut]]
Work = Iterator[tuple[Workload, list[Task]]]
Finished = Iterator[tuple[Task, list[HeldOut]]]


class Runner:
    """Compiled classifiers share memory in threads; others need processes to run side by side."""

    spread: Spread | None = None
    """How a preparation may hand shards of text to other machines."""

    def __init__(
        self, jobs: int | None = None, store: Store | None = None, progress: Progress | None = None
    ) -> None:
        """`store` has the fits of earlier runs, and gets new ones. `progress` counts them."""
        self.jobs, self.store, self.progress = cores(jobs), store, progress or Progress("")

    def admit(self, workload: Workload, tasks: list[Task]) -> Workload:
        """The workload with its share of the cores, unless it cannot fit in memory."""
        # Cores that no task of their own would keep busy help with the classes of another.
        workload = replace(workload, threads=max(self.jobs // len(tasks), 1))
        budget.check_grid(workload, min(self.jobs, len(tasks)))
        return workload

    def run(self, function: RunTask, work: Work) -> Finished:
        pending: dict[Future[list[HeldOut]], Task] = {}
        # With one BLAS thread everywhere, sums come out the same however many jobs there are.
        with threadpool_limits(1), thread_pool(self.jobs) as pool:
            for workload, tasks in work:
                slow = [task for task in tasks if not task.threaded]
                for task in tasks:
                    if task.threaded:
                        pending[pool.submit(function, workload, task)] = task
                # The next texts are prepared as soon as a core would fall idle.
                yield from _finish(pending, leave=0 if slow else self.jobs - 1)
                if slow and self.jobs > 1 and len(slow) * workload.size > WORTH_PROCESSES:
                    yield from _in_processes(function, workload, slow, self.jobs)
                else:
                    yield from in_turn(function, workload, slow)
                del workload
            yield from _finish(pending, leave=0)


def in_turn(function: RunTask, workload: Workload, tasks: Iterable[Task]) -> Finished:
    return ((task, function(workload, task)) for task in tasks)


def lost(task: Task, reason: str) -> tuple[Task, list[HeldOut]]:
    return task, [HeldOut("failed", reason)] * len(task.setups)


def _finish(pending: dict[Future[list[HeldOut]], Task], leave: int) -> Finished:
    while len(pending) > leave:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            yield pending.pop(future), future.result()


def _in_processes(function: RunTask, workload: Workload, tasks: list[Task], jobs: int) -> Finished:
    from joblib import Parallel, delayed, parallel_config

    pending = dict(enumerate(tasks))
    calls = [delayed(_numbered)(at, function, workload, task) for at, task in pending.items()]
    try:
        # Copy-on-write arrays count as writable, so the kernels need not be compiled again.
        with parallel_config("loky", inner_max_num_threads=1, mmap_mode="c"):
            for number, results in Parallel(jobs, return_as="generator_unordered")(calls):
                yield pending.pop(number), results
    except BrokenProcessPool:
        reason = "a worker process died, perhaps for lack of memory; try --jobs 1"
        yield from (lost(task, reason) for task in pending.values())


def _numbered(
    number: int, function: RunTask, workload: Workload, task: Task
) -> tuple[int, list[HeldOut]]:
    return number, function(workload, task)
