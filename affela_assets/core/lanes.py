"""Eight numbers at once: a SIMD type for compiled code.

LLVM's own vectoriser gives up on short loops, gathers and random numbers, and leaves scalar
remainders. Here the width is explicit, and LLVM maps it onto whatever registers the CPU has: one
with AVX-512, two with AVX2, four with NEON.

Vectors hold float64, int64 or booleans. They take Python's arithmetic, comparison and bit
operators, and a scalar on either side stands for eight copies. `>>` shifts zeros in. Nothing is
bounds-checked: rows are padded to a multiple of `WIDTH`, as `zeros` does.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from affela_assets.core.linked import linked

WIDTH = 8

Lanes = Any  # A vector, in annotations.

# Declare functions that only kernels call: `routine` stays a call, `inline` never does. They
# cannot allocate, so their arrays need no reference counts, which would cost more than their work.
routine: Any = linked()
inline: Any = linked(forceinline=True)


def zeros(rows: int, columns: int, dtype: type = np.float64) -> Any:
    """A matrix of 8-byte items whose rows are padded to whole vectors and start on cache lines."""
    columns += -columns % WIDTH
    memory: Any = np.zeros(rows * columns + WIDTH, dtype)
    skip = -memory.ctypes.data // 8 % WIDTH
    return memory[skip : skip + rows * columns].reshape(rows, columns)


class Vector(types.Type):
    """numba's type for `WIDTH` items of one scalar type."""

    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(name=f"Vector({item})")


REALS, INTEGERS, MASK = Vector(types.float64), Vector(types.int64), Vector(types.boolean)
_LLVM = {
    REALS: ir.VectorType(ir.DoubleType(), WIDTH),
    INTEGERS: ir.VectorType(ir.IntType(64), WIDTH),
    MASK: ir.VectorType(ir.IntType(1), WIDTH),
}
_I32 = ir.IntType(32)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, _LLVM[vector])


def _common(*kinds: Any) -> Any:
    """The vector type that holds all these operands."""
    items = [getattr(kind, "item", kind) for kind in kinds]
    if any(isinstance(item, types.Float) for item in items):
        return REALS
    return INTEGERS if any(isinstance(item, types.Integer) for item in items) else MASK


