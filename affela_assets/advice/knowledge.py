"""What advice rests on: known problems' features and scores, from a study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

from affela_assets.advice.evidence import Evidence
from affela_assets.assembly.study import StudyPipeline
from affela_assets.assets.performance.jobs.measures import MeasureAt
from affela_assets.assets.problems.concept import without_dimensions
from affela_assets.assets.samples.jobs import read_shared_designs
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Work
from affela_assets.frame.feature_views import FeatureView
from affela_assets.frame.scopes import POOLED, Scope, known, score_matrix
from affela_assets.warehouse.partitions import Key


class Setting(BaseModel, frozen=True):
    """How the known problems were sampled, described and solved, and what learns from them.

    There are no `feature_sets` if a sample alone does not give them.
    `lower` and `upper` are empty unless the problems share one box. `selector` has one entry, as
    in a study file, and sees only the `columns` (set, feature), if any are given. `loss` names the
    measure that it predicts. `evaluations` is the budget as the study writes it, if it is known in
    that unit. Problems of several `dimensions` are pooled, and each has `sample` points.
    """

    study: str
    dim: int
    budget: str
    algorithms: list[str]
    points: int = 0
    lower: list[float] = []
    upper: list[float] = []
    feature_sets: dict[str, dict[str, Any]] = {}
    selector: dict[str, dict[str, Any]] = {"guarded": {}}
    columns: list[tuple[str, str]] | None = None
    seed: int = 0
    loss: str = "normalized_precision"
    evidence: list[Evidence] = []
    evaluations: int | str | None = None
    dimensions: list[int] = []
    sample: int | str | None = None

    def at(self, dim: int) -> "Setting":
        """What pooled problems stand for at one dimension. Any others keep their own."""
        if not self.dimensions:
            return self
        budget = budget_in_words(self.evaluations, dim) if self.evaluations else self.budget
        points = size_at(self.sample or self.points, dim)
        return self.model_copy(update={"dim": dim, "budget": budget, "points": points})


@dataclass(frozen=True)
class Knowledge:
    """`features[problem, column]` and `losses[problem, algorithm]`."""

    setting: Setting
    problems: list[ProblemSpec]
    features: Floats
    losses: Floats


def closest(dimensions: Sequence[int], dim: int) -> int:
    return min(dimensions, key=lambda other: (max(other, dim) / min(other, dim), other))


def closest_budget(budgets: Sequence[int | str | None], budget: int | str | None, dim: int) -> int:
    """Its position among the `budgets`, by ratio at this dimension; 0 if either is unknown."""
    sizes = [size and size_at(size, dim) for size in budgets]
    stated = [int(size) for size in sizes if size]
    return sizes.index(closest(stated, size_at(budget, dim))) if budget and stated else 0


def budget_in_words(budget: int | str, dim: int) -> str:
    return f"{size_at(budget, dim):,} evaluations"


def from_study(
    pipeline: StudyPipeline,
    dim: int,
    feature_sets: Sequence[str] = (),
    budget: int | str | None = None,
) -> Knowledge:
    """The study's problems that are not sealed, at the dimension and budget closest to these."""
    layout, wanted = pipeline.layout, dim
    names = known("feature set", feature_sets or None, usable_sets(pipeline))
    view = FeatureView("advice", tuple(layout.feature_sets[name] for name in names))
    unsealed = [spec for s in layout.shards.values() for spec in s.specs if not s.is_sealed(spec)]
    if not unsealed:
        raise InputError(f"{pipeline.name} cannot advise: all its problems are sealed")
    dim = closest([spec.dim for spec in unsealed], dim)
    scope = Scope(dim, layout.partitions(dim))
    setting = setting_of(pipeline, scope, view, dim)
    work = finished(pipeline, scope.keys(*view.assets))
    if budget and layout.runs and layout.measures and setting.evaluations:
        sizes = layout.runs.sizes()
        size = sizes[closest_budget(sizes, budget, wanted)]
        measures = finished(pipeline, scope.keys("measures")).read("measures")
        scores = MeasureAt(setting.loss, str(size)).scores(measures)
        setting = setting.model_copy(update=at_budget(size, dim))
    else:
        scores = finished(pipeline, scope.keys("performance")).read("performance")
    ids = [spec.problem_id for spec in layout.specs(dim)]
    losses = score_matrix(scores, setting.loss, ids, layout.algorithms)
    problems = [spec for spec in unsealed if spec.dim == dim]
    rows = np.isin(ids, [spec.problem_id for spec in problems])
    return Knowledge(setting, problems, view.read(work, ids, "mean")[rows], losses[rows])


