"""Finding tokens and n-grams in valid UTF-8, guided by one byte of traits for each code point.

Text r is `data[rows[r]:rows[r + 1]]`. Results are written as starts and ends of byte ranges.
"""

from typing import Any

import numpy as np
from numba import int64, uint64

from tclf.base.arrays import Array
from tclf.kernels.compiler import inline, kernel
from tclf.kernels.words import load

# A trait is a kind, in the low bits, and flags. Zero is a character not yet looked at.
GAP, LETTER, MARK, SYMBOL, PAIRED, GLUE, UNSPACED = range(1, 8)
KIND, ALONE, STABLE = 7, 8, 16
"""ALONE: normalised without regard to what precedes it. STABLE: its own normal form."""
IRREGULAR = 255
"""In a table of bytes: one that is not normalised by putting another byte in its place."""

# Scanning is a machine whose state is the position of a byte in a number. That byte of the number
# for the next character holds the next state, and whether a token begins and ends there.
_OUTSIDE, _WORD, _WHOLE, _HALF_PAIR, _GLUED = _STATES = range(0, 40, 8)
_STATE, _BEGINS, _ENDS = 63, 64, 128


def _move(state: int, kind: int) -> int:
    if kind == MARK or (state, kind) in ((_OUTSIDE, GLUE), (_WORD, GLUE), (_WORD, LETTER)):
        return state
    if kind == GLUE:
        return _GLUED
    if (state, kind) in ((_GLUED, SYMBOL), (_HALF_PAIR, PAIRED)):
        return _WHOLE
    opened = {LETTER: _WORD, SYMBOL: _WHOLE, PAIRED: _HALF_PAIR, UNSPACED: _WHOLE}
    move = opened[kind] | _BEGINS if kind in opened else _OUTSIDE
    return move if state == _OUTSIDE else move | _ENDS


_MOVES = np.array(
    [sum(_move(state, trait & KIND) << state for state in _STATES) for trait in range(32)], "u8"
)


@inline
def _decode(loaded: int, at: int) -> tuple[int, int]:
    """The code point in the bytes loaded from `at`, and where the next one starts.

    Passing the array instead would have its reference counted at every character.
    """
    word: Any = int64(loaded)
    lead = word & 0xFF
    if lead < 0x80:
        return lead, at + 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | word >> 8 & 0x3F, at + 2
    rest = (word >> 8 & 0x3F) << 6 | word >> 16 & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | rest, at + 3
    return (lead & 0x07) << 18 | rest << 6 | word >> 24 & 0x3F, at + 4


@kernel
def fold(
    data: Array, rows: Array, plain: Array, traits: Array, folded: Array, starts: Array, ends: Array
) -> int:
    """Map bytes through `plain`, and list the clusters of characters that need more than that."""
    found = 0
    for row in range(len(rows) - 1):
        at, stop = rows[row], rows[row + 1]
        settled = anchor = at
        while at < stop:
            byte = plain[data[uint64(at)]]
            folded[uint64(at)] = byte
            if byte != IRREGULAR:
                at += 1
                continue
            start = at
            code, at = _decode(load(data, at), at)
            trait = traits[uint64(code)]
            if trait & ALONE and trait & STABLE:
                for inner in range(start, at):
                    folded[uint64(inner)] = data[uint64(inner)]
                anchor, settled = start, at
                continue
            if not trait & ALONE:
                # The cluster begins at the nearest character that stands alone.
                while start > settled and not traits[data[start - 1]] & ALONE:
                    start -= 1
                start = start - 1 if start > settled else anchor
            while at < stop:
                code, after = _decode(load(data, at), at)
                if traits[uint64(code)] & ALONE:
                    break
                at = after
            starts[found], ends[found] = start, at
            found += 1
            settled = anchor = at
    return found


@kernel
def scan(data: Array, rows: Array, traits: Array, target: tuple[Array, Array, Array]) -> None:
    """Cut each text into tokens by the kinds of its characters."""
    starts, ends, new_rows = target
    begun = ended = uint64(0)
    for row in range(len(rows) - 1):
        at, stop, move = rows[row], rows[row + 1], uint64(_OUTSIDE)
        while at < stop:
            # Always writing, and stepping only past real bounds, leaves no branch to mispredict.
            starts[begun] = ends[ended] = at
            code, at = _decode(load(data, at), at)
            move = _MOVES[traits[uint64(code)]] >> (move & uint64(_STATE))
            begun += move // uint64(_BEGINS) & uint64(1)
            ended += move // uint64(_ENDS) & uint64(1)
        ends[ended] = stop
        new_rows[row + 1] = ended = begun


@kernel
def revise(data: Array, traits: Array, shortest: int, tokens: tuple[Array, Array, Array]) -> None:
    """Drop short runs of letters, and make bigrams of unspaced characters that touch. In place."""
    starts, ends, rows = tokens
    kept = first = 0
    for row in range(len(rows) - 1):
        previous = run_start = run_end = -1
        for item in range(first, rows[row + 1]):
            start, end = starts[uint64(item)], ends[uint64(item)]
            code, at = _decode(load(data, start), start)
            kind = traits[uint64(code)] & KIND
            if kind == UNSPACED:
                bigram = start == run_end
                kept -= bigram and previous == run_start  # The first replaces a lone character.
                run_start = run_start if bigram else start
                start, previous, run_end = previous if bigram else start, start, end
            for _ in range(shortest - 1):
                at = _decode(load(data, min(at, end)), at)[1]
            starts[uint64(kept)], ends[uint64(kept)] = start, end
            kept += (at <= end) | (kind != LETTER)
        first, rows[row + 1] = rows[row + 1], kept


@kernel
def characters(data: Array, starts: Array, ends: Array, target: tuple[Array, Array, Array]) -> None:
    """Cut each string into characters, which make one row."""
    new_starts, new_ends, rows = target
    found = 0
    for row in range(len(starts)):
        at = starts[row]
        while at < ends[row]:
            new_starts[uint64(found)] = at
            _, at = _decode(load(data, at), at)
            new_ends[uint64(found)] = at
            found += 1
        rows[row + 1] = found


@kernel
def ngrams(
    source: tuple[Array, Array, Array],
    low: int,
    high: int,
    keep_short: bool,
    target: tuple[Array, Array, Array],
) -> None:
    """Every run of `low` to `high` strings in a row; with `keep_short`, a shorter row whole."""
    (starts, ends, rows), (new_starts, new_ends, new_rows) = source, target
    found = 0
    for row in range(len(rows) - 1):
        stop = rows[row + 1]
        least = min(low, stop - rows[row]) if keep_short else low
        for first in range(rows[row], stop):
            last = first + least - 1
            while last < min(first + high, stop):
                new_starts[uint64(found)] = starts[uint64(first)]
                new_ends[uint64(found)] = ends[uint64(last)]
                found += 1
                last += 1
        new_rows[row + 1] = found
