"""A numba value type: a run of floats that is held in vector registers.

numba keeps an array that a loop adds to in memory, which triples the cost of a sparse product. A tile is a
plain LLVM value instead, which the compiler maps onto whatever vector instructions the processor has.
Tiles add, subtract and multiply lane by lane. Nothing here checks bounds.

The compiler may fuse a product and a sum of ordinary tiles into one instruction, which rounds once. Strict
tiles are fused by ``multiply_add`` and ``dot`` alone, so every processor with fused multiply-add gives the
same bits. One without it multiplies and then adds.

numba's cache notices edits to a kernel's own file only. After editing this one, touch those that import it.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

#: The floats in a cache line. A tile's width is a multiple of this.
LINE = 16
#: The side of the square that ``transpose`` moves.
SIDE = 4

_VECTOR = ir.VectorType(ir.FloatType(), LINE)
_ZERO = ir.Constant(_VECTOR, None)
_INT, _WORD = ir.IntType(32), ir.IntType(64)

# An intrinsic is called without its first parameter, which numba's own annotations do not say.
intrinsic: Callable[[Any], Any] = extending.intrinsic
#: The place of a word's lowest set bit.
lowest_bit: Any = trailing_zeros


class _Tile(types.Type):
    def __init__(self, lines: int, strict: bool) -> None:
        super().__init__(f"strict_tile{lines}" if strict else f"tile{lines}")
        self.lines = lines
        # "contract" lets a product and a sum become one fused instruction.
        self.flags = () if strict else ("contract",)


@register_model(_Tile)
class _TileModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Tile) -> None:
        super().__init__(manager, kind, ir.ArrayType(_VECTOR, kind.lines))


class Makers(NamedTuple):
    """The operations that cannot tell a tile's width from their arguments."""

    #: ``load(array, row, lane)`` is the tile that starts at ``array[row, lane]``.
    load: Any
    #: ``prefetch(array, row, lane)`` asks the processor to start fetching that tile.
    prefetch: Any
    #: ``fill(number)`` has that number in every lane.
    fill: Any


