"""Arithmetic on WIDTH float32 values at once, held in vector registers.

numba has no vector type, and LLVM keeps a loop's running minima or sums in memory when
they live in an array. These are LLVM's portable vectors, so they compile for any
processor.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

# Three AVX2 registers, since two accumulators and an operand of that width fit without
# spilling. They are kept apart because LLVM breaks one vector of 24 into scalars around
# a loop.
_REGISTERS = 3
_PER_REGISTER = 8
WIDTH = _REGISTERS * _PER_REGISTER

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), _PER_REGISTER)
_INTEGERS = ir.VectorType(_INT, _PER_REGISTER)
_STORAGE = ir.ArrayType(_FLOATS, _REGISTERS)


class Lanes(types.Type):
    """In compiled code, it takes + - * / and <=."""


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _STORAGE)


_LANES = Lanes("Lanes")


def _join(builder: Any, registers: Iterable[Any]) -> Any:
    return cgutils.pack_array(builder, list(registers))


def _broadcast(builder: Any, vector_type: Any, value: Any) -> Any:
    first = builder.insert_element(vector_type(None), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = arguments[1]
    first = builder.gep(matrix.data, [builder.mul(row, row.type(WIDTH))])
    first = builder.bitcast(first, _FLOATS.as_pointer())
    return [builder.gep(first, [_INT(register)]) for register in range(_REGISTERS)]


@intrinsic
def load(_: Any, matrix: Any, row: Any) -> Any:
    """Load a row of a contiguous float32 matrix that has WIDTH columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return _join(
            builder, (builder.load(at, typ=_FLOATS, align=4) for at in addresses)
        )

    return _LANES(matrix, types.intp), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, lanes: Any) -> Any:
    """Store the lanes in a row of such a matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for register, at in enumerate(
            _addresses(context, builder, signature, arguments)
        ):
            builder.store(builder.extract_value(arguments[2], register), at, align=4)

    return types.void(matrix, types.intp, _LANES), emit


@intrinsic
def gather(_: Any, pairs: Any, lists: Any, place: Any) -> Any:
    """Load both columns of `pairs[lists[:, place]]`.

    The pairs must be contiguous float32, and there must be WIDTH lists.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs, lists = (
            context.make_array(signature.args[i])(context, builder, arguments[i])
            for i in (0, 1)
        )
        pair = ir.DoubleType()
        length = builder.extract_value(lists.shape, 1)
        table = builder.bitcast(pairs.data, pair.as_pointer())
        at = builder.gep(lists.data, [arguments[2]])
        columns: tuple[list[Any], list[Any]] = [], []
        for _ in range(_REGISTERS):
            both = ir.VectorType(pair, _PER_REGISTER)(None)
            for lane in range(_PER_REGISTER):
                row = builder.zext(builder.load(at), length.type)
                value = builder.load(builder.gep(table, [row]), align=4)
                both = builder.insert_element(both, value, _INT(lane))
                at = builder.gep(at, [length])
            both = builder.bitcast(
                both, ir.VectorType(ir.FloatType(), 2 * _PER_REGISTER)
            )
            for first, column in enumerate(columns):
                alternate = _INTEGERS(list(range(first, 2 * _PER_REGISTER, 2)))
                column.append(builder.shuffle_vector(both, both, alternate))
        joined = [_join(builder, column) for column in columns]
        return context.make_tuple(builder, signature.return_type, joined)

    return types.UniTuple(_LANES, 2)(pairs, lists, types.intp), emit


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """Give the same value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _join(builder, [_broadcast(builder, _FLOATS, arguments[0])] * _REGISTERS)

    return _LANES(types.float32), emit


@intrinsic
def uniform(_: Any, seed: Any) -> Any:
    """Give a number in [0, 1) for each lane, by MurmurHash3's finaliser on the seed and
    the lane.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        registers = []
        for first in range(0, WIDTH, _PER_REGISTER):
            offsets = [
                lane * 0x9E3779B9 % 2**32
                for lane in range(first, first + _PER_REGISTER)
            ]
            bits = builder.add(
                _broadcast(builder, _INTEGERS, arguments[0]), _INTEGERS(offsets)
            )
            for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
                bits = builder.xor(bits, builder.lshr(bits, _INTEGERS(shift)))
                bits = builder.mul(bits, _INTEGERS(factor))
            top_24_bits = builder.sitofp(builder.lshr(bits, _INTEGERS(8)), _FLOATS)
            registers.append(builder.fmul(top_24_bits, _FLOATS(2.0**-24)))
        return _join(builder, registers)

    return _LANES(types.uint32), emit


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b = (cgutils.unpack_tuple(builder, lanes, _REGISTERS) for lanes in arguments)
        return _join(
            builder, (operation(builder, *pair) for pair in zip(a, b, strict=True))
        )

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), emit

    return apply


def _operator(
    symbol: Callable[[Any, Any], Any], operation: Callable[[Any, Any, Any], Any]
) -> None:
    apply = _lane_by_lane(operation)

    @overload(symbol, jit_options={"forceinline": True})
    def on_lanes(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if a == b == _LANES else None


def _choose(builder: Any, a: Any, comparison: str, b: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), yes, no)


minimum = _lane_by_lane(lambda builder, a, b: _choose(builder, a, "<", b, a, b))
maximum = _lane_by_lane(lambda builder, a, b: _choose(builder, a, ">", b, a, b))
_operator(operator.add, ir.IRBuilder.fadd)
_operator(operator.sub, ir.IRBuilder.fsub)
_operator(operator.mul, ir.IRBuilder.fmul)
_operator(operator.truediv, ir.IRBuilder.fdiv)
# A comparison gives 1 where it holds, and 0 elsewhere.
_operator(
    operator.le,
    lambda builder, a, b: _choose(builder, a, "<=", b, _FLOATS(1), _FLOATS(0)),
)
