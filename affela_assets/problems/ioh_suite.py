"""Any of ioh's real-valued problems, evaluated by ioh within its own bounds."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, ClassVar

from pydantic import Field

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Problem
from affela_assets.core.records import ProblemSpec
from affela_assets.problems.identity import InstanceNumber, bbob_family, lacks_dimension
from affela_assets.problems.on_ioh import IohProblem
from affela_assets.problems.suites import require_distinct

Key = Annotated[int, Field(ge=1, le=10**6)] | Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]

_BBOB, _CEC2022, _CEC2013 = range(1, 25), range(1001, 1013), range(1101, 1121)
_CEC2022_HYBRIDS = (1006, 1007, 1008)


@dataclass(frozen=True)
class IohSuite:
    """`functions` holds ioh's ids or names. Only an id serves as a problem's `function_1`."""

    functions: tuple[Key, ...]
    instances: tuple[InstanceNumber, ...] = (1,)

    version: ClassVar[int] = 1
    libraries: ClassVar[tuple[str, ...]] = ("ioh",)
    listing: ClassVar[tuple[str, ...]] = ("functions", "instances")

    def __post_init__(self) -> None:
        require_distinct(functions=self.functions, instances=self.instances)

    def size(self, dim: int) -> int:
        return len(self.functions) * len(self.instances)

    def specs(self, dim: int) -> list[ProblemSpec]:
        families = {key: bbob_family(_number_at(key, dim)) for key in self.functions}
        return [
            ProblemSpec(
                f"ioh_{key}_i{i}_d{dim}",
                dim,
                function_1=key if isinstance(key, int) else None,
                instance=i,
                family=families[key],
            )
            for i, key in product(self.instances, self.functions)
        ]

    def build(self, spec: ProblemSpec) -> Problem:
        key = spec.function_1 or spec.problem_id.removeprefix("ioh_").rsplit("_", 2)[0]
        number = _number_at(key, spec.dim)
        refusal = f"ioh has no problem {key!r} in {spec.dim} dimensions"
        try:
            inner = _real_problems().create(number, spec.instance, spec.dim)
        except Exception as error:
            raise InputError(f"{refusal}: {error}") from error
        return IohProblem(spec.problem_id, inner)


def _real_problems() -> Any:
    import ioh

    return ioh.problem.RealSingleObjective


def _number_at(key: int | str, dim: int) -> int:
    """The id of a function that exists at `dim`.

    Asked for a dimension that it lacks, ioh may crash, make up values, or take another one.
    """
    if dim < 1:
        raise InputError(f"dim must be positive, not {dim}")
    names: dict[int, str] = _real_problems().problems
    numbers = {k: number for number, name in names.items() for k in (number, name)}
    if key not in numbers:
        raise unknown("ioh problem", key, (k for k in numbers if type(k) is type(key)))
    number = numbers[key]
    what = f"ioh's function {number}, {names[number]},"
    if number in _BBOB and dim < 2:
        raise InputError(f"{what} has no problem in {dim} dimensions")
    own: tuple[int, ...] = (dim,)
    if number in _CEC2022:
        own = (10, 20) if number in _CEC2022_HYBRIDS else (2, 10, 20)
    elif number in _CEC2013:
        own = (_real_problems().create(number, 1, 2).meta_data.n_variables,)
    if dim not in own:
        raise lacks_dimension(what, dim, own)
    return number
