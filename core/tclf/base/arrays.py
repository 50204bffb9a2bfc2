"""Short names for the array types that pass between modules."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
if TYPE_CHECKING:
    from scipy.sparse import csr_matrix as Matrix
else:
    Matrix = Any  # SciPy takes longer to import than a small prediction takes to run.

__all__ = ["Array", "Matrix"]

# Freeing one large block teaches glibc to keep such memory. Otherwise every temporary array goes
# back to the system, and faulting its pages in again takes up to a quarter of a run.
np.empty(31 << 20, np.uint8)
