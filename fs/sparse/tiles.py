"""A numba value type: one neuron's values over ``WIDTH`` rows of a batch, held in vector registers.

numba keeps an array that a loop adds to in memory, which triples the cost of a sparse product. A tile is a
plain LLVM value instead, which the compiler maps onto whatever vector instructions the processor has.
Tiles add, subtract and multiply lane by lane. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

# Seven cache lines: the paper's batch of 100 fits in one tile, and a tile in 14 of AVX2's 16 registers.
_LANES, _PARTS = 16, 7
WIDTH = _LANES * _PARTS
#: The side of the square that ``transpose`` moves.
SIDE = 4

_VECTOR = ir.VectorType(ir.FloatType(), _LANES)
_TILE = ir.ArrayType(_VECTOR, _PARTS)
_ZERO = ir.Constant(_VECTOR, None)
_INT = ir.IntType(32)

# An intrinsic is called without its first parameter, which numba's own annotations do not say.
intrinsic: Callable[[Any], Any] = extending.intrinsic


class _TileType(types.Type):
    pass


@register_model(_TileType)
class _TileModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _TILE)


tile = _TileType("tile")


def allocate(neurons: int, batch: int) -> NDArray[np.float32]:
    """Zeros of shape (neurons, tiles, WIDTH) with room for ``batch`` rows, aligned to a cache line."""
    size = neurons * -(-batch // WIDTH) * WIDTH
    raw = np.zeros(size + _LANES, dtype=np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + size].reshape(neurons, -1, WIDTH)


def _split(builder: Any, value: Any) -> list[Any]:
    return [builder.extract_value(value, part) for part in range(_PARTS)]


def _addresses(context: Any, builder: Any, kind: Any, args: Any) -> list[Any]:
    array = context.make_array(kind)(context, builder, args[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, [args[1], args[2], args[2].type(0)])
    vectors = builder.bitcast(first, _VECTOR.as_pointer())
    return [builder.gep(vectors, [_INT(part)]) for part in range(_PARTS)]


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes)))


@intrinsic
def load(_: Any, array: Any, neuron: Any, index: Any) -> Any:
    """``array[neuron, index]`` as a tile."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [builder.load(at, align=4) for at in _addresses(context, builder, array, args)]
        return cgutils.pack_array(builder, parts)

    return tile(array, types.intp, types.intp), build


@intrinsic
def store(_: Any, array: Any, neuron: Any, index: Any, value: Any) -> Any:
    """``array[neuron, index] = value``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for part, at in zip(_split(builder, args[3]), _addresses(context, builder, array, args), strict=True):
            builder.store(part, at, align=4)

    return types.void(array, types.intp, types.intp, tile), build


@intrinsic
def prefetch(_: Any, array: Any, neuron: Any, index: Any) -> Any:
    """Ask the processor to start fetching ``array[neuron, index]``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for at in _addresses(context, builder, array, args):  # for reading, into every cache, as data
            builder.call(hint, [builder.bitcast(at, cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp, types.intp), build


@intrinsic
def fill(_: Any, number: Any) -> Any:
    """A tile with ``number`` in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_ZERO, args[0], _INT(0))
        return cgutils.pack_array(builder, [_shuffle(builder, first, first, [0] * _LANES)] * _PARTS)

    return tile(types.float32), build


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, added in a fixed order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, *rest = _split(builder, args[0])
        for part in rest:
            vector = builder.fadd(vector, part, flags=["contract"])
        while half := vector.type.count // 2:
            low, high = (_shuffle(builder, vector, vector, range(at, at + half)) for at in (0, half))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, _INT(0))

    return types.float32(tile), build


@intrinsic
def transpose(_: Any, table: Any, rows: Any, lane: Any, column: Any, result: Any) -> Any:
    """``result[column + j, lane + i] = table[rows[lane + i], column + j]`` for i and j below ``SIDE``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(which: int, *indices: Any) -> Any:
            kind = signature.args[which]
            array = context.make_array(kind)(context, builder, args[which])
            return cgutils.get_item_pointer(context, builder, kind, array, indices)

        def run(at: Any) -> Any:
            return builder.bitcast(at, ir.VectorType(ir.FloatType(), SIDE).as_pointer())

        lanes, columns = ([builder.add(at, at.type(step)) for step in range(SIDE)] for at in args[2:4])
        vectors = [
            builder.load(run(address(0, builder.load(address(1, at)), args[3])), align=4) for at in lanes
        ]
        for _ in range(2):  # interleaving the two halves twice transposes four by four
            pairs = zip(vectors[:2], vectors[2:], strict=True)
            vectors = [
                _shuffle(builder, *pair, mix) for pair in pairs for mix in ([0, 4, 1, 5], [2, 6, 3, 7])
            ]
        for vector, at in zip(vectors, columns, strict=True):
            builder.store(vector, run(address(4, at, args[2])), align=4)

    return types.void(table, rows, types.intp, types.intp, result), build


def _lanewise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """Lift an operation on two LLVM vectors to one on two tiles."""

    @intrinsic
    def lifted(_: Any, first: Any, second: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(_split(builder, args[0]), _split(builder, args[1]), strict=True)
            return cgutils.pack_array(builder, [operation(builder, *pair) for pair in pairs])

        return tile(tile, tile), build

    return lifted


def _define(symbols: list[Any], instruction: str) -> None:
    # "contract" lets a product and a sum become one fused instruction.
    lifted = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    for symbol in symbols:
        overload(symbol)(lambda a, b: (lambda a, b: lifted(a, b)) if a == b == tile else None)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")

#: ``where_positive(gate, value)`` is ``value`` in the lanes where ``gate > 0``, and 0 elsewhere.
where_positive = _lanewise(
    lambda builder, gate, value: builder.select(builder.fcmp_ordered(">", gate, _ZERO), value, _ZERO)
)
