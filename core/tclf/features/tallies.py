"""From numbered terms to the rows of a count matrix, a batch of texts at a time."""

from collections.abc import Iterator
from typing import NamedTuple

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


class Tally(NamedTuple):
    """Some rows in CSR form, all as int32."""

    indptr: Array
    indices: Array
    counts: Array


def batches_of_terms(tokenizer: Tokenizer, shard: TextChunk) -> Iterator[tuple[Strings, Array]]:
    analyzer = tokenizer.analyzer()
    return (analyzer.terms(Strings.packed(*batch)) for batch in shard.pieces(BATCH_BYTES))


def tally(numbers: Array, rows: Array) -> Tally:
    """Count the numbers of each row, leaving out -1."""
    longest = int((rows[1:] - rows[:-1]).max(initial=0))
    # Room to spare makes collisions rare, which is worth having only while it is small.
    places = np.full((8 if longest < 1 << 14 else 2) << longest.bit_length(), -1, np.int32)
    indptr, indices, counts = (np.zeros(len(like), np.int32) for like in (rows, numbers, numbers))
    interning.tally(numbers, rows, places, (indptr, indices, counts))
    return Tally(indptr, indices[: indptr[-1]].copy(), counts[: indptr[-1]].copy())


class MatrixBuilder:
    """Collects rows in the arrays of the final matrix, so that it is never in memory twice."""

    def __init__(self, rows: int) -> None:
        self._indptr = np.zeros(rows + 1, np.int32)
        self._indices, self._data = np.empty(0, np.int32), np.empty(0, np.float32)
        self._rows = self.entries = 0

    def append(self, part: Tally, columns: Array | None = None) -> None:
        """Add rows, with their columns renumbered if `columns` is given."""
        first, start = self._rows, self.entries
        self._rows, end = first + len(part.indptr) - 1, start + len(part.counts)
        if end > MOST_ENTRIES:
            raise InputError(f"The counts pass the limit of {MOST_ENTRIES:,} entries. {REMEDY}")
        if end > len(self._data):
            # Room that is never written to takes no memory, so the forecast can be generous.
            # It is trusted once a few rows in a hundred are in; until then copying costs little.
            to_come = (len(self._indptr) - 1) / self._rows - 1
            room = min(int(end * (1 + 2 * to_come)), MOST_ENTRIES) if to_come < 32 else 2 * end
            self._indices = _enlarged(self._indices[:start], room)
            self._data = _enlarged(self._data[:start], room)
        self._indices[start:end] = part.indices if columns is None else columns.take(part.indices)
        self._data[start:end] = part.counts
        self._indptr[first : self._rows + 1] = part.indptr + start
        self.entries = end

    def matrix(self, columns: int) -> Matrix:
        for array in self._indices, self._data:
            array.resize(self.entries, refcheck=False)
        return csr(self._data, self._indices, self._indptr, columns)


def _enlarged(array: Array, size: int) -> Array:
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger
