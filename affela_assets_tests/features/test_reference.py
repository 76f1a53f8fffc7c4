"""Stored values of pflacco 1.2.2, and of flacco 1.8 under R 4.5."""

import json
from pathlib import Path

import numpy as np
import pytest

from affela_assets import ela
from affela_assets.features.names import CELL_GROUPS, NAMES
from affela_assets_tests.features.samples import DIALECTS, differences, has_sparse_cell

FOLDER = Path(__file__).parents[1] / "reference"
REFERENCE = json.loads((FOLDER / "features.json").read_text())
# Made with flacco's own functions, at their defaults but for ic.nn.start = 1.
EDGE_CASES = json.loads(Path(__file__).with_name("flacco_edge_cases.json").read_text())


def read(name):
    table = np.loadtxt(FOLDER / "samples" / f"{name}.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", REFERENCE)
def test_deterministic_features_match(name, dialect):
    (X, y), case = read(name), REFERENCE[name]
    blocks = case["blocks"]
    groups = [group for group in NAMES[dialect] if blocks or group not in CELL_GROUPS]
    found = ela(X, y, dialect, groups, lower=-5, upper=5, blocks=blocks or 1)
    random = case["flacco_level"] if dialect == "flacco" else {}
    assert [feature for feature in found if feature not in random] == list(case[dialect])
    noisy = dialect == "pflacco" and blocks and has_sparse_cell(X, blocks)
    assert differences(found, case[dialect], skip=["limo"] if noisy else []) == {}
    assert all(name in found.reasons for name, value in case[dialect].items() if value is None)


@pytest.mark.parametrize("name", EDGE_CASES)
def test_flacco_on_awkward_samples_and_grids(name):
    case = EDGE_CASES[name]
    found = ela(case["X"], case["y"], "flacco", **case["options"])
    assert differences(found, case["features"]) == {}


def test_level_sets_are_distributed_as_flaccos():
    scores = {"lda": [], "qda": [], "mda": []}
    for name, case in REFERENCE.items():
        X, y = read(name)
        runs = [ela(X, y, groups="ela_level", seed=seed) for seed in range(12)]
        assert list(runs[0]) == list(case["flacco_level"])
        for feature, theirs in case["flacco_level"].items():
            if "mmce" in feature:
                ours = [run[feature] for run in runs]
                # Error rates move in steps of 1/n, which bounds the spread from below.
                spread = max(np.std(ours, ddof=1), np.std(theirs, ddof=1), 0.5 / len(y))
                gap = (np.mean(ours) - np.mean(theirs)) / (spread * np.sqrt(1 / 12 + 1 / 6))
                assert abs(gap) < 3.5, (name, feature, ours, theirs)
                scores[feature.split("_")[2]].append(gap)
    for method, gaps in scores.items():
        assert abs(np.mean(gaps)) < 3 / np.sqrt(len(gaps)), f"{method} is biased"


def test_level_ratios_divide_the_named_errors():
    found = ela(*read("f15_f10_i1_d3_n150"), groups="ela_level")
    for above, below in (("lda", "qda"), ("lda", "mda"), ("qda", "mda")):
        quotient = found[f"ela_level.mmce_{above}_25"] / found[f"ela_level.mmce_{below}_25"]
        assert found[f"ela_level.{above}_{below}_25"] == quotient
