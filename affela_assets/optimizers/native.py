"""What the five compiled algorithms share: their start, their working memory and the seed loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from affela_assets.core.lanes import WIDTH, routine, zeros
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Ints, Traces
from affela_assets.core.rng import Generator
from affela_assets.optimizers.ledger import Ledger, allowance, open_ledger, record
from affela_assets.optimizers.objectives import Callback, box
from affela_assets.optimizers.starts import Start, stream, unit_start
from affela_assets.problems.compiled import CompiledProblem, Objective, call_objective


class Run(NamedTuple):
    """A kernel's view of the problem and of the run's books."""

    objective: Objective
    ledger: Ledger
    lower: Floats
    upper: Floats
    rng: Generator


class Memory(NamedTuple):
    """Working arrays with a column per point: matrices `[d, m]`, rows of reals and of integers.

    `reals` and `integers` are flat scratch space for the operators. No run reads what another left.
    """

    matrices: Floats
    rows: Floats
    indices: Ints
    reals: Floats
    integers: Ints


@dataclass(frozen=True)
class Workshop:
    """Hands out what a kernel needs to search one problem."""

    source: CompiledProblem | Callback
    ledger: Ledger
    lower: Floats
    upper: Floats
    rng: Generator

    def equip(self, columns: int, matrices: int, rows: int, indices: int) -> tuple[Run, Memory]:
        """For generations of up to `columns` points, with a spare vector at each row's end."""
        d, m = len(self.lower), columns + -columns % WIDTH + WIDTH
        scratch = 4 * (d + 1)
        reals = zeros(matrices * d + rows + scratch, m)
        integers = zeros(indices + scratch, m, np.int64)
        memory = Memory(
            reals[: matrices * d].reshape(matrices, d, m),
            reals[matrices * d : -scratch],
            integers[:indices],
            reals[-scratch:].reshape(-1),
            integers[indices:].reshape(-1),
        )
        return Run(self.source.objective(m), self.ledger, self.lower, self.upper, self.rng), memory


@dataclass(frozen=True, kw_only=True)
class Native:
    """An `Optimizer` whose whole run is one call of a kernel."""

    start: Start = "lhs"

    name: ClassVar[str]
    version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        options = vars(self).values()
        if not any(isinstance(value, str) and value[0].isdigit() for value in options):
            self.check_dimension(1)  # Sizes per dimension must wait until it is known.

    def check_dimension(self, dim: int) -> None:
        self.sizes(dim)

    def sizes(self, dim: int) -> tuple[int, int]:
        """The number of points in the first generation, and in each later one."""
        raise NotImplementedError

    def searcher(self, workshop: Workshop) -> Callable[[Floats], object]:
        """A function that makes one run from a start in the unit cube."""
        raise NotImplementedError

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
        lower, upper = box(problem)
        ledger, rng = open_ledger(problem, budget, seeds), np.zeros(1, np.uint64)
        source = problem if isinstance(problem, CompiledProblem) else Callback(problem)
        first, _ = self.sizes(len(lower))
        search = self.searcher(Workshop(source, ledger, lower, upper, rng))
        for row, seed in enumerate(seeds):
            ledger.begin(row)
            rng[0] = stream(self.name, problem, seed)
            search(unit_start(self.start, first, len(lower), seed))
            if isinstance(source, Callback):
                source.rethrow()
        return ledger.traces(problem)


@routine
def evaluate(run: Run, X: Floats, n: int, y: Floats) -> bool:
    """Evaluate a generation, as far as the budget covers it. True if the run goes on."""
    n = allowance(run.ledger, n)
    call_objective(run.objective, X, n, y)
    return record(run.ledger, y, n)


@routine
def begin(run: Run, start: Floats, X: Floats, y: Floats) -> bool:
    """Stretch the start over the box, into `X`, and evaluate it."""
    for i in range(len(X)):
        low, high = run.lower[i], run.upper[i]
        for k in range(X.shape[1]):
            X[i, k] = min(low + start[k, i] * (high - low), high) if k < len(start) else low
    return evaluate(run, X, len(start), y)
