"""A stack machine that evaluates any tree, so that a new function needs no compilation.

Each instruction acts on all the points at once. A stack entry holds one row of n values per
coordinate, or a single row for a scalar, so the inner loops are long and vectorise.
"""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats
from affela_assets.problems.random_functions.trees import ACROSS, BINARY, OPERANDS, UNARY, Node

# Values are clipped to this size, and an undefined one counts as the worst.
LIMIT = 1e100

_CODES = {op: code for code, op in enumerate(OPERANDS | BINARY | UNARY | ACROSS)}
CONSTANT, X_, FIRST, SHIFTED, ROTATED, INDEX = (_CODES[op] for op in OPERANDS)
ADD, SUBTRACT, MULTIPLY, DIVIDE = (_CODES[op] for op in BINARY)
SQUARE, ROOT, SIN, COS, LOG, EXP, NEGATE, RECIPROCAL, TENFOLD, ABS, ROUND = (
    _CODES[op] for op in UNARY
)
CUMSUM, SUM, MEAN, PROD, MAX = (_CODES[op] for op in ACROSS)


def assemble(tree: Node) -> Floats:
    """The program `[instructions, 2]`, in postfix order: an operation's code and its constant."""
    program: list[float] = []

    def emit(node: Node) -> None:
        for arg in node.args:
            emit(arg)
        program.extend((_CODES[node.op], node.value))

    emit(tree)
    return np.array(program).reshape(-1, 2)


@kernel
def evaluate(program: Floats, matrix: Floats, X: Floats, y: Floats) -> None:
    """Fill `y[n]` with the program's values at `X[n, d]`; `matrix` is the formula's R."""
    n, d = X.shape
    top = depth = 0
    for code in program[:, 0]:
        top += 1 if code <= INDEX else -1 if code <= DIVIDE else 0
        depth = max(depth, top)
    stack = np.empty((depth, d * n))
    rows = np.empty(depth, np.int64)
    top = -1
    for step in range(len(program)):
        op = int(program[step, 0])
        if op <= INDEX:
            top += 1
            rows[top] = _operand(op, program[step, 1], matrix, X, stack[top])
        elif op <= DIVIDE:
            top -= 1
            rows[top] = _binary(op, stack[top], rows[top], stack[top + 1], rows[top + 1], n)
        elif op <= ROUND:
            _unary(op, stack[top], rows[top] * n)
        else:
            rows[top] = _across(op, stack[top], rows[top], n)
    for p in range(n):
        value = stack[0, p]
        y[p] = max(value, -LIMIT) if value <= LIMIT else LIMIT


@kernel
def _operand(op: int, value: float, matrix: Floats, X: Floats, out: Floats) -> int:
    n, d = X.shape
    rows = 1 if op in (CONSTANT, FIRST) else d
    for j in range(rows):
        row = out[j * n : (j + 1) * n]
        source = j + 1 if op == SHIFTED else j
        if op in (X_, FIRST, SHIFTED) and source < d:
            for p in range(n):
                row[p] = X[p, source]
            continue
        fill = j + 1.0 if op == INDEX else value
        for p in range(n):
            row[p] = fill
        if op == ROTATED:
            for k in range(d):
                for p in range(n):
                    row[p] += X[p, k] * matrix[k, j]
    return rows


@kernel
def _binary(op: int, left: Floats, left_rows: int, right: Floats, right_rows: int, n: int) -> int:
    rows = max(left_rows, right_rows)
    if left_rows != right_rows:
        scalar = left if left_rows < rows else right
        for j in range(1, rows):
            row = scalar[j * n : (j + 1) * n]
            for p in range(n):
                row[p] = scalar[p]
    for p in range(rows * n):
        if op == ADD:
            left[p] += right[p]
        elif op == SUBTRACT:
            left[p] -= right[p]
        elif op == MULTIPLY:
            left[p] *= right[p]
        else:
            left[p] /= right[p]
    return rows


@kernel
def _unary(op: int, v: Floats, size: int) -> None:
    if op == SIN:
        # Whole turns are removed first, which is exact.
        for p in range(size):
            v[p] = math.sin(math.tau * (v[p] - np.rint(v[p])))
    elif op == COS:
        for p in range(size):
            v[p] = math.cos(math.tau * (v[p] - np.rint(v[p])))
    elif op == LOG:
        for p in range(size):
            v[p] = math.log(abs(v[p]))
    elif op == EXP:
        for p in range(size):
            v[p] = math.exp(v[p])
    elif op == ROOT:
        for p in range(size):
            v[p] = math.sqrt(abs(v[p]))
    elif op == RECIPROCAL:
        for p in range(size):
            v[p] = 1 / v[p]
    elif op == SQUARE:
        for p in range(size):
            v[p] *= v[p]
    elif op == ABS:
        for p in range(size):
            v[p] = abs(v[p])
    elif op == ROUND:
        for p in range(size):
            v[p] = np.rint(v[p])
    else:
        factor = 10.0 if op == TENFOLD else -1.0
        for p in range(size):
            v[p] *= factor


@kernel
def _across(op: int, v: Floats, rows: int, n: int) -> int:
    for j in range(1, rows):
        before, row = v[(j - 1) * n : j * n], v[j * n : (j + 1) * n]
        for p in range(n):
            if op == CUMSUM:
                row[p] += before[p]
            elif op == PROD:
                v[p] *= row[p]
            elif op == MAX:
                v[p] = np.maximum(v[p], row[p])
            else:
                v[p] += row[p]
    if op == MEAN:
        for p in range(n):
            v[p] /= rows
    return rows if op == CUMSUM else 1
