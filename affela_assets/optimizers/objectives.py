"""Any `Problem`, made safe to optimise and callable from the compiled loops."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from affela_assets.core.errors import InputError
from affela_assets.core.jit import intrinsic, kernel
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Bools, Floats, Ints
from affela_assets.problems.compiled import CompiledProblem, Objective, address_of


def box(problem: Problem) -> tuple[Floats, Floats]:
    """Copies of the problem's lower and upper bounds, checked."""
    try:
        lower, upper = np.empty(problem.dim), np.empty(problem.dim)
        lower[:], upper[:] = problem.lower, problem.upper
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"a problem needs `dim`, and `lower` and `upper` of that length: {error}"
        ) from error
    ranges = zip(lower.tolist(), upper.tolist(), strict=True)
    if not (len(lower) and all(0 <= high - low < math.inf for low, high in ranges)):
        raise InputError(
            "bounds must be finite, with lower < upper or, to fix a variable, lower = upper; "
            f"not {lower} and {upper}"
        )
    return lower, upper


@dataclass(frozen=True)
class FreeVariables:
    """The bounds of the variables with lower < upper, which are all that an optimiser sees.

    `mask` picks them from the problem's variables, and `corner` holds the fixed ones' values.
    """

    lower: Floats
    upper: Floats
    mask: Bools
    corner: Floats

    @classmethod
    def of(cls, problem: Problem) -> "FreeVariables":
        lower, upper = box(problem)
        mask = lower < upper
        return cls(lower[mask], upper[mask], mask, lower)

    @property
    def count(self) -> int:
        return len(self.lower)

    def with_fixed(self, X: Floats) -> Floats:
        """The problem's points for these values `X[n, count]` of the free variables."""
        if self.count == len(self.mask):
            return X
        points = np.tile(self.corner, (len(X), 1))
        points[:, self.mask] = X
        return points

    def restrict(self, function: Callable[[Floats], Any]) -> Callable[[Floats], Any]:
        """A function of all the variables, as one of the free ones."""
        if self.count == len(self.mask):
            return function
        return lambda X: function(self.with_fixed(X))


def values_at(function: Callable[[Floats], Any], X: Floats) -> Floats:
    """A Python objective's values, as a new array. It is given a copy of `X`."""
    y = np.array(function(X.copy()), dtype=float)
    if y.size != len(X):
        raise InputError(
            f"the objective must give a value for each of {len(X)} rows, not {y.shape}"
        )
    return y.reshape(-1)


class Callback:
    """Lets compiled code evaluate a Python objective, through a buffer that both can see.

    An exception cannot cross compiled frames. It is kept for `rethrow`, and the values stay at
    −∞, which ends the run.
    """

    def __init__(self, function: Callable[[Floats], Any], dim: int) -> None:
        self._function, self._dim, self._errors = function, dim, list[BaseException]()
        self._pointers: list[Any] = []  # ctypes frees the code behind a pointer that nobody holds.

    def objective(self, columns: int) -> Objective:
        function, errors = self._function, self._errors
        points, values = np.empty((columns, self._dim)), np.empty((1, columns))

        def answer(n: int) -> None:
            try:
                values[0, :n] = values_at(function, points[:n])
            except BaseException as error:
                errors.append(error)

        self._pointers.append(ctypes.CFUNCTYPE(None, ctypes.c_int64)(answer))
        address = np.array([ctypes.cast(self._pointers[-1], ctypes.c_void_p).value], np.int64)
        return Objective(address_of(_ask_python), address, points.reshape(-1), values)

    def rethrow(self) -> None:
        if self._errors:
            raise self._errors.pop()


def compiled_or_callback(problem: Problem, free: FreeVariables) -> CompiledProblem | Callback:
    """The source of `Objective`s over the problem's free variables."""
    function = free.restrict(problem)
    return function if isinstance(function, CompiledProblem) else Callback(function, free.count)


@intrinsic
def _call(typing: Any, address: Any, n: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), emit


@kernel(_nrt=False)
def _ask_python(ints: Ints, floats: Floats, X: Floats, n: int, y: Floats, work: Floats) -> None:
    for k in range(n):
        work[0, k] = -np.inf
        for i in range(len(X)):
            floats[k * len(X) + i] = X[i, k]
    _call(ints[0], n)
    for k in range(n):
        y[k] = work[0, k]
