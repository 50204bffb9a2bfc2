"""From numbered terms to the rows of a count matrix, a batch of texts at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError
from tclf.corpus.texts import TextChunk
from tclf.features.matrices import MOST_ENTRIES, csr
from tclf.features.strings import Strings
from tclf.features.tokenizer import Tokenizer
from tclf.kernels import interning

BATCH_BYTES = 1 << 18
"""Texts are analysed in batches so small that the arrays between steps stay in the CPU's cache."""
REMEDY = "Use shorter n-grams, or fewer texts."
_LONG_ROW = 1 << 14
_FARTHEST_FORECAST = 32
"""Rows to come for each row so far, beyond which the size of a matrix is not forecast."""


def batches_of_terms(tokenizer: Tokenizer, shard: TextChunk) -> Iterator[tuple[Strings, Array]]:
    analyzer = tokenizer.analyzer()
    return (analyzer.terms(Strings.packed(*batch)) for batch in shard.pieces(BATCH_BYTES))


def tally(numbers: Array, rows: Array, columns: int) -> Matrix:
    """Count the numbers of each row, as int32, leaving out -1."""
    longest = int((rows[1:] - rows[:-1]).max(initial=0))
    # Room to spare makes collisions rare, which is worth having only while it is small.
    places_per_term = 8 if longest < _LONG_ROW else 2
    places = np.full(places_per_term << longest.bit_length(), -1, np.int32)
    indptr, indices, counts = (np.zeros(len(like), np.int32) for like in (rows, numbers, numbers))
    interning.tally(numbers, rows, places, (indptr, indices, counts))
    return csr(counts[: indptr[-1]].copy(), indices[: indptr[-1]].copy(), indptr, columns)


def stacked(parts: Iterable[Matrix], rows: int, columns: int = 0) -> Matrix:
    """As `sparse.vstack`, but parts are let go as they come, so nothing is in memory twice.

    It has `columns` columns, or as many as its widest part.
    """
    indptr = np.zeros(rows + 1, np.int32)
    indices, data = np.empty(0, np.int32), np.empty(0, np.float32)
    done = end = 0
    for part in parts:
        first, start, columns = done, end, max(columns, part.shape[1])
        done, end = first + part.shape[0], start + len(part.data)
        if end > MOST_ENTRIES:
            raise InputError(f"The counts pass the limit of {MOST_ENTRIES:,} entries. {REMEDY}")
        if end > len(data):
            room = _room(end, to_come=rows / done - 1)
            indices = _enlarged(indices[:start], room)
            data = _enlarged(data[:start], room)
        indices[start:end], data[start:end] = part.indices, part.data
        indptr[first : done + 1] = part.indptr + start
    for array in indices, data:
        array.resize(end, refcheck=False)
    return csr(data, indices, indptr, columns)


def _room(entries: int, to_come: float) -> int:
    """Room that is never written to takes no memory, so the forecast can be generous."""
    if to_come >= _FARTHEST_FORECAST:  # So few rows are in that copying them costs little.
        return 2 * entries
    return min(int(entries * (1 + 2 * to_come)), MOST_ENTRIES)


def _enlarged(array: Array, size: int) -> Array:
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger
