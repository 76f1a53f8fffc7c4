"""Problems that the compiled optimisers call without returning to Python.

To add a kind of problem, write one kernel and wrap it, with each problem's numbers, in a
`CompiledProblem`::

    @kernel
    def evaluate(ints, floats, X, n, y, work):   # returns nothing
        for k in range(n):
            y[k] = floats[0] * X[0, k] ** 2

    CompiledProblem("parabola", evaluate, ints, floats, lower, upper, work_rows=0)

- `ints` (int64) and `floats` (float64) are flat arrays with whatever the kernel needs to know.
- `X[d, m]` holds a point in each column. The first `n` columns count; `m` is a multiple of 8 and
  at least `n`, so a kernel may run on to the end of a vector (see `core.lanes`). It is read-only.
- `y[m]` receives the values. NaN is allowed, and the optimisers take it as the worst value.
- `work[work_rows, m]` is scratch space. Calls come with as few as 4 points, so do not allocate;
  `@kernel(_nrt=False)` enforces that and drops the reference counting.

The kernel is reached through its address, so each optimiser is compiled once for all kinds of
problem. Any other `Problem` goes through the same loops by way of `optimizers.objectives`.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.jit import intrinsic, kernel
from affela_assets.core.lanes import zeros
from affela_assets.core.records import Floats, Ints

_ROW, _MATRIX = types.float64[::1], types.float64[:, ::1]
_SIGNATURE = types.none(types.int64[::1], _ROW, _MATRIX, types.int64, _ROW, _MATRIX)
_CHUNK = 64  # Points per call, so that the scratch space stays in the first-level cache.


class Objective(NamedTuple):
    """What compiled code needs to evaluate a problem."""

    address: int
    ints: Ints
    floats: Floats
    work: Floats


@cache
def address_of(compiled: Any, signature: Any = _SIGNATURE) -> int:
    """Where a kernel's machine code starts. It is compiled or loaded, and kept by this cache."""
    compiled.compile(signature)
    code = compiled.overloads[signature.args]
    return int(code.library.get_pointer_to_function(code.fndesc.llvm_func_name))


def emit_call(context: Any, builder: Any, address: Any, signature: Any, values: Any) -> Any:
    """For an intrinsic: call the kernel at this address, and pass on an error that it raises."""
    convention, kinds = context.call_conv, (signature.return_type, signature.args)
    function = builder.inttoptr(address, convention.get_function_type(*kinds).as_pointer())
    status, value = convention.call_function(builder, function, *kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


@intrinsic
def call_objective(typing: Any, objective: Any, X: Any, n: Any, y: Any) -> Any:
    """In a kernel, `call_objective(objective, X, n, y)` evaluates `X[:, :n]` into `y`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, ints, floats, work = cgutils.unpack_tuple(builder, values[0])
        arguments = ints, floats, *values[1:], work
        emit_call(context, builder, address, _SIGNATURE, arguments)
        return context.get_dummy_value()

    return types.none(objective, _MATRIX, types.int64, _ROW), emit


@dataclass(frozen=True, eq=False)
class CompiledProblem:
    """A `Problem` whose values come from a kernel.

    `name` identifies it, and seeds the optimisers' random streams. No value lies below `floor`,
    so a run that reaches it can stop.
    """

    name: str
    evaluate: Any = field(repr=False)
    ints: Ints = field(repr=False)
    floats: Floats = field(repr=False)
    lower: Floats = field(repr=False)
    upper: Floats = field(repr=False)
    x_opt: Floats | None = field(default=None, repr=False)
    f_opt: float | None = None
    floor: float = field(default=-math.inf, repr=False)
    work_rows: int = field(default=0, repr=False)

    @property
    def dim(self) -> int:
        return len(self.lower)

    def objective(self, columns: int) -> Objective:
        """The handle for compiled code that evaluates up to `columns` points at a time."""
        work = zeros(self.work_rows, columns)
        return Objective(address_of(self.evaluate), self.ints, self.floats, work)

    def __call__(self, X: ArrayLike) -> Any:
        """Values `y[n]` at `X[n, d]`, or one value at one point. NaN for non-finite points."""
        points = np.require(X, np.float64, ("C", "W", "E"))
        if points.ndim not in (1, 2) or points.shape[-1] != self.dim:
            raise InputError(
                f"{self.name} takes points of shape (n, {self.dim}), not {points.shape}"
            )
        rows = points.reshape(-1, self.dim)
        y, batch = np.empty(len(rows)), zeros(self.dim + 1, _CHUNK)
        _evaluate_rows(self.objective(_CHUNK), rows, y, batch[1:], batch[0])
        return y if points.ndim == 2 else float(y[0])


@kernel(_nrt=False)
def _evaluate_rows(objective: Objective, rows: Floats, y: Floats, X: Floats, out: Floats) -> None:
    for start in range(0, len(rows), _CHUNK):
        chunk, values = rows[start : start + _CHUNK], y[start:]
        for k in range(len(chunk)):
            poison = 0.0
            for i in range(chunk.shape[1]):
                X[i, k] = chunk[k, i]
                poison += 0.0 * chunk[k, i]
            values[k] = poison
        call_objective(objective, X, len(chunk), out)
        for k in range(len(chunk)):
            values[k] += out[k]
