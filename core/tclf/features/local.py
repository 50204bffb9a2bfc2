"""Within-document factors, any of which goes with any scheme: `tf-rf:local=log`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tclf.base.arrays import Array, Matrix


@dataclass(frozen=True, eq=False)
class Documents:
    """Facts about the document that each count is in. The arrays line up with `tf`.

    They cover the training vocabulary, and are taken before any terms are selected.
    """

    _counts: Matrix
    mean_length: float
    """Of the training documents."""

    @cached_property
    def length(self) -> Array:
        return self._spread(np.add, self._counts.data)

    @cached_property
    def max_tf(self) -> Array:
        return self._spread(np.maximum, self._counts.data)

    @cached_property
    def distinct_terms(self) -> Array:
        return self._spread(np.add, np.ones(len(self._counts.data)))

    def _spread(self, reduce: np.ufunc, values: Array) -> Array:
        sizes = np.diff(self._counts.indptr)
        starts = self._counts.indptr[:-1][sizes > 0]
        return np.repeat(reduce.reduceat(values, starts, dtype=float), sizes[sizes > 0])


LocalName = Literal["tf", "binary", "sqrt", "log", "log1p", "relative", "augmented"]

LOCAL_FACTORS: dict[str, Callable[[Array, Documents], Array]] = {
    "tf": lambda tf, documents: tf,
    "binary": lambda tf, documents: np.ones_like(tf),
    "sqrt": lambda tf, documents: np.sqrt(tf),
    "log": lambda tf, documents: 1 + np.log(tf),
    "log1p": lambda tf, documents: np.log1p(tf),
    "relative": lambda tf, documents: tf / documents.length,
    "augmented": lambda tf, documents: 0.5 + 0.5 * tf / documents.max_tf,
}
