"""Which documents train and which are held out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.workflows.experiment import Experiment


class Split(NamedTuple):
    train: Array
    test: Array


def units_of(documents: int, keys: Sequence[Array]) -> Array:
    """For each document, the first that it is tied to by an equal value in any of `keys`."""
    rows = np.arange(documents)
    firsts = [_first_with_value(key) for key in keys]
    if len(firsts) < 2:
        return firsts[0] if firsts else rows
    from scipy.sparse.csgraph import connected_components

    ends = np.tile(rows, len(firsts)), np.concatenate(firsts)
    links = sparse.coo_matrix((np.ones(len(ends[0])), ends), shape=(documents, documents))
    return _first_with_value(connected_components(links, directed=False)[1])


def make_splits(labels: Labels, units: Array, experiment: Experiment) -> list[Split]:
    """Stratified folds or hold-outs, repeated, that keep each unit on one side."""
    count, share = len(np.unique(units)), experiment.holdout
    places = np.arange(count)
    if share is None:
        pattern, tested = places % experiment.folds, range(experiment.folds)
    else:
        pattern, tested = np.diff(np.floor(np.arange(count + 1) * share)).astype(int), range(1, 2)
    if len(np.unique(pattern)) < max(len(tested), 2):
        wanted = f"{experiment.folds} folds" if share is None else f"a hold-out of {share}"
        raise InputError(
            f"There are only {count} distinct texts or groups, too few for {wanted}. "
            "Add data, or lower --folds."
        )
    random = np.random.RandomState(experiment.seed) if experiment.shuffle else None
    deals = (_deal(labels, units, pattern, random) for _ in range(experiment.repeats))
    return [_split(parts == part) for parts in deals for part in tested]


def splits_from_column(name: str, values: Sequence[str]) -> list[Split]:
    """Each value is held out in turn; or, if some are `test`, those alone."""
    column = np.array([value.strip().lower() for value in values])
    parts = list(dict.fromkeys(column.tolist()))
    if not 2 <= len(parts) <= 100 or "" in parts:
        raise InputError(
            f"The fold column {name!r} must be filled in every row, with 2 to 100 distinct values; "
            f"it has {len(parts)}. For a column of authors or sources, use --group-column."
        )
    return [_split(column == part) for part in (["test"] if "test" in parts else sorted(parts))]


def _split(held_out: Array) -> Split:
    return Split(np.flatnonzero(~held_out), np.flatnonzero(held_out))


def _first_with_value(values: Array) -> Array:
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts[inverse]


def _deal(
    labels: Labels, units: Array, pattern: Array, random: np.random.RandomState | None
) -> Array:
    """A part for each document: the units, lined up by class and size, take `pattern` in turn.

    Where every unit is one document, these are the folds of scikit-learn's StratifiedKFold.
    """
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    strata = _rarest_class(labels, unit) * 64 - np.log2(sizes).astype(int)
    order, parts = np.argsort(strata, kind="stable"), np.empty(len(sizes), int)
    edges = np.flatnonzero(np.diff(strata[order])) + 1
    for members, dealt in zip(np.split(order, edges), np.split(pattern, edges), strict=True):
        dealt = np.sort(dealt)
        if random is not None:
            random.shuffle(dealt)
        parts[members] = dealt
    return parts[unit]


def _rarest_class(labels: Labels, unit: Array) -> Array:
    """A unit with several classes is stratified by the one that most needs spreading."""
    by_size = np.append(np.argsort(labels.sizes, kind="stable"), len(labels.names))
    rarest, marks = np.full(unit.max() + 1, len(labels.names)), labels.indicator
    owners = np.repeat(unit, np.diff(marks.indptr))
    np.minimum.at(rarest, owners, np.argsort(by_size)[marks.indices])
    return by_size[rarest]
