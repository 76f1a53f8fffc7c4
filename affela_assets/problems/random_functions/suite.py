"""Random functions as a problem suite."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import ProblemSpec
from affela_assets.core.seeds import derive_seed

Operators = Annotated[int, Field(ge=0, le=64)]


@dataclass(frozen=True)
class RandomSuite:
    """`count` functions per dimension, each grown by between `operators[0]` and `[1]` operators.

    A function depends on its number, its dimension and the seed, so raising `count` only adds.
    """

    count: Annotated[int, Field(ge=1, le=1_000_000)] = 100
    seed: Annotated[int, Field(ge=0)] = 0
    operators: tuple[Operators, Operators] = (2, 16)

    version: ClassVar[int] = 1
    listing: ClassVar = ("count",)

    def __post_init__(self) -> None:
        if self.operators[0] > self.operators[1]:
            raise InputError(f"operators must be [fewest, most], not {list(self.operators)}")

    def size(self, dim: int) -> int:
        return self.count

    def specs(self, dim: int) -> list[ProblemSpec]:
        names = {n: f"random_s{self.seed}_n{n}_d{dim}" for n in range(1, self.count + 1)}
        return [ProblemSpec(name, dim, instance=n, family=name) for n, name in names.items()]

    def build(self, spec: ProblemSpec) -> Problem:
        from affela_assets.problems.random_functions.function import draw_function

        seed = derive_seed("random function", self.seed, spec.instance, spec.dim)
        return draw_function(seed, spec.dim, self.operators, spec.problem_id)
