"""The keys of a study file."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from affela_assets.core.errors import InputError
from affela_assets.core.records import Budget
from affela_assets.problems.sampling import DesignKind
from affela_assets.studies.sections import Entries, Section, distinct

MAX_POINTS = 50_000
MAX_DIMENSION = 200

Dimension = Annotated[int, Field(ge=1, le=MAX_DIMENSION)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Engine = Literal["native", "pymoo"]


def _count(value: object) -> object:
    digits = str(value).removesuffix("d")
    if not (digits.isdecimal() and 0 < int(digits) <= 10**9):
        raise InputError(
            f"expected a count from 1 to 10^9, or one per dimension such as 50d; not {value!r}"
        )
    return value if str(value).endswith("d") else int(digits)


Count = Annotated[int | str, AfterValidator(_count)]
"""A number, or text such as `50d`: that many per dimension."""


def count_at(count: int | str, dim: int) -> int:
    return count if isinstance(count, int) else int(count.removesuffix("d")) * dim


class Samples(Section):
    design: DesignKind = "lhs"
    points: Count = "50d"
    repetitions: Annotated[int, Field(ge=1, le=1000)] = 1


class Runs(Section):
    evaluations: Count | None = None
    generations: Annotated[int, Field(ge=1, le=10**7)] | None = None
    checkpoints: tuple[Count, ...] = ()
    seeds: (
        Annotated[int, Field(ge=1, le=10_000)]
        | Annotated[tuple[Seed, ...], Field(min_length=1), AfterValidator(distinct)]
    ) = 5
    engine: Engine = "native"

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if (self.evaluations is None) == (self.generations is None):
            raise InputError("give the budget as either evaluations or generations")
        return self

    @property
    def seed_list(self) -> tuple[int, ...]:
        return tuple(range(self.seeds)) if isinstance(self.seeds, int) else self.seeds

    def budget(self, dim: int) -> Budget:
        last = count_at(self.evaluations or self.generations or 0, dim)
        checkpoints = {count_at(checkpoint, dim) for checkpoint in self.checkpoints}
        if max(checkpoints, default=0) > last:
            raise InputError(f"checkpoint {max(checkpoints)} lies past the budget of {last}")
        return Budget(tuple(sorted(checkpoints | {last})), self.generations is not None)


class Performance(Section):
    checkpoint: Count | None = None
    floor: Annotated[float, Field(ge=0)] = 1e-12
    aggregate: Literal["mean_best", "median_score"] = "mean_best"


class Checks(Section):
    max_missing: Annotated[float, Field(ge=0, le=1)] = 0.25
    agreement: bool = True


class Study(Section):
    """What is computed for every problem. `StudyFile` adds what is made of it."""

    description: str = ""
    seed: NonNegativeInt = 0
    dimensions: Annotated[tuple[Dimension, ...], AfterValidator(distinct)] = ()
    problems: Entries = {}  # noqa: RUF012
    problems_per_partition: PositiveInt = 250
    samples: Samples = Samples()
    features: Entries = {}  # noqa: RUF012
    algorithms: Entries = {}  # noqa: RUF012
    runs: Runs | None = None
    performance: Performance = Performance()
    checks: Checks = Checks()

    def scored_budget(self, dim: int) -> str:
        """The budget at which `performance` is taken, in words."""
        if not (self.runs and self.algorithms):
            return "the budget of the study's own performance table"
        last = self.runs.budget(dim).checkpoints[-1]
        unit = "generations" if self.runs.generations else "evaluations"
        return f"{count_at(self.performance.checkpoint or last, dim):,} {unit}"

    @model_validator(mode="after")
    def _sections_fit(self) -> Self:
        if self.problems and not self.dimensions:
            raise InputError("dimensions: list at least one, such as [5]")
        if self.algorithms and self.runs is None:
            raise InputError("runs: the algorithms need a budget, such as {evaluations: 1000}")
        for dim in self.dimensions:
            if not 2 <= count_at(self.samples.points, dim) <= MAX_POINTS:
                raise InputError(f"samples.points: from 2 to {MAX_POINTS:,}, also at d={dim}")
        return self
