"""The study as an ASlib scenario (Bischl et al., 2016), with folds, statuses and feature costs."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

from affela_assets.assembly.study import StudyPipeline
from affela_assets.assets.imports.aslib.files import scenario as aslib
from affela_assets.assets.imports.aslib.files.arff import NUMERIC, STRING, Relation, attribute_name
from affela_assets.assets.imports.aslib.files.features import row_keys
from affela_assets.assets.imports.aslib.files.scenario import KEY, Scenario
from affela_assets.assets.imports.aslib.jobs.rules import NAME, ScenarioRules
from affela_assets.core.errors import InputError
from affela_assets.core.names import identifier
from affela_assets.engine.fingerprints import canonical
from affela_assets.frame.layout import FeatureColumns
from affela_assets.selection.families import family
from affela_assets.selection.splits import GroupedFolds
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection
from affela_assets.warehouse.partitions import Key

_FOLDS = 10
_MEASURES = ["normalized_precision", "mean_rank"]
_COMPANIONS = ("algorithm_feature_*.arff", "ground_truth.arff", "*.bib")
Sample = tuple[str, int]
"""A problem, and a repetition from 1."""
Values = dict[str, list[tuple[float | None, ...]]]
"""Each problem's features, one repetition after another."""

_README = """{name}

Exported by affela from the study {name}. {description}

Instances are minimisation problems. The measure normalized_precision is 0 for an instance's best
algorithm and 1 for its worst. mean_rank is the rank among the algorithms, as a mean over seeds.
Both are taken at {budget}.
description.txt has each algorithm's configuration. There is no time limit: algorithm_cutoff_time
is 1 only because readers want a number that no value of the first measure exceeds.
"""
_ON_STEPS = """
These feature steps are feature sets of the study: {sets}.
Their costs are seconds for one sample, and ? if the set was read from a file. Features that are
undefined on only some samples have a step of their own, which costs nothing more. A step has the
status "other" exactly where its features are missing.
"""


@dataclass(frozen=True)
class _Step:
    """`values` and `costs` have one entry for each sample."""

    name: str
    features: list[str]
    requires: list[str]
    values: list[tuple[float | None, ...]]
    costs: list[float | None]

    def described(self) -> dict[str, list[str]]:
        return {"provides": self.features} | ({"requires": self.requires} if self.requires else {})


def _folds(pipeline: StudyPipeline, connection: Connection) -> dict[str, int]:
    """The first of the study's splits that tests each problem once; else folds by family."""
    specs = pipeline.layout.specs()
    if database.has_table(connection, pipeline.name, "folds"):
        for split in pipeline.presentation.names["split"]:
            tested = connection.execute(
                "SELECT problem_id, dense_rank() OVER (ORDER BY length(fold), fold) "
                f"FROM {identifier(pipeline.name, 'folds')} WHERE split = ? AND role = 'test'",
                [split],
            ).fetchall()
            if len(tested) == len(dict(tested)) == len(specs):
                return dict(tested)
    count = min(_FOLDS, len(set(map(family, specs))))
    folds = GroupedFolds(count).folds(specs, pipeline.layout.seed) if count > 1 else []
    numbers = {specs[row].problem_id: i for i, fold in enumerate(folds, 1) for row in fold.test}
    return {spec.problem_id: numbers.get(spec.problem_id, 1) for spec in specs}


def _cv(pipeline: StudyPipeline, connection: Connection) -> Relation:
    rows = [(problem, 1, fold) for problem, fold in sorted(_folds(pipeline, connection).items())]
    return Relation([*KEY, ("fold", NUMERIC)], rows)


def _seconds(pipeline: StudyPipeline, columns: FeatureColumns) -> dict[str, float | None]:
    """Each problem's seconds per sample, as its partition's mean; None if the set is imported."""
    seconds: dict[str, float | None] = {}
    for partition, shard in pipeline.layout.shards.items():
        key = Key(columns.asset, partition)
        receipt = None if pipeline.jobs[key].local else pipeline.receipt(key)
        each = receipt.seconds / receipt.tables[0].rows if receipt else None
        seconds |= {spec.problem_id: each for spec in shard.specs}
    return seconds


