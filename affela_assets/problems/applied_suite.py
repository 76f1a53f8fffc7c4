"""The suite `applied`: models from engineering and science, each at its own dimensions."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Kind, ProblemSpec
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.applied import catalog
from affela_assets.problems.derived_forms import DISCRETIZED_KINDS, Discretized, WithNoise
from affela_assets.problems.identity import InstanceNumber, lacks_dimension
from affela_assets.problems.suites import require_distinct


@dataclass(frozen=True)
class AppliedSuite:
    """Seeded instances of the families in one `part`, or of the named ones among them.

    Each family keeps its dimensions up to `largest_dim`, or a seeded choice of
    `dimensions_per_family` of those. The `form` `real` has only the families that really have
    constraints, residuals, integers or noise. The other forms are made from any family's box.
    """

    families: tuple[str, ...] | None = None
    instances: tuple[InstanceNumber, ...] = (1,)
    part: Literal["open", "sealed", "all"] = "open"
    dimensions_per_family: PositiveInt | None = None
    largest_dim: Annotated[int, Field(ge=2)] = 40
    form: Literal["box", "real", "discretized", "noisy"] = "box"

    version: ClassVar[int] = 1
    listing: ClassVar = ("families", "instances", "part", "dimensions_per_family", "largest_dim")

    def __post_init__(self) -> None:
        require_distinct(instances=self.instances)
        if self.families is not None:
            require_distinct(families=self.families)
        for name in self.families or ():
            if name not in catalog.families():
                raise unknown("family", name, catalog.families())
            if self.part not in ("all", part := _part_of(name)):
                raise InputError(f"the family {name!r} is {part}: say `part: {part}` or `all`")
            if self.form == "real" and not catalog.families()[name].real:
                raise InputError(f"the family {name!r} really is a box: say `form: box`")
            if not self._dimensions_of(name):
                raise InputError(f"the family {name!r} has no dimension up to {self.largest_dim}")

    def dimensions(self) -> list[int]:
        return sorted({dim for name in self._names() for dim in self._dimensions_of(name)})

    def size(self, dim: int) -> int:
        return len(self.instances) * len(self._names_at(dim))

    def specs(self, dim: int) -> list[ProblemSpec]:
        if not (names := self._names_at(dim)):
            raise lacks_dimension("this choice of applied families", dim, self.dimensions())
        form = "" if self.form == "box" else f"_{self.form}"
        return [
            ProblemSpec(f"{name}{form}_i{instance}_d{dim}", dim, instance=instance, family=name)
            for instance in self.instances
            for name in names
        ]

    def sealed(self, spec: ProblemSpec) -> bool:
        return spec.family in catalog.SEALED

    def problem_kinds(self, spec: ProblemSpec) -> tuple[Kind, ...]:
        if self.form == "discretized":
            has_categories = "categorical" in DISCRETIZED_KINDS[: spec.dim]
            return ("integers", "categories") if has_categories else ("integers",)
        real = catalog.families()[str(spec.family)].real
        return real if self.form == "real" else ("noise",) if self.form == "noisy" else ()

    def build(self, spec: ProblemSpec) -> Problem:
        from affela_assets.problems.applied.compilation import compile_instance
        from affela_assets.problems.applied.real_form import RealForm

        family = catalog.families()[str(spec.family)]
        if spec.dim not in family.dimensions:
            raise lacks_dimension(f"the family {family.name!r}", spec.dim, family.dimensions)
        rng = np.random.default_rng(derive_seed("applied", family.name, spec.instance, spec.dim))
        instance = family.draw(rng, spec.dim)
        box = compile_instance(spec.problem_id, family, instance, spec.dim)
        if self.form in ("box", "real"):
            return box if self.form == "box" else RealForm(box, instance)
        return (WithNoise if self.form == "noisy" else Discretized)(spec.problem_id, box, rng)

    def _names(self) -> list[str]:
        known = catalog.families()
        names = self.families or [n for n in known if self.form != "real" or known[n].real]
        return [name for name in names if self.part in ("all", _part_of(name))]

    def _names_at(self, dim: int) -> list[str]:
        return [name for name in self._names() if dim in self._dimensions_of(name)]

    def _dimensions_of(self, name: str) -> list[int]:
        own = [dim for dim in catalog.families()[name].dimensions if dim <= self.largest_dim]
        return sorted(own, key=lambda dim: derive_seed(name, dim))[: self.dimensions_per_family]


def _part_of(name: str) -> str:
    return "sealed" if name in catalog.SEALED else "open"
