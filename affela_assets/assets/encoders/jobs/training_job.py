"""What the jobs of either encoder share: names, settings, and the rows about a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from affela_assets.assets.encoders.jobs.tables import CURVES, EVALUATIONS, MODELS, WEIGHTS
from affela_assets.core.names import slug
from affela_assets.core.protocols import Problem
from affela_assets.encoders.folders import Model, hparams
from affela_assets.encoders.shapes import Shape
from affela_assets.encoders.training.metrics import effective_rank
from affela_assets.encoders.training.recipes import Recipe
from affela_assets.engine.fingerprints import settings_of
from affela_assets.engine.job import Job, Tables, Work
from affela_assets.frame.layout import Shard
from affela_assets.warehouse.partitions import Key

R = TypeVar("R", bound=Recipe)

MODEL_TABLES = (MODELS, WEIGHTS, CURVES)


def encoder_key(step: str, encoder: str, dim: int | None) -> Key:
    """A model that serves every dimension has the partition `all`."""
    return Key(f"{step}_{slug(encoder)}", "all" if dim is None else f"d{dim}")


def trained_model(shape: Shape, work: Work) -> Model:
    """The model among the work's inputs."""
    return Model(shape, work.read(WEIGHTS.name)["safetensors"][0].as_py())


@dataclass(frozen=True)
class EncoderEntry(Generic[R]):
    """One entry of `encoders`, with the shards of its recipe's suite and the study's algorithms."""

    name: str
    recipe: R
    shards: tuple[Shard, ...]
    algorithms: tuple[str, ...]

    def settings(self) -> object:
        """The inputs stand for the shards and algorithms. Another device discards no training."""
        recipe = {k: v for k, v in settings_of(self.recipe).items() if k != "device"}
        return {**recipe, "name": self.name, "version": self.recipe.version}

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(shard.dim for shard in self.shards))

    def shape(self) -> Shape:
        return self.recipe.shape(self.dimensions, len(self.algorithms))


@dataclass(frozen=True)
class TrainingJob(Job, Generic[R]):
    """The `step` of one encoder, at one dimension or, if `dim` is None, for them all."""

    encoder: EncoderEntry[R]
    dim: int | None

    step: ClassVar[str]

    @property
    def key(self) -> Key:
        return self.key_of(self.step)

    def key_of(self, step: str) -> Key:
        return encoder_key(step, self.encoder.name, self.dim)

    def suite_keys(self, asset: str) -> list[Key]:
        return [Key(asset, shard.name) for shard in self.encoder.shards if shard.dim == self.dim]

    def functions(self) -> dict[str, Problem]:
        """The problems of the recipe's suite, by id."""
        shards = (shard for shard in self.encoder.shards if shard.dim == self.dim)
        return {spec.problem_id: shard.build(spec) for shard in shards for spec in shard.specs}

    def model_tables(self, shape: Shape, network: Any, journal: Any) -> Tables:
        """`MODEL_TABLES` for a trained torch module and its training's journal."""
        from affela_assets.encoders.weights_io import to_bytes

        weights, curve = to_bytes(network), journal.curve
        model = {"encoder": self.encoder.name, "dim": self.dim}
        facts = {
            **self.key._asdict(),
            "sha256": sha256(weights).hexdigest(),
            "hparams": hparams(shape),
            "parameters": sum(tensor.numel() for tensor in network.parameters()),
            "steps": len(curve),
            "cpu_seconds": journal.seconds,
        }
        return {
            MODELS.name: MODELS.from_rows([model | facts]),
            WEIGHTS.name: WEIGHTS.from_rows([{**model, "safetensors": weights}]),
            CURVES.name: CURVES.from_rows(
                [{**model, "step": step, **row} for step, row in enumerate(curve, 1)]
            ),
        }

    def evaluation_tables(
        self, metric: str, outcomes: Mapping[str, Any], embeddings: Mapping[str, Any]
    ) -> Tables:
        """`model_evaluations`, from each predictor's outcome and embedding per function."""
        count = len(outcomes["trained"])
        figures = [
            (metric, predictor, np.mean(values), np.std(values) / count**0.5)
            for predictor, values in outcomes.items()
        ] + [("effective_rank", name, effective_rank(E), None) for name, E in embeddings.items()]
        columns = ("metric", "predictor", "value", "standard_error")
        shared = {"encoder": self.encoder.name, "dim": self.dim, "functions": count}
        rows = [shared | dict(zip(columns, row, strict=True)) for row in figures]
        return {EVALUATIONS.name: EVALUATIONS.from_rows(rows)}
