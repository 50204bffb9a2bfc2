"""A fitted way to turn counts into features: local factor, global weight, selection, norm."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.features.matrices import csr, submatrix
from tclf.features.scheme import Scheme
from tclf.runtime.linear import POWERS


@dataclass(frozen=True, eq=False)
class Representation:
    scheme: Scheme
    weights: Array
    """For each term of the training vocabulary. Under per-class pooling, the largest magnitude."""
    kept: Array
    """The selected terms, in order."""
    mean_length: float
    normalise_first: bool = False
    """Whether a row's norm is taken before terms are dropped."""
    class_weights: Any = None
    """Under per-class pooling, a row of weights for each class."""

    @property
    def per_class(self) -> bool:
        return self.class_weights is not None

    @property
    def blocks(self) -> int:
        """How many copies of the kept terms `transform` sets side by side."""
        return len(self.class_weights) if self.per_class else 1

    @property
    def power(self) -> int:
        return POWERS[self.scheme.row_norm()]

    def in_use(self) -> Array:
        """Whether each kept term has any weight."""
        return self.weights[self.kept] != 0

    def of_class(self, number: int) -> "Representation":
        if not self.per_class:
            return self
        return replace(self, weights=self.class_weights[number].astype(float), class_weights=None)

    def transform(self, counts: Matrix) -> Matrix:
        """Features from counts over the training vocabulary. Per-class ones stand side by side."""
        local = self.scheme.localise(counts, self.mean_length)
        if not self.per_class:
            return self.weigh(local)
        parts = [self.of_class(number).weigh(local) for number in range(self.blocks)]
        return sparse.hstack(parts, format="csr")

    def weigh(self, local: Matrix, selected: Matrix | None = None) -> Matrix:
        """Features from local factors, whose kept columns may be at hand as `selected`.

        The result shares no memory with either, so that its user may sort it.
        """
        from tclf.kernels.rows import row_norms, scale  # Loading a plugin must not load Numba.

        if selected is None and len(self.kept) == local.shape[1]:
            selected = local
        weights, borrowed = self.weights[self.kept], selected is not None
        if selected is None:
            selected = submatrix(local, columns=self.kept)
        if not self.power:
            norms = np.ones(local.shape[0])
        elif self.normalise_first:
            norms = row_norms(local, self.weights, self.power)
        else:
            norms = row_norms(selected, weights, self.power)
        values = scale(selected, weights, norms)
        pattern = [
            part.copy() if borrowed else part for part in (selected.indices, selected.indptr)
        ]
        return csr(values, pattern[0], pattern[1], len(self.kept))
