"""What prediction needs beyond counting: linear scores, and the ends of texts."""

import numpy as np

from tclf.base.arrays import Array
from tclf.kernels.compiler import allocating_kernel, kernel
from tclf.kernels.lanes import Rows
from tclf.kernels.rows import entries
from tclf.kernels.vectors import Width, load, load_from, prefetch, store, zeros

_AHEAD = 6  # Terms whose rows are asked for before they are needed.
_SPACE = ord(" ")
_TOP_BITS, _INSIDE_CHARACTER = 0xC0, 0x80


@allocating_kernel
def add_scores(
    rows: Rows, values: Array, norms: Array, power: int, out: Array, width: Width
) -> None:
    """Add to each row of `out` its local factors times `values`, over their length under `norms`.

    Both tables are term-by-class, but `norms` may have one column for all classes, or none.
    `width` classes are summed at a time, and there must be at least that many. No product is
    fused with its sum, so that each rounds as it does in `runtime/linear.py`.
    """
    indptr, indices, local = rows
    classes, lanes, apart = values.shape[1], len(width), norms.shape[1] > 1
    blocks = -(-classes // lanes)
    sums, lengths = np.empty((2, blocks * lanes), np.float32)
    for row in range(len(out)):
        length = np.float32(0)
        for block in range(blocks):
            store(sums, block, zeros(width))
            store(lengths, block, zeros(width))
        for at in entries(indptr, row):
            term, factor = indices[at], local[at]
            later = indices[min(at + _AHEAD, len(indices) - 1)] * classes
            if norms.shape[1] == 1:
                weight = abs(factor * norms[np.uint32(term), 0])
                length += weight * weight if power == 2 else weight
            for block in range(blocks):
                # The last block overlaps the one before, so that nothing is read beyond a table.
                first = min(block * lanes, classes - lanes)
                prefetch(values, later + block * lanes)
                part = load_from(values, term * classes + first, width)
                store(sums, block, load(sums, block, width) + part * factor)
                if apart:
                    prefetch(norms, later + block * lanes)
                    part = load_from(norms, term * classes + first, width) * abs(factor)
                    part = part * part if power == 2 else part
                    store(lengths, block, load(lengths, block, width) + part)
        for place in range(len(sums)):
            size = lengths[place] + length
            size = size if size > 0 else np.float32(1)
            sums[place] /= np.sqrt(size) if power == 2 else size
        overlap = len(sums) - classes
        for column in range(classes):
            out[row, column] += sums[np.uint32(column + overlap * (column >= len(sums) - lanes))]


@kernel
def keep_excerpts(data: Array, offsets: Array, size: int, ends: Array) -> None:
    """Pack each text's first `size` bytes, or if that is negative its last, in place.

    The cut moves inwards to a space or, where there is none, to the start of a character.
    """
    used, step = 0, -1 if size > 0 else 1
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        if end - start > abs(size):
            cut = space = start + size if size > 0 else end + size
            while start < cut < end and data[cut] & _TOP_BITS == _INSIDE_CHARACTER:
                cut += step
            while start < space < end and data[space] > _SPACE:
                space += step
            cut = space if start < space < end else cut
            start, end = (start, cut) if size > 0 else (cut, end)
        for at in range(start, end):
            data[used] = data[at]
            used += 1
        ends[row + 1] = used