class _Call:
    """One call being compiled: the IR builder, the arguments and their types."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = signature.args, signature.return_type

    def vectors(self, start: int = 0) -> list[Any]:
        """The arguments from `start` on, with scalars spread over the lanes."""
        wanted = _common(*self.kinds[start:])
        return [self.vector(k, wanted) for k in range(start, len(self.values))]

    def vector(self, k: int, wanted: Any) -> Any:
        builder, value, kind = self.builder, self.values[k], self.kinds[k]
        if isinstance(kind, Vector):
            return value if kind == wanted else builder.sitofp(value, _LLVM[wanted])
        empty = _LLVM[wanted](None)
        scalar = self.context.cast(builder, value, kind, wanted.item)
        first = builder.insert_element(empty, scalar, _I32(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(_I32, WIDTH)(None))

    def pointer(self, k: int, indices: list[Any]) -> Any:
        """The address of an item of the array that is argument `k`."""
        array = self.context.make_array(self.kinds[k])(self.context, self.builder, self.values[k])
        return cgutils.get_item_pointer(self.context, self.builder, self.kinds[k], array, indices)

    def llvm(self, name: str, *values: Any) -> Any:
        """Call one of LLVM's intrinsic functions whose result has its arguments' type."""
        kind = ir.FunctionType(values[0].type, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, values)


def _declare(key: Any, result: Callable[..., Any], emit: Any, *patterns: tuple[Any, ...]) -> None:
    class Template(AbstractTemplate):
        key: Any

        def generic(self, kinds: Any, keywords: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in kinds]
            returned = result(*kinds)
            return None if returned is None else returned(*kinds)

    Template.key = key
    infer_global(key, types.Function(Template))
    for pattern in patterns:
        lower_builtin(key, *pattern)(lambda *parts: emit(_Call(*parts)))


def _primitive(result: Callable[..., Any]) -> Callable[[Callable[[_Call], Any]], Any]:
    """Make a function that emits IR callable from kernels; `result` maps argument types."""

    def declare(emit: Callable[[_Call], Any]) -> Any:
        _declare(emit, result, emit, (types.VarArg(types.Any),))
        return emit

    return declare


def _binary(keys: tuple[Any, ...], on_reals: str, on_integers: str, *symbol: str) -> None:
    def result(*kinds: Any) -> Any:
        if not any(isinstance(kind, Vector) for kind in kinds):
            return None
        return MASK if symbol else _common(*kinds)

    def emit(call: _Call) -> Any:
        name = on_reals if _common(*call.kinds) == REALS else on_integers
        return getattr(call.builder, name)(*symbol, *call.vectors())

    for key in keys:
        scalars = (types.Number, types.Boolean)
        mixed = [pair for scalar in scalars for pair in ((Vector, scalar), (scalar, Vector))]
        _declare(key, result, emit, (Vector, Vector), *mixed)


def _unary(key: Any, emit: Callable[[_Call], Any]) -> None:
    _declare(key, lambda kind: kind if isinstance(kind, Vector) else None, emit, (Vector,))


_binary((operator.add, operator.iadd), "fadd", "add")
_binary((operator.sub, operator.isub), "fsub", "sub")
_binary((operator.mul, operator.imul), "fmul", "mul")
_binary((operator.truediv, operator.itruediv), "fdiv", "")
_binary((operator.and_, operator.iand), "", "and_")
_binary((operator.or_, operator.ior), "", "or_")
_binary((operator.xor, operator.ixor), "", "xor")
_binary((operator.lshift,), "", "shl")
_binary((operator.rshift,), "", "lshr")
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _binary((getattr(operator, _name),), "fcmp_ordered", "icmp_signed", _symbol)
_unary(operator.neg, lambda call: call.builder.fneg(*call.values))
_unary(operator.invert, lambda call: call.builder.not_(*call.values))
_unary(abs, lambda call: call.llvm(f"fabs.v{WIDTH}f64", *call.values))


@_primitive(lambda array, *indices: Vector(array.dtype))
def load(call: _Call) -> Any:
    """`load(A, i, j)` is `A[i, j:j + 8]`, and `load(a, j)` is `a[j:j + 8]`."""
    kind = _LLVM[call.result]
    address = call.builder.bitcast(call.pointer(0, list(call.values[1:])), kind.as_pointer())
    return call.builder.load(address, align=8)


@_primitive(lambda *kinds: types.none)
def store(call: _Call) -> Any:
    """`store(A, i, j, v)` is `A[i, j:j + 8] = v`, and `store(a, j, v)` is `a[j:j + 8] = v`."""
    value = call.vector(-1, Vector(call.kinds[0].dtype))
    address = call.pointer(0, list(call.values[1:-1]))
    call.builder.store(value, call.builder.bitcast(address, value.type.as_pointer()), align=8)
    return call.context.get_dummy_value()


@_primitive(lambda array, *rest: Vector(array.dtype))
def gather(call: _Call) -> Any:
    """`gather(A, i, index, j)` is `A[i, index[j:j + 8]]`; leave `i` out for one dimension."""
    builder, vector, start = call.builder, _LLVM[call.result](None), call.values[-1]
    for lane in range(WIDTH):
        column = builder.load(call.pointer(-2, [builder.add(start, start.type(lane))]))
        item = builder.load(call.pointer(0, [*call.values[1:-2], column]))
        vector = builder.insert_element(vector, item, _I32(lane))
    return vector


@_primitive(_common)
def spread(call: _Call) -> Any:
    """`spread(x)` is eight copies of a scalar."""
    return call.vectors()[0]


@_primitive(lambda: INTEGERS)
def lane_numbers(call: _Call) -> Any:
    """`lane_numbers()` is 0, 1, …, 7."""
    return _LLVM[INTEGERS](list(range(WIDTH)))


@_primitive(lambda mask, *choices: _common(*choices))
def where(call: _Call) -> Any:
    """`where(mask, a, b)`, as NumPy's."""
    return call.builder.select(call.vector(0, MASK), *call.vectors(1))


@_primitive(lambda *kinds: REALS)
def fma(call: _Call) -> Any:
    """`fma(a, b, c)` is `a * b + c`, in one instruction where the CPU has it."""
    return call.llvm(f"fmuladd.v{WIDTH}f64", *call.vectors())


