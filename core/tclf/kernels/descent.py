"""Dual coordinate descent on many two-class linear problems at once, one in each lane.

The lanes share a matrix of local factors. A lane sees x = local * g[term] * scale[row], and keeps
v = g * w, so that its margin needs only the shared matrix. See Hsieh et al. (2008) for the hinge
losses, and Shalev-Shwartz and Zhang (2013) for the logistic step.
"""

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels.compiler import inline, kernel
from tclf.kernels.lanes import Rows, exp, fetch_row, gather, shuffle
from tclf.kernels.rows import entries
from tclf.kernels.vectors import (
    Vector,
    Width,
    any_lane,
    larger,
    load,
    multiply_add,
    prefetch,
    smaller,
    store,
    zeros,
)

SQUARED_HINGE, HINGE, LOGISTIC = range(3)

# Each row has these vectors. WEIGHT is its class's weight, signed by its side. RESTING is 1 where
# the row is far from mattering, and is passed over until the next full sweep.
ALPHA, WEIGHT, SCALE, SQUARED_NORM, RESTING = range(5)
ROW_FIELDS = 5
# And the problems have these. The intercept is the weight of a constant feature, BIAS_SQUARE being
# its square, and BALANCE is the signed sum of the dual variables. The duality GAP, the LOSS and
# the PENALTY, half the squared length of w, are summed as the last pass meets the rows.
COST, RUNNING, INTERCEPT, BIAS_SQUARE, BALANCE, GAP, LOSS, PENALTY = range(8)
LANE_FIELDS = 8


@inline
def _step(
    loss: int, alpha: Vector, margin: Vector, cost: Vector, norm: Vector, slack: float
) -> Vector:
    """The row's best dual variable, its share of the duality gap, its loss, and if it may rest."""
    short = 1 - margin
    idle = (short < -slack) * (1 - (alpha > 0))
    if loss == SQUARED_HINGE:
        diagonal, error = 0.5 / cost, larger(short, 0)
        best = larger(alpha + (short - diagonal * alpha) / (norm + diagonal), 0)
        miss = error - diagonal * alpha
        return best, cost * miss * miss + alpha * (error - short), cost * error * error, idle
    if loss == HINGE:
        best = smaller(larger(alpha + short / norm, 0), cost)
        penalty, capped = cost * larger(short, 0), (short > slack) * (1 - (cost > alpha))
        return best, penalty - alpha * short, penalty, idle + capped
    held, wanted = alpha / cost, 1 / (1 + exp(margin))
    spread = larger(held, wanted) * (1 - smaller(held, wanted))
    curvature = larger(spread / (1 + larger(held - wanted, wanted - held)), 1e-12)
    move = wanted - held
    best = alpha + cost * move / (1 + cost * norm * curvature)
    # `wanted` is a lower bound on the log loss, which errs on the side of stopping late.
    return best, 0.5 * cost * move * move / curvature, cost * wanted, idle * 0


@kernel
def sweep(
    rows: Rows,
    tables: tuple[Array, Array],
    state: Array,
    lanes: Array,
    visits: tuple[Array, Array],
    plan: tuple[int, int, int],
    width: Width,
) -> None:
    """Some passes over the rows that are awake, and then one over all of them."""
    (indptr, indices, values), (v, g_squared), (order, awake) = rows, tables, visits
    loss, first_pass, passes = plan
    lane_cost, running = load(lanes, COST, width), load(lanes, RUNNING, width)
    intercept, balance = load(lanes, INTERCEPT, width), load(lanes, BALANCE, width)
    bias_square = load(lanes, BIAS_SQUARE, width)
    gap = total_loss = penalty = zeros(width)
    queue = np.zeros(len(order) + 2, np.uint32)
    for number in range(passes):
        partial = number < passes - 1
        # As the weights settle, a row need be less far from the margin to rest.
        slack = 0.15 / (1 + first_pass + number)
        # Every lane meets the rows in the same order, whichever rows the others rest.
        shuffle(order, first_pass + number)
        length = 0
        for row in order:
            queue[length] = row
            length += awake[row] or not partial
        gap = total_loss = penalty = zeros(width)
        for place in range(length):
            row, later = queue[place], queue[place + 2]
            fetch_row(rows, later)
            for field in range(ROW_FIELDS):
                prefetch(state, (later * ROW_FIELDS + field) * len(width))

            at = row * ROW_FIELDS
            alpha, scale = load(state, at + ALPHA, width), load(state, at + SCALE, width)
            weight = load(state, at + WEIGHT, width)
            side = 2 * (weight > 0) - 1
            score = scale * gather(rows, row, v, width)
            margin = side * (score + intercept)
            norm = load(state, at + SQUARED_NORM, width) + bias_square
            best, row_gap, row_loss, rests = _step(
                loss, alpha, margin, side * weight * lane_cost, norm, slack
            )
            gap, total_loss = gap + row_gap, total_loss + row_loss
            penalty = penalty + 0.5 * alpha * side * score

            rested = load(state, at + RESTING, width) * int(partial)
            rests = larger(rests, rested)
            store(state, at + RESTING, rests)
            awake[row] = any_lane(running * (1 - rests))
            moving = running * (1 - rested)
            change = side * moving * (best - alpha)
            if any_lane(change):
                store(state, at + ALPHA, moving * best + (1 - moving) * alpha)
                balance = balance + change
                intercept = intercept + change * bias_square
                change = change * scale
                for entry in entries(indptr, row):
                    term = indices[entry]
                    step = load(g_squared, term, width) * values[entry]
                    store(v, term, multiply_add(step, change, load(v, term, width)))
        if loss == LOGISTIC:
            # Its intercept is not penalised: a multiplier step drives the balance to zero.
            intercept = intercept + running * bias_square * balance
            gap = gap + bias_square * balance * balance
    store(lanes, INTERCEPT, intercept)
    store(lanes, BALANCE, balance)
    store(lanes, GAP, gap)
    store(lanes, LOSS, total_loss)
    store(lanes, PENALTY, penalty)