def of_width(width: int, strict: bool = False) -> Makers:
    tile = _Tile(width // LINE, strict)

    @intrinsic
    def load(_: Any, array: Any, row: Any, lane: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            addresses = _addresses(context, builder, array, args, tile)
            return cgutils.pack_array(builder, [builder.load(at, align=4) for at in addresses])

        return tile(array, types.intp, types.intp), build

    @intrinsic
    def prefetch(_: Any, array: Any, row: Any, lane: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
            hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
            for at in _addresses(context, builder, array, args, tile):  # to read, into every cache, as data
                builder.call(hint, [builder.bitcast(at, cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])

        return types.void(array, types.intp, types.intp), build

    @intrinsic
    def fill(_: Any, number: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            first = builder.insert_element(_ZERO, args[0], _INT(0))
            return cgutils.pack_array(builder, [_shuffle(builder, first, first, [0] * LINE)] * tile.lines)

        return tile(types.float32), build

    return Makers(load, prefetch, fill)


def aligned_zeros(n_rows: int, n_columns: int, tile_width: int) -> NDArray[np.float32]:
    """A matrix of zeros, widened to whole tiles. Each row starts a cache line."""
    width = -(-n_columns // tile_width) * tile_width
    flat = np.zeros(n_rows * width + LINE, dtype=np.float32)
    start = -flat.ctypes.data // flat.itemsize % LINE
    return flat[start : start + n_rows * width].reshape(n_rows, width)


def _split(builder: Any, value: Any) -> list[Any]:
    return [builder.extract_value(value, line) for line in range(value.type.count)]


def _addresses(context: Any, builder: Any, kind: Any, args: Any, tile: _Tile) -> list[Any]:
    array = context.make_array(kind)(context, builder, args[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, args[1:3])
    vectors = builder.bitcast(first, _VECTOR.as_pointer())
    return [builder.gep(vectors, [_INT(line)]) for line in range(tile.lines)]


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes)))


def _fold(builder: Any, vector: Any) -> Any:
    """Add a vector's two halves, until one number is left."""
    while half := vector.type.count // 2:
        low, high = (_shuffle(builder, vector, vector, range(at, at + half)) for at in (0, half))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, _INT(0))


def _fuse(builder: Any, *vectors: Any) -> Any:
    # llvm.fma would call the C library for each lane on a processor without the instruction.
    kind, name = ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{LINE}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)


@intrinsic
def store(_: Any, array: Any, row: Any, lane: Any, value: Any) -> Any:
    """Write a tile, starting at ``array[row, lane]``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = _addresses(context, builder, array, args, value)
        for vector, at in zip(_split(builder, args[3]), addresses, strict=True):
            builder.store(vector, at, align=4)

    return types.void(array, types.intp, types.intp, value), build


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, added in a fixed order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, *rest = _split(builder, args[0])
        for part in rest:
            vector = builder.fadd(vector, part, flags=value.flags)
        return _fold(builder, vector)

    return types.float32(value), build


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, addend: Any) -> Any:
    """``first * second + addend`` in each lane, rounded once."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        triples = zip(*(_split(builder, tile) for tile in args), strict=True)
        return cgutils.pack_array(builder, [_fuse(builder, *triple) for triple in triples])

    return first(first, first, first), build


@intrinsic
def dot(_: Any, first: Any, second: Any) -> Any:
    """The sum of the lanes' products, fused and added in a fixed order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start, *rest = zip(_split(builder, args[0]), _split(builder, args[1]), strict=True)
        vector = builder.fmul(*start)
        for pair in rest:
            vector = _fuse(builder, *pair, vector)
        return _fold(builder, vector)

    return types.float32(first, first), build


@intrinsic
def positive_bits(_: Any, value: Any) -> Any:
    """A word whose bit i says whether lane i is above 0. The tile is at most 64 wide."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = _WORD(0)
        for line, vector in enumerate(_split(builder, args[0])):
            bits = builder.bitcast(builder.fcmp_ordered(">", vector, _ZERO), ir.IntType(LINE))
            word = builder.or_(word, builder.shl(builder.zext(bits, _WORD), _WORD(line * LINE)))
        return word

    return types.uint64(value), build


@intrinsic
def where_bits(_: Any, word: Any, value: Any) -> Any:
    """``value`` in the lanes whose bit is set, and 0 elsewhere."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(_INT, LINE)
        flags, vectors = ir.Constant(words, [1 << lane for lane in range(LINE)]), []
        for line, vector in enumerate(_split(builder, args[1])):
            bits = builder.trunc(builder.lshr(args[0], _WORD(line * LINE)), _INT)
            first = builder.insert_element(ir.Constant(words, None), bits, _INT(0))
            masked = builder.and_(_shuffle(builder, first, first, [0] * LINE), flags)
            vectors.append(builder.select(builder.icmp_unsigned("==", masked, flags), vector, _ZERO))
        return cgutils.pack_array(builder, vectors)

    return value(types.uint64, value), build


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


def _lanewise(operation: Callable[[Any, Any, Any, Any], Any]) -> Any:
    """Lift an operation on two LLVM vectors, which also takes the tiles' flags, to one on two tiles."""

    @intrinsic
    def lifted(_: Any, first: Any, second: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(_split(builder, args[0]), _split(builder, args[1]), strict=True)
            return cgutils.pack_array(builder, [operation(builder, *pair, first.flags) for pair in pairs])

        return first(first, first), build

    return lifted


def _define(symbols: list[Any], instruction: str) -> None:
    lifted = _lanewise(lambda builder, a, b, flags: getattr(builder, instruction)(a, b, flags=flags))
    for symbol in symbols:
        overload(symbol)(
            lambda a, b: (lambda a, b: lifted(a, b)) if a == b and isinstance(a, _Tile) else None
        )


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")

#: ``where_positive(gate, value)`` is ``value`` in the lanes where ``gate > 0``, and 0 elsewhere.
where_positive = _lanewise(
    lambda builder, gate, value, _: builder.select(builder.fcmp_ordered(">", gate, _ZERO), value, _ZERO)
)
