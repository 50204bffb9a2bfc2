"""Solving up to 16 two-class linear problems together, over one matrix of local factors."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.clock import Stopwatch
from tclf.kernels import descent as kernel
from tclf.kernels.lanes import aligned_zeros
from tclf.learning.packing import LaneFeatures, times


class LossRules(NamedTuple):
    """A fit ends when its duality gap is within a tolerance of its penalty and a share of its loss.

    The gap bounds the squared error of the weights. Beside the whole objective it would look small
    too soon under a small C, so the loss counts only enough to stop a zero solution.
    """

    code: int
    tolerance: float
    rough_tolerance: float
    """For fits that only rank candidates, or are blended."""
    loss_share: float
    most_passes: int
    """A problem that needs more is ill-conditioned, and Newton's method finishes it sooner."""
    curvature: float
    """About how sharply the loss of a row near the boundary bends, for each unit of C."""


LOSSES = {
    "squared-hinge": LossRules(kernel.SQUARED_HINGE, 2e-4, 0.01, 1e-5, 240, 2.0),
    "hinge": LossRules(kernel.HINGE, 5e-4, 0.02, 0.05, 720, 2.0),
    "log": LossRules(kernel.LOGISTIC, 5e-6, 0.003, 1e-5, 100, 0.04),
}
MOST_ROUGH_PASSES = 60
"""A rough fit stops here, converged or not."""
INTERCEPT_SHARE = 0.1
"""The intercept's pace, as a share of how far a row's score moves without it."""
FREE_INTERCEPT_SHARE, FREE_INTERCEPT_BEND = 0.03, 10
ENTRIES_PER_CALL = 1 << 28
"""Ctrl-C is heard between calls of the kernel, which this keeps to about a second."""
ORDERS = 8


@lru_cache(maxsize=4)
def visiting_orders(documents: int) -> Array:
    """Shuffles of the rows, for the passes to take in turn."""
    random = np.random.RandomState(0)
    orders = np.tile(np.arange(documents, dtype=np.uint32), (ORDERS, 1))
    for order in orders:
        random.shuffle(order)
    return orders


def _schedule(passes: int) -> Array:
    """Which passes are checks. It is fixed, so that no lane's path depends on those beside it."""
    checks, number = np.zeros(passes, bool), 4
    while number < passes:
        checks[number] = True
        number += 5 + number // 8
    checks[-1] = True
    return checks


def free_intercept_pace(cost: float, class_size: float, usual_stiffness: float) -> float:
    """Small enough not to slow the other weights, large enough to settle in a few passes.

    The loss bends with C and the class's size, until the terms can stand in for the intercept.
    """
    by_loss = FREE_INTERCEPT_BEND / (cost * max(class_size, 1e-3))
    return max(by_loss, FREE_INTERCEPT_SHARE * float(usual_stiffness))


