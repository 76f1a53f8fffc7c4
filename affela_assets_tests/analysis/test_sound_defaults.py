"""The evaluation that a study gets without asking."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t, ttest_rel
from sklearn.linear_model import Ridge

from affela_assets.assembly.study_results import study_results
from affela_assets.core.errors import InputError
from affela_assets.measures.relative import score
from affela_assets.selection.intervals import gap_closed, ratio_interval
from affela_assets.selection.metrics import best_fixed
from affela_assets.selection.ranking import by_unit, robust_ranking
from affela_assets.selection.virtual_best import halves, reachable_share, without_hindsight
from affela_assets_tests.analysis.made_up import ALGORITHMS, MadeUp
from affela_assets_tests.analysis.synthetic import anonymous_specs
from affela_assets_tests.analysis.test_unlike_problems import published
from affela_assets_tests.platform.harness import OWN, WHOLE, WITH_RUNS

KIN = "affela_assets_tests.analysis.test_unlike_problems:Kin"
KNN = {"selectors": {"knn": {"k": 2}}, "feature_sets": ["good"]}
BY_NAME = np.argsort(ALGORITHMS)


def answered(pipeline):
    with study_results(pipeline) as results:
        return [(f.title, results.rows(f), " ".join(said)) for f, said in results.answers()]


def test_the_finding_and_the_table_give_one_gap_over_families_or_functions(tmp_path):
    study = MadeUp(tmp_path)
    selection = KNN | {"splits": {"random": {"k": 3}, "leave_function_out": {}}}
    study.run(selection=selection)
    title, rows, _ = answered(study.pipeline(figures=True, selection=selection))[0]
    stored = study.sql(
        "SELECT value, low, high FROM selector_evaluations "
        "WHERE selector = 'knn' AND metric = 'gap_closed_fixed' ORDER BY split DESC"
    )
    assert "best fixed algorithm" in title and list(rows.units) == [21, 6]
    assert rows[["gap", "gap_low", "gap_high"]].to_numpy() == pytest.approx(np.array(stored))


def test_a_near_tie_is_no_win(lab):
    noise = np.random.default_rng(0).random(20)
    rows = "".join(f"p{i},{value}\n" for i, value in enumerate(noise))
    (lab.path.parent / "features.csv").write_text("problem_id,noise\n" + rows)
    rows = "".join(f"p{i},{i % 2},{1 - i % 2}\n" for i in range(20))
    (lab.path.parent / "scores.csv").write_text("problem_id,A,B\n" + rows)
    tables = {"features": {"noise": "features.csv"}, "performance": "scores.csv"}
    selection = {"selectors": {"knn": {"k": 3}}, "splits": {"random": {"k": 20}}}
    published(lab, {"tables": tables, "selection": selection})
    found = dict(lab.sql("SELECT metric, value FROM selector_evaluations WHERE selector = 'knn'"))
    assert (found["gap_closed"], found["gap_closed_fixed"]) == pytest.approx((0.6, 0.2))
    said = answered(lab.open())[0][2]
    assert "is not shown to beat" in said and "closes 0.200" in said
    assert "normalised precision of 0.400 against 0.500" in said


def test_units_that_cross_have_the_variance_of_a_sum_over_dependent_pairs():
    rng = np.random.default_rng(0)
    first, second = (axis.ravel() for axis in np.mgrid[:8, :8])
    values = rng.normal(size=8)[first] + rng.normal(size=8)[second] + rng.normal(size=64)
    value, low, _ = ratio_interval(values, np.ones(64), np.column_stack([first, second]))
    products = np.outer(values - values.mean(), values - values.mean())
    alike = sum(products[unit[:, None] == unit].sum() for unit in (first, second))
    variance = (alike * 8 / 7 - np.trace(products) * 64 / 63) / 64**2
    assert value - low == pytest.approx(t.ppf(0.975, 7) * np.sqrt(variance))


def test_a_gap_that_lies_in_one_problem_is_not_known_exactly():
    fixed, none = np.eye(10)[0], np.zeros(10)
    value, low, _ = gap_closed(none, fixed, none, np.arange(10))
    assert value == 1 and low == pytest.approx(
        10 * ttest_rel(fixed, none).confidence_interval().low
    )


def test_copies_of_a_problem_do_not_sharpen_the_robust_ranking():
    losses = np.random.default_rng(1).random((12, 2)).repeat(50, axis=0)
    assert set(robust_ranking(losses, 500, 0.05, 0).group) == {1, 2}
    assert set(robust_ranking(by_unit(losses, np.arange(600) // 50), 500, 0.05, 0).group) == {1}


def test_an_estimator_sees_the_features_as_they_are_and_the_mean_predicts_losses(tmp_path):
    study = MadeUp(tmp_path)
    study.task.features[:, 2] *= 100
    ridge = {"ridge": {"kind": "sklearn.linear_model:Ridge"}}
    study.run(selection=KNN | {"selectors": ridge, "splits": {"random": {"k": 2}}})
    X, Y = study.task.features[:, :6], study.task.losses[:, BY_NAME]
    listed = "SELECT problem_id FROM folds WHERE fold = '1' AND role = ? ORDER BY 1"
    train, test = ([study.row[p] for (p,) in study.sql(listed, r)] for r in ("train", "test"))
    query = "SELECT predicted FROM selector_predictions WHERE fold = '1' AND selector = ?"
    own, mean = (
        np.array(study.sql(f"{query} ORDER BY problem_id", name))[:, 0]
        for name in ("ridge", "mean")
    )
    assert own == pytest.approx(Ridge().fit(X[train], Y[train]).predict(X[test]))
    assert mean[0] == pytest.approx(Y[train].mean(axis=0))


def test_folds_without_families_are_called_random(tmp_path):
    study = MadeUp(tmp_path, {"own": anonymous_specs(20)})
    study.run(selection=KNN)
    assert study.sql("SELECT DISTINCT split FROM folds") == [("random",)]
    for kind in ("grouped", "leave_family_out"):
        with pytest.raises(InputError, match="these folds would be random ones"):
            study.pipeline(selection=KNN | {"splits": [kind]})


@pytest.mark.parametrize(
    "keys",
    [
        {"selection": {"selectors": ["knn"], "splits": {"grouped": {"k": 2}}}},
        {
            "selection": {
                "selectors": {"knn": {"also_train_on": ["kin"]}},
                "splits": {"grouped": {"k": 2, "suites": ["bowls"]}},
            }
        },
        {"encoders": {"transopt": {"suite": "kin"}}},
    ],
)
def test_nothing_is_trained_on_a_sealed_problem(lab, keys):
    suites = {"bowls": {"kind": f"{OWN}:Bowls"}, "kin": {"kind": KIN, "prefix": "k", "kept": "3"}}
    lab.write(WITH_RUNS | {"problems": suites} | keys)
    with pytest.raises(InputError, match="nothing is trained on"):
        lab.open()


@pytest.mark.parametrize(("real", "noise"), [(0, 1), (0.5, 1), (1, 1), (1, 0)])
def test_the_reachable_share_is_what_knowing_the_expected_losses_reaches(real, noise):
    rng = np.random.default_rng(0)
    expected = real * (rng.normal(size=(4000, 4)) + np.array([0, 0.3, 0.5, 1]))
    runs = expected[..., None] + noise * rng.normal(size=(4000, 4, 5))
    losses, halved = runs.mean(axis=2), halves(lambda seeds: runs[..., seeds].mean(axis=2), 5)
    fixed = best_fixed(losses)
    gap = (losses[:, fixed] - losses.min(axis=1)).mean()
    reached = (expected[:, fixed] - expected.min(axis=1)).mean() / gap
    assert reachable_share(losses, halved, fixed) == pytest.approx(
        reached, abs=0.04 if real else 0.2
    )
    blind, rival = (part.mean() for part in without_hindsight(halved, fixed))
    assert -0.03 < rival - blind <= reached * gap + 0.03


@pytest.mark.parametrize("target", ["normalized_precision", "log_precision"])
def test_a_study_gives_the_virtual_best_without_hindsight(lab, target):
    published(lab, WHOLE | {"selection": WHOLE["selection"] | {"target": target}})
    runs = lab.sql(
        "SELECT best FROM runs WHERE checkpoint = 60 ORDER BY problem_id, algorithm, seed"
    )
    best = np.reshape(runs, (12, 2, 2))
    first, second = (
        np.log10(own[..., 0].clip(1e-8))
        if target == "log_precision"
        else score(own, 1e-12, "mean_best")[0]
        for own in np.split(best, 2, axis=2)
    )
    pairs = (first, second), (second, first)
    blind = np.mean([unseen[range(12), seen.argmin(axis=1)] for seen, unseen in pairs])
    found = pd.Series(dict(lab.sql("SELECT metric, value FROM virtual_best")))
    assert found.without_hindsight == pytest.approx(blind) and blind > found.with_hindsight
    assert any(f"about {found.gap_reachable:.2f} of" in said for *_, said in answered(lab.open()))
