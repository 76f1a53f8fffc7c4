"""The solver as an algorithm that any study can run."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Budget, Floats
from affela_assets.optimizers.stepwise.bfgs import BFGS
from affela_assets.optimizers.stepwise.bipop_cmaes import BipopCMAES
from affela_assets.optimizers.stepwise.driver import Stepwise, new_memory
from affela_assets.optimizers.stepwise.lshade import LSHADE
from affela_assets.optimizers.stepwise.nelder_mead import NelderMead
from affela_assets.optimizers.stepwise.state import State
from affela_assets.solver import kink_bfgs, mutation
from affela_assets.solver.policy import read_policy
from affela_assets.solver.scheduler import advance_search, begin_search
from affela_assets.solver.search_state import OBSERVATIONS, STAGES, SearchState
from affela_assets.solver.stage_starts import LARGEST_POPULATION


@dataclass(frozen=True, kw_only=True)
class Solver(Stepwise):
    """`policy` is the name of a bundled policy, or the path of a policy file."""

    policy: str = "default"

    name: ClassVar[str] = "minimize"
    state: ClassVar[type[State]] = SearchState
    plans_by_budget: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.population is not None:
            raise InputError("minimize chooses its own populations")
        read_policy(self.policy)

    def default_population(self, dim: int) -> int:
        return 1

    def planned_evaluations(self, budget: Budget, population: int) -> int:
        if budget.generations:
            raise InputError("minimize takes its budget in evaluations, not in generations")
        return budget.checkpoints[-1]

    def new_state(self, dim: int, population: int, sample: int) -> Floats:
        memory = blank_state(dim, sample)
        read_policy(self.policy).write_into(SearchState(memory))
        return memory


def blank_state(dim: int, sample: int) -> Floats:
    """A search's memory without a policy, for up to `sample` given points."""
    n = LARGEST_POPULATION
    methods = [
        *(kink_bfgs.allocate(dim, 4 * dim) for _ in range(3)),
        BFGS().allocate(dim),
        kink_bfgs.allocate(dim, 1),
        NelderMead().allocate(dim),
        *(BipopCMAES(population=4).allocate(dim, sample=n) for _ in range(2)),
        LSHADE(population=n).allocate(dim),
        mutation.allocate(dim),
    ]
    stages, archive = len(STAGES), max(sample + 1, n)
    memory = new_memory(
        SearchState,
        (advance_search, begin_search),
        dim,
        max(archive, 4 * dim + 8),
        **dict.fromkeys(("addresses", "offsets", "starts", "idle", "last_seen"), stages),
        **dict.fromkeys(("weights", "observed"), (stages, len(OBSERVATIONS))),
        **dict.fromkeys(("spent", "records"), stages + 2),
        **dict.fromkeys(("archive_values", "isolation"), archive),
        archive=(archive, dim),
        methods=sum(map(len, methods)),
    )
    s = SearchState(memory)
    s.population, s.methods[:] = 1, np.concatenate(methods)
    first = (s.methods.ctypes.data - memory.ctypes.data) // 8
    s.offsets[:] = first + np.cumsum([0, *map(len, methods[:-1])])
    return memory