def _stored(pipeline: StudyPipeline, connection: Connection, columns: FeatureColumns) -> Values:
    rows = connection.execute(
        f"SELECT problem_id, {', '.join(map(identifier, columns.names))} "
        f"FROM {identifier(pipeline.name, columns.table)} ORDER BY problem_id, repetition"
    )
    found: Values = {}
    for problem, *values in rows.fetchall():
        finite = (v if v is not None and isfinite(v) else None for v in values)
        found.setdefault(problem, []).append(tuple(finite))
    return found


def _steps(
    pipeline: StudyPipeline,
    stored: dict[FeatureColumns, Values],
    samples: Sequence[Sample],
    taken: Sequence[str] = (),
) -> Iterator[_Step]:
    """A step for each set, and one for each group of its features that are missing together.

    Readers drop all the features of a step that is not `ok`, so one step a set would lose values.
    """
    uses = Counter([*taken, *(name for columns in stored for name in columns.names)])
    for columns, own in stored.items():
        rows = [
            own[problem][(repetition - 1) % len(own[problem])] for problem, repetition in samples
        ]
        groups: dict[tuple[bool, ...], list[int]] = {}
        for column, cells in enumerate(zip(*rows, strict=True)):
            groups.setdefault(tuple(cell is None for cell in cells), []).append(column)
        names = [n if uses[n] == 1 else f"{columns.name}:{n}" for n in columns.names]
        main, seconds = attribute_name(columns.name), _seconds(pipeline, columns)
        for rank, gaps in enumerate(sorted(groups, key=sum)):
            yield _Step(
                attribute_name(f"{columns.name}:{names[groups[gaps][0]]}") if rank else main,
                [attribute_name(names[column]) for column in groups[gaps]],
                [main] if rank else [],
                [tuple(row[column] for column in groups[gaps]) for row in rows],
                [0.0 if rank else seconds[problem] for problem, _ in samples],
            )


def _columns(steps: Sequence[_Step], count: int) -> dict[str, Relation]:
    """The steps' columns of the three files that have a row for each of `count` samples."""
    return {
        aslib.VALUES: Relation(
            [(name, NUMERIC) for step in steps for name in step.features],
            [[value for step in steps for value in step.values[row]] for row in range(count)],
        ),
        aslib.STATUSES: Relation(
            [(step.name, aslib.STEP_STATUSES) for step in steps],
            [["other" if None in s.values[row] else "ok" for s in steps] for row in range(count)],
        ),
        aslib.COSTS: Relation(
            [(step.name, NUMERIC) for step in steps],
            [[step.costs[row] for step in steps] for row in range(count)],
        ),
    }


def _of_runs(pipeline: StudyPipeline, connection: Connection) -> tuple[Scenario, str]:
    """A new scenario from the study's performance and features, and its readme."""
    layout, study = pipeline.layout, pipeline.study
    stored = {own: _stored(pipeline, connection, own) for own in layout.feature_sets.values()}
    samples = [
        (problem, repetition + 1)
        for problem in sorted(spec.problem_id for spec in layout.specs())
        for repetition in range(max(len(own[problem]) for own in stored.values()))
    ]
    steps = list(_steps(pipeline, stored, samples))
    keys = Relation(KEY, samples)
    relations = {stem: keys.beside(own) for stem, own in _columns(steps, len(samples)).items()}
    relations[aslib.FOLDS] = _cv(pipeline, connection)
    measures = [(measure, NUMERIC) for measure in _MEASURES]
    relations[aslib.RUNS] = Relation(
        [*KEY, ("algorithm", STRING), *measures, ("runstatus", aslib.RUN_STATUSES)],
        connection.execute(
            f"SELECT problem_id, 1, algorithm, {', '.join(_MEASURES)}, 'ok' "
            f"FROM {identifier(pipeline.name, 'performance')} ORDER BY ALL"
        ).fetchall(),
    )
    description = {
        "scenario_id": pipeline.name,
        "performance_measures": _MEASURES,
        "maximize": [False, False],
        "performance_type": ["solution_quality", "solution_quality"],
        "algorithm_cutoff_time": 1.0,
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "metainfo_algorithms": {
            name: {
                "configuration": canonical(study.algorithms.get(name, {})),
                "deterministic": False,
            }
            for name in layout.portfolio(layout.shards.values())
        },
        "features_deterministic": [],
    }
    budgets = dict.fromkeys(map(study.scored_budget, layout.dimensions))
    readme = _README.format(
        name=pipeline.name, description=study.description.strip(), budget=", or ".join(budgets)
    )
    return Scenario(_with_steps(description, steps), relations), readme


