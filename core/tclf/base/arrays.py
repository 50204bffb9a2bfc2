"""The arrays that pass between modules."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
if TYPE_CHECKING:
    from scipy.sparse import csr_matrix as Matrix
else:
    Matrix = Any  # SciPy takes longer to import than a small prediction takes to run.

__all__ = ["Array", "Matrix", "drawn"]

# Freeing one large block teaches glibc to keep such memory. Otherwise every temporary array goes
# back to the system, and faulting its pages in again takes up to a quarter of a run.
np.empty(31 << 20, np.uint8)


def drawn(rows: Array, most: int) -> Array:
    """A sample of the rows, in order, that is the same each time."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])
