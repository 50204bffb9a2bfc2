"""Dealing texts into stratified parts, with some texts tied together as units."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.labels import Labels

_SIZE_BANDS = 64
"""Units are banded by the base-2 logarithm of their size, which is always less than this."""


def units_of(documents: int, keys: Sequence[Array]) -> Array:
    """For each document, the first that it is tied to by an equal value in any of `keys`."""
    rows = np.arange(documents)
    firsts = [_first_with_value(key) for key in keys]
    if len(firsts) < 2:
        return firsts[0] if firsts else rows
    from scipy.sparse.csgraph import connected_components

    ends = np.tile(rows, len(firsts)), np.concatenate(firsts)
    links = sparse.coo_matrix((np.ones(len(ends[0])), ends), shape=(documents, documents))
    _, components = connected_components(links, directed=False)
    return _first_with_value(components)


def deal(
    labels: Labels, units: Array, pattern: Array, random: np.random.RandomState | None
) -> Array:
    """A part for each document: the units, lined up by class and size, take `pattern` in turn.

    Where every unit is one document, these are the folds of scikit-learn's StratifiedKFold.
    """
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    strata = _rarest_class(labels, unit) * _SIZE_BANDS - np.log2(sizes).astype(int)
    order, parts = np.argsort(strata, kind="stable"), np.empty(len(sizes), int)
    edges = np.flatnonzero(np.diff(strata[order])) + 1
    for members, dealt in zip(np.split(order, edges), np.split(pattern, edges), strict=True):
        dealt = np.sort(dealt)
        if random is not None:
            random.shuffle(dealt)
        parts[members] = dealt
    return parts[unit]


def drawing_order(labels: Labels, random: np.random.Generator) -> Array:
    """A shuffle whose every beginning is stratified, and has each class as soon as it can."""
    strata = _rarest_class(labels, np.arange(len(labels)))
    shuffled = random.permutation(len(labels))
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    _, starts, sizes = np.unique(strata[by_class], return_index=True, return_counts=True)
    place_in_class = np.arange(len(labels)) - np.repeat(starts, sizes)
    share_drawn = place_in_class / np.repeat(sizes, sizes)
    return by_class[np.lexsort((random.random(len(labels)), share_drawn))]


def _first_with_value(values: Array) -> Array:
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts[inverse]


def _rarest_class(labels: Labels, unit: Array) -> Array:
    """A unit with several classes is stratified by the one that most needs spreading."""
    no_class = len(labels.names)
    by_size = np.append(np.argsort(labels.sizes, kind="stable"), no_class)
    rarest, marks = np.full(unit.max() + 1, no_class), labels.indicator
    owners = np.repeat(unit, np.diff(marks.indptr))
    np.minimum.at(rarest, owners, np.argsort(by_size)[marks.indices])
    return by_size[rarest]
