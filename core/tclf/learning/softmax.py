"""Multinomial logistic regression, with an intercept that is not penalised."""

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.memory import require_memory
from tclf.features.matrices import csr
from tclf.kernels.lanes import LANES, Rows, aligned_zeros
from tclf.kernels.softmax import catch_up, sweep
from tclf.learning.descent import LOSSES, MOST_ROUGH_PASSES, free_intercept_pace, visiting_orders
from tclf.learning.packing import PackedMatrix, paces_of, times

_WIDTH = (0,) * LANES
ROUGH_TOLERANCE = 0.01
"""Looser than for two classes, since this gap is summed while the rows move, and so overstated."""
NEGLIGIBLE_SHARE = 0.3
"""Of the gap that is allowed, how much may be left in rows that are not worth moving."""


class Softmax:
    """The state of the solver. Solving again, for a larger C, starts from where it stands."""

    def __init__(
        self, X: Matrix, held_out: Matrix | None, y: Array, row_weights: Array, usual_cost: float
    ) -> None:
        (documents, terms), self.classes = X.shape, int(y.max()) + 1
        blocks = -(-self.classes // LANES)
        require_memory(
            4 * blocks * LANES * (2 * terms + documents),
            f"Logistic regression on {self.classes:,} classes and {terms:,} terms",
            "Use linear-svm, or keep fewer terms with --features or --min-df.",
        )
        self.matrix = matrix = PackedMatrix(X, held_out, np.ones(terms, bool))
        self.y, self.row_weights, self._cost = y, row_weights, 0.0
        shared = _as_matrix(matrix.shared, matrix.first_lone)
        squares = csr(shared.data**2, shared.indices, shared.indptr, matrix.first_lone)
        self._lone = _as_matrix(matrix.lone, terms - matrix.first_lone)
        self._paces = np.ones(matrix.first_lone, np.float32)
        masses = (squares.T @ row_weights.astype(np.float32))[: matrix.common]
        self._paces[: matrix.common] = paces_of(masses * (LOSSES["log"].curvature * usual_cost))
        self._lone_lengths = self._lone.multiply(self._lone) @ np.ones(self._lone.shape[1], "f4")
        self._stiffness = squares @ self._paces + self._lone_lengths

        self._w = self.w = aligned_zeros(blocks, terms, LANES)
        self._anchors = aligned_zeros(blocks, matrix.common, LANES)
        self._errors = aligned_zeros(documents, blocks * LANES)
        self._intercept, self._balance, self._present, self._scratch = aligned_zeros(
            4, blocks * LANES
        )
        self._present[: self.classes] = 1
        self.intercepts = self._intercept[: self.classes]

    def solve(self, cost: float, rough: bool) -> bool:
        """Sets `w` and `intercepts`, and says whether it came as near as was asked."""
        converged = self._ascend(cost, rough)
        self.w, self.intercepts = self._w, self._intercept[: self.classes].copy()
        for block, table in enumerate(self._w):
            errors = self._errors[:, block * LANES : (block + 1) * LANES]
            pulls = errors * (-cost * self.row_weights[:, None]).astype(np.float32)
            table[self.matrix.first_lone :] = self._lone.T @ pulls
        return converged or rough or self._finish(cost)

    def held_out_scores(self) -> Array:
        """Document-by-class decision values."""
        assert self.matrix.held_out is not None
        blocks = [times(self.matrix.held_out, table) for table in self.w]
        return np.hstack(blocks)[:, : self.classes] + self.intercepts

    def coefficients(self) -> Array:
        """Class-by-term, in the given order of terms."""
        in_order = self.w.take(self.matrix.places, axis=1)
        return in_order.transpose(0, 2, 1).reshape(-1, len(self.matrix.places))[: self.classes]

    def _ascend(self, cost: float, rough: bool) -> bool:
        # Weights are -C x errors, so this keeps them as they were under the last C.
        self._errors *= self._cost / cost
        self._cost, orders = cost, visiting_orders(len(self.y))
        costs = (cost * self.row_weights).astype(np.float32)
        examples = self.y, costs, self._lone_lengths, self._stiffness
        intercept, balance = self._intercept, self._balance
        model = self._w, self._errors, intercept, balance, self._present, self._scratch
        sizes, pace = np.bincount(self.y, self.row_weights), np.zeros_like(intercept)
        stiffness = self._stiffness.mean()
        pace[: self.classes] = [free_intercept_pace(cost, size, stiffness) for size in sizes]
        rules = LOSSES["log"]
        tolerance = ROUGH_TOLERANCE if rough else rules.tolerance
        negligible = 0.0
        for number in range(MOST_ROUGH_PASSES if rough else rules.most_passes):
            lag = catch_up(self._w, self._anchors, self._paces, _WIDTH)
            intercept += pace * balance
            order = orders[number % len(orders)]
            gap, penalty, loss = sweep(
                self.matrix.shared, order, examples, model, (self._paces, pace), negligible, _WIDTH
            )
            gap += lag + float(pace @ balance**2)
            if gap <= tolerance * (abs(penalty) + rules.loss_share * loss):
                return True
            negligible = NEGLIGIBLE_SHARE * tolerance * abs(penalty) / len(order)
        return False

    def _finish(self, cost: float) -> bool:
        from tclf.learning.newton import solve_softmax

        start = np.vstack([self.coefficients().T, self.intercepts])
        solved, converged = solve_softmax(self.matrix.local, self.y, cost * self.row_weights, start)
        self.w, self.intercepts = aligned_zeros(*self._w.shape), solved[-1]
        for number, column in enumerate(solved[self.matrix.columns].T):
            self.w[number // LANES, :, number % LANES] = column
        return converged


def _as_matrix(rows: Rows, columns: int) -> Matrix:
    indptr, indices, values = rows
    return csr(values, indices.view(np.int32), indptr, columns)
