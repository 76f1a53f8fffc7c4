"""The suites built from BBOB. Instances are listed outermost, so adding one appends problems."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Annotated, Any, ClassVar, cast

from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import ProblemSpec
from affela_assets.problems.identity import (
    FLOOR,
    LOWEST_FLOOR,
    FunctionNumber,
    InstanceNumber,
    affine_id,
    bbob_family,
    bbob_id,
    checked,
    ma_bbob_id,
)
from affela_assets.problems.weights import Weights, mixture_family, mixture_name, shares

ALL_FUNCTIONS = tuple(range(1, 25))


def require_distinct(**lists: tuple[Any, ...]) -> None:
    """Refuse a list that is empty or names something twice."""
    for name, values in lists.items():
        if not values:
            raise InputError(f"{name} is empty")
        if repeated := [value for value, count in Counter(values).items() if count > 1]:
            raise InputError(f"{name} lists {repeated[0]!r} more than once")


@dataclass(frozen=True)
class AffineSuite:
    """Ordered pairs of BBOB functions that share an instance, at each weight of the first."""

    functions: tuple[FunctionNumber, ...] = ALL_FUNCTIONS
    instances: tuple[InstanceNumber, ...] = (1,)
    alphas: tuple[Annotated[float, Field(ge=0, le=1)], ...] = (0.25, 0.5, 0.75)
    same_function: bool = False
    floor: Annotated[float, Field(ge=LOWEST_FLOOR, le=1)] = FLOOR

    version: ClassVar[int] = 1
    listing: ClassVar[tuple[str, ...]] = ("functions", "instances", "alphas", "same_function")

    def __post_init__(self) -> None:
        require_distinct(functions=self.functions, instances=self.instances, alphas=self.alphas)
        if len(self.functions) == 1 and not self.same_function:
            raise InputError("functions: a pair needs two functions, or same_function: true")

    def size(self, dim: int) -> int:
        pairs = len(self.functions) * (len(self.functions) - (not self.same_function))
        return pairs * len(self.instances) * len(self.alphas)

    def specs(self, dim: int) -> list[ProblemSpec]:
        dim, alphas = checked("dim", dim), [abs(float(alpha)) for alpha in self.alphas]
        mixtures = [
            (i, j, alpha, bbob_family(i, j, alpha))
            for i, j, alpha in product(self.functions, self.functions, alphas)
            if i != j or self.same_function
        ]
        return [
            ProblemSpec(affine_id(i, j, alpha, instance, dim), dim, i, j, instance, alpha, family)
            for instance in self.instances
            for i, j, alpha, family in mixtures
        ]

    def build(self, spec: ProblemSpec) -> Problem:
        from affela_assets.problems.affine import affine

        key: Any = spec.function_1, spec.function_2, spec.alpha, spec.instance, spec.dim
        return affine(*key, floor=self.floor)


@dataclass(frozen=True)
class BbobSuite:
    """The BBOB functions themselves."""

    functions: tuple[FunctionNumber, ...] = ALL_FUNCTIONS
    instances: tuple[InstanceNumber, ...] = (1,)

    version: ClassVar[int] = 1
    listing: ClassVar[tuple[str, ...]] = ("functions", "instances")

    def __post_init__(self) -> None:
        require_distinct(functions=self.functions, instances=self.instances)

    def size(self, dim: int) -> int:
        return len(self.functions) * len(self.instances)

    def specs(self, dim: int) -> list[ProblemSpec]:
        dim = checked("dim", dim)
        return [
            ProblemSpec(bbob_id(f, i, dim), dim, f, instance=i, family=bbob_family(f))
            for i, f in product(self.instances, self.functions)
        ]

    def build(self, spec: ProblemSpec) -> Problem:
        from affela_assets.problems.bbob import bbob

        return bbob(cast(int, spec.function_1), cast(int, spec.instance), spec.dim)


@dataclass(frozen=True)
class MaBbobSuite:
    """MA-BBOB, where each instance mixes its own choice of functions, or those of `weights`."""

    instances: tuple[InstanceNumber, ...] | None = None
    weights: tuple[Weights, ...] | None = None

    version: ClassVar[int] = 1
    listing: ClassVar[tuple[str, ...]] = ("instances", "weights")

    def __post_init__(self) -> None:
        require_distinct(instances=self._instances)
        if self.weights is not None and not 0 < len(self._mixtures) == len(self.weights):
            raise InputError("weights: list one or more mixtures, no two in the same proportions")

    @property
    def _instances(self) -> tuple[int, ...]:
        usual = (1,) if self.weights else tuple(range(1, 101))
        return usual if self.instances is None else self.instances

    @cached_property
    def _mixtures(self) -> dict[str, tuple[float, ...]]:
        return {mixture_name(mixed): mixed for mixed in map(shares, self.weights or ())}

    def size(self, dim: int) -> int:
        return len(self._instances) * max(len(self._mixtures), 1)

    def specs(self, dim: int) -> list[ProblemSpec]:
        """An instance mixes the same functions at every dimension, and so is one family."""
        dim = checked("dim", dim)
        if self.weights:
            families = {name: mixture_family(mixed) for name, mixed in self._mixtures.items()}
            return [
                ProblemSpec(ma_bbob_id(i, dim, name), dim, instance=i, family=families[name])
                for i, name in product(self._instances, families)
            ]
        return [
            ProblemSpec(ma_bbob_id(i, dim), dim, instance=i, family=f"ma_i{i}")
            for i in self._instances
        ]

    def build(self, spec: ProblemSpec) -> Problem:
        from affela_assets.problems.ma_bbob import ma_bbob

        weights = self._mixtures[spec.problem_id.partition("_i")[0]] if self.weights else None
        return ma_bbob(cast(int, spec.instance), spec.dim, weights)