class Lanes:
    """The state of the solver. Solving again, for other costs, starts from where it stands.

    Each lane sets the rows of its `members` against the rest. Its pair of `side_weights` is what
    those, and the rest, weigh in the loss.
    """

    def __init__(
        self,
        features: LaneFeatures,
        members: Sequence[Array],
        side_weights: Array,
        row_weights: Array,
        loss: str,
    ) -> None:
        self.features, self.members, self.loss = features, members, loss
        self.side_weights = side_weights
        self.row_weights = row_weights.astype(np.float32, copy=False)
        documents, width = len(row_weights), features.width
        self._positive = np.zeros(documents, np.uint16)
        for lane, rows in enumerate(members):
            self._positive[rows] |= 1 << lane
        self._v = aligned_zeros(len(features.g_squared), width)
        self._anchors = aligned_zeros(len(features.paces), width)
        self._alphas = aligned_zeros(documents, width)
        self._lanes = aligned_zeros(kernel.LANE_FIELDS, width)
        self._lanes[[kernel.POSITIVE, kernel.NEGATIVE, kernel.PACE]] = 1
        # Starting on the larger side lets most of its rows rest from the first pass.
        shares = np.array([len(rows) for rows in members]) / documents
        self._lanes[kernel.INTERCEPT, : len(members)] = 2 * shares - 1
        self.v, self.intercepts = self._v, self._lanes[kernel.INTERCEPT]
        self.seconds = np.zeros(len(members))
        """How long the last solve would have taken if all its lanes were like each one."""

    def solve(self, costs: Sequence[float], rough: bool) -> Array:
        """Sets `v` and `intercepts`, and says whether each lane came as near as was asked."""
        watch = Stopwatch()
        unsolved = self._descend(costs, rough)
        passes = self._lanes[kernel.PASSES, : len(costs)]
        self.seconds = watch.lap() * passes / passes.max()
        self.v, self.intercepts = self._v, self._lanes[kernel.INTERCEPT].copy()
        converged = np.ones(len(costs), bool)
        if unsolved and not rough:
            self.v = self._v.copy()
            for lane in unsolved:
                converged[lane] = self._finish(lane, costs[lane])
                self.seconds[lane] += len(costs) * watch.lap()
        return converged

    def held_out_scores(self) -> Array:
        """Lane-by-document decision values."""
        assert self.features.matrix.held_out is not None
        scores = times(self.features.matrix.held_out, self.v)
        scores *= self.features.held_out_scales
        scores += self.intercepts
        return scores.T

    def coefficients(self, lane: int) -> Array:
        """Over the packed columns."""
        weights = self.features.weights[lane]
        return np.divide(self.v[:, lane], weights, out=np.zeros_like(weights), where=weights != 0)

    def _descend(self, costs: Sequence[float], rough: bool) -> list[int]:
        """Returns the lanes that have not converged."""
        features, documents, used = self.features, len(self.row_weights), len(costs)
        self._set_costs(np.array(costs))
        sets = np.full(2, (1 << used) - 1, np.int64)
        awake = np.full(documents, (1 << used) - 1, np.uint16)
        rules = LOSSES[self.loss]
        tolerance = rules.rough_tolerance if rough else rules.tolerance
        checks = _schedule(MOST_ROUGH_PASSES if rough else rules.most_passes)
        at_once = ENTRIES_PER_CALL // (features.matrix.local.nnz + documents) + 1
        by_row = features.scales, features.lone, features.stiffness
        for first in range(0, len(checks), at_once):
            passes = checks[first : first + at_once]
            kernel.descend(
                features.matrix.shared,
                (features.g_squared, features.paces, *by_row),
                (self.row_weights, self._positive, awake),
                (self._v, self._anchors, self._alphas, self._lanes, sets),
                (visiting_orders(documents), np.zeros(documents + 2, np.uint32)),
                (rules.code, passes, first, tolerance, rules.loss_share),
                (0,) * features.width,
            )
            if not sets[kernel.UNSOLVED]:
                break
        lone = slice(features.matrix.first_lone, None)
        kernel.add_lone_terms(
            features.matrix.lone,
            features.g_squared[lone],
            (self._positive, features.scales, self._alphas),
            self._v[lone],
            (0,) * features.width,
        )
        return [lane for lane in range(used) if sets[kernel.UNSOLVED] >> lane & 1]

    def _set_costs(self, costs: Array) -> None:
        lanes = self._lanes[:, : len(costs)]
        lanes[kernel.PASSES] = 0
        lanes[[kernel.POSITIVE, kernel.NEGATIVE]] = costs * self.side_weights.T
        if self.loss != "log":
            stiffness = self.features.usual_stiffness[: len(costs)] + 0.5 / (
                costs * self.row_weights.mean()
            )
            lanes[kernel.PACE] = np.minimum(INTERCEPT_SHARE * stiffness, 1)
            return
        total = self.row_weights.sum(dtype=float)
        for lane, (positive, negative) in enumerate(self.side_weights):
            inside = self.row_weights[self.members[lane]].sum(dtype=float)
            smallest = min(inside * positive, (total - inside) * negative)
            stiffness = self.features.usual_stiffness[lane]
            lanes[kernel.PACE, lane] = free_intercept_pace(costs[lane], smallest, stiffness)

    def _finish(self, lane: int, cost: float) -> bool:
        """By Newton's method, which is imported only now since SciPy's part of it loads slowly."""
        from tclf.learning.newton import solve_two_class

        positive, negative = self.side_weights[lane]
        signed = np.full(len(self.row_weights), -negative, float)
        signed[self.members[lane]] = positive
        w, converged = solve_two_class(
            self.features.written_out(lane),
            cost * signed * self.row_weights,
            self.loss,
            np.append(self.coefficients(lane), self.intercepts[lane]),
            self._alphas[:, lane].astype(float),
        )
        self.v[:, lane], self.intercepts[lane] = w[:-1] * self.features.weights[lane], w[-1]
        return converged
