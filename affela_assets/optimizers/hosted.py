"""Runs of optimisers written in Python, under the same rules as the compiled ones."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, zeros
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Ints, Traces
from affela_assets.optimizers.ledger import (
    Ledger,
    TraceCollector,
    allowance,
    end_generation,
    enter_points,
    running,
)
from affela_assets.optimizers.objectives import FreeVariables, values_at
from affela_assets.optimizers.observed import Observed
from affela_assets.optimizers.starts import stream
from affela_assets.problems.compiled import CompiledProblem, Objective, call_objective

_REMEMBERED, _MOST_FREE = 10_000, 1000
_NAN_POINT = "the optimiser proposed a point that holds NaN"


class RunFinished(BaseException):
    """Ends a run from inside the optimiser, past any `except Exception` there."""


class PointOutputs(NamedTuple):
    """What one evaluation gives. Each vector is empty if the problem has none of them."""

    y: float
    inequalities: Floats
    equalities: Floats
    residuals: Floats


class Host:
    """All that an optimiser sees of one run: `lower`, `upper`, `budget`, `seed` and `stream`.

    Fixed variables are left out, so lower < upper throughout. `stream` seeds the run's random
    numbers. Points are clipped to the box, and NaN values come back infinite. The call that ends
    the run raises `RunFinished`, as does every call after it, without evaluating anything.

    `kinds` are those of the problem, and `variable_kinds` those of its free variables.
    """

    def __init__(
        self,
        variables: FreeVariables,
        function: Any,
        ledger: Ledger,
        budget: Budget,
        seed: int,
        stream: int,
    ) -> None:
        self.lower, self.upper = variables.lower.copy(), variables.upper.copy()
        self.budget, self.seed, self.stream = budget, seed, stream
        self.finished, self._variables = False, variables
        self._observed = seen = function if isinstance(function, Observed) else None
        self.kinds = seen.kinds if seen else frozenset()
        every: Any = seen.variable_kinds if seen else ["real"] * len(variables.mask)
        self.variable_kinds = tuple(compress(every, variables.mask))
        self._known: dict[bytes, PointOutputs] = {}
        self._free = 0
        self._function, self._ledger = variables.restrict(function), ledger
        self._bounds = np.array([self.lower, self.upper])
        self._compiled: tuple[Any, ...] | None = None
        if isinstance(self._function, CompiledProblem):
            X, y = zeros(variables.count, WIDTH), np.zeros(WIDTH)
            self._compiled = (*self._function.objective(WIDTH), ledger.memory, self._bounds, X, y)

    @property
    def compiled(self) -> bool:
        """Whether `value` reaches the objective without Python."""
        return self._compiled is not None

    @property
    def evaluations(self) -> int:
        """How many have been spent."""
        return self._ledger.evaluations

    def evaluate(self, points: Any, whole_generation: bool = True) -> tuple[Floats, Floats]:
        """The points `X[n, d]` as evaluated, and their values."""
        self._go_on(not self.finished)
        X = np.array(points, dtype=float, ndmin=2)
        if X.ndim != 2 or X.shape[1] != len(self.lower) or not len(X):
            raise InputError(
                f"the optimiser must propose points of shape (n, {len(self.lower)}), not {X.shape}"
            )
        if np.isnan(X).any():
            raise InputError(_NAN_POINT)
        X = X.clip(*self._bounds)
        covered = X[: allowance(self._ledger, len(X))]
        y = values_at(self._function, covered)
        self._go_on(enter_points(self._ledger.memory, covered.T.copy(), y, whole_generation))
        return X, y

    def value(self, point: Any) -> float:
        """The value at one point, in a few microseconds. It does not end a generation."""
        if self.finished:
            raise RunFinished
        x = np.array(point, dtype=float)
        if x.shape != self.lower.shape:
            raise InputError(
                f"the optimiser must propose a point of shape {self.lower.shape}, not {x.shape}"
            )
        if self._compiled:
            value, going = _compiled_value(x, *self._compiled)
        elif _clip(x, self._bounds):
            y = values_at(self._function, x[None])
            going, value = enter_points(self._ledger.memory, x[:, None], y, False), y.item()
        else:
            value = math.nan
        if math.isnan(value):
            raise InputError(_NAN_POINT)
        self._go_on(going)
        return value

    def outputs(self, point: Any) -> PointOutputs:
        """Libraries ask for f and the constraints in turn, so a recent point costs nothing again.

        Under noise it does, and so does every thousandth repeat in a row, which ends any loop.
        """
        key, self._free = np.asarray(point, float).tobytes(), self._free + 1
        if key not in self._known or self._free >= _MOST_FREE or "noise" in self.kinds:
            if len(self._known) >= _REMEMBERED:
                del self._known[next(iter(self._known))]
            y, self._free = self.value(point), 0
            self._known[key] = PointOutputs(y, *(rows[0] for rows in self.latest(1).values()))
        self._go_on(not self.finished)
        return self._known[key]

    def latest(self, n: int) -> dict[str, Floats]:
        """The `inequalities`, `equalities` and `residuals` of the `n` points last evaluated."""
        rows: Any = np.empty((3, n, 0))
        if self._observed:
            _, constraints, residuals = self._observed.latest
            rows = constraints.inequalities, constraints.equalities, residuals
        return dict(zip(PointOutputs._fields[1:], rows, strict=True))

    def recommend(self, point: Any) -> None:
        """Under noise, the run's answer until the next one."""
        if self._observed:
            self._observed.recommend(self._variables.with_fixed(np.array(point, float, ndmin=2))[0])

    def end_generation(self) -> None:
        """For optimisers that evaluate a generation in several calls."""
        self._go_on(not self.finished)
        end_generation(self._ledger)
        self._go_on(running(self._ledger))

    def _go_on(self, going: bool) -> None:
        if not going:
            self.finished = True
            raise RunFinished


