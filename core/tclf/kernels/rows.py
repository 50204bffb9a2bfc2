"""Single passes over the rows of a compressed sparse matrix."""

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels.compiler import inline, kernel


@inline
def entries(indptr: Array, row: int) -> range:
    """Unsigned positions spare Numba's check for negative indices."""
    return range(np.uint32(indptr[row]), np.uint32(indptr[row + 1]))


@kernel
def tabulate(
    indptr: Array, indices: Array, tf: Array, class_starts: Array, members: Array, terms: int
) -> tuple[Array, Array, Array]:
    """For each class and each of its terms: documents, occurrences, and the sum of tf log tf.

    `members[class_starts[c]:class_starts[c + 1]]` are the rows of class c. The result is a
    class-by-term CSR matrix whose values have three columns.
    """
    capacity = 0
    for label in range(len(class_starts) - 1):
        postings = 0
        for row in members[class_starts[label] : class_starts[label + 1]]:
            postings += indptr[row + 1] - indptr[row]
        capacity += min(postings, terms)
    starts = np.zeros(len(class_starts), np.int64)
    columns = np.empty(capacity, np.int32)
    sums = np.zeros((capacity, 3), np.float64)
    slots = np.full(terms, -1, np.int64)
    used = 0
    for label in range(len(class_starts) - 1):
        for row in members[class_starts[label] : class_starts[label + 1]]:
            for position in entries(indptr, row):
                term, count = np.uint32(indices[position]), tf[position]
                if slots[term] < starts[label]:
                    slots[term] = used
                    columns[used] = term
                    used += 1
                slot = slots[term]
                sums[slot, 0] += 1
                sums[slot, 1] += count
                if count != 1:
                    sums[slot, 2] += count * np.log(np.float64(count))
        starts[label + 1] = used
    return starts, columns[:used], sums[:used]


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


@kernel
def row_norms(indptr: Array, indices: Array, values: Array, weights: Array, power: int) -> Array:
    """The L1 or L2 length of each row once its columns are multiplied by `weights`."""
    norms = np.empty(len(indptr) - 1)
    for row in range(len(norms)):
        total = 0.0
        for position in entries(indptr, row):
            value = values[position] * weights[np.uint32(indices[position])]
            total += value * value if power == 2 else abs(value)
        norms[row] = np.sqrt(total) if power == 2 else total
    return norms


@kernel
def scale(indptr: Array, indices: Array, values: Array, weights: Array, norms: Array) -> Array:
    """Each value times its column's weight, over its row's norm unless that is zero."""
    scaled = np.empty(len(values))
    for row in range(len(norms)):
        norm = norms[row] if norms[row] > 0 else 1.0
        for position in entries(indptr, row):
            scaled[position] = values[position] * weights[np.uint32(indices[position])] / norm
    return scaled
