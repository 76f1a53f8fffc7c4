"""Feature sets from a model that the same study trains."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from affela_assets.core import registry
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.records import FeatureBatch, SampleBatch
from affela_assets.encoders.feature_sets import Learned, feature_names
from affela_assets.encoders.shapes import Shape, TransOptShape
from affela_assets.studies.layout import FeatureColumns, Layout
from affela_assets.studies.stage import Stage, Work
from affela_assets.studies.stages import features
from affela_assets.studies.training.plan import EVERY_DIMENSION, asset, trained_model
from affela_assets.warehouse.partitions import Key


@dataclass(frozen=True)
class Awaiting:
    """Stands for a learned set while a study is planned: its sizes are known, its weights not."""

    architecture: str
    options: dict[str, Any]
    encoder: str
    shape: Shape

    def __post_init__(self) -> None:
        if self.shape.architecture != self.architecture:
            raise InputError(
                f"encoder {self.encoder!r} is a {self.shape.architecture} model, "
                f"not {self.architecture}"
            )
        self.feature_set()

    def feature_set(self) -> Learned:
        """The set with its options checked, still on the bundled model."""
        return registry.build("feature_set", self.architecture, self.options)

    def names(self) -> list[str]:
        return feature_names(self.shape)

    def check_dimension(self, dim: int) -> None:
        self.shape.check_dimension(dim)

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        raise AffelaError(f"encoder {self.encoder!r} has to be trained first")


def awaiting(kind: str, options: dict[str, Any], encoder: str, shape: Shape) -> dict[str, Any]:
    """The entry of `features` that builds an `Awaiting`."""
    fields = {"architecture": kind, "options": options, "encoder": encoder, "shape": shape}
    return {"kind": f"{__name__}:{Awaiting.__name__}", **fields}


def _load(waiting: Awaiting, work: Work) -> Learned:
    shape = waiting.shape
    if isinstance(shape, TransOptShape):
        shape = shape.model_copy(update={"dims": tuple(work.read("models")["dim"].to_pylist())})
    return waiting.feature_set().using(trained_model(shape, work))


def after_training(
    stage: Stage, waiting: Awaiting, columns: FeatureColumns, layout: Layout
) -> Stage:
    """The stage with the model as an input, whose fingerprint then stands for the weights."""

    def inputs(partition: str) -> list[Key]:
        per_dimension = isinstance(waiting.shape, TransOptShape)
        model = f"d{layout.shards[partition].dim}" if per_dimension else EVERY_DIMENSION
        return [*stage.inputs(partition), Key(asset("model", waiting.encoder), model)]

    settings = {
        "kind": waiting.architecture,
        "code": registry.code_version(type(waiting.feature_set())),
        "options": waiting.options | {"model": waiting.encoder},
        "name": columns.name,
    }
    return replace(
        stage,
        description=f"The feature set {columns.name}, from the encoder {waiting.encoder}.",
        inputs=inputs,
        settings=lambda partition: settings,
        compute=partial(features.compute, columns, partial(_load, waiting), layout.seed),
    )
