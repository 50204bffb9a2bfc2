"""Sparse rows against term-by-lane tables: each non-zero is read once for all lanes."""

from typing import TypeAlias

import numpy as np

from tclf.base.arrays import Array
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
        total = multiply_add(load(table, indices[at], width), value, total)
    return total


@inline
def fetch_row(rows: Rows, row: int) -> None:
    """Rows are visited in random order, which the processor cannot foresee."""
    indptr, indices, values = rows
    for at in range(indptr[row], indptr[row] + 32, 16):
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
def shuffle(order: Array, seed: int) -> None:
    """Fisher-Yates on a generator of its own, since threads must not share random state."""
    state = np.uint64(seed)
    for last in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = ((state >> np.uint64(32)) * np.uint64(last + 1)) >> np.uint64(32)
        order[last], order[other] = order[other], order[last]
