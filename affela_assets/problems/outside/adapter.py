"""What the outside suites share: choosing among a package's problems, and calling one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveInt

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import ConstraintValues, Floats, Kind, ProblemSpec, VariableKind
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.identity import lacks_dimension
from affela_assets.problems.outside.published import PUBLISHED
from affela_assets.problems.suites import require_distinct


@dataclass(frozen=True)
class OutsideFunction:
    """A package's function at one dimension. Variants of one model share a `family`."""

    key: int | str
    dim: int
    family: str
    kinds: tuple[Kind, ...] = ()
    instance: int | None = None


@dataclass(frozen=True, eq=False)
class OutsideProblem:
    """A `Problem` whose `evaluate` takes the points as rows. What is not finite becomes NaN.

    The fields from `variable_kinds` on are the hooks of `core.protocols`, where it has them.
    """

    name: str
    evaluate: Callable[[Floats], ArrayLike] = field(repr=False)
    lower: Floats = field(repr=False)
    upper: Floats = field(repr=False)
    f_opt: float | None = None
    x_opt: None = None
    variable_kinds: Sequence[VariableKind] | None = None
    constraint_values: Callable[[Floats], Any] | None = field(default=None, repr=False)
    equality_tolerance: float = ConstraintValues.tolerance
    residual_values: Callable[[Floats], Any] | None = field(default=None, repr=False)
    noisy_values: Callable[[Floats, Any], Any] | None = field(default=None, repr=False)

    @property
    def dim(self) -> int:
        return len(self.lower)

    def __call__(self, X: ArrayLike) -> Any:
        """Values `y[n]` at `X[n, d]`, or one value at one point."""
        points = np.asarray(X, dtype=float)
        if points.ndim not in (1, 2) or points.shape[-1] != self.dim:  # C code would read past it.
            raise InputError(
                f"{self.name} takes points of shape (n, {self.dim}), not {points.shape}"
            )
        y = np.array(self.evaluate(points.reshape(-1, self.dim)) if points.size else [], float)
        y[np.isinf(y)] = np.nan
        return y if points.ndim == 2 else float(y[0])


@dataclass(frozen=True)
class OutsideSuite:
    """The named `functions`, or all, from `smallest_dim` to `largest_dim`.

    `count` keeps a subset, drawn with `seed`, that has as many families as it can. Raising the
    count only adds problems. A subclass gives `available` and `load`.
    """

    functions: tuple[int | str, ...] | None = None
    count: PositiveInt | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    smallest_dim: PositiveInt = 2
    largest_dim: PositiveInt = 40

    version: ClassVar[int] = 1
    listing: ClassVar = ("functions", "count", "seed", "smallest_dim", "largest_dim")
    kind: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]]
    only_by_name: ClassVar[tuple[str, ...]] = ()
    module: ClassVar[str] = ""

    def available(self) -> Sequence[OutsideFunction]:
        raise NotImplementedError

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        raise NotImplementedError

    def __post_init__(self) -> None:
        for library in self.libraries:
            if find_spec(self.module or library) is None:
                raise InputError(
                    f"the suite {self.kind} needs the package {library}: "
                    'install it with `pip install "affela[peers]"`'
                )
        if self.functions is not None:
            require_distinct(functions=self.functions)
        span = f"from smallest_dim {self.smallest_dim} to largest_dim {self.largest_dim}"
        for key in self.functions or ():
            if not (own := [f.dim for f in self.available() if f.key == key]):
                keys = dict.fromkeys(f.key for f in self.available())
                raise unknown(f"{self.kind} function", key, keys)
            if not any(self.smallest_dim <= dim <= self.largest_dim for dim in own):
                raise InputError(f"{self.kind}'s function {key!r} has d in {own}, and none {span}")
        if not self._chosen:
            raise InputError(f"{self.kind} has no problem {span}")

    def dimensions(self) -> list[int]:
        return sorted({function.dim for function in self._chosen.values()})

    def size(self, dim: int) -> int:
        return sum(function.dim == dim for function in self._chosen.values())

    def specs(self, dim: int) -> list[ProblemSpec]:
        if not self.size(dim):
            raise lacks_dimension(f"this choice from {self.kind}", dim, self.dimensions())
        return [self._spec(f) for f in self._chosen.values() if f.dim == dim]

    def _spec(self, function: OutsideFunction) -> ProblemSpec:
        name = f"{self.kind}_{function.key}_d{function.dim}"
        return ProblemSpec(name, function.dim, family=function.family)

    def problem_kinds(self, spec: ProblemSpec) -> tuple[Kind, ...]:
        return self._chosen[spec.problem_id].kinds

    def sealed(self, spec: ProblemSpec) -> bool:
        return True

    def published_optimum(self, spec: ProblemSpec) -> float | None:
        return PUBLISHED.get(self.kind, {}).get(self._chosen[spec.problem_id].key)

    def build(self, spec: ProblemSpec) -> OutsideProblem:
        return self.load(spec.problem_id, self._chosen[spec.problem_id])

    @cached_property
    def _chosen(self) -> dict[str, OutsideFunction]:
        """The functions by their problem's id."""
        wanted = {
            self._spec(f).problem_id: f
            for f in self.available()
            if self.smallest_dim <= f.dim <= self.largest_dim
            and (f.key in self.functions if self.functions else f.key not in self.only_by_name)
        }
        turns, seen = {}, Counter[str]()
        for name in sorted(wanted, key=lambda name: derive_seed(self.seed, name)):
            family = wanted[name].family
            turns[name] = seen[family], derive_seed(self.seed, family)
            seen[family] += 1
        kept = set(sorted(turns, key=turns.__getitem__)[: self.count])
        return {name: function for name, function in wanted.items() if name in kept}
