"""Dual coordinate ascent for multinomial logistic regression, with the classes in the lanes."""

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels.compiler import allocating_kernel
from tclf.kernels.lanes import Rows, exp, fetch_row, gather
from tclf.kernels.rows import entries
from tclf.kernels.vectors import Width, larger, load, multiply_add, store, zeros


@allocating_kernel
def sweep(
    rows: Rows,
    order: Array,
    examples: tuple[Array, Array, Array],
    model: tuple[Array, Array, Array, Array, Array],
    bias_square: float,
    width: Width,
) -> tuple[float, float]:
    """One pass. Returns the duality gap and the log loss, each summed as the rows were met.

    `w` is block-by-term-by-lane. `held` is the dual variable: each row's class probabilities.
    `present` is 0 in the lanes that only pad the last block.
    """
    indptr, indices, values = rows
    labels, costs, squared_norms = examples
    w, held, intercept, balance, present = model
    blocks, scratch = len(w), np.empty(len(intercept), np.float32)
    sums = np.empty((2, len(width)), np.float32)
    gap = loss = 0.0
    for place, row in enumerate(order):
        fetch_row(rows, order[min(place + 2, len(order) - 1)])
        for block in range(blocks):
            score = gather(rows, row, w[block], width) + load(intercept, block, width)
            store(scratch, block, score - 1e30 * (1 - load(present, block, width)))
        top = scratch[0]
        for value in scratch:
            top = max(top, value)
        own, total = scratch[labels[row]] - top, zeros(width)
        for block in range(blocks):
            odds = exp(load(scratch, block, width) - top) * load(present, block, width)
            store(scratch, block, odds)
            total = total + odds
        store(sums, 0, total)
        partition = sums[0].sum()
        loss += costs[row] * (np.log(partition) - own)

        distance, divergence = zeros(width), zeros(width)
        for block in range(blocks):
            wanted = load(scratch, block, width) / partition
            now = load(held, row * blocks + block, width)
            move = wanted - now
            store(scratch, block, move)
            distance = distance + move * move
            divergence = divergence + move * move / larger(larger(wanted, now), 1e-12)
        store(sums, 0, distance)
        store(sums, 1, divergence)
        row_gap = sums[1].sum()
        gap += 0.5 * costs[row] * row_gap
        curvature = sums[0].sum() / max(row_gap, 1e-30)
        share = 1 / (1 + costs[row] * (squared_norms[row] + bias_square) * curvature)

        for block in range(blocks):
            move, at, table = load(scratch, block, width) * share, row * blocks + block, w[block]
            store(held, at, load(held, at, width) + move)
            change = move * -costs[row]
            store(balance, block, load(balance, block, width) + change)
            store(intercept, block, load(intercept, block, width) + change * bias_square)
            for entry in entries(indptr, row):
                term = indices[entry]
                store(table, term, multiply_add(change, values[entry], load(table, term, width)))
    return gap, loss
