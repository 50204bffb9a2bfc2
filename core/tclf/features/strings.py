"""Millions of short strings as ranges of one UTF-8 buffer, with no Python object for each."""

import secrets
import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels import interning
from tclf.kernels.words import PADDING

_MOST_REMEMBERED = 1 << 22  # Characters, so that a long-running server stays the same size.
_TOO_FEW_FOR_A_TABLE, _BATCH_OF_A_CORPUS = 200, 10_000  # Strings.


class Strings(NamedTuple):
    """String i is `data[starts[i]:ends[i]]`. The buffer is writable and padded for the kernels."""

    data: Array
    starts: Array
    ends: Array

    @classmethod
    def packed(cls, data: Array, offsets: Array) -> "Strings":
        """A copy of strings that lie end to end."""
        buffer = np.concatenate([data[offsets[0] : offsets[-1]], np.zeros(PADDING, np.uint8)])
        offsets = offsets.astype(np.int64) - int(offsets[0])
        return cls(buffer, offsets[:-1], offsets[1:])

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        text = "".join(strings)
        data = np.frombuffer(text.encode(), np.uint8)
        offsets = running_total(np.fromiter(map(len, strings), np.int64, len(strings)))
        return cls.packed(data, offsets if text.isascii() else character_offsets(data)[offsets])

    @property
    def size(self) -> int:
        return len(self.starts)

    def offsets(self) -> Array:
        """The bounds of packed strings."""
        return np.concatenate([[0], self.ends])

    def pick(self, chosen: Array) -> "Strings":
        return Strings(self.data, self.starts[chosen], self.ends[chosen])

    def followed_by(self, others: "Strings") -> "Strings":
        """Both must be packed."""
        used = len(self.data) - PADDING
        offsets = np.concatenate([self.offsets(), others.ends + used])
        return Strings(np.concatenate([self.data[:used], others.data]), offsets[:-1], offsets[1:])

    def joined(self, gap: int = 0) -> "Strings":
        """The same strings packed in order, with a space around each if `gap` is 1."""
        room = int(self.ends.sum() - self.starts.sum()) + gap * (self.size + 1) + PADDING
        data, offsets = np.zeros(room, np.uint8), np.empty(self.size + 1, np.int64)
        interning.join(*self, gap, data, offsets)
        return Strings(data, offsets[:-1], offsets[1:] - gap if gap else offsets[1:])

    def decode(self) -> list[str]:
        data, starts, ends = self.joined(gap=1)
        data[ends] = 0xFF  # Never part of UTF-8, so it can part the strings.
        body = data[1 : len(data) - PADDING].tobytes()
        return body.decode(errors="surrogateescape").split("\udcff")[: len(starts)]

    def order(self) -> Array:
        """The permutation that puts distinct strings in byte order, which is code-point order."""
        windows = np.ndarray(len(self.data) - 7, ">u8", self.data, strides=(1,))
        order = np.arange(self.size)
        places, groups, depth = order.copy(), np.zeros(self.size, np.uint64), 0
        # Each round sorts those still tied by one number: the group, more bytes, the bytes left.
        while len(places):
            width = (60 - int(groups[-1]).bit_length()) // 8
            tied = order[places]
            starts = self.starts[tied] + depth
            left = np.minimum(self.ends[tied] - starts, width + 1).astype(np.uint64)
            beyond = 8 * (width - np.minimum(left, width))
            heads = windows[starts].astype(np.uint64) >> (64 - 8 * width) >> beyond << beyond
            keys = (groups << 8 * width | heads) << 4 | left
            ranking = np.argsort(keys)
            order[places], keys = tied[ranking], keys[ranking]
            same = np.concatenate([[False], keys[1:] == keys[:-1], [False]])
            still = same[1:] | same[:-1]
            places, groups = places[still], np.cumsum(~same[:-1][still], dtype=np.uint64)
            depth += width
        return order


