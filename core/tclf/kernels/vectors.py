"""A short vector of float32 lanes for Numba, with ordinary arithmetic.

These are LLVM's generic vectors, which it lowers to whatever the CPU has. Only `lane_sum` and
`lane_max` mix lanes. A comparison gives 1.0 or 0.0 in each lane.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Callable[[Any], Any] = extending.intrinsic
Vector: TypeAlias = Any
Width: TypeAlias = tuple[int, ...]
"""Any tuple with one item a lane: its type tells the compiler how wide the vectors are."""


class VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"float32x{width}")


@register_model(VectorType)
def _vector_model(manager: Any, vector: VectorType) -> Any:
    return models.PrimitiveModel(manager, vector, ir.VectorType(ir.FloatType(), vector.width))


def item_address(
    context: Any, builder: Any, signature: Any, values: Any, step: int = 1, span: int = 0
) -> Any:
    """Of item `step * index` of an array. Numba's bounds checks, if on, cover `span` items."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    first = builder.mul(index, index.type(step))
    if span and context.enable_boundscheck:
        for item in first, builder.add(first, index.type(span - 1)):
            cgutils.do_boundscheck(context, builder, item, array.nitems)
    return builder.gep(array.data, [first])


def _address(
    context: Any, builder: Any, signature: Any, values: Any, vector: Any, step: int
) -> Any:
    address = item_address(context, builder, signature, values, step, vector.width)
    return builder.bitcast(address, context.get_value_type(vector).as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any, width: Any) -> Any:
    """Vector number `index` of a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, signature.return_type, width.count)
        return builder.load(address, align=4)

    return VectorType(width.count)(array, index, width), build


@intrinsic
def load_from(typing: Any, array: Any, index: Any, width: Any) -> Any:
    """The vector that starts at item number `index` of a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, signature.return_type, 1)
        return builder.load(address, align=4)

    return VectorType(width.count)(array, index, width), build


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, vector, vector.width)
        builder.store(values[2], address, align=4)

    return types.void(array, index, vector), build


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching item number `index` of a contiguous array. Any index is harmless."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(
            item_address(context, builder, signature, values), cgutils.voidptr_t
        )
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # For reading, soon, as data.
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *flags)

    return types.void(array, index), build


@intrinsic
def zeros(typing: Any, width: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    return VectorType(width.count)(width), build


@intrinsic
def bits_of(typing: Any, vector: Any) -> Any:
    """A number with a bit set for each lane that is not zero."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        marks = builder.fcmp_unordered("!=", values[0], values[0].type(None))
        return builder.zext(builder.bitcast(marks, ir.IntType(vector.width)), ir.IntType(64))

    return types.int64(vector), build


@intrinsic
def from_bits(typing: Any, bits: Any, width: Any) -> Any:
    """1 in each lane whose bit is set, and 0 in the others."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = builder.trunc(values[0], ir.IntType(width.count))
        marks = builder.bitcast(number, ir.VectorType(ir.IntType(1), width.count))
        return builder.uitofp(marks, context.get_value_type(signature.return_type))

    return VectorType(width.count)(types.int64, width), build


def _across_lanes(vector: VectorType, emit: Callable[..., Any]) -> Any:
    """The signature and code that fold a vector in halves, down to one number."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        folded, half = values[0], vector.width // 2
        while half:
            partners = [lane ^ half for lane in range(vector.width)]
            swap = ir.VectorType(cgutils.int32_t, vector.width)(partners)
            folded = emit(builder, folded, builder.shuffle_vector(folded, folded, swap))
            half //= 2
        return builder.extract_element(folded, cgutils.int32_t(0))

    return types.float32(vector), build


@intrinsic
def lane_sum(typing: Any, vector: Any) -> Any:
    return _across_lanes(vector, ir.IRBuilder.fadd)


@intrinsic
def lane_max(typing: Any, vector: Any) -> Any:
    return _across_lanes(vector, _emit_larger)


def _emit_larger(code: Any, a: Any, b: Any) -> Any:
    return code.select(code.fcmp_ordered(">", a, b), a, b)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    function_type = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), values)


def _lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """The signature and code of an operation on vectors, or numbers that stand for every lane."""
    vector = next(operand for operand in operands if isinstance(operand, VectorType))

    def spread(context: Any, builder: Any, value: Any, operand: Any) -> Any:
        if isinstance(operand, VectorType):
            return value
        blank = context.get_value_type(vector)(None)
        number = context.cast(builder, value, operand, types.float32)
        first = builder.insert_element(blank, number, cgutils.int32_t(0))
        return builder.shuffle_vector(
            first, blank, ir.VectorType(cgutils.int32_t, vector.width)(None)
        )

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(spread(context, builder, *pair) for pair in pairs))

    return vector(*operands), build


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        return _call(builder, f"llvm.fmuladd.v{vector.count}f32", vector, *values)

    return _lanewise(emit, a, b, c)


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Teach Numba a two-place function where either operand is a vector."""

    @type_callable(function)
    def infer(context: Any) -> Any:
        return lambda a, b: next((x for x in (a, b) if isinstance(x, VectorType)), None)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, values)

    for pair in product((VectorType, types.Number, types.Boolean), repeat=2):
        if VectorType in pair:
            lower_builtin(function, *pair)(build)


def larger(a: Vector, b: Vector) -> Vector:
    """The larger in each lane."""


def smaller(a: Vector, b: Vector) -> Vector:
    """The smaller in each lane."""


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.gt, lambda code, a, b: code.uitofp(code.fcmp_ordered(">", a, b), a.type))
_define(operator.lt, lambda code, a, b: code.uitofp(code.fcmp_ordered("<", a, b), a.type))
_define(larger, _emit_larger)
_define(smaller, lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b))
