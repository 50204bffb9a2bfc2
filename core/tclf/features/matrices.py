"""Cutting count matrices down to some rows and columns.

Kernels are imported where they are used, so that loading a plugin does not load Numba.
"""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError

MOST_ENTRIES = 2**31 - 1
_BLANK = sparse.csr_matrix((0, 0))


def csr(data: Array, indices: Array, indptr: Array, columns: int) -> Matrix:
    """A matrix over these very arrays, which are trusted, and so neither copied nor checked."""
    matrix = copy(_BLANK)
    matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    matrix._shape = (len(indptr) - 1, columns)
    return matrix


def canonical(values: Any) -> Matrix:
    """A user's matrix as a copy that the kernels accept: 32-bit indices, no zeros or repeats."""
    matrix = sparse.csr_matrix(values, copy=True)
    if max(matrix.nnz, *matrix.shape) > MOST_ENTRIES:
        raise InputError(f"A matrix may have at most {MOST_ENTRIES:,} rows, columns or entries.")
    matrix.check_format()
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    indices, indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr(matrix.data, indices, indptr, matrix.shape[1])


def for_kernels(values: Any) -> Matrix:
    """Any matrix as CSR with 32-bit indices, copied only if it is not that already."""
    if sparse.issparse(values) and values.format == "csr":
        arrays = values.indices, values.indptr
        if all(array.dtype == np.int32 and array.flags.c_contiguous for array in arrays):
            return csr(np.ascontiguousarray(values.data), *arrays, values.shape[1])
    return canonical(values)


def document_frequencies(counts: Matrix, rows: Array) -> Array:
    from tclf.kernels import rows as kernels

    totals = np.zeros(counts.shape[1], np.int64)
    kernels.count_columns(counts.indptr, counts.indices, rows, totals)
    return totals


def submatrix(matrix: Matrix, rows: Array | None = None, columns: Array | None = None) -> Matrix:
    """`matrix[rows][:, columns]` in one pass. Each row keeps its entries in their order."""
    from tclf.kernels import rows as kernels

    rows = np.arange(matrix.shape[0]) if rows is None else rows
    columns = np.arange(matrix.shape[1]) if columns is None else columns
    if not len(columns):
        nothing = np.empty(0, np.int32)
        return csr(nothing.astype(matrix.dtype), nothing, np.zeros(len(rows) + 1, np.int32), 0)
    renumber = np.full(matrix.shape[1], -1, np.int32)
    renumber[columns] = np.arange(len(columns), dtype=np.int32)
    room = int(np.diff(matrix.indptr)[rows].sum(dtype=np.int64)) + 1
    indptr = np.zeros(len(rows) + 1, np.int32)
    indices, data = np.empty(room, np.int32), np.empty(room, matrix.dtype)
    source = matrix.indptr, matrix.indices, matrix.data
    kernels.extract(source, rows, renumber, (indptr, indices, data))
    return csr(data[: indptr[-1]], indices[: indptr[-1]], indptr, len(columns))