class StringTable:
    """Numbers distinct strings in order of arrival. Strings are compared, not just their hashes."""

    def __init__(self, strings: int = 0, nbytes: int = 0) -> None:
        self._seed = secrets.randbits(63)  # Unknown, so that no text can be made of collisions.
        self._allocate(strings, nbytes)

    @classmethod
    def of(cls, strings: Strings) -> "StringTable":
        table = cls(strings.size, len(strings.data))
        table.add(strings)
        return table

    def _allocate(self, strings: int, nbytes: int) -> None:
        room = 1 << max(strings - 1, 63).bit_length()
        self.size = 0
        self._slots = np.zeros(4 * room, np.uint64)  # Two words a slot; at most half are in use.
        self._pool = np.empty(nbytes or 16 * room + PADDING, np.uint8)
        self._offsets = np.zeros(room + 1, np.int64)

    def strings(self) -> Strings:
        offsets = self._offsets[: self.size + 1]
        return Strings(self._pool[: offsets[-1] + PADDING], offsets[:-1], offsets[1:])

    def find(self, strings: Strings) -> Array:
        """Each string's number, or -1. Safe to call from several threads."""
        numbers = np.empty(strings.size, np.int32)
        self._intern(strings, False, numbers)
        return numbers

    def add(self, strings: Strings) -> Array:
        """Each string's number, with new numbers for new strings."""
        numbers = rest = np.empty(strings.size, np.int32)
        while True:
            done, self.size = self._intern(strings, True, rest)
            if done == len(rest):
                return numbers
            strings = Strings(strings.data, strings.starts[done:], strings.ends[done:])
            rest, held = rest[done:], self.strings()
            nbytes = len(held.data) + int(strings.ends[0] - strings.starts[0])
            self._allocate(held.size * (4 if held.size < 1 << 20 else 2), 4 * nbytes)
            self.add(held)

    def _intern(self, strings: Strings, adding: bool, numbers: Array) -> tuple[int, int]:
        table = self._slots, self._pool, self._offsets
        keys = np.empty((4, interning.BATCH), np.uint64)
        return interning.intern(tuple(strings), table, self.size, self._seed, adding, numbers, keys)


class Replacer:
    """Replaces strings through a Python function of a list, asking it once about each."""

    def __init__(self, function: Callable[[list[str]], Iterable[str]]) -> None:
        self._function = function
        self._known: dict[str, str] = {}
        self._held = 0
        self._thread = threading.local()

    def __call__(self, strings: Strings) -> Strings:
        if strings.size <= _TOO_FEW_FOR_A_TABLE:
            return Strings.of(self._replaced(strings.decode()))
        # Batches of a corpus have most strings in common, so a thread keeps its table between them.
        kept = vars(self._thread) if strings.size >= _BATCH_OF_A_CORPUS else {}
        table, replaced = kept.pop("table", None) or (StringTable(1 << 10), Strings.of([]))
        numbers = table.add(strings)
        seen = table.strings()
        new = seen.pick(np.arange(replaced.size, seen.size))
        replaced = replaced.followed_by(Strings.of(self._replaced(new.decode())))
        if len(seen.data) < _MOST_REMEMBERED:
            kept["table"] = table, replaced
        return replaced.pick(numbers)

    def _replaced(self, strings: list[str]) -> list[str]:
        if self._held > _MOST_REMEMBERED:
            self._known, self._held = {}, 0  # Not cleared: another thread may be reading it.
        known = self._known
        if new := list(dict.fromkeys(filterfalse(known.__contains__, strings))):
            known.update(zip(new, self._function(new), strict=True))
            self._held += sum(map(len, new))
        return list(map(known.__getitem__, strings))


def running_total(sizes: Array) -> Array:
    totals = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=totals[1:])
    return totals


def character_offsets(data: Array) -> Array:
    """Where each character starts in UTF-8, and where the last one ends."""
    return np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