@_primitive(lambda kind: REALS)
def sqrt(call: _Call) -> Any:
    return call.llvm(f"sqrt.v{WIDTH}f64", *call.vectors())


@_primitive(lambda kind: REALS)
def floor(call: _Call) -> Any:
    return call.llvm(f"floor.v{WIDTH}f64", *call.vectors())


@_primitive(lambda kind: REALS)
def rint(call: _Call) -> Any:
    return call.llvm(f"rint.v{WIDTH}f64", *call.vectors())


@_primitive(lambda x, coefficients: REALS)
def polynomial(call: _Call) -> Any:
    """`polynomial(x, (c0, c1, …))`, with even and odd terms in two chains that overlap in time."""
    x, name, chains = call.values[0], f"fmuladd.v{WIDTH}f64", []
    square = call.builder.fmul(x, x)
    call.values = cgutils.unpack_tuple(call.builder, call.values[1])
    call.kinds = list(call.kinds[1])
    coefficients = call.vectors()
    for total, *rest in (coefficients[0::2][::-1], coefficients[1::2][::-1]):
        for coefficient in rest:
            total = call.llvm(name, total, square, coefficient)
        chains.append(total)
    return call.llvm(name, chains[1], x, chains[0])


@_primitive(lambda kind: INTEGERS if kind == REALS else REALS)
def reinterpret(call: _Call) -> Any:
    """The same bits as integers if they were reals, and the other way round."""
    return call.builder.bitcast(call.values[0], _LLVM[call.result])


@_primitive(lambda mask: types.int64)
def bits(call: _Call) -> Any:
    """A mask as an integer that is 0 when no lane is set."""
    packed = call.builder.bitcast(call.values[0], ir.IntType(WIDTH))
    return call.builder.zext(packed, ir.IntType(64))


@_primitive(lambda array, count, mask, vector: types.int64)
def append(call: _Call) -> Any:
    """`append(a, count, mask, v)` writes `v[mask]` from `a[count]` on, and returns the new count.

    The rest of that vector's places are set to zero.
    """
    builder, (_, count, mask, vector) = call.builder, call.values
    # As integers: without AVX-512, LLVM 22 aborts on compressing a vector of reals.
    vector = builder.bitcast(vector, _LLVM[INTEGERS])
    name = f"llvm.experimental.vector.compress.v{WIDTH}i64"
    kind = ir.FunctionType(vector.type, [vector.type, mask.type, vector.type])
    compress = cgutils.get_or_insert_function(builder.module, kind, name)
    packed = builder.call(compress, [vector, mask, vector.type(None)])
    address = builder.bitcast(call.pointer(0, [count]), vector.type.as_pointer())
    builder.store(packed, address, align=8)
    taken = builder.ctpop(builder.bitcast(mask, ir.IntType(WIDTH)))
    return builder.add(count, builder.zext(taken, count.type))


@_primitive(lambda vector, index: vector.item)
def lane(call: _Call) -> Any:
    """`lane(v, k)` is `v[k]`."""
    return call.builder.extract_element(*call.values)


@_primitive(lambda vector: vector.item)
def total(call: _Call) -> Any:
    """The sum of a vector's lanes, in a fixed order."""
    builder, vector, step = call.builder, call.values[0], WIDTH
    add = builder.fadd if call.kinds[0] == REALS else builder.add
    while step := step // 2:
        partners = ir.VectorType(_I32, WIDTH)([k ^ step for k in range(WIDTH)])
        vector = add(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, _I32(0))


@_primitive(_common)
def minimum(call: _Call) -> Any:
    """`minimum(x, limit)`; NaN in `x` is kept, and NaN in `limit` ignored."""
    x, limit = call.vectors()
    return call.builder.select(call.builder.fcmp_ordered("<", limit, x), limit, x)


@_primitive(_common)
def maximum(call: _Call) -> Any:
    """`maximum(x, limit)`; NaN in `x` is kept, and NaN in `limit` ignored."""
    x, limit = call.vectors()
    return call.builder.select(call.builder.fcmp_ordered(">", limit, x), limit, x)
