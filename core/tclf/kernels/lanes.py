"""Sparse rows against term-by-lane tables: each non-zero is read once for all lanes."""

import math
from typing import TypeAlias

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.kernels.compiler import inline, kernel
from tclf.kernels.rows import entries
from tclf.kernels.vectors import (
    Vector,
    Width,
    larger,
    load,
    multiply_add,
    prefetch,
    smaller,
    store,
    zeros,
)

Rows: TypeAlias = tuple[Array, Array, Array]
"""A CSR matrix's indptr, indices and float32 values."""
LANES = 16
"""One cache line of float32."""


def kernel_rows(matrix: Matrix) -> Rows:
    indptr, indices = (np.ascontiguousarray(a, np.int32) for a in (matrix.indptr, matrix.indices))
    return indptr, indices.view(np.uint32), np.ascontiguousarray(matrix.data, np.float32)


def aligned_zeros(*shape: int) -> Array:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    room = np.zeros(size + LANES, np.float32)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + size].reshape(shape)


@inline
def gather(rows: Rows, row: int, table: Array, width: Width, power: int = 0) -> Vector:
    """The row's dot product with each lane. With one running sum, zero weights change no bit.

    A power of 1 or 2 takes the row's magnitudes or squares.
    """
    indptr, indices, values = rows
    total = zeros(width)
    for at in entries(indptr, row):
        value = values[at]
        value = value * value if power == 2 else abs(value) if power else value
        total = total + load(table, indices[at], width) * value
    return total


@inline
def fetch_row(rows: Rows, row: int) -> None:
    """Rows are visited in random order, which the processor cannot foresee."""
    indptr, indices, values = rows
    for at in range(indptr[row], indptr[row + 1], LANES):
        prefetch(indices, at)
        prefetch(values, at)


@inline
def exp(x: Vector) -> Vector:
    """To about five digits, as the 64th power of a short series. Clipped to e^-25 and e^25."""
    x = smaller(larger(x, -25), 25) * (1 / 64)
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(6):
        power = power * power
    return power


@kernel
def products(rows: Rows, power: int, table: Array, out: Array, width: Width) -> None:
    """The matrix times the table; see `gather`."""
    for row in range(len(out)):
        store(out, row, gather(rows, row, table, width, power))


@kernel
def sum_squares(rows: Rows, factors: Array, out: Array, width: Width) -> None:
    """Sum each column's squares, times their rows' factors. Later columns share the last sum."""
    indptr, indices, values = rows
    last = np.uint32(len(out) - 1)
    for row in range(len(factors)):
        factor = load(factors, row, width)
        for at in entries(indptr, row):
            term, square = indices[at] if indices[at] < last else last, values[at] * values[at]
            store(out, term, multiply_add(factor, square, load(out, term, width)))


@kernel
def interleave(weights: Array, power: int, table: Array) -> None:
    """Fill a term-by-lane table with the magnitudes, or squares, of lane-by-term weights."""
    for term in range(len(table)):
        for lane in range(len(weights)):
            weight = weights[lane, term]
            table[term, lane] = weight * weight if power == 2 else abs(weight)