def _with_steps(description: dict[str, Any], steps: Sequence[_Step]) -> dict[str, Any]:
    [known] = aslib.entries(description.get("feature_steps")) or [{}]
    every = known | {step.name: step.described() for step in steps}
    added = {
        "default_steps": [step.name for step in steps],
        "features_stochastic": [name for step in steps for name in step.features],
    }
    lists = {key: [*aslib.entries(description.get(key)), *more] for key, more in added.items()}
    return description | {"number_of_feature_steps": len(every), "feature_steps": every} | lists


def _of_scenario(
    pipeline: StudyPipeline, connection: Connection, rules: ScenarioRules
) -> tuple[Scenario, str]:
    """The study's own scenario, cut to the study's problems, with its other sets as new steps."""
    layout = pipeline.layout
    source = rules.source.only(spec.problem_id for spec in layout.specs())
    description = {"scenario_id": pipeline.name, **source.description}
    relations = dict(source.relations)
    keys = row_keys(relations[aslib.VALUES])
    rows = {key: row for row, key in enumerate(rules.features.matrix.rows)}
    samples = [(problem, int(repetition)) for problem, repetition in keys]
    others = (own for own in layout.feature_sets.values() if own.name != NAME)
    stored = {own: _stored(pipeline, connection, own) for own in others}
    if steps := list(_steps(pipeline, stored, samples, relations[aslib.VALUES].names)):
        # The three files must have the same rows, so two are made again from what was read.
        for stem, kind, own in (
            (aslib.STATUSES, aslib.STEP_STATUSES, rules.features.statuses),
            (aslib.COSTS, NUMERIC, {step: c.tolist() for step, c in rules.features.costs.items()}),
        ):
            cells = [[column[rows[key]] for column in own.values()] for key in keys]
            relations[stem] = Relation(KEY, samples).beside(
                Relation([(s, kind) for s in own], cells)
            )
        added = _columns(steps, len(samples))
        relations |= {stem: relations[stem].beside(own) for stem, own in added.items()}
        description = _with_steps(description, steps)
    relations[aslib.FOLDS] = relations.get(aslib.FOLDS) or _cv(pipeline, connection)
    readmes = sorted(path for path in rules.folder.iterdir() if path.stem.lower() == "readme")
    readme = "".join(path.read_text(encoding="utf-8", errors="replace") for path in readmes[:1])
    readme += (
        f"\nExported by affela from the study {pipeline.name}, which uses "
        f"{len(layout.specs()):,} instances of the scenario {description['scenario_id']}.\n"
    )
    return Scenario(description, relations), readme


def write(pipeline: StudyPipeline, connection: Connection, directory: Path) -> None:
    sets, stated = pipeline.layout.feature_sets, pipeline.layout.stated
    rules = stated if isinstance(stated, ScenarioRules) else None
    if not sets or "performance" not in pipeline.stages:
        raise InputError(
            f"an ASlib scenario needs features and performance; {pipeline.name} lacks one"
        )
    if rules and directory.samefile(rules.folder):
        raise InputError(f"{directory} is the scenario that the study reads; choose another folder")
    pipeline.require("performance", *(columns.asset for columns in sets.values()))
    if rules:
        scenario, readme = _of_scenario(pipeline, connection, rules)
        for path in (path for pattern in _COMPANIONS for path in rules.folder.glob(pattern)):
            shutil.copyfile(path, directory / path.name)
    else:
        scenario, readme = _of_runs(pipeline, connection)
    if added := [name for name in sets if not (rules and name == NAME)]:
        readme += _ON_STEPS.format(sets=", ".join(added))
    aslib.write_scenario(scenario, readme, directory)
