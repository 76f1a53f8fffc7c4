"""Reading an ASlib scenario (Bischl et al., 2016)."""

from dataclasses import dataclass
from pathlib import Path

import arff
import numpy as np
from ruamel.yaml import YAML

from affela_assets.core.errors import InputError
from affela_assets.files.grids import MAX_BYTES
from affela_assets.files.matrices import Matrix, filled, matrix_in, pivot
from affela_assets.files.sheets import Sheet

# A run that fails to finish counts as ten times the cutoff: PAR10.
_PENALTY = 10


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
    description = YAML(typ="safe", pure=True).load(_text(folder, "description.txt"))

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
    return Scenario(matrix_in(_sheet(folder, "feature_values.arff"), ""), performance)
