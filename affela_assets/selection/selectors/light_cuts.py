"""The inner loop of a light tree, in vectors of sixteen float32, which `core.lanes` lacks."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from affela_assets.core.jit import intrinsic

LANES = 16

_I32, _I64, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, LANES)


@intrinsic
def try_cuts(
    typing: Any, arrays: Any, first: Any, start: Any, stop: Any, pairs: Any, outputs: Any
) -> Any:
    """Find the best of a few cuts for each of `LANES` features from `first` on, in one pass.

    `arrays` are `(rows, features, weighted, gains, cuts)`. The node is `rows[start:stop]`, and
    `weighted[row]` is a row's losses times its weight, then that weight. Each of `pairs`, two
    positions in `rows`, gives a cut midway between their features. The results go to `gains` and
    `cuts`; a gain is −1 if no cut divides the node. `outputs` is a tuple whose length, being part
    of its type, keeps the sums in registers.
    """

    def emit(context: Any, b: Any, signature: Any, values: Any) -> Any:
        packed, first, start, stop, positions, _ = values
        held = cgutils.unpack_tuple(b, packed)
        rows, features, weighted, gains, cuts = zip(arrays, held, strict=True)
        numbers = ir.VectorType(_FLOAT, len(outputs) + 1)

        def pointer(array: Any, kind: Any, *indices: Any) -> Any:
            made = context.make_array(array[0])(context, b, array[1])
            item = cgutils.get_item_pointer(context, b, array[0], made, indices)
            return b.bitcast(item, kind.as_pointer())

        def row_at(position: Any) -> tuple[Any, Any]:
            row = b.zext(b.load(pointer(rows, _I32, position)), _I64)
            return row, b.load(pointer(features, _VECTOR, row, first), align=4)

        def midway(pair: Any) -> Any:
            one, other = (row_at(position)[1] for position in cgutils.unpack_tuple(b, pair))
            return b.fmul(b.fadd(one, other), _VECTOR([0.5] * LANES))

        limits = list(map(midway, cgutils.unpack_tuple(b, positions)))
        columns = range(numbers.count)
        sides = [[cgutils.alloca_once_value(b, _VECTOR(None)) for _ in columns] for _ in limits]
        whole = cgutils.alloca_once_value(b, numbers(None))
        with cgutils.for_range(b, stop, start=start) as loop:
            row, own = row_at(loop.index)
            added = b.load(pointer(weighted, numbers, row, _I64(0)), align=4)
            b.store(b.fadd(b.load(whole), added), whole)
            each = [_spread(b, b.load(pointer(weighted, _FLOAT, row, _I64(c)))) for c in columns]
            for limit, sums in zip(limits, sides, strict=True):
                left = b.fcmp_ordered("<", own, limit)
                for total, number in zip(sums, each, strict=True):
                    b.store(b.select(left, b.fadd(b.load(total), number), b.load(total)), total)
        totals = [_spread(b, b.extract_element(b.load(whole), _I32(c))) for c in columns]
        best, cut = _VECTOR([-1.0] * LANES), _VECTOR(None)
        for limit, sums in zip(limits, sides, strict=True):
            gain = _gain(b, list(map(b.load, sums)), totals)
            better = b.fcmp_ordered(">", gain, best)
            best, cut = b.select(better, gain, best), b.select(better, limit, cut)
        for array, found in ((gains, best), (cuts, cut)):
            b.store(found, pointer(array, _VECTOR, first), align=4)
        return context.get_dummy_value()

    return types.none(arrays, types.int64, types.int64, types.int64, pairs, outputs), emit


def _spread(b: Any, scalar: Any) -> Any:
    one = b.insert_element(_VECTOR(None), scalar, _I32(0))
    return b.shuffle_vector(one, one, ir.VectorType(_I32, LANES)(None))


def _gain(b: Any, left: list[Any], totals: list[Any]) -> Any:
    """In proportion to the fall in squared error: |left residuals|² / (left × right weight)."""
    weight, square = left[-1], _VECTOR(None)
    for part, total in zip(left[:-1], totals, strict=False):
        residual = b.fsub(b.fmul(part, totals[-1]), b.fmul(total, weight))
        square = b.fadd(square, b.fmul(residual, residual))
    balance = b.fmul(weight, b.fsub(totals[-1], weight))
    divides = b.fcmp_ordered(">", balance, _VECTOR(None))
    return b.select(divides, b.fdiv(square, balance), _VECTOR([-1.0] * LANES))
