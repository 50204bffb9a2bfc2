"""Multinomial logistic regression, with an intercept that is not penalised."""

from collections.abc import Iterator, Sequence

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.memory import require_memory
from tclf.kernels.lanes import LANES, aligned_zeros, kernel_rows
from tclf.kernels.rows import row_norms
from tclf.kernels.softmax import sweep
from tclf.learning.descent import (
    LOSS_SHARE,
    MAX_PASSES,
    free_intercept_pace,
    visiting_orders,
)


def softmax_path(
    X: Matrix, y: Array, row_weights: Array, costs: Sequence[float], tolerance: float
) -> Iterator[tuple[Array, Array, bool]]:
    """For each C in rising order: class-by-term weights, intercepts, and whether it converged."""
    (documents, terms), classes = X.shape, int(y.max()) + 1
    blocks = -(-classes // LANES)
    require_memory(
        4 * blocks * LANES * (2 * terms + documents),
        f"Logistic regression on {classes:,} classes and {terms:,} terms",
        "Use linear-svm, or keep fewer terms with --features or --min-df.",
    )
    w, held = aligned_zeros(blocks, terms, LANES), aligned_zeros(documents, blocks * LANES)
    intercept, balance, present = aligned_zeros(3, blocks * LANES)
    present[:classes] = 1
    rows, orders = kernel_rows(X), visiting_orders(documents)
    squared_norms = row_norms(X.indptr, X.indices, X.data, np.ones(terms), 2) ** 2
    smallest, previous = np.bincount(y, row_weights).min(), 0.0
    for cost in costs:
        # Weights are C x (truth - held), so this shift keeps them as they were under the last C.
        held *= previous / cost
        held[np.arange(documents), y] += 1 - previous / cost
        examples, model = (
            (y, cost * row_weights, squared_norms),
            (w, held, intercept, balance, present),
        )
        bias_square, previous, converged = free_intercept_pace(cost, smallest), cost, False
        for number in range(MAX_PASSES["log"]):
            gap, loss = sweep(
                rows, orders[number % len(orders)], examples, model, bias_square, (0,) * LANES
            )
            intercept += bias_square * balance
            gap += bias_square * float(balance @ balance)
            if converged := gap <= tolerance * (np.vdot(w, w) / 2 + LOSS_SHARE["log"] * loss):
                break
        coef = w.transpose(0, 2, 1).reshape(-1, terms)[:classes]
        if converged:
            yield coef.copy(), intercept[:classes].copy(), True
        else:
            from tclf.learning.newton import solve_softmax

            start = np.vstack([coef.T, intercept[:classes]])
            solved, converged = solve_softmax(X, y, cost * row_weights, start)
            yield solved[:-1].T, solved[-1], converged
