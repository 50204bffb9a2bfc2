"""Labels as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError, unknown_name


@dataclass(frozen=True, eq=False)
class Labels:
    """Each document's class or, for multi-label data, its set of classes.

    Classes are numbered as they first appear, not by name, so that renaming them changes nothing.
    """

    names: tuple[Any, ...]
    values: Array | Matrix
    """An int32 class number for each document, or a boolean document-by-class matrix."""
    weights: Array | None = None
    """How much each document counts in a classifier's loss. None counts them equally."""

    @classmethod
    def of(cls, labels: Sequence[Any] | Array) -> "Labels":
        """From one label for each document, or one list of labels for each."""
        items = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
        multilabel = bool(items) and isinstance(items[0], list | tuple | set | np.ndarray)
        sets = [dict.fromkeys(item) for item in items] if multilabel else []
        flat = list(chain.from_iterable(sets)) if multilabel else items
        numbers = {name: number for number, name in enumerate(dict.fromkeys(flat))}
        codes = np.fromiter(map(numbers.__getitem__, flat), np.int32, len(flat))
        if not multilabel:
            return cls(tuple(numbers), codes)
        return cls(tuple(numbers), _marks(codes, np.cumsum([0, *map(len, sets)]), len(numbers)))

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        """Labels with the same classes, end to end."""
        if not any(part.multilabel for part in parts):
            return cls(parts[0].names, np.concatenate([part.values for part in parts]))
        from scipy import sparse

        return cls(parts[0].names, sparse.vstack([part.indicator for part in parts], format="csr"))

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def multilabel(self) -> bool:
        return self.values.ndim == 2

    @cached_property
    def indicator(self) -> Matrix:
        """The boolean document-by-class matrix, whichever way the labels are held."""
        if self.multilabel:
            return self.values
        return _marks(self.values, np.arange(len(self) + 1), len(self.names))

    @cached_property
    def members(self) -> Matrix:
        """The class-by-document matrix: row c lists the documents of class c."""
        return self.indicator.T.tocsr()

    @property
    def sizes(self) -> Array:
        return np.diff(self.members.indptr)

    def holds(self, number: int) -> Array:
        """Whether each document is in the class."""
        mask, members = np.zeros(len(self), bool), self.members
        mask[members.indices[members.indptr[number] : members.indptr[number + 1]]] = True
        return mask

    def take(self, rows: Array) -> "Labels":
        weights = None if self.weights is None else self.weights[rows]
        return Labels(self.names, self.values[rows], weights)

    def without_empty_classes(self) -> "Labels":
        return self.renumbered([self.names[number] for number in np.flatnonzero(self.sizes)])

    def renumbered(self, names: Sequence[Any]) -> "Labels":
        """The same labels under another list of classes, which must hold every class in use."""
        numbers = {name: number for number, name in enumerate(names)}
        renumber = np.array([numbers.get(name, -1) for name in self.names], np.int32)
        if not self.multilabel:
            return Labels(tuple(names), renumber[self.values], self.weights)
        marks = self.indicator
        values = _marks(renumber[marks.indices], marks.indptr, len(names))
        return Labels(tuple(names), values, self.weights)

    def decode(self) -> list[Any]:
        """The labels by name: one for each document, or one list for each."""
        if not self.multilabel:
            return [self.names[number] for number in self.values.tolist()]
        return [[self.names[number] for number in row] for row in self.indicator.tolil().rows]


def _marks(classes: Array, starts: Array, width: int) -> Matrix:
    from scipy import sparse  # It takes far longer to import than a small file takes to read.

    parts = np.ones(len(classes), bool), classes, starts
    return sparse.csr_matrix(parts, shape=(len(starts) - 1, width))


def are_marks(labels: Sequence[Any]) -> bool:
    """Whether each is a list of 0 and 1, all of one length, with a place for each class."""
    if not all(isinstance(label, list | tuple | np.ndarray) for label in labels):
        return False
    lengths = set(map(len, labels))
    return len(lengths) == 1 and lengths.pop() > 1 and set(chain.from_iterable(labels)) <= {0, 1}


def positive_number(names: Sequence[Any], label: Any) -> int:
    """The class that the user named as positive. Typed on a command line, 1 is "1"."""
    spelled = [str(name) for name in names]
    if str(label) not in spelled:
        raise unknown_name("positive class", str(label), spelled[:50])
    return spelled.index(str(label))


def labels_for_fit(y: Any, documents: int, required: bool) -> Labels:
    """From the `y` of a scikit-learn `fit`, which may be an indicator matrix, or absent."""
    from scipy import sparse

    if y is None:
        if required:
            raise InputError("This scheme requires y to be passed, but the target y is None.")
        y = np.zeros(documents, int)
    if are_marks(y) if isinstance(y, list | tuple) else not sparse.issparse(y):
        y = np.asarray(y)
    if getattr(y, "ndim", 1) == 2 and y.shape[1] > 1:
        labels = Labels(tuple(range(y.shape[1])), sparse.csr_matrix(y != 0))
    else:
        labels = Labels.of(y.ravel() if isinstance(y, np.ndarray) else y)
    if len(labels) != documents:
        raise InputError(f"There are {documents} documents but {len(labels)} labels.")
    return labels
