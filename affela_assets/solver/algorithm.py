"""The solver as an algorithm that any study can run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Traces
from affela_assets.optimizers.stepwise.bfgs import BFGS
from affela_assets.optimizers.stepwise.bipop_cmaes import BipopCMAES
from affela_assets.optimizers.stepwise.driver import Points, Stepwise, new_memory
from affela_assets.optimizers.stepwise.lshade import LSHADE
from affela_assets.optimizers.stepwise.nelder_mead import NelderMead
from affela_assets.optimizers.stepwise.state import State
from affela_assets.solver import kink_bfgs
from affela_assets.solver.archives import LEAST_SAMPLE
from affela_assets.solver.policy import Policy, read_policy, write_numbers
from affela_assets.solver.scheduler import advance_search, begin_search
from affela_assets.solver.search_state import OBSERVATIONS, POPULATION_DESCENT, STAGES, SearchState
from affela_assets.solver.stage_starts import LARGEST_POPULATION

_ENDS = 24


@dataclass(frozen=True, kw_only=True)
class Solver:
    """`policy` is the name of a bundled policy, or the path of a policy file."""

    policy: str = "default"
    x0: Points | None = None

    version: ClassVar[int] = 1
    plans_by_budget: ClassVar[bool] = True

    def __post_init__(self) -> None:
        read_policy(self.policy)

    def digest(self) -> str:
        return read_policy(self.policy).digest()

    def check_dimension(self, dim: int) -> None:
        self._planned(1).check_dimension(dim)

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
        if budget.generations:
            raise InputError("minimize takes its budget in evaluations, not in generations")
        return self._planned(budget.checkpoints[-1]).run(problem, budget, seeds)

    def _planned(self, evaluations: int) -> "PlannedSolver":
        return PlannedSolver(policy=read_policy(self.policy), evaluations=evaluations, x0=self.x0)


@dataclass(frozen=True, kw_only=True)
class PlannedSolver(Stepwise):
    """The search for one budget, as a stepwise method."""

    policy: Policy
    evaluations: int

    name: ClassVar[str] = "minimize"
    state: ClassVar[type[State]] = SearchState

    def default_population(self, dim: int) -> int:
        return 1

    def new_state(self, dim: int, population: int, sample: int) -> Floats:
        memory = blank_state(dim, sample)
        write_numbers(self.policy.numbers(self.evaluations / dim), SearchState(memory))
        return memory


def blank_state(dim: int, sample: int) -> Floats:
    """A search's memory without a policy, for up to `sample` given points."""
    n = LARGEST_POPULATION
    methods = [
        *(kink_bfgs.allocate(dim, 8 * dim) for _ in range(POPULATION_DESCENT + 1)),
        BFGS().allocate(dim),
        NelderMead().allocate(dim),
        BipopCMAES(population=4).allocate(dim, sample=n),
        LSHADE(population=n).allocate(dim),
    ]
    stages, archive = len(STAGES), max(sample + LEAST_SAMPLE, n)
    memory = new_memory(
        SearchState,
        (advance_search, begin_search),
        dim,
        max(archive, 8 * dim),
        **dict.fromkeys(("addresses", "offsets", "starts", "idle", "last_seen"), stages),
        **dict.fromkeys(("weights", "observed"), (stages, len(OBSERVATIONS))),
        **dict.fromkeys(("archive_values", "isolation"), archive),
        spent=stages + 2,
        archive=(archive, dim),
        end_values=_ENDS,
        ends=(_ENDS, dim),
        hessian=(dim, dim),
        methods=sum(map(len, methods)),
    )
    s = SearchState(memory)
    s.population, s.methods[:] = 1, np.concatenate(methods)
    first = (s.methods.ctypes.data - memory.ctypes.data) // 8
    s.offsets[:] = first + np.cumsum([0, *map(len, methods[:-1])])
    return memory
