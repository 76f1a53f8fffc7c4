"""What advice rests on: known problems' features and scores, from a study or the bundled file."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from affela_assets.assets import samples
from affela_assets.assets.feature_views import FeatureView
from affela_assets.assets.scopes import known, score_matrix
from affela_assets.assets.study import StudyPipeline
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.records import Floats, ProblemSpec

BUNDLED = Path(__file__).with_name("known.parquet")


class Setting(BaseModel, frozen=True):
    """How the known problems of one dimension were sampled, described and solved."""

    study: str
    dim: int
    budget: str
    points: int
    lower: list[float]
    upper: list[float]
    algorithms: list[str]
    feature_sets: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Knowledge:
    """`losses[problem, algorithm]` are normalised precisions."""

    setting: Setting
    problems: list[ProblemSpec]
    features: Floats
    losses: Floats


def closest(dimensions: Sequence[int], dim: int) -> int:
    return min(dimensions, key=lambda other: (max(other, dim) / min(other, dim), other))


def from_study(pipeline: StudyPipeline, dim: int, feature_sets: Sequence[str] = ()) -> Knowledge:
    """The study's problems at the dimension closest to `dim`."""
    study, layout = pipeline.study, pipeline.layout
    # A set whose model the study trains lives in its partitions, and cannot be built on its own.
    usable = [name for name in study.features if name not in layout.learns_from]
    usable = [name for name in usable if not layout.feature_sets[name].probes]
    if not usable or "performance" not in pipeline.stages:
        raise InputError(
            f"{pipeline.name} cannot advise: that takes performance, and features that can be "
            "computed for a new sample"
        )
    names = known("feature set", feature_sets or None, usable)
    view = FeatureView("advice", tuple(layout.feature_sets[name] for name in names))
    dim = closest(layout.dimensions, dim)
    keys = [key for asset in (*view.assets, "performance") for key in layout.keys(asset, dim)]
    first = [layout.keys(asset, dim)[0] for asset in ("problems", "samples")]
    if not all(map(pipeline.receipt, keys + first)):
        raise AffelaError(f"{pipeline.name} is not finished at d={dim}; `affela run` it first")
    work, problems = pipeline.gather(keys), layout.specs(dim)
    ids = [spec.problem_id for spec in problems]
    losses = score_matrix(work.read("performance"), "normalized_precision", ids, layout.algorithms)
    design = next(samples.read(pipeline.gather(first)))
    setting = Setting(
        study=pipeline.name,
        dim=dim,
        budget=study.scored_budget(dim),
        points=len(design.X),
        lower=design.lower.tolist(),
        upper=design.upper.tolist(),
        algorithms=list(layout.algorithms),
        feature_sets={name: study.features[name] for name in names},
    )
    return Knowledge(setting, problems, view.read(work, ids, "mean"), losses)


def save(known: Sequence[Knowledge], path: Path) -> None:
    """Write the file that `load` reads. Single precision halves it, and is ample for a forest."""
    rows = [
        dict(zip(ProblemSpec.__slots__, astuple(spec), strict=True))
        | {"features": features.astype(np.float32), "losses": losses.astype(np.float32)}
        for k in known
        for spec, features, losses in zip(k.problems, k.features, k.losses, strict=True)
    ]
    settings = {f"d{k.setting.dim}": k.setting.model_dump_json() for k in known}
    table = pa.Table.from_pylist(rows, metadata=settings)
    pq.write_table(table, path, compression="zstd", use_dictionary=False)


def load(dim: int, path: Path = BUNDLED) -> Knowledge:
    """The file's problems at the dimension closest to `dim`."""
    table = pq.read_table(path)
    dim = closest(table["dim"].unique().to_pylist(), dim)
    rows = table.filter(table["dim"].to_numpy() == dim).to_pydict()
    return Knowledge(
        Setting.model_validate_json(table.schema.metadata[f"d{dim}".encode()]),
        list(map(ProblemSpec, *(rows[name] for name in ProblemSpec.__slots__ if name in rows))),
        np.array(rows["features"]),
        np.array(rows["losses"]),
    )
