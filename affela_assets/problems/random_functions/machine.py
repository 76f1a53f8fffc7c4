"""A stack machine that evaluates any tree, so that a new function needs no compilation.

Each instruction acts on all the points at once. The stack lies in the scratch space, where an
entry has d rows: one per coordinate, of which a scalar uses the first.
"""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    fma,
    inline,
    load,
    maximum,
    rint,
    spread,
    sqrt,
    store,
    where,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.core.vmath import cospi, exp, log, sinpi
from affela_assets.problems.random_functions.trees import ACROSS, BINARY, OPERANDS, UNARY, Node

# Values are clipped to this size, and an undefined one counts as the worst.
LIMIT = 1e100

_CODES = {op: code for code, op in enumerate(OPERANDS | BINARY | UNARY | ACROSS)}
CONSTANT, POINT, FIRST, SHIFTED, ROTATED, INDEX = (_CODES[op] for op in OPERANDS)
ADD, SUBTRACT, MULTIPLY, DIVIDE = (_CODES[op] for op in BINARY)
SQUARE, ROOT, SIN, COS, LOG, EXP, NEGATE, RECIPROCAL, TENFOLD, ABS, ROUND = (
    _CODES[op] for op in UNARY
)
CUMSUM, SUM, MEAN, PROD, MAX = (_CODES[op] for op in ACROSS)


def assemble(tree: Node, matrix: Floats) -> tuple[Ints, Floats, int]:
    """The kernel's `ints` and `floats`, and the rows of scratch space that it needs.

    An instruction is four integers: the operation, the stack row where its result goes, and how
    many rows its first and last arguments have. `floats` is a constant per instruction, then R.
    """
    d = len(matrix)
    ints: list[int] = []
    constants: list[float] = []

    def emit(node: Node, at: int) -> None:
        for position, arg in enumerate(node.args):
            emit(arg, at + position * d)
        args = node.args or (node,)
        ints.extend((_CODES[node.op], at, d if args[0].vector else 1, d if args[-1].vector else 1))
        constants.append(node.value)

    emit(tree, 0)
    return (
        np.array(ints, np.int64),
        np.concatenate([constants, matrix.ravel()]),
        max(ints[1::4]) + d,
    )


@kernel(_nrt=False)
def evaluate(ints: Ints, floats: Floats, X: Floats, n: int, y: Floats, work: Floats) -> None:
    d, steps = len(X), len(ints) // 4
    constants, matrix = floats[:steps], floats[steps:]
    for step in range(steps):
        op, at, rows, right_rows = ints[4 * step : 4 * step + 4]
        if op <= INDEX:
            for j in range(rows):
                for k in range(0, n, WIDTH):
                    store(work, at + j, k, _operand(op, constants[step], matrix, X, j, k))
        elif op <= DIVIDE:
            # Downwards, so that a scalar on the left is overwritten last.
            for j in range(max(rows, right_rows) - 1, -1, -1):
                left, right = at + min(j, rows - 1), at + d + min(j, right_rows - 1)
                for k in range(0, n, WIDTH):
                    store(work, at + j, k, _binary(op, load(work, left, k), load(work, right, k)))
        elif op <= ROUND:
            for row in range(at, at + rows):
                for k in range(0, n, WIDTH):
                    store(work, row, k, _unary(op, load(work, row, k)))
        else:
            for k in range(0, n, WIDTH):
                _across(op, work, at, rows, k)
    for k in range(0, n, WIDTH):
        value = load(work, 0, k)
        store(y, k, where(value <= LIMIT, maximum(value, -LIMIT), LIMIT))


@inline
def _operand(op: int, constant: float, matrix: Floats, X: Floats, j: int, k: int) -> Lanes:
    d = len(X)
    if op == CONSTANT:
        return spread(constant)
    if op == INDEX:
        return spread(j + 1.0)
    if op == SHIFTED:
        return load(X, j + 1, k) if j + 1 < d else spread(0.0)
    if op == ROTATED:
        total = spread(0.0)
        for i in range(d):
            total = fma(load(X, i, k), matrix[i * d + j], total)
        return total
    return load(X, j, k)


@inline
def _binary(op: int, a: Lanes, b: Lanes) -> Lanes:
    if op == ADD:
        return a + b
    if op == SUBTRACT:
        return a - b
    return a * b if op == MULTIPLY else a / b


@inline
def _unary(op: int, v: Lanes) -> Lanes:
    if op == SQUARE:
        return v * v
    if op == ROOT:
        return sqrt(abs(v))
    if op == SIN:
        return sinpi(2.0 * (v - rint(v)))
    if op == COS:
        return cospi(2.0 * (v - rint(v)))
    if op == LOG:
        return where(v == 0.0, -math.inf, log(abs(v)))
    if op == EXP:
        return exp(v)
    if op == NEGATE:
        return -v
    if op == RECIPROCAL:
        return 1.0 / v
    if op == TENFOLD:
        return 10.0 * v
    return abs(v) if op == ABS else rint(v)


@inline
def _across(op: int, work: Floats, at: int, rows: int, k: int) -> None:
    total = load(work, at, k)
    for row in range(at + 1, at + rows):
        v = load(work, row, k)
        if op == PROD:
            total = total * v
        elif op == MAX:
            total = where(v == v, maximum(total, v), v)
        else:
            total = total + v
        if op == CUMSUM:
            store(work, row, k, total)
    if op != CUMSUM:
        store(work, at, k, total / float(rows) if op == MEAN else total)
