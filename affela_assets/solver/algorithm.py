"""The search on a study's problems: as an algorithm that any study can run, and for training."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, get_args

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.lanes import WIDTH, zeros
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, ConstraintValues, Floats, Kind, Traces
from affela_assets.optimizers.ledger import TraceCollector, enter_points
from affela_assets.optimizers.objectives import box, values_at
from affela_assets.optimizers.observed import Observed
from affela_assets.optimizers.starts import stream
from affela_assets.optimizers.stepwise.driver import Points
from affela_assets.problems.compiled import CompiledProblem
from affela_assets.problems.kinds import Outputs
from affela_assets.solver.outcomes import Form
from affela_assets.solver.policy import Policy, read_policy
from affela_assets.solver.search import Search
from affela_assets.solver.space import Space
from affela_assets.solver.table import exchange_and_evaluate
from affela_assets.solver.variables import Categorical, Integer, Real

_COLUMNS = 128 + WIDTH


class _ProblemSearch(Search):
    most_variables = 1000


class Trials:
    """Searches on one problem. If that is compiled, each turn runs without Python."""

    def __init__(self, problem: Problem, x0: Any = None) -> None:
        self._problem, self._form = problem, Form(Space(np.column_stack(box(problem)), x0))
        self.dim, self._compiled = len(self._form.space.free), None
        if isinstance(problem, CompiledProblem):
            X, y = zeros(problem.dim, _COLUMNS), zeros(1, _COLUMNS)[0]
            self._compiled = problem.objective(_COLUMNS), X, y

    def run(
        self, policy: Policy, budget: int, seed: int, enough: float, noise: float = 0.0
    ) -> tuple[Floats, Floats]:
        """The evaluations of one search, which ends early at a value that is low `enough`.

        The search sees errors of up to `noise`, or values rounded to −`noise`.
        """
        target = None if enough == -math.inf else enough
        search = _ProblemSearch(
            self._form, budget, seed, policy=policy, target=target, noisy=False if noise else None
        )
        while not search.done:
            if self._compiled and (scheduler := search._scheduler) and not search._open:
                given = *self._compiled, float(noise), float(enough)
                scheduler.exchange = partial(exchange_and_evaluate, *given)
                scheduler.add_batch()
                continue
            X = search.ask()
            y = values_at(self._problem, X) if len(X) else np.empty(0)
            if noise:
                errors = np.random.default_rng([seed, search._evaluations.table.count])
                y = y + noise * errors.random(len(y)) if noise > 0 else noise * np.rint(y / noise)
            search.tell(X, y)
        rows = search._evaluations.finished()
        return search._evaluations.X[rows], search._evaluations.y[rows]

    def best_value(
        self, policy: Policy, budget: int, seed: int, enough: float, noise: float = 0.0
    ) -> float:
        """The true value at the point that a search takes to be best."""
        X, y = self.run(policy, budget, seed, -math.inf if noise else enough, noise)
        best = np.where(np.isfinite(y), y, np.inf).argmin()
        value = values_at(self._problem, X[best : best + 1]).item() if noise else y.item(best)
        return value if math.isfinite(value) else math.inf


@dataclass(frozen=True, kw_only=True)
class Solver:
    """`policy` is the name of a bundled policy, or the path of a policy file."""

    policy: str = "default"
    x0: Points | None = None

    version: ClassVar[int] = 4
    plans_by_budget: ClassVar[bool] = True
    handles: ClassVar = get_args(Kind)

    def __post_init__(self) -> None:
        read_policy(self.policy)

    def digest(self) -> str:
        return read_policy(self.policy).digest()

    def check_dimension(self, dim: int) -> None:
        if dim > (most := _ProblemSearch.most_variables):
            raise InputError(f"minimize takes up to {most} variables, not {dim}")
        if self.x0 and len(self.x0[0]) != dim:
            raise InputError(f"x0 must have {dim} coordinates, not {len(self.x0[0])}")

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
        if budget.generations:
            raise InputError("minimize takes its budget in evaluations, not in generations")
        collector = TraceCollector(problem, budget, seeds)
        self.check_dimension(problem.dim)
        if isinstance(problem, Observed):
            [seed] = seeds
            _search(problem, self, budget.checkpoints[-1], stream("minimize", problem, seed))
            spent = np.minimum([budget.checkpoints], problem.evaluations)
            return Traces(np.full(spent.shape, np.nan), spent)  # `Observed` has the values.
        ledger, trials = collector.open(), Trials(problem, self.x0)
        policy = read_policy(self.policy)
        for seed in seeds:
            seed = stream("minimize", problem, seed)
            X, y = trials.run(policy, budget.checkpoints[-1], seed, ledger.floor)
            free = np.ascontiguousarray(X.T[collector.variables.mask])
            enter_points(ledger.memory, free, y, False)
            collector.close(ledger)
        return collector.traces()


def _search(problem: Observed, options: Solver, budget: int, seed: int) -> None:
    """As a user would ask and tell, without saying whether there is noise."""
    from scipy.optimize import NonlinearConstraint

    ranges = zip(
        problem.variable_kinds, problem.lower.tolist(), problem.upper.tolist(), strict=True
    )
    variables = {
        f"x{i}": Categorical(range(int(low), int(high) + 1))
        if kind == "categorical"
        else (Integer if kind == "integer" else Real)(low, high)
        for i, (kind, low, high) in enumerate(ranges)
    }
    offset = np.where(np.equal(problem.variable_kinds, "categorical"), problem.lower, 0)
    waiting = deque[Floats](), deque[Floats]()
    constraints = [
        NonlinearConstraint(lambda _, own=own: own.popleft(), low, 0)
        for own, low in zip(waiting, (-np.inf, 0), strict=True)
        if "constraints" in problem.kinds
    ]
    fits, x0 = "residuals" in problem.kinds, options.x0 and np.subtract(options.x0, offset)
    search = _ProblemSearch(
        variables,
        budget,
        seed,
        x0=x0,
        constraints=constraints,
        residuals=fits,
        policy=options.policy,
    )
    while not search.done:
        points = search.ask()
        X = np.reshape([[*point.values()] for point in points], (-1, problem.dim)).astype(float)
        y, limits, residuals = (
            problem.outputs(X) if len(X) else Outputs(X[:, 0], ConstraintValues(X, X), X)
        )
        for own, rows in zip(waiting, (limits.inequalities, limits.equalities), strict=True):
            own.extend(rows if constraints else ())
        search.tell(X - offset, residuals if fits else y)
    if (result := search.result).fun < math.inf:
        problem.recommend([*result.x.values()])
