"""Any of ioh's real-valued problems, evaluated by ioh within its own bounds."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, ClassVar

from pydantic import Field

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Problem
from affela_assets.core.records import ProblemSpec
from affela_assets.problems.identity import InstanceNumber
from affela_assets.problems.on_ioh import IohProblem
from affela_assets.problems.suites import require_distinct

Key = Annotated[int, Field(ge=1, le=10**6)] | Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]


@dataclass(frozen=True)
class IohSuite:
    """`functions` holds ioh's ids or names. Only an id serves as a class for grouped splits."""

    functions: tuple[Key, ...]
    instances: tuple[InstanceNumber, ...] = (1,)

    version: ClassVar[int] = 1
    listing: ClassVar[tuple[str, ...]] = ("functions", "instances")

    def __post_init__(self) -> None:
        require_distinct(functions=self.functions, instances=self.instances)

    def specs(self, dim: int) -> list[ProblemSpec]:
        if dim < 1:
            raise InputError(f"dim must be positive, not {dim}")
        return [
            ProblemSpec(
                f"ioh_{key}_i{i}_d{dim}", dim, key if isinstance(key, int) else None, None, i
            )
            for i, key in product(self.instances, self.functions)
        ]

    def build(self, spec: ProblemSpec) -> Problem:
        import ioh

        family: Any = ioh.problem.RealSingleObjective
        key = spec.function_1 or spec.problem_id.removeprefix("ioh_").rsplit("_", 2)[0]
        numbers = {k: number for number, name in family.problems.items() for k in (number, name)}
        if key not in numbers:
            raise unknown("ioh problem", key, (k for k in numbers if type(k) is type(key)))
        refusal = f"ioh has no problem {key!r} in {spec.dim} dimensions"
        if numbers[key] <= 24 and spec.dim < 2:
            raise InputError(refusal)
        try:
            problem = IohProblem(spec.problem_id, family.create(key, spec.instance, spec.dim))
        except Exception as error:
            raise InputError(f"{refusal}: {error}") from error
        if problem.dim != spec.dim:  # ioh ignores the request where the dimension is fixed.
            raise InputError(f"{refusal}, only in {problem.dim}")
        return problem
