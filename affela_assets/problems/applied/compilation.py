"""An instance of a family as a compiled problem. Only the family that is used gets compiled."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numba import types

from affela_assets.core.jit import intrinsic, kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.problems.applied.family import Family, Instance
from affela_assets.problems.applied.notes import COUNT, SCENARIO, SIZE
from affela_assets.problems.compiled import CompiledProblem, Objective, address_of, emit_call

_ROW = types.float64[::1]
_SIGNATURE = types.float64(_ROW, _ROW, types.float64[:, ::1], _ROW)


@dataclass(frozen=True, eq=False, kw_only=True)
class AppliedProblem(CompiledProblem):
    """`ints` holds the shape of the family's table, and `floats` the table and the constants."""

    family: type[Family] = field(repr=False)

    def objective(self, columns: int) -> Objective:
        ints = np.array([_address_of_value(self.family.value), *self.ints])
        return Objective(address_of(self.evaluate), ints, self.floats, np.zeros((2, SIZE)))


def compile_instance(
    name: str, family: type[Family], instance: Instance, dim: int
) -> AppliedProblem:
    table = np.asarray(instance.table, dtype=float)
    return AppliedProblem(
        name,
        _evaluate,
        np.array(table.shape),
        np.append(table, instance.constants),
        np.full(dim, instance.lower, dtype=float),
        np.full(dim, instance.upper, dtype=float),
        None if instance.x_opt is None else np.array(instance.x_opt, dtype=float),
        instance.f_opt,
        -math.inf if instance.f_opt is None else instance.f_opt,
        family=family,
    )


@cache
def _address_of_value(value: Callable[..., float]) -> int:
    """A family's machine code. Nothing in Python calls it, so it needs no wrappers."""
    return address_of(kernel(_nrt=False, no_cpython_wrapper=True)(value), _SIGNATURE)


@intrinsic
def _call_value(typing: Any, address: Any, x: Any, constants: Any, table: Any, scratch: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_call(context, builder, values[0], _SIGNATURE, values[1:])

    return types.float64(types.int64, *_SIGNATURE.args), emit


@kernel(_nrt=False)
def _evaluate(ints: Ints, floats: Floats, X: Floats, n: int, y: Floats, work: Floats) -> None:
    address, rows, columns = ints
    table, constants = floats[: rows * columns].reshape(rows, columns), floats[rows * columns :]
    x, scratch = work[0][: len(X)], work[1]
    for k in range(n):
        for i in range(len(x)):
            x[i] = X[i, k]
        scratch[COUNT] = 0
        value = _call_value(address, x, constants, table, scratch)
        y[k] = value if math.isfinite(value) else math.nan


@kernel(_nrt=False)
def evaluate_with_notes(
    ints: Ints, floats: Floats, X: Floats, scenarios: Floats, y: Floats, scratches: Floats
) -> None:
    """Each point `X[n, d]` in its scenario, with a row of `scratches[n, SIZE]` for its notes."""
    address, rows, columns = ints
    table, constants = floats[: rows * columns].reshape(rows, columns), floats[rows * columns :]
    for k in range(len(X)):
        scratches[k, COUNT], scratches[k, SCENARIO] = 0, scenarios[k]
        y[k] = _call_value(address, X[k], constants, table, scratches[k])
