"""Drawing each text's scores towards those of its near neighbours, as in label spreading."""

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.learning.heads import MOST_EXACT, anchored

NEIGHBOURS = 10
PULL, POWER = 0.6, 4
"""A neighbour counts as PULL * similarity ** POWER of the text itself, so only near ones matter."""
ROUNDS = 5
_ROWS_AT_ONCE = 1024


def neighbour_weights(vectors: Array) -> Matrix:
    """Text-by-text. A large corpus is searched in parts, so that the work grows with its size."""
    size = len(vectors)
    parts, links = -(-size // MOST_EXACT), []
    for first in range(parts):
        members = np.arange(first, size, parts)
        head = anchored(vectors[members], 0, vectors[members])
        wanted = min(NEIGHBOURS + 1, len(members))  # The nearest is the text itself.
        for start in range(0, len(members), _ROWS_AT_ONCE):
            rows = members[start : start + _ROWS_AT_ONCE]
            similarities = head.similarities(head.points(vectors[rows]))
            nearest = np.argpartition(similarities, -wanted, 1)[:, -wanted:]
            pulls = PULL * np.take_along_axis(similarities, nearest, 1) ** POWER
            links.append((pulls.ravel(), rows.repeat(wanted), members[nearest].ravel()))
    pulls, texts, neighbours = map(np.concatenate, zip(*links, strict=True))
    return sparse.csr_matrix((pulls * (texts != neighbours), (texts, neighbours)), (size, size))


def smoothed(values: Array, weights: Matrix) -> Array:
    """`values` is text-by-class."""
    totals, result = 1 + np.asarray(weights.sum(1)), values
    for _ in range(ROUNDS):
        result = (values + weights @ result) / totals
    return result
