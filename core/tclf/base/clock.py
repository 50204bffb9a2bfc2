"""Timing a thread's work, less what it spends on compiling and loading kernels."""

import threading
from time import perf_counter

_thread = threading.local()


def work_clock() -> float:
    """Seconds, which stand still in a thread between `pause` and `resume`."""
    return perf_counter() - getattr(_thread, "paused_for", 0.0)


def pause() -> None:
    """Pauses may nest."""
    _thread.depth = getattr(_thread, "depth", 0) + 1
    if _thread.depth == 1:
        _thread.stopped_at = work_clock()


def resume() -> None:
    _thread.depth = getattr(_thread, "depth", 0) - 1
    if _thread.depth == 0:
        _thread.paused_for = perf_counter() - _thread.stopped_at


class Stopwatch:
    def __init__(self) -> None:
        self._began = work_clock()

    def lap(self) -> float:
        """The seconds of work since it was made, or last asked."""
        began, self._began = self._began, work_clock()
        return self._began - began
