"""Scoring with a classifier that has no weight for each term."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.matrices import csr, submatrix
from tclf.learning.fit import Fit
from tclf.runtime.counts import TermCounts
from tclf.runtime.local import BLIND_TO_OTHER_TERMS

_OMISSION_CELLS = 1 << 20


@dataclass(frozen=True, eq=False)
class LearnerScorer:
    """Any other classifier, asked exactly as a comparison asks it."""

    fit: Fit

    @property
    def local(self) -> Any:
        return self.fit.representation.scheme.local_rule()

    @property
    def mean_length(self) -> float:
        return self.fit.representation.mean_length

    def add_scores(self, counts: TermCounts, out: Array) -> None:
        scores = self.fit.ask_learners(self._matrix(counts))
        # The last digits of a matrix product depend on the size of the batch, so they are dropped.
        rounded, best = scores.astype(np.float32), scores.argmax(1)
        tied = np.flatnonzero(rounded.argmax(1) != best)
        rounded[tied, best[tied]] = np.nextafter(rounded[tied, best[tied]], np.inf)
        out += rounded

    def contributions(self, counts: TermCounts, numbers: Array) -> Array:
        matrix = self._matrix(counts)
        rows = (submatrix(matrix, np.array([row])) for row in range(len(numbers)))
        return np.concatenate(list(map(self._omissions, rows, numbers)))

    def _matrix(self, counts: TermCounts) -> Matrix:
        indptr, terms = counts.indptr.astype(np.int32), len(self.fit.representation.weights)
        return csr(counts.data, counts.indices, indptr, terms)

    def _omissions(self, counts: Matrix, number: int) -> Array:
        """How far one class's lead over the mean falls without each entry of a single row."""
        size, parts = len(counts.data), [np.zeros(0)]
        whole, step = self._lead(counts, number), max(_OMISSION_CELLS // max(size, 1), 1)
        for start in range(0, size, step):
            omitted = np.arange(start, min(start + step, size))
            rest = np.nonzero(omitted[:, None] != np.arange(size))[1]
            indptr = np.arange(len(omitted) + 1, dtype=np.int32) * np.int32(size - 1)
            variants = csr(counts.data[rest], counts.indices[rest], indptr, counts.shape[1])
            parts.append(whole - self._lead(variants, number))
        return np.concatenate(parts)

    def classes_scored(self) -> int:
        """Found by scoring a text, which a classifier that is not whole will fail to do."""
        terms = np.arange(len(self.fit.representation.weights), dtype=np.int32)[:1]
        counts = TermCounts(np.array([0, len(terms)]), terms, np.ones(len(terms), np.float32))
        return self.fit.ask_learners(self._matrix(counts)).shape[1]

    def needed(self) -> Array:
        features = self.fit.representation
        sees_all_terms = self.local not in BLIND_TO_OTHER_TERMS
        needed = np.full(len(features.weights), sees_all_terms)
        needed[features.kept] = True
        return needed | (features.normalise_first & (features.weights != 0))

    def over(self, terms: Array) -> "LearnerScorer":
        features, rows = self.fit.representation, None
        if features.per_class:
            rows = np.array([features.class_weights[c][terms] for c in range(features.blocks)])
        kept, weights = terms.searchsorted(features.kept), features.weights[terms]
        features = replace(features, weights=weights, kept=kept, class_weights=rows)
        return LearnerScorer(replace(self.fit, representation=features))

    def _lead(self, counts: Matrix, number: int) -> Array:
        scores = self.fit.ask_learners(counts)
        return scores[:, number] - (0 if self.fit.separately else scores.mean(1))
