"""Dual coordinate ascent for multinomial logistic regression, with the classes in the lanes."""

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels.compiler import kernel
from tclf.kernels.lanes import Rows, exp, fetch_row, gather
from tclf.kernels.rows import entries
from tclf.kernels.vectors import (
    Width,
    from_bits,
    lane_max,
    lane_sum,
    larger,
    load,
    multiply_add,
    store,
    zeros,
)

_HUGE = 1e30
"""Stands for infinity, which would give NaN when it is multiplied by 0."""


@kernel
def sweep(
    rows: Rows,
    order: Array,
    examples: tuple[Array, Array, Array, Array],
    model: tuple[Array, Array, Array, Array, Array, Array],
    paces: tuple[Array, Array],
    negligible: float,
    width: Width,
) -> tuple[float, float, float]:
    """One pass. Returns the duality gap, the penalty and the loss, summed as the rows were met.

    `w` is block-by-term-by-lane. `errors` is the dual variable: each row's class probabilities,
    less 1 for its own class, which keeps it exact as it nears zero. `present` is 0 in the lanes
    that only pad the last block. See `descent` for lone terms, stiffness and paces.
    A row whose gap is `negligible` is not moved.
    """
    (indptr, indices, values), (labels, costs, lone, stiffness) = rows, examples
    (w, errors, intercept, balance, present, scratch), (term_paces, class_paces) = model, paces
    blocks, gap, penalty, loss = len(w), 0.0, 0.0, 0.0
    for place in range(len(order)):
        row = order[place]
        fetch_row(rows, order[place + 2 if place + 2 < len(order) else 0])
        cost, first, label = costs[row], row * blocks, np.int64(labels[row])
        own_block, own_lane = label // len(width), from_bits(1 << label % len(width), width)

        top, pull = zeros(width) - _HUGE, zeros(width)
        for block in range(blocks):
            error = load(errors, first + block, width)
            score = gather(rows, row, w[block], width) - error * (cost * lone[row])
            pull = pull - error * score
            score = (
                score + load(intercept, block, width) - _HUGE * (1 - load(present, block, width))
            )
            store(scratch, block, score)
            top = larger(top, score)
        highest, own_odds, other_odds = lane_max(top), zeros(width), zeros(width)
        for block in range(blocks):
            own = own_lane * (block == own_block)
            odds = exp(load(scratch, block, width) - highest) * load(present, block, width)
            store(scratch, block, odds * (1 - own))
            own_odds, other_odds = own_odds + odds * own, other_odds + odds * (1 - own)
        others = lane_sum(other_odds)
        partition = others + lane_sum(own_odds)

        distance, divergence = zeros(width), zeros(width)
        for block in range(blocks):
            own, error = own_lane * (block == own_block), load(errors, first + block, width)
            wanted = (load(scratch, block, width) - own * others) * (1 / partition)
            move = wanted - error
            store(scratch, block, move)
            distance = distance + move * move * (load(class_paces, block, width) + stiffness[row])
            divergence = divergence + move * move / larger(larger(wanted, error) + own, 1e-12)
        row_gap = lane_sum(divergence)
        gap += 0.5 * cost * row_gap
        penalty += 0.5 * cost * lane_sum(pull)
        loss += cost * others / partition  # A lower bound on the log loss.
        if 0.5 * cost * row_gap < negligible:
            continue
        curvature = lane_sum(distance) / (row_gap + 1e-30)
        share = 1 / (1 + cost * curvature)

        for block in range(blocks):
            move, table = load(scratch, block, width) * share, w[block]
            store(errors, first + block, load(errors, first + block, width) + move)
            change = move * -cost
            store(balance, block, load(balance, block, width) + change)
            pace = load(class_paces, block, width)
            store(intercept, block, load(intercept, block, width) + change * pace)
            for entry in entries(indptr, row):
                term = indices[entry]
                reach = values[entry] * term_paces[term]
                store(table, term, multiply_add(change, reach, load(table, term, width)))
    return gap, penalty, loss


@kernel
def catch_up(w: Array, anchors: Array, paces: Array, width: Width) -> float:
    """Move the first terms on by what they held back in the last pass. Returns its duality gap."""
    gap = zeros(width)
    for block in range(len(w)):
        table, anchor = w[block], anchors[block]
        for term in range(len(anchor)):
            now = load(table, term, width)
            lag = (now - load(anchor, term, width)) * (1 - paces[term])
            gap = gap + lag * lag * (0.5 / (paces[term] * paces[term]))
            store(table, term, now + lag)
            store(anchor, term, now)
    return float(lane_sum(gap))
