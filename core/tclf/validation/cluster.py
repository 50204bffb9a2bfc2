"""Running the same tasks on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tclf.base.arrays import Matrix
from tclf.base.errors import InputError, describe
from tclf.base.registry import Provider, installed
from tclf.corpus.texts import Texts
from tclf.features.counting import count_terms
from tclf.features.workers import in_order
from tclf.validation.runner import Finished
from tclf.validation.tasks import Part, Task, Workload, run_task

CONNECT_SECONDS = 5


@contextmanager
def connect(scheduler: Any, providers: Iterable[Provider]) -> Iterator["ClusterRunner"]:
    """From an address, or a client, which is left open. Workers must have the `providers`."""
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
        yield ClusterRunner(client)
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


class ClusterRunner:
    def __init__(self, client: Any) -> None:
        self._client = client

    def count(self, texts: Texts, tokenizer: Any) -> Matrix:
        return count_terms(texts, tokenizer, spread=self._spread)[0]

    def _spread(self, function: Callable[[Any], Any], shards: Iterable[Any]) -> Iterator[Any]:
        """Results in order, with few shards under way, so that no machine holds all the text."""
        threads = sum(self._client.nthreads().values())
        return in_order(self._client.get_executor(pure=False), function, shards, 2 * threads)

    def run(self, workload: Workload, tasks: Sequence[Task]) -> Finished:
        from distributed import KilledWorker, as_completed

        # Every worker gets one copy, so losing a worker loses nothing.
        [shared] = self._client.scatter([workload], broadcast=True, hash=False)
        pending = {
            self._client.submit(run_task, shared, task, pure=False, priority=-number): task
            for number, task in enumerate(tasks)
        }
        for future in as_completed(pending, loop=self._client.loop):
            task = pending.pop(future)
            if future.status == "cancelled":
                raise InputError("Every worker that held the counts was lost. Run it again.")
            try:
                yield task, future.result()
            except KilledWorker:
                lost = Part("failed", "it killed every worker that tried it; is memory short?")
                yield task, [lost] * len(task.cells)
