"""How far long work has come. Any layer may report it; only a program that asks shows it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class Progress:
    """Call it with the steps done and their total, as often as you like: it only notes them."""

    title: str
    total: int | None = None
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def __call__(self, done: int, total: int | None = None) -> None:
        self.done = done
        if total is not None:
            self.total = total

    def advance(self, steps: int = 1) -> None:
        with _counting:
            self.done += steps


Display = Callable[[list[Progress], threading.Event], None]
"""Shows the work under way, outermost first, from a thread of its own until the event is set."""

_counting = threading.Lock()
_showing = threading.Lock()
_under_way: list[Progress] = []
_display: Display | None = None


def show_with(display: Display | None) -> None:
    global _display
    _display = display


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Progress]:
    """Marks a piece of work, which may lie inside another. Quick work is never shown."""
    work = Progress(title, total)
    _under_way.append(work)
    try:
        with _displayed():
            yield work
    finally:
        _under_way.remove(work)


@contextmanager
def _displayed() -> Iterator[None]:
    if _display is None or not _showing.acquire(blocking=False):
        yield
        return
    finished = threading.Event()
    watcher = threading.Thread(target=_display, args=(_under_way, finished), daemon=True)
    try:
        watcher.start()
        yield
    finally:
        finished.set()
        _showing.release()
        if watcher.is_alive():
            watcher.join()
