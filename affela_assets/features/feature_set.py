"""The feature set `ela`, for studies."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.records import FeatureBatch, Floats, SampleBatch
from affela_assets.features import engine, inputs
from affela_assets.features.names import Dialect, Scaling, flatten, select

Blocks = Annotated[int, Field(ge=1, le=inputs.MAX_BLOCKS)]
Bounds = Literal["problem", "sample"]


@dataclass(frozen=True)
class Ela:
    """Classical landscape features, as flacco or pflacco defines them."""

    version: ClassVar[int] = 1

    dialect: Dialect = "flacco"
    groups: tuple[str, ...] | None = None
    scaling: Scaling = "none"
    blocks: Blocks | None = None
    bounds: Bounds = "problem"

    def __post_init__(self) -> None:
        select(self.dialect, self.groups)
        inputs.check_scaling(self.scaling)

    def names(self) -> list[str]:
        return flatten(select(self.dialect, self.groups))

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        X, Y, lower, upper = unpack(batch, self.bounds)
        return engine.compute(
            X,
            Y,
            dialect=self.dialect,
            groups=self.groups,
            scaling=self.scaling,
            lower=lower,
            upper=upper,
            blocks=self.blocks,
            seed=batch.seed,
        )


def unpack(
    batch: SampleBatch, bounds: Bounds
) -> tuple[Floats, Floats, Floats | None, Floats | None]:
    """A batch's checked points and values, and its box unless the sample's extremes serve."""
    X, Y = inputs.points(batch.X), inputs.numbers("Y", batch.Y)
    if Y.ndim != 2 or Y.shape[1] != len(X):
        raise InputError(f"Y must have shape (samples, {len(X)}), not {Y.shape}")
    inputs.warn_of_non_finite(Y)
    return (X, Y, batch.lower, batch.upper) if bounds == "problem" else (X, Y, None, None)
