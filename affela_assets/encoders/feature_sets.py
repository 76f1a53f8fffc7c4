"""The learned features as feature sets."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.records import FeatureBatch, SampleBatch
from affela_assets.encoders.devices import Device, resolve
from affela_assets.encoders.folders import Model, open_folder
from affela_assets.encoders.shapes import MOST_PERMUTATIONS, Shape, size_fault

OVERFLOW = "the network's output is not finite"


@dataclass(frozen=True)
class Learned:
    """What the learned sets share. `model` is a bundled name or a folder.

    `untrained` is a control: the model's architecture, with weights as training first draws them.
    `bfloat16` is quicker on a processor that has it, and keeps about two digits.
    """

    model: str
    device: Device = "auto"
    untrained: bool = field(default=False, kw_only=True)
    bfloat16: bool = field(default=False, kw_only=True)

    architecture: ClassVar[str]

    def __post_init__(self) -> None:
        if (found := self._model.shape.architecture) != self.architecture:
            raise InputError(f"model {self.model!r} is a {found} model, not {self.architecture}")

    @cached_property
    def _model(self) -> Model:
        return open_folder(self.model)

    @cached_property
    def _network(self) -> Any:
        from affela_assets.encoders.weights_io import load_network

        if self.untrained:
            from affela_assets.encoders.untrained import untrained_network

            return untrained_network(self._model.shape).to(resolve(self.device))
        return load_network(self._model, resolve(self.device))

    def using(self, model: Model) -> Self:
        """This set with a model that lies in no folder."""
        other = replace(self)
        vars(other)["_model"] = model
        return other

    def names(self) -> list[str]:
        return feature_names(self._model.shape)

    def digest(self) -> str:
        """The weights' hash, for the fingerprint and the lineage."""
        return self._model.digest()

    def check_dimension(self, dim: int) -> None:
        self._model.shape.check_dimension(dim)

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        from affela_assets.encoders.inference import embed_all

        shape, names = self._model.shape, self.names()
        shape.check_dimension(batch.X.shape[1])
        fault = size_fault(shape, len(batch.X))
        sound = fault is None and np.isfinite(batch.X).all()
        usable = np.logical_and(sound, np.isfinite(batch.Y).all(axis=1))
        values = np.full((len(batch.Y), len(names)), np.nan)
        if usable.any():
            finite = replace(batch, Y=batch.Y[usable])
            permutations = getattr(self, "permutations", 0)
            values[usable] = embed_all(self._network, shape, finite, permutations, self.bfloat16)
        values[np.isinf(values)] = np.nan
        refusal = fault or "the sample holds a value that is not finite"
        reasons = {
            (row, names[column]): OVERFLOW if usable[row] else refusal
            for row, column in np.argwhere(np.isnan(values)).tolist()
        }
        return FeatureBatch(values, reasons)


@dataclass(frozen=True)
class DeepElaFeatures(Learned):
    """Deep-ELA: v1.0 with no `permutations`, v1.1 with 10."""

    model: str = "deep_ela"
    permutations: Annotated[int, Field(ge=0, le=MOST_PERMUTATIONS)] = 0

    architecture: ClassVar[str] = "deep_ela"
    version: ClassVar[int] = 2


@dataclass(frozen=True)
class TransOptFeatures(Learned):
    """TransOpt's embedding."""

    model: str = "transopt"

    architecture: ClassVar[str] = "transopt"
    version: ClassVar[int] = 1


def feature_names(shape: Shape) -> list[str]:
    return [f"{shape.architecture}.e{index:02d}" for index in range(shape.features)]
