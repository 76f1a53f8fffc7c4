"""From a study file to its stages. Whatever is wrong with the file shows here, before any work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from affela_assets.core import protocols
from affela_assets.core.errors import InputError
from affela_assets.core.records import ProblemSpec
from affela_assets.optimizers.api import make_optimizer
from affela_assets.studies import analyses, training
from affela_assets.studies.document import StudyFile
from affela_assets.studies.imports import reading
from affela_assets.studies.imports import stages as imports
from affela_assets.studies.layout import FeatureColumns, Layout, Shard, shard
from affela_assets.studies.schema import Runs
from affela_assets.studies.sections import Component, at, components, distinct
from affela_assets.studies.stage import Stage
from affela_assets.studies.stages import agreement, features, performance, problems, runs, samples

MAX_PARTITIONS = 5_000
OWN_SUITE = "own"

Listing = dict[tuple[str, int], Sequence[ProblemSpec]]
"""The problems of each suite and dimension."""


def build(
    study: StudyFile, directory: Path = Path(), shards: Mapping[str, Shard] | None = None
) -> tuple[Layout, list[Stage]]:
    """`directory` is where the paths under `tables` start from. `shards` replace the study's."""
    suites = components("suite", "problems", study.problems)
    feature_sets = components("feature_set", "features", study.features)
    algorithms = _algorithms(study, study.runs) if study.runs else {}
    own = reading.read(study.tables, directory)
    _refuse_clashes(study, own)
    source = problems.Source(suites, shards or _shards(study, _listing(study, suites, own)))
    dimensions = {shard.dim for shard in source.shards.values()}
    columns = {name: _columns(c, dimensions) for name, c in feature_sets.items()}
    for name, matrix in own.features.items():
        with at(f"tables.features.{name}"):
            columns[name] = _named(name, matrix.names)
    names = tuple(own.performance.names if own.performance else algorithms)
    layout = Layout(study.seed, source.shards, columns, names)

    stages = []
    if suites:
        stages += [problems.stage(source), samples.stage(source, study.samples, study.seed)]
    elif source.shards:
        stages.append(imports.problems_stage(own, source.shards))
    stages += imports.stages(own, study, layout)
    for component in feature_sets.values():
        stage = features.stage(layout, component, study.checks.max_missing)
        with at(f"features.{component.name}"):
            stages.append(training.adapt(study, layout, component, stage))
    if study.runs and algorithms:
        stages += [runs.stage(source, algorithm, study.runs) for algorithm in algorithms.values()]
        if len(algorithms) > 1:
            stages.append(performance.stage(layout, study.performance, study.runs))
        if study.checks.agreement:
            stages += agreement.stages(source, algorithms, study.runs)
    stages += training.stages(study, layout) + analyses.stages(study, layout)
    if not stages:
        raise InputError("nothing to compute: the study has no problems, tables or encoders")
    return layout, stages


def _refuse_clashes(study: StudyFile, own: reading.Imported) -> None:
    if study.algorithms and not study.problems:
        raise InputError("problems: name a suite for the algorithms to run on")
    if study.features and not (study.problems or own.samples):
        raise InputError("features: they need a suite under problems, or tables.samples")
    if study.problems and (own.samples or own.specs):
        raise InputError("problems: leave it out, since the study's own tables give the problems")
    if study.algorithms and own.performance:
        raise InputError("algorithms: leave it out, since the study's own tables give performance")
    with at("tables.features"):
        distinct([*study.features, *own.features])


def _require(component: Component, protocol: type, methods: str) -> None:
    if not isinstance(component.instance, protocol):
        raise InputError(f"{component.kind} is no {protocol.__name__}: it needs {methods}")


def _listing(study: StudyFile, suites: Mapping[str, Component], own: reading.Imported) -> Listing:
    listing: Listing = {}
    for dim in study.dimensions:
        for name, suite in suites.items():
            with at(f"problems.{name}"):
                _require(suite, protocols.Suite, "specs(dim) and build(spec)")
                listing[name, dim] = specs = list(suite.instance.specs(dim))
                if not specs or any(spec.dim != dim for spec in specs):
                    raise InputError(f"specs({dim}) must list problems of dimension {dim}")
    if not (sources := own.ids_by_source()):
        return listing
    if suites:
        sources["problems"] = [spec.problem_id for specs in listing.values() for spec in specs]
    ids = reading.matched(sources, drop=study.tables.unmatched == "drop")
    if suites:
        kept = set(ids)
        return {key: [s for s in specs if s.problem_id in kept] for key, specs in listing.items()}
    stated = study.dimensions[0] if len(study.dimensions) == 1 else 0
    by_dim: dict[int, list[ProblemSpec]] = {}
    for problem_id in ids:
        spec = own.specs.get(problem_id, ProblemSpec(problem_id, 0))
        dim = own.samples[problem_id][0].X.shape[1] if own.samples else spec.dim or stated
        by_dim.setdefault(dim, []).append(replace(spec, dim=dim))
    return {(OWN_SUITE, dim): by_dim[dim] for dim in sorted(by_dim)}


def _shards(study: StudyFile, listing: Listing) -> dict[str, Shard]:
    shards: dict[str, Shard] = {}
    for (suite, dim), specs in listing.items():
        shards |= shard(suite, dim, specs, study.problems_per_partition)
    if len(shards) > MAX_PARTITIONS:
        raise InputError(
            f"problems_per_partition: gives {len(shards):,} partitions; at most {MAX_PARTITIONS:,}"
        )
    counts = Counter(spec.problem_id for specs in listing.values() for spec in specs)
    if repeated := [problem_id for problem_id, count in counts.items() if count > 1]:
        raise InputError(f"problems: {len(repeated)} ids appear twice, such as {repeated[0]!r}")
    return shards


def _named(name: str, names: Sequence[str]) -> FeatureColumns:
    distinct(["problem_id", "repetition", *names])
    return FeatureColumns(name, tuple(names))


def _columns(component: Component, dimensions: set[int]) -> FeatureColumns:
    with at(f"features.{component.name}"):
        _require(component, protocols.FeatureSet, "names() and compute(batch)")
        if hasattr(component.instance, "check_dimension"):
            for dim in sorted(dimensions):
                component.instance.check_dimension(dim)
        return _named(component.name, component.instance.names())


def _algorithms(study: StudyFile, settings: Runs) -> dict[str, Component]:
    def build_one(kind: str, options: dict[str, Any]) -> protocols.Optimizer:
        engine = options.pop("engine", settings.engine)
        return make_optimizer(kind, options, engine)

    with at("runs.checkpoints"):
        for dim in study.dimensions:
            settings.budget(dim)
    return components("optimizer", "algorithms", study.algorithms, build_one)
