"""Solving up to 16 two-class linear problems together, over one matrix of local factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.matrices import canonical, csr, for_kernels
from tclf.kernels import descent as kernel
from tclf.kernels.lanes import Rows, products

LANES = 16
"""One cache line of float32."""
LOSSES = {"squared-hinge": kernel.SQUARED_HINGE, "hinge": kernel.HINGE, "log": kernel.LOGISTIC}
MAX_PASSES = {"squared-hinge": 200, "hinge": 600, "log": 60}
"""A problem that needs more is ill-conditioned, and Newton's method finishes it sooner."""


def aligned_zeros(*shape: int) -> Array:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + LANES, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + size].reshape(shape)


def kernel_rows(matrix: Matrix) -> Rows:
    matrix = for_kernels(matrix)
    return matrix.indptr, matrix.indices.view(np.uint32), matrix.data.astype(np.float32, copy=False)


def settled(loss: str, tolerance: float, gap: Any, penalty: Any, total_loss: Any) -> Any:
    """Whether the duality gap is small beside the weights' own length.

    The gap bounds the squared error of the weights. Beside the whole objective it would look
    small too soon under a small C, so the loss counts only enough to stop a zero solution.
    """
    return gap <= tolerance * (np.abs(penalty) + total_loss * (0.05 if loss == "hinge" else 1e-5))


def free_intercept_step(cost: float, smallest_class: float) -> float:
    """The squared constant feature through which an unpenalised intercept is found.

    Small enough not to slow the other weights, large enough to settle in a few passes.
    """
    return 30 / (cost * max(smallest_class, 1e-3))


class SharedMatrix:
    """Local factors, in the forms that the lanes read."""

    def __init__(self, local: Matrix) -> None:
        self.matrix = local
        self.rows = kernel_rows(local)

    def times(self, table: Array, power: int = 0) -> Array:
        """The product with a term-by-lane table, of the values or of their magnitudes' power."""
        out = np.empty((self.matrix.shape[0], table.shape[1]), np.float32)
        products(self.rows, power, table, out, (0,) * table.shape[1])
        return out


@dataclass(frozen=True, eq=False)
class Problem:
    weights: Array
    """Global weights; 0 for a dropped term."""
    norm_weights: Array
    """The weights under which a row's norm is taken."""
    sides: Array
    """Each row's weight in the loss, negative for the negative class."""


@dataclass(frozen=True, eq=False)
class Solution:
    v: Array
    intercepts: Array
    converged: Array


class Lanes:
    """The state of the solver. Solving again, for other costs, starts from where it stands."""

    def __init__(
        self, shared: SharedMatrix, problems: Sequence[Problem], loss: str, power: int
    ) -> None:
        self.shared, self.problems, self.loss, self.power = shared, problems, loss, power
        self.width = 4 if len(problems) <= 4 else LANES
        documents, terms = shared.matrix.shape
        self.v = aligned_zeros(terms, self.width)
        self.g_squared = self._table([problem.weights for problem in problems], 2)
        self.norm_table = self.g_squared
        if power == 1 or (power and any(p.norm_weights is not p.weights for p in problems)):
            self.norm_table = self._table([problem.norm_weights for problem in problems], power)

        self.state = aligned_zeros(documents, kernel.ROW_FIELDS, self.width)
        squared_lengths = shared.times(self.g_squared, 2)
        reuse = squared_lengths if self.norm_table is self.g_squared else None
        scales = self.state[:, kernel.SCALE] = self._scales(shared, reuse)
        self.state[:, kernel.SQUARED_NORM] = squared_lengths * scales * scales
        sides = np.ones((self.width, documents), np.float32)
        sides[: len(problems)] = [problem.sides for problem in problems]
        self.state[:, kernel.WEIGHT] = sides.T
        self.lanes = aligned_zeros(kernel.LANE_FIELDS, self.width)
        self.lanes[[kernel.COST, kernel.BIAS_SQUARE]] = 1

    def solve(self, costs: Sequence[float], tolerance: float) -> Solution:
        """Descend until each lane has `settled`; Newton's method finishes any that do not."""
        short = self._descend(costs, tolerance)
        v = self.v.copy() if len(short) else self.v
        intercepts, converged = self.lanes[kernel.INTERCEPT].copy(), np.ones(self.width, bool)
        solution = Solution(v, intercepts, converged)
        for lane in short:
            from tclf.learning.newton import solve_two_class

            problem, duals = self.problems[lane], self.state[:, kernel.ALPHA, lane].astype(float)
            start = np.append(self.coefficients(solution, lane), intercepts[lane])
            w, converged[lane] = solve_two_class(
                self._features(lane),
                costs[lane] * problem.sides.astype(float),
                self.loss,
                start,
                duals,
            )
            v[:, lane], intercepts[lane] = w[:-1] * problem.weights, w[-1]
        return solution

    def scores(self, solution: Solution, held_out: SharedMatrix) -> Array:
        """Document-by-lane decision values."""
        return held_out.times(solution.v) * self._scales(held_out) + solution.intercepts

    def coefficients(self, solution: Solution, lane: int) -> Array:
        weights = self.problems[lane].weights
        return np.divide(
            solution.v[:, lane], weights, out=np.zeros_like(weights), where=weights != 0
        )

    def _descend(self, costs: Sequence[float], tolerance: float) -> Array:
        """Returns the lanes that have not converged."""
        lanes, used, documents = self.lanes, len(self.problems), len(self.state)
        lanes[kernel.COST, :used], lanes[kernel.RUNNING, :used] = costs, 1
        if self.loss == "log":
            for lane, problem in enumerate(self.problems):
                smallest = min(np.maximum(side * problem.sides, 0).sum() for side in (1, -1))
                lanes[kernel.BIAS_SQUARE, lane] = free_intercept_step(costs[lane], smallest)
        self.state[:, kernel.RESTING] = 0
        visits = np.arange(documents, dtype=np.uint32), np.ones(documents, bool)
        done = 0
        while lanes[kernel.RUNNING].any() and done < MAX_PASSES[self.loss]:
            # The schedule is fixed, so that no lane's path depends on the lanes beside it.
            passes = 1 if done < 3 or self.loss == "log" else 2 + done // 6
            plan, tables = (LOSSES[self.loss], done, passes), (self.v, self.g_squared)
            kernel.sweep(
                self.shared.rows, tables, self.state, lanes, visits, plan, (0,) * self.width
            )
            sums = lanes[[kernel.GAP, kernel.PENALTY, kernel.LOSS]]
            lanes[kernel.RUNNING] *= ~settled(self.loss, tolerance, *sums)
            done += passes
        return np.flatnonzero(lanes[kernel.RUNNING])

    def _features(self, lane: int) -> Matrix:
        """The matrix that one lane has been solving for, written out."""
        local = self.shared.matrix
        scales = np.repeat(self.state[:, kernel.SCALE, lane], np.diff(local.indptr))
        values = local.data.astype(float) * self.problems[lane].weights[local.indices] * scales
        return canonical(csr(values, local.indices, local.indptr, local.shape[1]))

    def _table(self, columns: list[Array], power: int) -> Array:
        table = aligned_zeros(len(columns[0]), self.width)
        table[:, : len(columns)] = np.array(columns).T
        return (np.square if power == 2 else np.abs)(table, out=table)

    def _scales(self, shared: SharedMatrix, sums: Array | None = None) -> Array:
        if not self.power:
            return np.ones(1, np.float32)
        sums = shared.times(self.norm_table, self.power) if sums is None else sums
        norms = np.sqrt(sums) if self.power == 2 else sums
        return 1 / np.where(norms > 0, norms, 1)
