"""Reading and writing ASlib scenarios (Bischl et al., 2016)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

import arff
import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.names import slug
from affela_assets.core.yaml_text import dump_yaml, load_yaml
from affela_assets.formats.grids import MAX_BYTES
from affela_assets.formats.matrices import Matrix, MatrixColumns, filled, matrix_in, pivot
from affela_assets.formats.sheets import Sheet

# A run that fails to finish counts as ten times the cutoff: PAR10.
_PENALTY = 10
_KEY = [("instance_id", "STRING"), ("repetition", "NUMERIC")]
_RUN_STATES = ["ok", "timeout", "memout", "not_applicable", "crash", "other"]
_STEP_STATES = ["ok", "timeout", "memout", "presolved", "crash", "other", "unknown"]


@dataclass(frozen=True)
class Scenario:
    """`performance` is the scenario's first measure, to be minimised."""

    features: Matrix
    performance: Matrix


def _text(folder: Path, name: str) -> str:
    if not (folder / name).is_file():
        raise InputError(f"has no {name}")
    if (folder / name).stat().st_size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
    return (folder / name).read_text(encoding="utf-8-sig")


def _sheet(folder: Path, name: str) -> Sheet:
    try:
        content = arff.loads(_text(folder, name))
    except arff.ArffException as error:
        raise InputError(f"{name}: {error}") from None
    if not content["data"]:
        raise InputError(f"{name} has no rows")
    columns = [
        np.array(cells, dtype=float)
        if kind in ("NUMERIC", "REAL", "INTEGER")
        else [cell or "" for cell in cells]
        for (_, kind), cells in zip(
            content["attributes"], zip(*content["data"], strict=True), strict=True
        )
    ]
    names = [attribute for attribute, _ in content["attributes"]]
    return Sheet(names, columns, range(1, len(content["data"]) + 1))


def read_scenario(folder: Path) -> Scenario:
    description = load_yaml(_text(folder, "description.txt"))

    def first(key: str) -> object:
        if not isinstance(description, dict) or key not in description:
            raise InputError(f"description.txt lacks {key}")
        return description[key][0] if isinstance(description[key], list) else description[key]

    runs = _sheet(folder, "algorithm_runs.arff")
    ids, repeats, algorithms, status = (
        filled(runs, runs.choose(name))
        for name in ("instance_id", "repetition", "algorithm", "runstatus")
    )
    values = runs.numbers(runs.choose(str(first("performance_measures"))))
    if str(first("maximize")).lower() in ("true", "yes"):
        values = -values
    failed = np.array(status) != "ok"
    if first("performance_type") == "runtime":
        cutoff = first("algorithm_cutoff_time")
        values[failed] = _PENALTY * cutoff if isinstance(cutoff, int | float) else np.inf
    else:
        values[failed & np.isnan(values)] = np.inf
    performance = pivot(list(zip(ids, repeats, strict=True)), algorithms, values, runs)
    return Scenario(
        matrix_in(_sheet(folder, "feature_values.arff"), "", MatrixColumns()), performance
    )


@dataclass(frozen=True)
class ScenarioRows:
    """What a scenario is written from. `steps` has each step's features.

    `values` are (problem, repetition, *features), and `costs` each problem's seconds per step.
    `runs` are (problem, repetition, algorithm, precision, rank, status).
    """

    steps: Mapping[str, list[str]]
    values: Sequence[Sequence[Any]]
    costs: Mapping[str, Sequence[float | None]]
    runs: Sequence[Sequence[Any]]
    folds: Mapping[str, int]
    algorithms: Mapping[str, str]


def attribute_name(name: str) -> str:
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


def write_scenario(name: str, rows: ScenarioRows, directory: Path) -> None:
    measures = ["normalized_precision", "mean_rank"]
    steps, values, costs, runs = rows.steps, rows.values, rows.costs, rows.runs
    features, folds = (
        [name for names in steps.values() for name in names],
        sorted(rows.folds.items()),
    )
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
    for file, (attributes, data) in files.items():
        _write(directory / f"{file}.arff", attributes, data)
    description = {
        "scenario_id": name,
        "performance_measures": measures,
        "maximize": [False, False],
        "performance_type": ["solution_quality", "solution_quality"],
        # There is no time limit, but readers take the cutoff as a number that no loss exceeds.
        "algorithm_cutoff_time": 1.0,
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "metainfo_algorithms": {
            algorithm: {"configuration": configuration, "deterministic": False}
            for algorithm, configuration in rows.algorithms.items()
        },
        "number_of_feature_steps": len(steps),
        "feature_steps": {step: {"provides": names} for step, names in steps.items()},
        "default_steps": list(steps),
        "features_deterministic": [],
        "features_stochastic": features,
    }
    (directory / "description.txt").write_text(dump_yaml(description), encoding="utf-8")
