"""Within-document factors, any of which goes with any scheme: `tf-rf:local=log`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True, eq=False)
class Documents:
    """Facts about the document that each count is in. The arrays line up with `tf`.

    They cover the training vocabulary, and are taken before any terms are selected.
    """

    _counts: Any
    """Anything with the `data` and `indptr` of a sparse matrix."""
    mean_length: float
    """Of the training documents."""

    @cached_property
    def length(self) -> np.ndarray:
        return self._spread(np.add, self._counts.data)

    @cached_property
    def max_tf(self) -> np.ndarray:
        return self._spread(np.maximum, self._counts.data)

    @cached_property
    def distinct_terms(self) -> np.ndarray:
        return self._spread(np.add, np.ones(len(self._counts.data)))

    def _spread(self, reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        sizes = np.diff(self._counts.indptr)
        starts = self._counts.indptr[:-1][sizes > 0]
        return np.repeat(reduce.reduceat(values, starts, dtype=float), sizes[sizes > 0])


LocalName = Literal["tf", "binary", "sqrt", "log", "log1p", "relative", "augmented"]

LOCAL_FACTORS: dict[str, Callable[[np.ndarray, Documents], np.ndarray]] = {
    "tf": lambda tf, documents: tf,
    "binary": lambda tf, documents: np.ones_like(tf),
    "sqrt": lambda tf, documents: np.sqrt(tf),
    "log": lambda tf, documents: 1 + np.log(tf),
    "log1p": lambda tf, documents: np.log1p(tf),
    "relative": lambda tf, documents: tf / documents.length,
    "augmented": lambda tf, documents: 0.5 + 0.5 * tf / documents.max_tf,
}
BLIND_TO_OTHER_TERMS = ("tf", "binary", "sqrt", "log", "log1p")
"""The other factors may use a text's length, to which any known term adds."""


def local_factors(local: Any, counts: Any, mean_length: float, dtype: type) -> np.ndarray:
    """One factor for each count. `local` is a name above, or a scheme with a formula of its own."""
    documents = Documents(counts, mean_length)
    if isinstance(local, str):
        factors = LOCAL_FACTORS[local](counts.data.astype(dtype, copy=False), documents)
        return np.ascontiguousarray(factors, dtype)
    factors = np.ascontiguousarray(local.local_weights(counts.data.astype(float), documents), dtype)
    if factors.shape != counts.data.shape or not np.isfinite(factors).all():
        raise ValueError("local_weights must return one finite number for each count")
    return factors
