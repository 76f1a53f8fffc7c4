"""Running sums over a block of a tree's rows, each row added as one vector."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from affela_assets.core.jit import intrinsic

BLOCK = 16


@intrinsic
def add_block(typing: Any, sums: Any, table: Any, rows: Any, start: Any) -> Any:
    """The float32 tuple `sums`, plus `table[row]` for each of `rows[start:start + BLOCK]`."""

    def emit(context: Any, b: Any, signature: Any, values: Any) -> Any:
        vector, places = ir.VectorType(ir.FloatType(), len(sums)), range(len(sums))
        i32, i64 = ir.IntType(32), ir.IntType(64)

        so_far, table_value, rows_value, first = values

        def pointer(kind: Any, array: Any, *indices: Any) -> Any:
            made = context.make_array(kind)(context, b, array)
            return cgutils.get_item_pointer(context, b, kind, made, indices)

        total = vector(None)
        for place in places:
            total = b.insert_element(total, b.extract_value(so_far, place), i32(place))
        for step in range(BLOCK):
            row = b.zext(b.load(pointer(rows, rows_value, b.add(first, i64(step)))), i64)
            address = b.bitcast(pointer(table, table_value, row, i64(0)), vector.as_pointer())
            total = b.fadd(total, b.load(address, align=4))
        return context.make_tuple(b, sums, [b.extract_element(total, i32(p)) for p in places])

    return sums(sums, table, rows, types.int64), emit
