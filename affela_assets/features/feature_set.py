"""The feature sets `ela` and `pflacco`, for studies."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.records import FeatureBatch, SampleBatch
from affela_assets.features import engine, inputs, pflacco_runner
from affela_assets.features.names import Dialect, Scaling, flatten, select


@dataclass(frozen=True, kw_only=True)
class _Classical:
    """The options that both have. `bounds="sample"` puts the grid over the sample's extremes."""

    groups: tuple[str, ...] | None = None
    scaling: Scaling = "none"
    blocks: Annotated[int, Field(ge=1, le=inputs.MAX_BLOCKS)] | None = None
    bounds: Literal["problem", "sample"] = "problem"

    def __post_init__(self) -> None:
        self._chosen()
        inputs.check_scaling(self.scaling)

    def _chosen(self) -> dict[str, tuple[str, ...]]:
        return select("pflacco", self.groups)

    def names(self) -> list[str]:
        return flatten(self._chosen())

    def _request(self, batch: SampleBatch) -> engine.Request:
        X, Y = inputs.points(batch.X), inputs.numbers("Y", batch.Y)
        if Y.ndim != 2 or Y.shape[1] != len(X):
            raise InputError(f"Y must have shape (samples, {len(X)}), not {Y.shape}")
        inputs.warn_of_non_finite(Y)
        lower, upper = (batch.lower, batch.upper) if self.bounds == "problem" else (None, None)
        return engine.Request(X, Y, self.scaling, lower, upper, self.blocks, batch.seed)


@dataclass(frozen=True, kw_only=True)
class Ela(_Classical):
    """Classical landscape features, as flacco or pflacco defines them."""

    version: ClassVar[int] = 1

    dialect: Dialect = "flacco"

    def _chosen(self) -> dict[str, tuple[str, ...]]:
        return select(self.dialect, self.groups)

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        return engine.compute(self._request(batch), self.dialect, self._chosen())


@dataclass(frozen=True, kw_only=True)
class Pflacco(_Classical):
    """Classical landscape features from pflacco 1.2.2 itself, run in its own environment.

    `python` is that environment's interpreter. `timeout` is the CPU seconds that one group may
    take on one sample.
    """

    version: ClassVar[int] = 1

    python: str | None = None
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 300.0

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        request = self._request(batch)
        return pflacco_runner.run(request, self._chosen(), self.python, self.timeout)[0]
