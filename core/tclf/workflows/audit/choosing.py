"""Which unlabelled texts to label next: those the panel is unsure of, and unlike each other."""

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.validation.splitter import Split, Splitter
from tclf.workflows.audit.panel import Panel

MOST_CHOSEN = 1000
CANDIDATES = 4000
"""The choice is made among this many of the least sure."""
MARGIN_SCALE = 3.0
"""A lead of this many standard deviations makes a text worth 1/e of one with no lead."""


def guess(
    panel: Panel, splitter: Splitter, train: Array, rows: Array, weights: Array
) -> tuple[Labels, Array]:
    """The answers for `rows`, which are in order, and by what margin each is given."""
    scores, known = panel.scores(splitter.with_splits([Split(train, rows)]), "Suggesting labels")
    blended = np.where(known, np.tensordot(weights.astype(np.float32), scores, 1), -np.inf)
    names = splitter.labels.names
    if splitter.labels.multilabel:
        answers = (blended > 0) | (blended == blended.max(1, keepdims=True))
        return Labels(names, sparse.csr_matrix(answers)), np.abs(blended).min(1)
    second, best = np.partition(blended, -2, axis=1)[:, -2:].T
    return Labels(names, blended.argmax(1).astype(np.int32)), best - second


def most_useful(margins: Array, counts: Matrix, copies: Array) -> Array:
    """Places in order, so that any first few are a good batch. One stands for all its `copies`."""
    by_margin = np.argsort(margins, kind="stable")
    by_margin = by_margin[np.sort(np.unique(copies[by_margin], return_index=True)[1])]
    places = by_margin[counts.getnnz(axis=1)[by_margin] > 0][:CANDIDATES]
    vectors = _unit_vectors(counts, places)
    by_term = vectors.T.tocsr()
    doubts, nearest = np.exp(-margins[places] / MARGIN_SCALE), np.zeros(len(places))
    waiting, chosen = np.ones(len(places), bool), []
    for _ in range(min(MOST_CHOSEN, len(places))):
        best = int(np.where(waiting, doubts * (1 - nearest), -np.inf).argmax())
        chosen.append(best)
        waiting[best] = False
        np.maximum(nearest, (vectors[best] @ by_term).toarray()[0], out=nearest)
    return places[chosen]


def _unit_vectors(counts: Matrix, places: Array) -> Matrix:
    """TF-IDF, over the unlabelled texts."""
    rarity = 1 + np.log((1 + counts.shape[0]) / (1 + counts.getnnz(axis=0)))
    vectors = counts[places].astype(float)
    vectors.data = (1 + np.log(vectors.data)) * rarity[vectors.indices]
    lengths = np.sqrt(np.asarray(vectors.multiply(vectors).sum(axis=1)).ravel())
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
