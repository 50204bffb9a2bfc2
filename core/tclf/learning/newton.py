"""Newton's method, for the ill-conditioned problems on which coordinate descent crawls.

These come from unnormalised weights or a very large C. Each function starts from the given
weights (a row for each term, then one for the intercept), and says whether it converged.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, log_softmax

from tclf.base.arrays import Array, Matrix

Loss: TypeAlias = Callable[[Array], tuple[float, Array, Array, Array | None]]
"""From scores to the loss, its gradient, and its Hessian as diag(h) - rank_one rank_one' by row."""

MAX_STEPS = 200
MAX_MULTIPLIER_STEPS = 25
TOLERANCE = 1e-4
LOG_TOLERANCE = 5e-6
"""The log loss is flat, so the same gap would leave its weights further off."""


def solve_two_class(
    X: Matrix, costs: Array, loss: str, start: Array, duals: Array
) -> tuple[Array, bool]:
    """`costs` has each row's C, negative for the negative class."""
    X, side, cost = _with_constant(X), np.sign(costs)[:, None], np.abs(costs)[:, None]

    def squared_hinge(scores: Array) -> tuple[float, Array, Array, None]:
        error = np.maximum(1 - side * scores, 0)
        return (cost * error**2).sum(), -2 * side * cost * error, 2 * cost * (error > 0), None

    def logistic(scores: Array) -> tuple[float, Array, Array, None]:
        wrong, value = expit(-side * scores), (cost * np.logaddexp(0, -side * scores)).sum()
        return value, -side * cost * wrong, cost * wrong * (1 - wrong), None

    if loss == "hinge":
        w, converged = _solve_hinge(X, side, cost, start[:, None], duals[:, None])
    else:
        function = logistic if loss == "log" else squared_hinge
        w, converged = _minimise(X, function, start[:, None], free_intercept=loss == "log")
    return w[:, 0], converged


def solve_softmax(X: Matrix, y: Array, costs: Array, start: Array) -> tuple[Array, bool]:
    rows, cost = np.arange(len(y)), costs[:, None]

    def cross_entropy(scores: Array) -> tuple[float, Array, Array, Array]:
        logs = log_softmax(scores, axis=1)
        chances = np.exp(logs)
        gradient = cost * chances
        gradient[rows, y] -= costs
        return -costs @ logs[rows, y], gradient, cost * chances, np.sqrt(cost) * chances

    return _minimise(_with_constant(X), cross_entropy, start, free_intercept=True)


def _solve_hinge(X: Matrix, side: Array, cost: Array, w: Array, alpha: Array) -> tuple[Array, bool]:
    """The method of multipliers: Newton's method on ever sharper roundings of the hinge."""
    sharpness = cost

    def rounded_hinge(scores: Array) -> tuple[float, Array, Array, None]:
        short = 1 - side * scores
        best = np.clip(alpha + sharpness * short, 0, cost)
        value = (best * short - (best - alpha) ** 2 / (2 * sharpness)).sum()
        return value, -side * best, sharpness * ((best > 0) & (best < cost)), None

    for _ in range(MAX_MULTIPLIER_STEPS):
        w, solved = _minimise(X, rounded_hinge, w, free_intercept=False)
        scores = X @ w
        alpha = np.abs(rounded_hinge(scores)[1])
        primal = (w**2).sum() / 2 + (cost * np.maximum(1 - side * scores, 0)).sum()
        dual = alpha.sum() - ((X.T @ (side * alpha)) ** 2).sum() / 2
        if not solved or primal - dual <= 5 * TOLERANCE * primal:
            return w, solved
        sharpness = 2 * sharpness
    return w, False


def _with_constant(X: Matrix) -> Matrix:
    return sparse.hstack([X, np.ones((X.shape[0], 1))], format="csr", dtype=float)


def _minimise(X: Matrix, loss: Loss, w: Array, free_intercept: bool) -> tuple[Array, bool]:
    penalty = np.ones((len(w), 1))
    penalty[-1] = not free_intercept
    squares, w = X.power(2).T, np.nan_to_num(w.astype(float), posinf=0, neginf=0)
    scores, tolerance = X @ w, LOG_TOLERANCE if free_intercept else TOLERANCE
    for _ in range(MAX_STEPS):
        value, slopes, diagonal, rank_one = loss(scores)
        objective, gradient = value + (penalty * w**2).sum() / 2, penalty * w + X.T @ slopes
        # The penalty makes the objective strongly convex, so this bounds what is left to gain.
        if (gradient**2).sum() / 2 <= tolerance * abs(objective):
            return w, True
        step = _direction(X, gradient, penalty, diagonal, rank_one, squares @ diagonal)
        moved, length = X @ step, 1.0
        while length > 1e-12:
            reached = (
                loss(scores + length * moved)[0] + (penalty * (w + length * step) ** 2).sum() / 2
            )
            if reached <= objective + 0.01 * length * (gradient * step).sum():
                break
            length /= 2
        w, scores = w + length * step, scores + length * moved
    return w, False


def _direction(
    X: Matrix,
    gradient: Array,
    penalty: Array,
    diagonal: Array,
    rank_one: Array | None,
    spread: Array,
) -> Array:
    """The Newton step, roughly, by conjugate gradients on the rows that have any curvature."""
    curved = diagonal.any(1)
    X, diagonal, shape = X[curved], diagonal[curved], gradient.shape
    transposed, outer = X.T, None if rank_one is None else rank_one[curved]

    def hessian(flat: Array) -> Array:
        direction = flat.reshape(shape)
        scores = X @ direction
        bent = diagonal * scores
        if outer is not None:
            bent -= outer * (outer * scores).sum(1, keepdims=True)
        return ((penalty + 1e-9) * direction + transposed @ bent).ravel()

    # The full diagonal is a poor preconditioner for text; a share of it is liblinear's remedy.
    scales, size = 1 + 0.01 * spread.ravel(), (gradient.size, gradient.size)
    step, _ = cg(
        LinearOperator(size, hessian, dtype=float),
        -gradient.ravel(),
        rtol=0.1,
        maxiter=500,
        M=LinearOperator(size, lambda flat: flat / scales, dtype=float),
    )
    return step.reshape(shape)
