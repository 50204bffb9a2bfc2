"""Reading and writing eight bytes at a time, at any alignment, inside kernels."""

from typing import Any

from llvmlite import ir
from numba import types

from tclf.kernels.vectors import intrinsic, item_address

PADDING = 16
"""The spare bytes at the end of every buffer, which such reads and writes may run into."""


def _word_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = item_address(context, builder, signature, arguments, span=8)
    return builder.bitcast(address, ir.IntType(64).as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes from `array[index]` on. Numba runs only on little-endian machines."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_word_at(context, builder, signature, arguments), align=1)

    return types.uint64(array, types.int64), build


@intrinsic
def store(typing: Any, array: Any, index: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _word_at(context, builder, signature, arguments), align=1)

    return types.void(array, types.int64, types.uint64), build
