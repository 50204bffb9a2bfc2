"""A cache that threads share without doing the same work twice."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps the `size` newest values, or all of them. A pickled copy starts empty."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size
        self._guard = threading.Lock()
        self._slots: dict[Hashable, tuple[threading.Lock, list[Any]]] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._guard:
            lock, box = self._slots.setdefault(key, (threading.Lock(), []))
            if self._size is not None and len(self._slots) > self._size:
                del self._slots[next(iter(self._slots))]
        with lock:
            if not box:
                box.append(make())
            return box[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._size,)
