"""Several budgets, hitting times and measures, in a study."""

import numpy as np
import pytest

from affela_assets import optimize
from affela_assets.core.errors import AffelaError, InputError
from affela_assets_tests.measures.components import finished, sampler
from affela_assets_tests.platform.harness import OWN, WITH_RUNS, Lab

MINE = "affela_assets_tests.measures.components"
STUDY = WITH_RUNS | {
    "problems": {
        "bowls": {"kind": f"{OWN}:Bowls", "count": 6},
        "hidden": {"kind": f"{OWN}:Bowls", "count": 3, "prefix": "hidden", "f_opt": None},
    },
    "algorithms": WITH_RUNS["algorithms"] | {"sampler": {"kind": f"{MINE}:sampler"}},
    "runs": {
        "budgets": ["10d", 60, {"budget": "50d", "suites": ["bowls"]}],
        "checkpoints": list(range(1, 101)),
        "seeds": [3, 1],
        "targets": [1, 0.1, 0.01, 0],
    },
    "measures": {
        "score": {"kind": "scaled_log_precision", "digits": 3},
        "aocc": {},
        "worst": {"kind": f"{MINE}:Worst"},
    },
}
SELECTION = {
    "target": "log_precision",
    "selectors": {"knn": {"k": 2}},
    "splits": {"short": {"kind": "random", "k": 3, "budget": "10d"}, "random": {"k": 3}},
    "ranking": {"resamples": 100},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return finished(Lab(tmp_path_factory.mktemp("budgets"), STUDY | {"selection": SELECTION}))


def test_only_an_algorithm_that_plans_is_run_anew_for_each_budget(study):
    ends = "SELECT list(DISTINCT checkpoint ORDER BY checkpoint) FROM best_points WHERE "
    assert study.sql(ends + "algorithm = 'sampler' AND problem_id LIKE 'b%'") == [([20, 60, 100],)]
    assert study.sql(ends + "algorithm = 'sampler' AND problem_id LIKE 'h%'") == [([20, 60],)]
    assert study.sql(ends + "algorithm = 'bold' AND problem_id LIKE 'b%'") == [([100],)]
    shard = study.open().layout.shards["bowls_d2_000"]
    problem = shard.build(shard.specs[2])
    for budget in (20, 60, 100):
        alone = optimize(problem, sampler, evaluations=budget, seeds=[1, 3])
        where = f"algorithm = 'sampler' AND problem_id = 'bowl3_d2' AND checkpoint = {budget}"
        stored = study.sql(f"SELECT best FROM runs WHERE {where} ORDER BY seed")
        points = study.sql(f"SELECT x FROM best_points WHERE {where} ORDER BY seed")
        assert np.ravel(stored).tolist() == alone.best.tolist()
        assert problem(np.array(points)[:, 0]).tolist() == alone.best.tolist()


PRECISIONS = """WITH gaps AS (
    SELECT runs.*, min(best) OVER (PARTITION BY problem_id) * (f_opt IS NULL)::INT AS optimum,
           best - optimum AS gap
    FROM runs JOIN problems USING (problem_id))"""


def test_hitting_times_and_ert_follow_from_a_checkpoint_at_every_evaluation(study):
    expected = f"""{PRECISIONS}, hits AS (
        SELECT problem_id, algorithm, seed, target,
               min(evaluations) FILTER (gap <= target) AS hit, max(evaluations) AS spent
        FROM gaps, (SELECT DISTINCT target FROM ert) WHERE algorithm != 'sampler' GROUP BY ALL)"""
    times = study.sql("FROM hitting_times WHERE algorithm != 'sampler' ORDER BY ALL")
    assert times == study.sql(f"{expected} SELECT * EXCLUDE spent FROM hits ORDER BY ALL")
    assert 0 < sum(row[-1] is None for row in times) < len(times)
    assert study.sql("FROM ert WHERE algorithm != 'sampler' ORDER BY ALL") == study.sql(
        f"""{expected} SELECT problem_id, algorithm, target, sum(coalesce(hit, spent)) / count(hit),
            count(hit), count(*) FROM hits GROUP BY ALL ORDER BY ALL"""
    )


@pytest.mark.parametrize(
    ("measure", "formula"),
    [
        ("log_precision", "avg(log10(greatest(gap, 1e-8))) FILTER (at_end)"),
        ("worst", "max(best) FILTER (at_end)"),
        (
            "score",
            "avg(greatest(0, -log10(greatest(gap / (quantile - optimum), 1e-3)) / 3)) "
            "FILTER (at_end)",
        ),
        ("aocc", "avg((2 - log10(greatest(gap, 1e-8))) / 10)"),
    ],
)
def test_measures_follow_their_formulas_at_every_budget(study, measure, formula):
    rows = study.sql(
        f"""{PRECISIONS}
        SELECT any_value(value), {formula.replace("at_end", "gaps.checkpoint = m.checkpoint")}
        FROM measures m JOIN gaps USING (problem_id, algorithm)
        JOIN uniform_quantiles USING (problem_id)
        WHERE measure = '{measure}' AND gaps.checkpoint <= m.checkpoint
          AND (algorithm != 'sampler' OR measure != 'aocc' OR budget = '10d')
        GROUP BY problem_id, algorithm, budget"""
    )
    assert len(rows) >= 2 * (6 * 3 + 3 * 2)
    np.testing.assert_allclose(*np.array(rows).T, atol=1e-12)


def test_the_tables_of_scores_agree(study):
    means = """SELECT any_value(m.loss), avg(r.loss), 1 - any_value(m.value) FROM measures m
        JOIN run_measures r USING (problem_id, algorithm, measure, budget)
        WHERE measure IN ('score', 'aocc') GROUP BY problem_id, algorithm, measure, budget"""
    assert np.ptp(study.sql(means), axis=1).max() < 1e-12
    for name in ("normalized_precision", "mean_rank"):
        assert study.sql(f"SELECT problem_id, algorithm, {name} FROM performance ORDER BY ALL") == (
            study.sql(
                f"""SELECT problem_id, algorithm, value FROM measures
                WHERE measure = '{name}' AND budget = '60' ORDER BY ALL"""
            )
        )


@pytest.mark.parametrize(("split", "budget"), [("short", "10d"), ("random", "60")])
def test_selectors_are_judged_by_their_target_at_their_budget(study, split, budget):
    own = f"(FROM measures WHERE measure = 'log_precision' AND budget = '{budget}')"
    picked = f"""SELECT selector, avg(loss) FROM selector_predictions
        JOIN {own} USING (problem_id, algorithm) WHERE split = '{split}' GROUP BY ALL"""
    loss, told = dict(study.sql(picked)), f"FROM selector_evaluations WHERE split = '{split}'"
    assert dict(study.sql(f"SELECT selector, value {told} AND metric = 'loss'")) == pytest.approx(
        loss
    )
    lowest = study.sql(f"SELECT min(loss) FROM {own} GROUP BY problem_id")
    assert loss["vbs"] == pytest.approx(np.mean(lowest))
    [(gap,)] = study.sql(f"SELECT value {told} AND metric = 'gap_closed' AND selector = 'knn'")
    assert gap == pytest.approx((loss["sbs"] - loss["knn"]) / (loss["sbs"] - loss["vbs"]))


def test_curves_follow_from_the_hitting_times_and_the_checkpoints(study):
    shares = study.sql(
        """SELECT any_value(share), avg(coalesce(h.evaluations <= e.evaluations, false)::INT)
        FROM ecdf e JOIN problems USING (suite, dim)
        JOIN hitting_times h USING (problem_id, algorithm)
        GROUP BY suite, algorithm, e.evaluations"""
    )
    logs = study.sql(
        f"""{PRECISIONS} SELECT any_value(log_precision), avg(log10(greatest(gap, 1e-8)))
        FROM convergence c JOIN problems USING (suite, dim, family)
        JOIN gaps USING (problem_id, algorithm)
        WHERE checkpoint = c.evaluations AND algorithm != 'sampler'
        GROUP BY suite, family, algorithm, checkpoint"""
    )
    for rows in (shares, logs):
        assert len(rows) > 90 and len(set(rows)) > 20
        np.testing.assert_allclose(*np.array(rows).T, atol=1e-12)
    own = "SELECT suite, family, algorithm, target, ert, successes, runs FROM"
    assert study.sql(f"{own} family_ert ORDER BY ALL") == study.sql(
        f"{own} ert JOIN problems USING (problem_id) ORDER BY ALL"
    )


def test_other_targets_and_measures_run_nothing_again(study, tmp_path):
    other = STUDY | {"measures": ["ert"], "runs": STUDY["runs"] | {"targets": True}}
    before, after = (lab.open().fingerprints for lab in (study, Lab(tmp_path, other)))
    assert {k.asset for k in after if before.get(k) == after[k]} >= {"runs_bold", "runs_sampler"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"runs": {"budgets": [{"budget": 9, "suites": ["bowls"]}]}}, "for every suite"),
        ({"runs": {"budgets": [5, {"budget": 9, "suites": ["bowl"]}]}}, "suite 'bowl'"),
        ({"runs": {"budgets": [5], "targets": [-1]}}, "targets"),
        ({"runs": {"generations": 5}}, "aocc: needs a budget in evaluations"),
        ({"measures": ["aoc"]}, "measure 'aoc'"),
        ({"measures": {"mean_rank": {"floor": 1}}}, "under `performance`"),
        ({"selection": SELECTION | {"budget": "50d"}}, "suite 'hidden'.*budget '50d'"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_once(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        Lab(tmp_path, STUDY | keys).open()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"measures": {"broken": {"kind": f"{MINE}:Broken"}}}, "'broken'.*NaN"),
        ({"algorithms": {"mute": {"kind": f"{MINE}:Mute"}}}, "'mute'.*every improvement"),
    ],
)
def test_a_component_that_gives_too_little_is_named(tmp_path, keys, message):
    with pytest.raises(AffelaError, match=message):
        finished(Lab(tmp_path, STUDY | keys))
