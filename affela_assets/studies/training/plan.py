"""What the stages of either encoder share: names, settings, and the rows about a model."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any, Generic, TypeVar

import numpy as np

from affela_assets.core.names import slug
from affela_assets.core.protocols import Problem
from affela_assets.encoders.folders import Model, hparams
from affela_assets.encoders.shapes import Shape
from affela_assets.encoders.training.evidence import effective_rank
from affela_assets.encoders.training.recipes import Recipe
from affela_assets.studies.layout import Layout
from affela_assets.studies.stage import Check, Stage, Tables, Work
from affela_assets.studies.stages.problems import Source
from affela_assets.studies.training.tables import CURVES, FIGURES, MODELS, WEIGHTS
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Table

R = TypeVar("R", bound=Recipe)

MODEL_TABLES = (MODELS, WEIGHTS, CURVES, FIGURES)
EVERY_DIMENSION = "all"  # The partition of a model that serves them all.


def asset(step: str, encoder: str) -> str:
    return f"{step}_{slug(encoder)}"


def dimension(partition: str) -> int:
    return int(partition.removeprefix("d"))


def trained_model(shape: Shape, work: Work) -> Model:
    """The model among the work's inputs."""
    return Model(shape, work.read(WEIGHTS.name)["safetensors"][0].as_py())


@dataclass(frozen=True)
class Plan(Generic[R]):
    """One entry of `encoders`, in its study."""

    name: str
    recipe: R
    layout: Layout
    source: Source

    @property
    def by_dimension(self) -> tuple[str, ...]:
        return tuple(f"d{dim}" for dim in self.layout.dimensions)

    def key(self, step: str, partition: str) -> Key:
        return Key(asset(step, self.name), partition)

    def suite_keys(self, asset: str, partition: str) -> list[Key]:
        return self.layout.keys(asset, dimension(partition), self.recipe.suite)

    def functions(self, dim: int) -> dict[str, Problem]:
        """The problems of the recipe's suite, by id."""
        partitions = self.layout.partitions(dim, self.recipe.suite)
        return {s.problem_id: f for p in partitions for s, f in self.source.problems(p)}

    def stage(
        self,
        step: str,
        description: str,
        *,
        tables: tuple[Table, ...],
        partitions: tuple[str, ...],
        inputs: Callable[[str], Sequence[Key]],
        compute: Callable[["Plan[R]", Work], Tables],
        checks: tuple[Check, ...] = (),
    ) -> Stage:
        # Moving a half-trained model to another device must not discard it.
        settings = {name: value for name, value in vars(self.recipe).items() if name != "device"}
        return Stage(
            name=asset(step, self.name),
            description=description,
            tables=tables,
            partitions=partitions,
            inputs=inputs,
            settings=lambda partition: {**settings, "name": self.name},
            compute=partial(compute, self),
            checks=checks,
            version=str(self.recipe.version),
        )

    def model_tables(self, partition: str, shape: Shape, network: Any, journal: Any) -> Tables:
        """`MODEL_TABLES` for a trained torch module and its training's journal."""
        from affela_assets.encoders.weights_io import to_bytes

        weights, curve = to_bytes(network), journal.curve
        model = {
            "encoder": self.name,
            "dim": None if partition == EVERY_DIMENSION else dimension(partition),
        }
        facts = {
            **self.key("model", partition)._asdict(),
            "sha256": sha256(weights).hexdigest(),
            "hparams": hparams(shape),
            "parameters": sum(tensor.numel() for tensor in network.parameters()),
            "steps": len(curve),
            "cpu_seconds": journal.seconds,
        }
        figure = {"caption": f"The loss of {journal.title}", "png": _drawn(curve)}
        return {
            MODELS.name: MODELS.from_rows([model | facts]),
            WEIGHTS.name: WEIGHTS.from_rows([{**model, "safetensors": weights}]),
            CURVES.name: CURVES.from_rows(
                [{**model, "step": step, **row} for step, row in enumerate(curve, 1)]
            ),
            FIGURES.name: FIGURES.from_rows([figure]),
        }

    def evaluation_rows(
        self, dim: int, metric: str, outcomes: Mapping[str, Any], embeddings: Mapping[str, Any]
    ) -> list[dict[str, Any]]:
        """Rows of `model_evaluations`, from each predictor's outcome and embedding per function."""
        count = len(outcomes["trained"])
        figures = [
            (metric, predictor, np.mean(values), np.std(values) / count**0.5)
            for predictor, values in outcomes.items()
        ] + [("effective_rank", name, effective_rank(E), None) for name, E in embeddings.items()]
        columns = ("metric", "predictor", "value", "standard_error")
        shared = {"encoder": self.name, "dim": dim, "functions": count}
        return [shared | dict(zip(columns, row, strict=True)) for row in figures]


def _drawn(curve: Sequence[Mapping[str, float]]) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    runs = np.array_split(np.arange(len(curve)), min(len(curve), 100))
    for name in curve[0]:
        values = np.array([row[name] for row in curve])
        means = [values[run].mean() for run in runs]
        axes.plot([run[-1] + 1 for run in runs], means, ".-", label=name.replace("_", " "))
    axes.set_xlabel("step")
    axes.legend()
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
