"""The `runs` section: budgets, checkpoints, seeds and targets."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from affela_assets.core.errors import InputError
from affela_assets.core.records import Budget
from affela_assets.core.sizes import size_at
from affela_assets.measures.anytime import COCO_TARGETS
from affela_assets.studies.keys import Count, Names, Section, distinct

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Engine = Literal["native", "pymoo"]
NO_BUDGET = "give the budget as either evaluations or generations, or list several as budgets"


def _spelled_out(given: Any) -> Any:
    return (COCO_TARGETS if given else ()) if isinstance(given, bool) else given


Targets = Annotated[
    tuple[Annotated[float, Field(ge=0)], ...],
    Field(max_length=1000),
    BeforeValidator(_spelled_out),
    AfterValidator(distinct),
]


class SuiteBudget(Section):
    """A budget alone, or as `budget` beside the only `suites` that get it."""

    budget: Count
    suites: Names | None = None

    @model_validator(mode="before")
    @classmethod
    def _budget_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"budget": given}


class Reach(Section):
    """Where an algorithm runs: on these `suites`, and to the budgets `up_to` this one."""

    suites: Names | None = None
    up_to: Count | None = None

    def covers(self, suite: str, dim: int, budget: int | str | None = None) -> bool:
        within = not (budget and self.up_to) or size_at(budget, dim) <= size_at(self.up_to, dim)
        return within and suite in (self.suites or [suite])


class RunSettings(Section):
    evaluations: Count | None = None
    generations: Annotated[int, Field(ge=1, le=10**7)] | None = None
    budgets: Annotated[tuple[SuiteBudget, ...], Field(max_length=50)] = ()
    checkpoints: tuple[Count, ...] = ()
    seeds: (
        Annotated[int, Field(ge=1, le=10_000)]
        | Annotated[
            tuple[Seed, ...], Field(min_length=1, max_length=10_000), AfterValidator(distinct)
        ]
    ) = 5
    engine: Engine = "native"
    targets: Targets = ()

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if self.evaluations and self.generations:
            raise InputError(NO_BUDGET)
        if self.budgets and not self.sizes():
            raise InputError("one of the budgets must be for every suite")
        return self

    @property
    def seed_list(self) -> tuple[int, ...]:
        return tuple(range(self.seeds)) if isinstance(self.seeds, int) else self.seeds

    def sizes(self, suite: str | None = None) -> list[int | str]:
        """A suite's budgets as they are written; without a suite, those that all of them have."""
        listed = (b.budget for b in self.budgets if b.suites is None or suite in b.suites)
        return list(dict.fromkeys(filter(None, (*listed, self.evaluations, self.generations))))

    def ends(self, dim: int, suite: str | None = None) -> tuple[int, ...]:
        return tuple(sorted({size_at(size, dim) for size in self.sizes(suite)}))

    def budget(self, dim: int, suite: str | None = None) -> Budget:
        """That of the longest run, with a checkpoint at every other."""
        ends, checkpoints = self.ends(dim, suite), {size_at(c, dim) for c in self.checkpoints}
        longest = max([*ends, *(size_at(entry.budget, dim) for entry in self.budgets)])
        if max(checkpoints, default=0) > longest:
            raise InputError(f"checkpoint {max(checkpoints)} lies past the budget of {longest}")
        marks = sorted({mark for mark in checkpoints if mark < ends[-1]} | set(ends))
        return Budget(tuple(marks), self.generations is not None)
