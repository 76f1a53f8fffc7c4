"""The results in data/results are whole, and follow from the study file beside them."""

import numpy as np
import pandas as pd
import pytest
import yaml

from affela_assets_tests.platform.harness import ROOT, Lab

RESULTS = ROOT / "data/results"
PAPER_1 = RESULTS / "learned_vs_classical"


def table(name, **equal):
    filters = [(column, "=", value) for column, value in equal.items()]
    return pd.read_parquet(PAPER_1 / f"{name}.parquet", filters=filters or None)


def test_they_stay_small_and_passed_their_blocking_checks():
    assert 1e6 < sum(path.stat().st_size for path in RESULTS.glob("*/*")) <= 25e6
    assert table("checks", blocking=True).passed.all()
    assert table("problems", suite="affine").groupby("dim").size().to_dict() == {3: 8280, 10: 8280}


def test_a_few_problems_run_again_give_their_scores(tmp_path):
    keys = yaml.safe_load((PAPER_1 / "study.yaml").read_text())
    few = keys["problems"]["affine"] | {"functions": [1, 2, 8], "instances": [4], "alphas": [0.25]}
    kept = {name: keys[name] for name in ("algorithms", "runs")}
    lab = Lab(
        tmp_path,
        kept | {"dimensions": [10], "problems": {"affine": few}, "checks": {"agreement": False}},
    )
    lab.finish()
    again = lab.sql("FROM performance")
    shipped = table("performance").set_index(["problem_id", "algorithm"])
    assert len(again) == 6 * 4
    for problem, algorithm, *scores in again:
        assert scores == pytest.approx(list(shipped.loc[problem, algorithm]), rel=1e-6)


@pytest.mark.parametrize("split", ["paper", "leave_function_out"])
def test_the_evaluations_follow_from_the_picks_the_folds_and_the_scores(split):
    scores = table("performance").set_index(["problem_id", "algorithm"]).normalized_precision
    matrix, single = scores.unstack(), []
    for _, fold in table("folds", dim=3, split=split).groupby("fold"):
        train, test = (fold.problem_id[fold.role == role] for role in ("train", "test"))
        single += list(matrix.loc[test, matrix.loc[train].mean().idxmin()])
    who = {"dim": 3, "split": split, "selector": "forest_all", "feature_set": "hybrid_v11"}
    picks = table("selector_predictions", **who)
    own = scores[list(zip(picks.problem_id, picks.algorithm, strict=True))]
    found = table("selector_evaluations", **who).set_index("metric").value
    assert found["normalized_precision"] == pytest.approx(own.mean())
    assert found["gap_closed"] == pytest.approx(1 - own.mean() / np.mean(single))


def test_a_newcomer_queries_them_without_a_run(lab, affela):
    lab.folder.results.symlink_to(RESULTS)
    query = "SELECT count(*) FROM learned_vs_classical.performance"
    assert affela("sql", query, "--format", "csv").out.split()[1] == str(len(table("performance")))
