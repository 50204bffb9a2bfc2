"""Single passes over the rows of a compressed sparse matrix."""

import math

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.kernels.compiler import inline, kernel


@inline
def entries(indptr: Array, row: int) -> range:
    """Unsigned positions spare Numba's check for negative indices."""
    return range(np.uint32(indptr[row]), np.uint32(indptr[row + 1]))


def tabulate(counts: Matrix, members: Matrix) -> tuple[Array, Array, Array]:
    """For each class and each of its terms: documents, occurrences, and the sum of tf log tf.

    Row c of `members` lists the rows of class c. The result is the indptr, indices and values of a
    class-by-term CSR matrix whose values have three columns.
    """
    terms = counts.shape[1]
    postings = members @ np.diff(counts.indptr).astype(np.int64)
    capacity = int(np.minimum(postings, terms).sum())
    starts, columns = np.zeros(len(postings) + 1, np.int64), np.empty(capacity, np.int32)
    sums, slots = np.zeros((capacity, 3)), np.full(terms, -1, np.int64)
    source = counts.indptr, counts.indices, counts.data
    _tabulate(source, members.indptr, members.indices, slots, (starts, columns, sums))
    return starts, columns[: starts[-1]], sums[: starts[-1]]


@kernel
def _tabulate(
    source: tuple[Array, Array, Array],
    class_starts: Array,
    members: Array,
    slots: Array,
    target: tuple[Array, Array, Array],
) -> None:
    (indptr, indices, tf), (starts, columns, sums) = source, target
    used = 0
    for label in range(len(class_starts) - 1):
        for member in entries(class_starts, label):
            for position in entries(indptr, members[member]):
                term, count = np.uint32(indices[position]), tf[position]
                if slots[term] < starts[label]:
                    slots[term] = used
                    columns[used] = term
                    used += 1
                slot = np.uint64(slots[term])
                sums[slot, 0] += 1
                sums[slot, 1] += count
                if count != 1:
                    sums[slot, 2] += count * math.log(np.float64(count))
        starts[label + 1] = used


@kernel
def count_columns(indptr: Array, indices: Array, rows: Array, totals: Array) -> None:
    """Add to `totals` how many of `rows` hold each column."""
    for row in rows:
        for position in entries(indptr, row):
            totals[np.uint32(indices[position])] += 1


@kernel
def extract(
    source: tuple[Array, Array, Array],
    rows: Array,
    renumber: Array,
    target: tuple[Array, Array, Array],
) -> None:
    """Copy `rows`, giving column c the number `renumber[c]`, or dropping it if that is -1."""
    (indptr, indices, values), (new_indptr, new_indices, new_values) = source, target
    used = np.uint64(0)
    for number, row in enumerate(rows):
        for position in entries(indptr, row):
            column = renumber[np.uint32(indices[position])]
            # Always writing, and stepping only past kept columns, leaves no branch to mispredict.
            new_indices[used] = column
            new_values[used] = values[position]
            used += np.uint64(column >= 0)
        new_indptr[number + 1] = used


def row_norms(matrix: Matrix, weights: Array, power: int) -> Array:
    """The L1 or L2 length of each row once its columns are multiplied by `weights`."""
    sums = np.empty(matrix.shape[0])
    _sum_powers((matrix.indptr, matrix.indices, matrix.data), weights, power, sums)
    return np.sqrt(sums, out=sums) if power == 2 else sums


@kernel
def _sum_powers(
    source: tuple[Array, Array, Array], weights: Array, power: int, sums: Array
) -> None:
    indptr, indices, values = source
    for row in range(len(sums)):
        total = 0.0
        for position in entries(indptr, row):
            value = values[position] * weights[np.uint32(indices[position])]
            total += value * value if power == 2 else abs(value)
        sums[row] = total


def scale(matrix: Matrix, weights: Array, norms: Array) -> Array:
    """Each value times its column's weight, over its row's norm unless that is zero."""
    scaled = np.empty(len(matrix.data))
    _scale((matrix.indptr, matrix.indices, matrix.data), weights, norms, scaled)
    return scaled


@kernel
def _scale(source: tuple[Array, Array, Array], weights: Array, norms: Array, scaled: Array) -> None:
    indptr, indices, values = source
    for row in range(len(norms)):
        norm = norms[row] if norms[row] > 0 else 1.0
        for position in entries(indptr, row):
            scaled[position] = values[position] * weights[np.uint32(indices[position])] / norm
