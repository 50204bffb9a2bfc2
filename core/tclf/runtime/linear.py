"""The score of a linear model. `kernels/scoring.py` does the same sums, in the same order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .counts import TermCounts
from .local import local_factors

POWERS = {"l2": 2, "l1": 1, "none": 0}
_BLOCK_CELLS = 1 << 16
"""Small enough that the arrays between steps stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class WeightTable:
    """Term-by-class weights in single precision: codes x steps + offsets, or the codes alone."""

    codes: np.ndarray
    steps: np.ndarray | None = None
    """One for each term, as are the offsets."""
    offsets: np.ndarray | None = None

    @property
    def width(self) -> int:
        return self.codes.shape[1]

    def rows(self, terms: np.ndarray) -> np.ndarray:
        return self._decoded(self.codes.take(terms, 0), terms[..., None])

    def cells(self, terms: Any, columns: Any) -> np.ndarray:
        return self._decoded(self.codes[terms, columns], terms)

    def whole(self) -> np.ndarray:
        return self._decoded(self.codes, np.s_[:, None])

    def take(self, terms: np.ndarray) -> "WeightTable":
        parts = self.steps, self.offsets
        return WeightTable(self.codes[terms], *(p if p is None else p[terms] for p in parts))

    def _decoded(self, codes: np.ndarray, terms: Any) -> np.ndarray:
        if self.steps is None:
            return codes
        weights = codes.astype(np.float32)
        weights *= self.steps[terms]
        if self.offsets is not None:
            weights += self.offsets[terms]
        return weights


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """A class's score is sum(local * values) / length(local * norms), over the text's terms.

    Both tables are scaled so that a typical training text has length 1. A value is therefore
    what one occurrence of the term adds to the score of such a text.
    """

    local: Any
    """The name of a local factor, or a scheme that has a formula of its own."""
    mean_length: float
    power: int
    """2 if a length is Euclidean, 1 if it is a sum, and 0 if there is none."""
    values: WeightTable
    """The global weight times the classifier's coefficient."""
    norms: WeightTable
    """Global weights: a column for each class, one for all, or none."""

    def factors(self, counts: Any) -> np.ndarray:
        return local_factors(self.local, counts, self.mean_length, np.float32)

    def add_scores(self, counts: TermCounts, out: np.ndarray) -> None:
        for rows, terms, local in _blocks(counts, self.factors(counts), self.values.width):
            products = self.values.rows(terms)
            products *= local
            out[rows] += _sum_in_order(products) / self._lengths(terms, local)

    def contributions(self, counts: TermCounts, numbers: np.ndarray) -> np.ndarray:
        """What each entry adds to the score of its own row's class, among `numbers`."""
        rows = np.arange(len(numbers)).repeat(np.diff(counts.indptr))
        factors, columns = self.factors(counts).astype(float), numbers[rows]
        products = factors * self.values.cells(counts.indices, columns)
        if not self.power:
            return products
        norms = self.norms.cells(counts.indices, columns.clip(max=self.norms.width - 1))
        lengths = np.bincount(rows, np.abs(factors * norms) ** self.power) ** (1 / self.power)
        return products / np.where(lengths > 0, lengths, 1)[rows]

    def _lengths(self, terms: np.ndarray, local: np.ndarray) -> Any:
        if not self.power:
            return 1
        parts = self.norms.rows(terms)
        parts *= np.abs(local)
        if self.power == 2:
            parts *= parts
        totals = _sum_in_order(parts)
        totals[totals <= 0] = 1
        return np.sqrt(totals) if self.power == 2 else totals


def _sum_in_order(parts: np.ndarray) -> np.ndarray:
    """Along the first axis. NumPy would add up a lone column in pairs, and round differently."""
    return np.add.reduce(parts) if parts[0].size > 1 else np.add.accumulate(parts)[-1]


def _blocks(
    counts: TermCounts, factors: np.ndarray, classes: int
) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    """Rows of like length, with their terms and factors as entry-by-row tables padded with 0."""
    if len(counts.indptr) == 2:
        if len(factors):
            yield slice(None), counts.indices[:, None], factors[:, None, None]
        return
    sizes, padded = np.diff(counts.indptr), np.append(factors, np.float32(0))
    waiting = np.argsort(-sizes)[: np.count_nonzero(sizes)]
    while len(waiting):
        steps = np.arange(sizes[waiting[0]])[:, None]
        rows, waiting = np.split(waiting, [_BLOCK_CELLS // (len(steps) * classes) + 1])
        entries = np.where(steps < sizes[rows], counts.indptr[rows] + steps, -1)
        yield rows, counts.indices[entries], padded[entries][..., None]
