"""Running tasks on this machine's cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from threadpoolctl import threadpool_limits

from tclf.base.arrays import Matrix
from tclf.corpus.texts import Texts
from tclf.features.counting import count_terms
from tclf.features.workers import cores, thread_pool
from tclf.validation.tasks import Part, Task, Workload, run_task

WORTH_PROCESSES = 500_000
"""Counts x tasks below which starting processes takes longer than the work."""

Finished = Iterator[tuple[Task, list[Part]]]


class LocalRunner:
    """Compiled classifiers share memory in threads; others need processes to run side by side."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs = cores(jobs)

    def count(self, texts: Texts, tokenizer: Any) -> Matrix:
        return count_terms(texts, tokenizer, jobs=self.jobs)[0]

    def run(self, workload: Workload, tasks: Sequence[Task]) -> Finished:
        slow = [task for task in tasks if not task.threaded]
        # With one BLAS thread everywhere, sums come out the same however many jobs there are.
        with threadpool_limits(1):
            yield from _in_threads(workload, [task for task in tasks if task.threaded], self.jobs)
            if self.jobs > 1 and len(slow) * workload.data.counts.nnz > WORTH_PROCESSES:
                yield from _in_processes(workload, slow, self.jobs)
            else:
                yield from ((task, run_task(workload, task)) for task in slow)


def _in_threads(workload: Workload, tasks: list[Task], jobs: int) -> Finished:
    with thread_pool(jobs) as pool:
        pending = {pool.submit(run_task, workload, task): task for task in tasks}
        for future in as_completed(pending):
            yield pending.pop(future), future.result()


def _in_processes(workload: Workload, tasks: list[Task], jobs: int) -> Finished:
    from joblib import Parallel, delayed, parallel_config

    pending = dict(enumerate(tasks))
    calls = [delayed(_numbered)(number, workload, task) for number, task in pending.items()]
    try:
        # Copy-on-write arrays count as writable, so the kernels need not be compiled again.
        with parallel_config("loky", inner_max_num_threads=1, mmap_mode="c"):
            for number, parts in Parallel(jobs, return_as="generator_unordered")(calls):
                yield pending.pop(number), parts
    except BrokenProcessPool:
        lost = Part("failed", "a worker process died, perhaps for lack of memory; try --jobs 1")
        yield from ((task, [lost] * len(task.cells)) for task in pending.values())


def _numbered(number: int, workload: Workload, task: Task) -> tuple[int, list[Part]]:
    return number, run_task(workload, task)
