"""A matrix of local factors laid out for the solver, and what each lane makes of it."""

from collections.abc import Sequence

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.matrices import canonical, csr, document_frequencies, submatrix
from tclf.kernels import lanes
from tclf.kernels.lanes import LANES, Rows, aligned_zeros, kernel_rows

COMMON_FROM = 8
"""Terms in fewer rows than this always keep full pace."""
SLOWEST_PACE = 0.3
SLOWING = 0.1
"""The share of a term's curvature that is added to its penalty, to set its pace."""
SAMPLED_ROWS = 256
NARROW = 4
NARROW_FROM = 1 << 13
"""With this many terms, a table of few lanes is enough smaller to repay compiling for it."""


class PackedMatrix:
    """Common terms come first, to stay in the cache. Terms that one row holds alone come last.

    Such a lone term only stiffens its row, so the passes never read it. The order depends on the
    whole matrix alone, and so leaving out terms that are not `used` changes no lane's result.
    """

    def __init__(self, local: Matrix, held_out: Matrix | None, used: Array) -> None:
        self.local = local
        df = document_frequencies(local, np.arange(local.shape[0]))
        columns = np.flatnonzero(used)
        # NumPy sorts 16-bit keys in linear time.
        rarity = ~np.minimum(df[columns], 0xFFFF).astype(np.uint16)
        self.columns = columns[np.argsort(rarity, kind="stable")]
        self.places = np.full(len(df), -1, np.int32)
        """Where each of the given columns now is."""
        self.places[self.columns] = np.arange(len(columns), dtype=np.int32)
        self.common = int(np.sum(df[columns] >= COMMON_FROM))
        self.first_lone = int(np.sum(df[columns] > 1))
        self.shared = kernel_rows(submatrix(local, columns=self.columns[: self.first_lone]))
        self.lone = kernel_rows(submatrix(local, columns=self.columns[self.first_lone :]))
        """Its columns are numbered from `first_lone`."""
        self.held_out = None
        if held_out is not None and used.all():  # Only the numbers change, so the rest is shared.
            renumbered = csr(held_out.data, self.places[held_out.indices], held_out.indptr, len(df))
            self.held_out = kernel_rows(renumbered)
        elif held_out is not None:
            self.held_out = kernel_rows(submatrix(held_out, columns=self.columns))

    def times(self, table: Array, power: int) -> tuple[Array, Array]:
        """The products of the shared terms, and of the lone ones."""
        return times(self.shared, table, power), times(self.lone, table[self.first_lone :], power)


class LaneFeatures:
    """The features of up to 16 problems: local factor x the lane's weight x the row's scale.

    `weights` are over the packed columns, and are 0 for a dropped term. A row's norm, of the given
    power, is taken under `norm_weights`. `curvatures` say about how sharply each lane's loss bends.
    """

    def __init__(
        self,
        matrix: PackedMatrix,
        weights: Sequence[Array],
        norm_weights: Sequence[Array],
        power: int,
        curvatures: Sequence[float],
    ) -> None:
        self.matrix, self.weights = matrix, weights
        narrow = len(weights) <= NARROW and len(matrix.columns) >= NARROW_FROM
        self.width = NARROW if narrow else LANES
        self.g_squared = norm_table = self._table(weights, 2)
        squares = norms = matrix.times(self.g_squared, 2)
        if power == 1 or any(a is not b for a, b in zip(weights, norm_weights, strict=True)):
            norm_table = self._table(norm_weights, power)
            norms = matrix.times(norm_table, power)
        self.scales = _scales(np.add(*norms, out=norms[0]), power)
        if matrix.held_out is not None:
            self.held_out_scales = _scales(times(matrix.held_out, norm_table, power), power)

        squared_scales = self.scales * self.scales
        self.paces = self._paces(squared_scales, curvatures)
        self.g_squared[: matrix.common] *= self.paces
        self.lone = np.multiply(squares[1], squared_scales, out=squares[1])
        """The squared length of each row's lone terms."""
        self.stiffness = times(matrix.shared, self.g_squared, 2)
        """How far each row's score moves with its own dual variable."""
        self.stiffness *= squared_scales
        self.stiffness += self.lone
        self.usual_stiffness = self.stiffness[:: len(self.scales) // SAMPLED_ROWS + 1].mean(0)

    def written_out(self, lane: int) -> Matrix:
        """The matrix that one lane solves for."""
        local = submatrix(self.matrix.local, columns=self.matrix.columns)
        scales = np.repeat(self.scales[:, lane], np.diff(local.indptr))
        values = local.data.astype(float) * self.weights[lane][local.indices] * scales
        return canonical(csr(values, local.indices, local.indptr, local.shape[1]))

    def _table(self, columns: Sequence[Array], power: int) -> Array:
        table = aligned_zeros(len(columns[0]), self.width)
        lanes.interleave(np.array(columns), power, table)
        return table

    def _paces(self, squared_scales: Array, curvatures: Sequence[float]) -> Array:
        masses = aligned_zeros(self.matrix.common + 1, self.width)
        lanes.sum_squares(self.matrix.shared, squared_scales, masses, (0,) * self.width)
        bends = np.zeros(self.width, np.float32)
        bends[: len(curvatures)] = curvatures
        masses = masses[:-1]
        masses *= self.g_squared[: len(masses)]
        masses *= bends
        return paces_of(masses)


def paces_of(curvatures: Array) -> Array:
    """From how sharply the whole loss bends along each term. They take the place of that."""
    curvatures *= SLOWING
    curvatures += 1
    return np.maximum(np.reciprocal(curvatures, out=curvatures), SLOWEST_PACE, out=curvatures)


def times(rows: Rows, table: Array, power: int = 0) -> Array:
    """The product with a term-by-lane table, of the values or of their magnitudes' power."""
    out = aligned_zeros(len(rows[0]) - 1, table.shape[1])
    lanes.products(rows, power, table, out, (0,) * table.shape[1])
    return out


def _scales(sums: Array, power: int) -> Array:
    """One over each norm, in place of the sums under it. An empty row is left as it is."""
    if power == 0:
        sums[:] = 1
    if power == 2:
        np.sqrt(sums, out=sums)
    sums += sums == 0
    return np.reciprocal(sums, out=sums)
