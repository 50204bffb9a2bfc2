"""Learning class scores from an encoder's vectors, by kernel ridge regression."""

from dataclasses import replace

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.runtime.meaning import RADIUS, Head

RIDGE = 0.2
MOST_EXACT = 10_240
"""Up to this many texts, each is an anchor. The work grows with the cube of their number."""
DRAWN_ANCHORS = 4096
"""Beyond that, so many are drawn, and every text still counts in their weights (Nyström)."""
_ROWS_AT_ONCE = 2048
_LEAST_WEIGHT = 1e-9
_JITTER = 1e-3
"""Equal anchors would otherwise leave their weights undecided."""


def anchor_rows(texts: int) -> Array:
    if texts <= MOST_EXACT:
        return np.arange(texts)
    return np.sort(np.random.RandomState(0).permutation(texts)[:DRAWN_ANCHORS])


def centre_and_spread(vectors: Array) -> tuple[Array, float]:
    """The mean of text-by-dimension vectors, and their root-mean-square distance from it, or 1."""
    centre = vectors.mean(0, dtype=np.float64).astype(np.float32)
    squares = np.square(vectors - centre).sum(dtype=np.float64)
    return centre, float(np.sqrt(squares / len(vectors))) or 1.0


def fit_head(vectors: Array, labels: Labels, facet: int) -> Head:
    head = anchored(vectors, facet, vectors[anchor_rows(len(vectors))])
    if len(head.anchors) == len(vectors):
        system, moments = head.similarities(head.points(vectors)), _targets(labels, slice(None))
        system[np.diag_indices_from(system)] += RIDGE / _weights(labels)
    else:
        system, moments = _normal_equations(head, vectors, labels)
    from scipy.linalg import cho_factor, cho_solve

    # It is symmetric, and LAPACK works on the transpose in place.
    factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
    weights = cho_solve(factor, moments, check_finite=False)
    return replace(head, weights=np.ascontiguousarray(weights, np.float32))


def names_head(vectors: Array, names: Array) -> Head:
    """A class's score is the similarity of the text to its name. `names` are their vectors."""
    return replace(anchored(vectors, 0, names), weights=np.eye(len(names), dtype=np.float32))


def anchored(vectors: Array, facet: int, anchors: Array) -> Head:
    """A head with no weights yet, on the centre and scale of the training texts' `vectors`."""
    (centre, spread), nothing = centre_and_spread(vectors[:, facet]), np.zeros((0, 0), np.float32)
    head = Head(facet, centre, RADIUS / spread, nothing, nothing)
    points = head.points(anchors)
    is_small = np.abs(points).max() <= np.iinfo(np.int8).max
    return replace(head, anchors=points.astype(np.int8 if is_small else np.int16))


def _weights(labels: Labels) -> Array:
    if labels.weights is None:
        return np.ones(len(labels))
    return np.asarray(np.maximum(labels.weights, _LEAST_WEIGHT))


def _targets(labels: Labels, rows: slice) -> Array:
    """A small class's marks are larger, since the ridge shrinks its scores the most."""
    shares = np.maximum(labels.sizes, 1) / len(labels)
    return np.asarray((labels.indicator[rows].toarray() - shares) / np.sqrt(shares), np.float32)


def _normal_equations(head: Head, vectors: Array, labels: Labels) -> tuple[Array, Array]:
    system = RIDGE * head.similarities(head.anchors.astype(np.float32)).astype(np.float64)
    system[np.diag_indices_from(system)] += _JITTER
    moments = np.zeros((len(head.anchors), len(labels.names)))
    roots = np.sqrt(_weights(labels))[:, None]
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        similarities = head.similarities(head.points(vectors[rows])).astype(np.float64)
        similarities *= roots[rows]
        system += similarities.T @ similarities
        moments += similarities.T @ (roots[rows] * _targets(labels, rows))
    return system, moments
