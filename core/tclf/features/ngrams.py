"""The n-grams of tokens or of their characters, as ranges of one buffer."""

import numpy as np

from tclf.base.arrays import Array
from tclf.base.memory import require_memory
from tclf.features.strings import Strings
from tclf.kernels import scanning

_BYTES_PER_TERM = 32  # For each occurrence, while its batch is being counted.


def ngrams(
    tokens: Strings, rows: Array, unit: str, lengths: tuple[int, int]
) -> tuple[Strings, Array]:
    """`rows` holds the position of each text's first token, and then of its first n-gram."""
    if unit == "tokens" and lengths == (1, 1):
        return tokens, rows
    data, starts, ends = spaced = tokens.joined(gap=1)
    if unit == "tokens":
        return _runs(spaced, rows, lengths)
    if unit == "characters":
        bounds = np.append(starts, ends[-1:] + 1 if len(ends) else 1)[rows]
        return _runs(*_characters(Strings(data, bounds[:-1], bounds[1:] - 1)), lengths)
    padded_words = Strings(data, starts - 1, ends + 1)
    grams, firsts = _runs(*_characters(padded_words), lengths, keep_short=True)
    return grams, firsts[rows]


def ranges(most: int, rows: int) -> tuple[Array, Array, Array]:
    """Room for a kernel to write starts, ends and the first range of each row."""
    return np.empty(most, np.int64), np.empty(most, np.int64), np.zeros(rows + 1, np.int64)


def _runs(
    units: Strings, rows: Array, lengths: tuple[int, int], keep_short: bool = False
) -> tuple[Strings, Array]:
    low, high = lengths
    most = units.size * (high - low + 1)
    require_memory(_BYTES_PER_TERM * most, "One very long text", "Split it into parts.")
    starts, ends, firsts = target = ranges(most, len(rows) - 1)
    scanning.ngrams((units.starts, units.ends, rows), low, high, keep_short, target)
    return Strings(units.data, starts[: firsts[-1]], ends[: firsts[-1]]), firsts


def _characters(strings: Strings) -> tuple[Strings, Array]:
    starts, ends, rows = target = ranges(len(strings.data) + strings.size, strings.size)
    scanning.characters(*strings, target)
    return Strings(strings.data, starts[: rows[-1]], ends[: rows[-1]]), rows
