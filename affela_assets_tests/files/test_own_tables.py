"""Studies on tables from files."""

import numpy as np
import pandas as pd
import pytest

from affela_assets.core.errors import AffelaError
from affela_assets_tests.platform.harness import FEATURES_ONLY

IDS = [f"p{i}" for i in range(30)]
SIZE = np.linspace(0, 1, 30)
FEATURES = pd.DataFrame({"problem_id": IDS, "size": SIZE, "noise": np.sin(np.arange(30) * 9.0)})
SCORES = pd.DataFrame({"problem_id": IDS, "small": SIZE, "large": 1 - SIZE})
LONG = SCORES.melt("problem_id", var_name="algorithm")
TABLES = {"features": {"mine": "f.csv"}, "performance": "p.csv"}
STUDY = {"tables": TABLES, "selection": {"selectors": {"knn": {"k": 1}}, "splits": ["grouped"]}}


def save(lab, **frames):
    for name, frame in frames.items():
        frame.to_csv(lab.path.with_name(f"{name}.csv"), index=False)


def test_wide_and_long_files_give_one_result(lab):
    save(lab, f=FEATURES, p=SCORES)
    lab.finish(STUDY)
    [(gap,)] = lab.sql(
        "SELECT value FROM selector_evaluations WHERE selector = 'knn' AND metric = 'gap_closed'"
    )
    assert gap > 0.5
    save(lab, f=FEATURES.melt("problem_id", var_name="Feature"))
    LONG.to_csv(lab.path.with_name("p.csv"), sep=";", decimal=",")
    assert not lab.finish()


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (LONG[1:], "1 rows are missing, such as 'small' for 'p0'"),
        (pd.concat([LONG, LONG[:1]]), "1 duplicate rows, such as 'p0 / small' on lines 2, 62"),
        (SCORES.assign(large=[np.nan, *SIZE[1:]]), "1 values are missing, such as 'large' on 'p0'"),
        (LONG.assign(value=[np.nan, *LONG.value[1:]]), "1 values are missing, such as 'small' on"),
        (LONG.assign(algorithm=["Small", *LONG.algorithm[1:]]), "names 'Small', 'small'"),
        (SCORES[2:], "2 problem ids are unmatched: tables.performance lacks 'p0', 'p1'"),
    ],
)
def test_nothing_is_joined_away(lab, scores, message):
    save(lab, f=FEATURES, p=scores)
    with pytest.raises(AffelaError, match=message):
        lab.finish(STUDY)


def test_unmatched_ids_are_dropped_on_request_and_named(lab):
    save(lab, f=FEATURES, p=SCORES[2:])
    with pytest.warns(UserWarning, match="lacks 'p0', 'p1'"):
        lab.finish({"tables": TABLES | {"unmatched": "drop"}})
    assert lab.sql("SELECT count(*) FROM features_mine") == [(28,)]


def test_features_are_computed_on_own_samples(lab):
    rng = np.random.default_rng(0)
    samples = pd.DataFrame(rng.random((40, 3)), columns=["u", "v", "y"]).assign(
        problem=IDS[:4] * 10
    )
    save(lab, s=samples)
    lab.finish({"tables": {"samples": "s.csv"}, "features": FEATURES_ONLY["features"]})
    means = lab.sql("SELECT mean FROM features_moments ORDER BY problem_id")
    np.testing.assert_allclose(np.ravel(means), samples.groupby("problem").y.mean())
