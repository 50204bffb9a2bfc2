"""Spreading work over the cores, with results in order and few batches in memory."""

import os
import pickle
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from tclf.corpus.texts import TextChunk, Texts
from tclf.features.tallies import BATCH_BYTES

PROCESS_SECONDS = 3.0
"""Python code that would take less than this does not repay starting processes."""
T = TypeVar("T")
_received: list[Any] = []


def cores(jobs: int | None) -> int:
    """`jobs` if it is a number of workers, or else all the cores that this process may use."""
    if jobs is not None and jobs > 0:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(workers: int) -> Iterator[Executor]:
    """Unlike the plain pool, it lets an error or Ctrl-C out without waiting for the work."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_threads(
    function: Callable[[TextChunk], T],
    texts: Texts,
    jobs: int | None,
    least: int = BATCH_BYTES,
    rows: int = sys.maxsize,
) -> Iterator[T]:
    """`function`, which releases the GIL, of each shard of up to `rows` texts.

    `least` is the number of bytes that repay handing them to another thread.
    """
    if texts.nbytes <= least or (workers := cores(jobs)) == 1:
        yield from map(function, shards(texts, texts.nbytes, rows))
        return
    nbytes = min(max(texts.nbytes // (4 * workers), least), 8 * BATCH_BYTES)
    with thread_pool(workers) as pool:
        yield from in_order(pool, function, shards(texts, nbytes, rows), workers)


def in_processes(function: Callable[[TextChunk], T], texts: Texts, jobs: int | None) -> Iterator[T]:
    """`function` of each shard: here at first, and in other processes if that proves slow."""
    parts, left, paces = shards(texts, BATCH_BYTES), texts.nbytes, []
    for shard in parts:
        began = time.perf_counter()
        result = function(shard)
        paces.append((time.perf_counter() - began) / (len(shard.data) + 1))
        left -= len(shard.data)
        yield result
        # The first shard's time may be that of loading or compiling.
        if len(paces) == 2 and min(paces) * left > PROCESS_SECONDS and cores(jobs) > 1:
            with process_map(function, cores(jobs)) as spread:
                yield from spread(parts)


def run_all(function: Callable[[Any], None], items: Iterable[Any], threads: int) -> None:
    """Call `function` on each item, with few items in memory at a time."""
    if threads == 1:
        list(map(function, items))
        return
    with thread_pool(threads) as pool:
        list(in_order(pool, function, items, threads))


def shards(texts: Texts, nbytes: int, rows: int = sys.maxsize) -> Iterator[TextChunk]:
    for chunk in texts.chunks():
        for shard in chunk.pieces(nbytes):
            size = len(shard.offsets) - 1
            yield from (shard.span(start, start + rows) for start in range(0, size, rows))


@contextmanager
def process_map(function: Any, workers: int) -> Iterator[Callable[[Iterable[Any]], Iterator[Any]]]:
    """Gives `map` of the function, in other processes if there are any and it can be sent there."""
    from joblib.externals.loky import ProcessPoolExecutor
    from joblib.externals.loky.backend.reduction import dumps

    try:
        dumps(function)
    except (pickle.PicklingError, TypeError):  # It holds a lock, a connection or the like.
        workers = 1
    if workers == 1:
        yield partial(map, function)
        return
    with ProcessPoolExecutor(workers, initializer=_receive, initargs=(function,)) as pool:
        yield partial(in_order, pool, _call_received, workers=workers)


def _receive(function: Any) -> None:
    """Keep the function in a worker process, since a tokenizer may carry a large model."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C then ends it without a traceback.
    _received.append(function)


def _call_received(item: Any) -> Any:
    return _received[0](item)


def in_order(pool: Executor, function: Any, items: Iterable[Any], workers: int) -> Iterator[Any]:
    """As `pool.map`, which would read all the items at once."""
    pending: deque[Future[Any]] = deque()
    for item in items:
        pending.append(pool.submit(function, item))
        if len(pending) > workers + 1:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
