"""Copying, numbering and counting byte strings, each given as a start and an end in a buffer."""

from typing import Any

import numpy as np
from numba import uint64

from tclf.base.arrays import Array
from tclf.kernels.compiler import inline, kernel
from tclf.kernels.vectors import prefetch
from tclf.kernels.words import PADDING, load, store

_SHORT = 11  # A slot holds a string of up to this many bytes itself, and the hash of a longer one.
BATCH = 128
_SPACE = ord(" ")
_LONG_SIZE = 255
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_LOW, _LONG = np.uint64(0xFFFFFFFF), np.uint64(128 << 32)
_MIX = np.uint64(0x9E3779B97F4A7C15)


@inline
def _copy(source: Array, start: int, size: int, target: Array, at: int) -> None:
    store(target, at, load(source, start))
    store(target, at + 8, load(source, start + 8))
    done = 16
    while done < size:
        store(target, at + done, load(source, start + done))
        done += 8


@inline
def _head(data: Array, start: int, size: int) -> Any:
    """Up to eight bytes as one little-endian number."""
    return load(data, start) & _MASKS[uint64(min(size, 8))]


@kernel
def join(data: Array, starts: Array, ends: Array, gap: int, target: Array, offsets: Array) -> None:
    """Copy the strings end to end, with `gap` spaces (0 or 1) around each."""
    at = gap
    target[0] = _SPACE
    for item in range(len(starts)):
        size = ends[item] - starts[item]
        offsets[item] = at
        _copy(data, starts[item], size, target, at)
        target[uint64(at + size)] = _SPACE
        at += size + gap
    offsets[len(starts)] = at


@kernel
def intern(
    strings: tuple[Array, Array, Array],
    table: tuple[Array, Array, Array],
    count: int,
    seed: int,
    adding: bool,
    numbers: Array,
    keys: Array,
) -> tuple[int, int]:
    """Number each string by an open-addressed table of `count` strings; -1 if it is absent.

    A slot is two words. One has the first eight bytes. The other has, from the top: three more
    bytes or a hash of all the rest, the size (255 if long), and the string's number plus one.
    Stops when a string to add does not fit. Returns how many were done, and the new count.
    `keys` is room for four words for each string of a batch.
    """
    (data, starts, ends), (slots, pool, offsets) = strings, table
    last = uint64(len(slots) - 2)
    for first in range(0, len(starts), BATCH):
        batch, longs = min(BATCH, len(starts) - first), 0
        # Asking for a batch of slots before reading any lets their cache misses overlap.
        for step in range(batch):
            start = starts[uint64(first + step)]
            size = ends[uint64(first + step)] - start
            head = _head(data, start, size)
            tail = _head(data, start + 8, max(size - 8, 0))
            if size > _SHORT:
                done = 16
                while done < size:
                    tail = (tail ^ uint64(seed)) * _MIX
                    tail ^= (tail >> uint64(32)) ^ _head(data, start + done, size - done)
                    done += 8
                tail = ((tail ^ uint64(seed)) * _MIX) >> uint64(40)
                size = _LONG_SIZE
            tail = tail << uint64(8) | uint64(size)
            mixed = (head ^ uint64(seed)) * _MIX
            slot = (((mixed ^ (mixed >> uint64(32)) ^ tail) * _MIX) >> uint64(31)) & last
            prefetch(slots, slot)
            keys[0, step], keys[1, step], keys[2, step] = head, tail << uint64(32), slot
            keys[3, longs] = slot
            longs += size > _SHORT
        # Likewise for the long strings that those slots will have to be compared with.
        for step in range(longs):
            keys[3, step] = max(slots[keys[3, step] + uint64(1)] & _LOW, uint64(1)) - uint64(1)
            prefetch(offsets, keys[3, step])
        for step in range(longs):
            prefetch(pool, offsets[keys[3, step]] + 8)
        for step in range(batch):
            item = uint64(first + step)
            head, tail, slot = keys[0, step], keys[1, step], keys[2, step]
            entry = slots[slot + uint64(1)]
            # The usual case, kept clear of the loop below: a short string, in its own slot.
            if (slots[slot] ^ head) | ((entry ^ tail) & ~_LOW) | (tail & _LONG) == 0 and entry:
                numbers[item] = (entry & _LOW) - uint64(1)
                continue
            start, size = starts[item], ends[item] - starts[item]
            while True:
                entry = slots[slot + uint64(1)]
                number: Any = np.int64(entry & _LOW) - 1
                if number < 0:
                    break
                if (slots[slot] ^ head) | ((entry ^ tail) & ~_LOW) == 0:
                    if size <= _SHORT:
                        break
                    at, done = offsets[number], 8
                    if offsets[number + 1] - at == size:
                        while done < size and _head(data, start + done, size - done) == _head(
                            pool, at + done, size - done
                        ):
                            done += 8
                        if done >= size:
                            break
                slot = (slot + uint64(2)) & last
            if adding and number < 0:
                at = offsets[count]
                if count + 1 == len(offsets) or at + size + PADDING > len(pool):
                    return first + step, count
                _copy(data, start, size, pool, at)
                number, count = count, count + 1
                offsets[count] = at + size
                slots[slot], slots[slot + uint64(1)] = head, tail | uint64(count)
            numbers[item] = number
    return len(starts), count


@kernel
def tally(numbers: Array, rows: Array, places: Array, target: tuple[Array, Array, Array]) -> None:
    """Count each row's numbers, in order of first appearance, leaving out -1.

    `places` is a table of -1, a power of two long and longer than any row.
    """
    indptr, indices, counts = target
    last, used = uint64(len(places) - 1), 0
    for row in range(len(rows) - 1):
        first = used
        for item in range(rows[row], rows[row + 1]):
            number = numbers[uint64(item)]
            if number < 0:
                continue
            slot = ((uint64(number) * _MIX) >> uint64(32)) & last
            # Places of earlier rows count as free, so the table is never cleared.
            place = max(places[slot], first - 1)
            while (place >= first) & (indices[uint64(max(place, 0))] != number):
                slot = (slot + uint64(1)) & last
                place = max(places[slot], first - 1)
            new = place < first
            place += new * (used - place)
            places[slot], indices[uint64(place)] = place, number
            counts[uint64(place)] += 1
            used += new
        indptr[row + 1] = used
