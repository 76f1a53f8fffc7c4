"""From a study file to its stages. Whatever is wrong with the file shows here, before any work."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from affela_assets.core import protocols
from affela_assets.core.errors import InputError
from affela_assets.optimizers.api import make_optimizer
from affela_assets.studies import analyses, training
from affela_assets.studies.document import StudyFile
from affela_assets.studies.layout import FeatureColumns, Layout, Shard, shard
from affela_assets.studies.schema import Runs
from affela_assets.studies.sections import Component, at, components, distinct
from affela_assets.studies.stage import Stage
from affela_assets.studies.stages import features, performance, problems, runs, samples

MAX_PARTITIONS = 5_000


def build(study: StudyFile) -> tuple[Layout, list[Stage]]:
    suites = components("suite", "problems", study.problems)
    feature_sets = components("feature_set", "features", study.features)
    algorithms = _algorithms(study, study.runs) if study.runs else {}
    source = problems.Source(suites, _shards(study, suites))
    columns = {name: _columns(study, c) for name, c in feature_sets.items()}
    layout = Layout(study.seed, source.shards, columns, tuple(algorithms))

    stages = []
    if suites:
        stages += [problems.stage(source), samples.stage(source, study.samples, study.seed)]
    elif feature_sets or algorithms:
        raise InputError("problems: name a suite for the features and algorithms to work on")
    for component in feature_sets.values():
        stage = features.stage(layout, component, study.checks.max_missing)
        with at(f"features.{component.name}"):
            stages.append(training.adapt(study, layout, component, stage))
    if study.runs:
        stages += [runs.stage(source, algorithm, study.runs) for algorithm in algorithms.values()]
        if len(algorithms) > 1:
            stages.append(performance.stage(layout, study.performance, study.runs))
    stages += training.stages(study, layout) + analyses.stages(study, layout)
    if not stages:
        raise InputError("nothing to compute: the study has no problems and no encoders")
    return layout, stages


def _require(component: Component, protocol: type, methods: str) -> None:
    if not isinstance(component.instance, protocol):
        raise InputError(f"{component.kind} is no {protocol.__name__}: it needs {methods}")


def _shards(study: StudyFile, suites: Mapping[str, Component]) -> dict[str, Shard]:
    shards: dict[str, Shard] = {}
    for dim in study.dimensions:
        for name, suite in suites.items():
            with at(f"problems.{name}"):
                _require(suite, protocols.Suite, "specs(dim) and build(spec)")
                if not (specs := suite.instance.specs(dim)):
                    raise InputError(f"has no problem at dimension {dim}")
            shards |= shard(name, dim, specs, study.problems_per_partition)
    if len(shards) > MAX_PARTITIONS:
        raise InputError(
            f"problems_per_partition: gives {len(shards):,} partitions; at most {MAX_PARTITIONS:,}"
        )
    counts = Counter(spec.problem_id for s in shards.values() for spec in s.specs)
    if repeated := [problem_id for problem_id, count in counts.items() if count > 1]:
        raise InputError(f"problems: {len(repeated)} ids appear twice, such as {repeated[0]!r}")
    return shards


def _columns(study: StudyFile, component: Component) -> FeatureColumns:
    with at(f"features.{component.name}"):
        _require(component, protocols.FeatureSet, "names() and compute(batch)")
        names = tuple(component.instance.names())
        distinct(["problem_id", "repetition", *names])
        if hasattr(component.instance, "check_dimension"):
            for dim in study.dimensions:
                component.instance.check_dimension(dim)
    return FeatureColumns(component.name, names)


def _algorithms(study: StudyFile, settings: Runs) -> dict[str, Component]:
    def build_one(kind: str, options: dict[str, Any]) -> protocols.Optimizer:
        engine = options.pop("engine", settings.engine)
        return make_optimizer(kind, options, engine)

    with at("runs.checkpoints"):
        for dim in study.dimensions:
            settings.budget(dim)
    return components("optimizer", "algorithms", study.algorithms, build_one)
