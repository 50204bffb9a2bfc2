"""Running the same tasks on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from tclf.base.errors import InputError, describe
from tclf.base.progress import Progress
from tclf.base.registry import Provider, installed
from tclf.features.workers import in_order
from tclf.validation.runner import Finished, Runner, RunTask, Work, lost
from tclf.validation.store import Store
from tclf.validation.tasks import Task, Workload

MOST_RESENDS = 3
"""How many times in a row the prepared texts may be lost before any task finishes."""
CONNECT_SECONDS = 5
RESTART_SECONDS = 60


@contextmanager
def open_runner(
    jobs: int | None,
    scheduler: Any,
    providers: Iterable[Provider],
    store: Store | None = None,
    progress: Progress | None = None,
) -> Iterator[Runner]:
    """This machine's cores or, given an address or a client, a cluster that has the `providers`.

    A client is left open.
    """
    if scheduler is None:
        yield Runner(jobs, store, progress)
        return
    try:
        import distributed
    except ImportError:
        raise InputError(
            'A cluster needs the extra: pip install ".[cluster]" in the checkout.'
        ) from None
    client = scheduler
    try:
        if isinstance(scheduler, str):
            client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Check the address, or start one with "
            "`dask scheduler`."
        ) from None
    try:
        _check_workers(client, {provider for provider in providers if provider.version})
        yield ClusterRunner(client, jobs, store, progress)
    finally:
        if client is not scheduler:
            client.close()


def _installed_providers() -> set[Provider]:
    return set(installed().plugins)


def _check_workers(client: Any, needed: set[Provider]) -> None:
    """Plugins from loose files travel with the tasks; installed ones must be there already."""
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise InputError("The scheduler has no workers. Start some with `dask worker`.") from None
    faults = []
    for worker, found in client.run(_installed_providers, on_error="return").items():
        if isinstance(found, BaseException):
            faults.append(f"{worker} cannot load tclf ({describe(found)})")
        elif missing := sorted({f"{one.name} {one.version}" for one in needed - found}):
            faults.append(f"{worker} lacks {', '.join(missing)}")
    if faults:
        raise InputError(f"Worker {'; worker '.join(faults)}. Install the same plugins there.")


class ClusterRunner(Runner):
    def __init__(
        self, client: Any, jobs: int | None, store: Store | None, progress: Progress | None
    ) -> None:
        super().__init__(jobs, store, progress)
        self._client, self.spread = client, self._spread

    def admit(self, workload: Workload, tasks: list[Task]) -> Workload:
        return workload

    def run(self, function: RunTask, work: Work) -> Finished:
        for workload, tasks in work:
            waiting, fruitless = dict.fromkeys(tasks), 0
            # Dask drops spare copies of data, so losing one worker can lose the workload.
            while waiting:
                if fruitless > MOST_RESENDS:
                    raise InputError("The workers keep losing their data. Is their memory short?")
                fruitless += 1
                for task, results in self._attempt(function, workload, list(waiting)):
                    del waiting[task]
                    fruitless = 0
                    yield task, results

    def _spread(self, function: Callable[[Any], Any], shards: Iterable[Any]) -> Iterator[Any]:
        """Results in order, with few shards under way, so that no machine holds all the text."""
        threads = sum(self._client.nthreads().values())
        return in_order(self._client.get_executor(pure=False), function, shards, 2 * threads)

    def _attempt(self, function: RunTask, workload: Workload, tasks: list[Task]) -> Finished:
        """The tasks that finish before the workers lose the workload, if they do."""
        from distributed import KilledWorker, as_completed

        [shared] = self._client.scatter(
            [workload], broadcast=True, hash=False, timeout=RESTART_SECONDS
        )
        pending = {
            self._client.submit(function, shared, task, pure=False, priority=-number): task
            for number, task in enumerate(tasks)
        }
        for future in as_completed(pending, loop=self._client.loop):
            task = pending.pop(future)
            try:
                yield task, future.result()
            except CancelledError:
                continue
            except KilledWorker:
                yield lost(task, "it killed every worker that tried it; is memory short?")
