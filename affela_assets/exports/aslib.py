"""The study as an ASlib scenario (Bischl et al., 2016), with folds and feature costs."""

import re
from collections import Counter
from collections.abc import Sequence
from math import isfinite
from pathlib import Path
from typing import Any

import arff
from ruamel.yaml import YAML

from affela_assets.analysis.splits import GroupedFolds, family
from affela_assets.core.errors import InputError
from affela_assets.core.names import identifier, slug
from affela_assets.studies.fingerprints import canonical
from affela_assets.studies.pipeline import Pipeline
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection
from affela_assets.warehouse.partitions import Key

_FOLDS = 10
_KEY = [("instance_id", "STRING"), ("repetition", "NUMERIC")]
_RUN_STATES = ["ok", "timeout", "memout", "not_applicable", "crash", "other"]
_STEP_STATES = ["ok", "timeout", "memout", "presolved", "crash", "other", "unknown"]


def _attribute(name: str) -> str:
    """ARFF readers disagree on escapes in a column's name, so one that needs any gets a slug."""
    return name if re.fullmatch(r"[\w.:+\- ]+", name, re.ASCII) else slug(name)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        # Always quoted, so that a name such as ? is not read as a missing value.
        return "'" + arff.encode_string(f" {value}")[2:]
    return "?" if value is None or not isfinite(value) else repr(value)


def _write(
    path: Path, attributes: Sequence[tuple[str, Any]], rows: Sequence[Sequence[Any]]
) -> None:
    header = arff.dumps({"relation": path.stem.upper(), "attributes": [*_KEY, *attributes]})
    with path.open("w", encoding="utf-8") as file:
        file.write(header.rstrip() + "\n")
        file.writelines(",".join(map(_cell, row)) + "\n" for row in rows)


def _folds(pipeline: Pipeline, connection: Connection) -> dict[str, int]:
    """The first of the study's splits that tests each problem once; else folds by family."""
    specs, selection = pipeline.layout.specs(), pipeline.study.selection
    if selection and database.has_table(connection, pipeline.name, "folds"):
        for split in selection.splits:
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


def _costs(pipeline: Pipeline) -> dict[str, list[float | None]]:
    """Each problem's seconds per sample for each set, as its partition's mean; None if imported."""
    costs: dict[str, list[float | None]] = {}
    for partition, shard in pipeline.layout.shards.items():
        stages = (pipeline.stages[s.asset] for s in pipeline.layout.feature_sets.values())
        receipts = (None if s.local else pipeline.receipt(Key(s.name, partition)) for s in stages)
        each = [r.seconds / r.tables[0].rows if r else None for r in receipts]
        costs |= {spec.problem_id: each for spec in shard.specs}
    return costs


def write(pipeline: Pipeline, connection: Connection, directory: Path) -> None:
    layout, schema = pipeline.layout, identifier(pipeline.name)
    sets = list(layout.feature_sets.values())
    if not sets or "performance" not in pipeline.stages:
        raise InputError(
            f"an ASlib scenario needs features and performance; {pipeline.name} lacks one"
        )
    pipeline.require("performance", *(columns.asset for columns in sets))
    uses = Counter(name for columns in sets for name in columns.names)
    steps = {
        _attribute(s.name): [_attribute(n if uses[n] == 1 else f"{s.name}:{n}") for n in s.names]
        for s in sets
    }
    features = [name for names in steps.values() for name in names]
    selected = ", ".join(identifier(s.table, name) for s in sets for name in s.names)
    joined = f"{schema}.{identifier(sets[0].table)}" + "".join(
        f" FULL JOIN {schema}.{identifier(s.table)} USING (problem_id, repetition)"
        for s in sets[1:]
    )
    values = connection.execute(
        f"SELECT problem_id, repetition + 1, {selected} FROM {joined} ORDER BY 1, 2"
    ).fetchall()
    runs = connection.execute(
        "SELECT problem_id, 1, algorithm, normalized_precision, mean_rank, 'ok' "
        f"FROM {schema}.performance ORDER BY ALL"
    ).fetchall()
    measures = ["normalized_precision", "mean_rank"]
    costs, folds = _costs(pipeline), sorted(_folds(pipeline, connection).items())
    files: dict[str, tuple[Sequence[tuple[str, Any]], Sequence[Sequence[Any]]]] = {
        "algorithm_runs": (
            [
                ("algorithm", "STRING"),
                *((m, "NUMERIC") for m in measures),
                ("runstatus", _RUN_STATES),
            ],
            runs,
        ),
        "feature_values": ([(name, "NUMERIC") for name in features], values),
        "feature_costs": (
            [(s, "NUMERIC") for s in steps],
            [(*v[:2], *costs[v[0]]) for v in values],
        ),
        "feature_runstatus": (
            [(step, _STEP_STATES) for step in steps],
            [(*row[:2], *["ok"] * len(steps)) for row in values],
        ),
        "cv": ([("fold", "NUMERIC")], [(problem, 1, fold) for problem, fold in folds]),
    }
    for name, (attributes, rows) in files.items():
        _write(directory / f"{name}.arff", attributes, rows)
    description = {
        "scenario_id": pipeline.name,
        "performance_measures": measures,
        "maximize": [False, False],
        "performance_type": ["solution_quality", "solution_quality"],
        # There is no time limit, but readers take the cutoff as a number that no loss exceeds.
        "algorithm_cutoff_time": 1.0,
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "metainfo_algorithms": {
            name: {
                "configuration": canonical(pipeline.study.algorithms.get(name, {})),
                "deterministic": False,
            }
            for name in layout.algorithms
        },
        "number_of_feature_steps": len(steps),
        "feature_steps": {step: {"provides": names} for step, names in steps.items()},
        "default_steps": list(steps),
        "features_deterministic": [],
        "features_stochastic": features,
    }
    YAML(typ="safe", pure=True).dump(description, directory / "description.txt")
