"""Dual coordinate descent on many two-class linear problems at once, one in each lane.

The lanes share a matrix of local factors. A lane sees x = local * g[term] * scale[row], and keeps
v = g * w, so that its margin needs only the shared matrix. See Hsieh et al. (2008) for the hinge
losses, and Shalev-Shwartz and Zhang (2013) for the logistic step.

A feature that many rows share, such as the intercept, makes those rows' steps undo each other. So
such a feature takes only a part of each step at once, its pace, and makes up the rest between
passes. That is the proximal point method in a diagonal metric, and it has the same solution.
"""

from typing import TypeAlias

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels.compiler import inline, kernel
from tclf.kernels.lanes import Rows, exp, fetch_row
from tclf.kernels.rows import entries
from tclf.kernels.vectors import (
    Vector,
    Width,
    bits_of,
    from_bits,
    larger,
    load,
    multiply_add,
    prefetch,
    smaller,
    store,
    zeros,
)

SQUARED_HINGE, HINGE, LOGISTIC = range(3)

# The problems have these vectors. A row's C is POSITIVE or NEGATIVE, by its side. BALANCE is the
# signed sum of the dual variables, and PACE is the intercept's. PASSES is how many it has needed.
POSITIVE, NEGATIVE, INTERCEPT, PACE, BALANCE, PASSES = range(6)
LANE_FIELDS = 6
# Sets of lanes, as bits: those not yet solved, and those of them that move until the next check.
UNSOLVED, MOVING = range(2)

SLACK = 0.2
"""How far beyond the margin a row must be to rest, at first. It shrinks as the weights settle."""
OVERSTATED = 3
"""A gap that is summed while the rows move is about this many times the gap that they leave."""

Features: TypeAlias = tuple[Array, Array, Array, Array, Array]
"""By term, g squared times the pace, and the pace. By row, the scale, lone length and stiffness."""
State: TypeAlias = tuple[Array, Array, Array, Array, Array]
"""v; the first terms' v as the last pass began; the dual variables; the lanes' vectors and sets."""
Examples: TypeAlias = tuple[Array, Array, Array]
"""For each row: its weight, and as bits the lanes where it is positive and where it is awake."""


@inline
def _step(
    loss: int, alpha: Vector, margin: Vector, cost: Vector, stiffness: Vector, slack: float
) -> Vector:
    """The row's best dual variable, its share of the duality gap, its loss, and if it may rest."""
    short = 1 - margin
    error, idle = larger(short, 0), (short < -slack) * (1 - (alpha > 0))
    if loss == SQUARED_HINGE:
        diagonal = 0.5 / cost
        best = larger(alpha + (short - diagonal * alpha) * (1 / (stiffness + diagonal)), 0)
        miss = error - diagonal * alpha
        return best, cost * miss * miss + alpha * (error - short), cost * error * error, idle
    if loss == HINGE:
        best = smaller(larger(alpha + short / stiffness, 0), cost)
        capped = (short > slack) * (1 - (cost > alpha))
        return best, cost * error - alpha * short, cost * error, idle + capped
    held, wanted = alpha / cost, 1 / (1 + exp(margin))
    spread = larger(held, wanted) * (1 - smaller(held, wanted))
    curvature = larger(spread / (1 + larger(held - wanted, wanted - held)), 1e-12)
    move = wanted - held
    best = alpha + cost * move / (1 + cost * stiffness * curvature)
    # `wanted` is a lower bound on the log loss, which errs on the side of stopping late.
    return best, 0.5 * cost * move * move / curvature, cost * wanted, idle * 0


