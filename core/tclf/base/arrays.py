"""Short names for the array types that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Array: TypeAlias = np.ndarray[Any, Any]
Matrix: TypeAlias = sparse.csr_matrix

# Freeing one large block teaches glibc to keep such memory. Otherwise every temporary array goes
# back to the system, and faulting its pages in again takes up to a quarter of a run.
np.empty(31 << 20, np.uint8)