def host_runs(
    name: str,
    search: Callable[[Host], None],
    problem: Problem,
    function: Callable[[Floats], Any],
    budget: Budget,
    seeds: Sequence[int],
) -> Traces:
    """Call `search` once a seed, until it returns or its budget ends."""
    collector = TraceCollector(problem, budget, seeds)
    variables, ledger = collector.variables, collector.open()
    for seed in seeds:
        host = Host(variables, function, ledger, budget, seed, stream(name, problem, seed))
        with suppress(RunFinished):
            (search if variables.count else _evaluate_only_point)(host)
        if not ledger.evaluations:
            raise InputError("the optimiser stopped before it proposed any point")
        collector.close(ledger)
    return collector.traces()


def run_without_variables(problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
    """With every variable fixed, a run is one evaluation."""
    return host_runs("", _evaluate_only_point, problem, problem, budget, seeds)


def _evaluate_only_point(host: Host) -> None:
    host.evaluate(host.lower)


@kernel(_nrt=False)
def _clip(x: Floats, bounds: Floats) -> bool:
    """False if the point holds NaN."""
    for i in range(len(x)):
        if math.isnan(x[i]):
            return False
        x[i] = min(max(x[i], bounds[0, i]), bounds[1, i])
    return True


@kernel(_nrt=False)
def _compiled_value(
    x: Floats,
    address: int,
    ints: Ints,
    floats: Floats,
    work: Floats,
    memory: Floats,
    bounds: Floats,
    X: Floats,
    y: Floats,
) -> tuple[float, bool]:
    """The value, which is NaN only if the point holds NaN, and whether the run goes on."""
    if not _clip(x, bounds):
        return math.nan, False
    for i in range(len(x)):
        X[i, 0] = x[i]
    call_objective(Objective(address, ints, floats, work), X, 1, y)
    going = enter_points(memory, X, y[:1], False)
    return y[0], going