def scored_evaluations(pipeline: StudyPipeline, dim: int) -> int | str | None:
    """The budget of `performance` as the study writes it, if it is known in evaluations."""
    runs = pipeline.layout.runs
    if runs is None or runs.generations:
        return None
    budget: int | str = pipeline.study.performance.budget_at(runs, dim)
    return budget


def at_budget(size: int | str, dim: int) -> dict[str, object]:
    """The fields of a `Setting` that state a budget in evaluations."""
    return {"evaluations": size, "budget": budget_in_words(size, dim)}


def sample_sets(pipeline: StudyPipeline) -> list[str]:
    """The feature sets that can be computed for a new sample."""
    layout = pipeline.layout
    # A set whose model the study trains lives in its partitions, and cannot be built on its own.
    usable = [name for name in pipeline.study.features if name not in layout.learns_from]
    return [one.name for name in usable for one in layout.sets_of(name) if not one.probes]


def usable_sets(pipeline: StudyPipeline) -> list[str]:
    """The same, but having none is refused."""
    if not (usable := sample_sets(pipeline)) or "performance" not in pipeline.stages:
        raise InputError(
            f"{pipeline.name} cannot advise: that takes performance, and features that can be "
            "computed for a new sample"
        )
    return usable


def finished(pipeline: StudyPipeline, keys: Iterable[Key]) -> Work:
    keys = list(dict.fromkeys(keys))
    if lacking := [key for key in keys if not pipeline.receipt(key)]:
        raise AffelaError(
            f"{pipeline.name} is not finished, as {lacking[0]} is missing; `affela run` it first"
        )
    return pipeline.gather(keys)


def setting_of(pipeline: StudyPipeline, scope: Scope, view: FeatureView, dim: int) -> Setting:
    """What holds for the scope's problems, or would for one of theirs at `dim`."""
    study, layout = pipeline.study, pipeline.layout
    stated = Setting(
        study=pipeline.name,
        dim=dim,
        budget=study.scored_budget(dim),
        evaluations=scored_evaluations(pipeline, dim),
        algorithms=list(layout.portfolio(layout.shards.values())),
    )
    if not {part.name for part in view.parts} <= set(sample_sets(pipeline)):
        return stated
    boxes = finished(pipeline, scope.keys("problems")).read("problems", ["lower", "upper"])
    corners = {(*map(tuple, row.values()),) for row in boxes.to_pylist()}
    lower, upper = corners.pop() if len(corners) == 1 else ((), ())
    size = (view.sampling() or study.samples).points
    if layout.sources:
        points = size_at(size, dim)
    else:
        first = Scope(dim, scope.partitions[:1]).keys("problems", "samples")
        points = len(next(read_shared_designs(finished(pipeline, first))).X)
    sampling = {
        "sample": size if layout.sources and scope.dim == POOLED else None,
        "points": points,
        "lower": list(lower),
        "upper": list(upper),
        "feature_sets": {
            part.name: ({"kind": name} if part.entry else {})
            | without_dimensions("feature_set", name, study.features[name])[0]
            for part in view.parts
            for name in [part.entry or part.name]
        },
    }
    return stated.model_copy(update=sampling)