@kernel
def descend(
    rows: Rows,
    features: Features,
    examples: Examples,
    state: State,
    visits: tuple[Array, Array],
    plan: tuple[int, Array, int, float, float],
    width: Width,
) -> None:
    """Some passes. Each either moves the rows that are awake, or checks all rows and moves none.

    A lane is solved once a check finds its duality gap within `tolerance` of its penalty plus a
    share of its loss.
    """
    (indptr, indices, values), (g_squared, paces, scales, lone, stiffness) = rows, features
    (row_weights, positive, awake), (v, anchors, alphas, lanes, sets) = examples, state
    (orders, queue), (loss, checks, first_pass, tolerance, loss_share) = visits, plan
    intercept, balance = load(lanes, INTERCEPT, width), load(lanes, BALANCE, width)
    pace = load(lanes, PACE, width)
    for step in range(len(checks)):
        number, checking = first_pass + step, checks[step]
        moving = 0 if checking else sets[MOVING]
        if not (sets[UNSOLVED] if checking else moving):
            continue
        gap = total_loss = penalty = zeros(width)

        taking_part = from_bits(sets[UNSOLVED] if checking else moving, width)
        store(lanes, PASSES, load(lanes, PASSES, width) + taking_part)

        catching_up = from_bits(moving, width)
        for term in range(len(paces)):
            now, before = load(v, term, width), load(anchors, term, width)
            term_pace = load(paces, term, width)
            lag = (now - before) * (1 - term_pace)
            gap = gap + lag * (lag / larger(2 * term_pace * load(g_squared, term, width), 1e-37))
            store(v, term, now + catching_up * lag)
            store(anchors, term, catching_up * now + (1 - catching_up) * before)
        # The logistic loss has no penalty on its intercept, so its balance must reach zero.
        lag = balance if loss == LOGISTIC else balance - intercept
        gap = gap + lag * lag * (pace if loss == LOGISTIC else zeros(width) + 0.5)
        intercept = intercept + catching_up * pace * lag

        # Every lane meets the rows in the same order, whichever rows the others rest.
        length = 0
        for place in range(len(awake)):
            queue[length] = row = (
                np.uint32(place) if checking else orders[number % len(orders), place]
            )
            length += checking | (awake[row] & moving != 0)
        slack = SLACK / (1 + number)
        soon_needed = v if checking else g_squared
        for place in range(length):
            row, later = queue[place], queue[place + 2]
            fetch_row(rows, later)
            prefetch(alphas, later * len(width))
            prefetch(scales, later * len(width))
            prefetch(lone, later * len(width))
            prefetch(stiffness, later * len(width))
            score = zeros(width)
            for entry in entries(indptr, row):
                term = indices[entry]
                score = score + load(v, term, width) * values[entry]
                prefetch(soon_needed, term * len(width))

            inside = from_bits(positive[row], width)
            alpha, scale, side = load(alphas, row, width), load(scales, row, width), 2 * inside - 1
            cost = inside * load(lanes, POSITIVE, width)
            cost = (cost + (1 - inside) * load(lanes, NEGATIVE, width)) * row_weights[row]
            own = alpha * load(lone, row, width)
            margin = multiply_add(side * scale, score, own + side * intercept)
            best, row_gap, row_loss, rests = _step(
                loss, alpha, margin, cost, load(stiffness, row, width) + pace, slack
            )
            met = sets[UNSOLVED] if checking else awake[row] & moving
            counted = from_bits(met, width)
            gap, total_loss = gap + counted * row_gap, total_loss + counted * row_loss
            penalty = penalty + counted * alpha * (side * scale * score + own)
            awake[row] = (awake[row] | met) & ~(met & bits_of(rests))

            change = side * counted * (best - alpha)
            if moving and bits_of(change):
                store(alphas, row, counted * best + (1 - counted) * alpha)
                balance, intercept = balance + change, intercept + change * pace
                change = change * scale
                for entry in entries(indptr, row):
                    term = indices[entry]
                    reach = load(g_squared, term, width) * values[entry]
                    store(v, term, multiply_add(reach, change, load(v, term, width)))

        allowed = tolerance * (0.5 * larger(penalty, 0 - penalty) + loss_share * total_loss)
        if checking:
            sets[MOVING] = sets[UNSOLVED] = sets[UNSOLVED] & ~bits_of(gap < allowed)
        else:
            sets[MOVING] &= ~bits_of(gap < OVERSTATED * allowed)
    store(lanes, INTERCEPT, intercept)
    store(lanes, BALANCE, balance)


@kernel
def add_lone_terms(
    lone: Rows, g_squared: Array, rows: tuple[Array, Array, Array], v: Array, width: Width
) -> None:
    """Set v for the terms that the passes leave out, from each row's side, scale and dual."""
    (indptr, indices, values), (positive, scales, alphas) = lone, rows
    for row in range(len(positive)):
        side = 2 * from_bits(positive[row], width) - 1
        pull = side * load(alphas, row, width) * load(scales, row, width)
        for entry in entries(indptr, row):
            term = indices[entry]
            store(v, term, load(g_squared, term, width) * values[entry] * pull)
