"""Ranking errors against the baseline, charges, importances and maps."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from affela_assets import optimize
from affela_assets.assembly.study_results import study_results
from affela_assets.core.errors import InputError
from affela_assets.selection.projection import principal_plane, relative_distances
from affela_assets_tests.analysis.made_up import ALGORITHMS, MadeUp
from affela_assets_tests.analysis.synthetic import affine_specs, anonymous_specs
from affela_assets_tests.analysis.test_unlike_problems import failed_checks, published
from affela_assets_tests.platform.components import Bowls
from affela_assets_tests.platform.harness import OWN, Lab

KIN = "affela_assets_tests.analysis.test_unlike_problems"


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Only the features b.2 and c[5] bear on the losses."""
    suites = {"own": affine_specs(6, 2, (0.25, 0.5, 1)), "other": anonymous_specs(60)}
    study = MadeUp(tmp_path_factory.mktemp("planted"), suites)
    selection = {
        "pool_dimensions": True,
        "margin": 0.1,
        "feature_sets": ["good"],
        "selectors": {
            "knn": {"k": 5},
            "foreign": {"kind": "knn", "k": 1, "train_on": ["other"]},
            "ranks": {"kind": "knn", "k": 5, "learn_ranks": True},
        },
        "splits": {"grouped": {"k": 3, "suites": ["own"]}},
        "importance": {"selectors": ["knn"]},
    }
    study.run(selection=selection)
    return study


def predictions(study, selector):
    query = "SELECT problem_id, predicted FROM selector_predictions WHERE selector = ? ORDER BY 1"
    ids, predicted = zip(*study.sql(query, selector), strict=True)
    return [study.row[i] for i in ids], np.array(predicted)


def test_the_ratio_on_clear_pairs_has_families_as_its_units(planted):
    losses = planted.task.losses[:, np.argsort(ALGORITHMS)]
    query = "SELECT family FROM problems WHERE suite = 'own' ORDER BY problem_id"
    family = np.unique(planted.sql(query), return_inverse=True)[1].ravel()

    ranks = dict(
        planted.sql("""SELECT fold, list(rank ORDER BY algorithm) FROM (
        SELECT fold, algorithm, avg(mean_rank) AS rank FROM folds NATURAL JOIN performance
        WHERE role = 'train' GROUP BY ALL) GROUP BY fold""")
    )
    folds = planted.sql("SELECT fold FROM folds WHERE role = 'test' ORDER BY problem_id")

    def wrong(selector):
        rows, said = predictions(planted, selector)
        said = np.array([ranks[fold] for (fold,) in folds]) if selector == "mean" else said
        true, count = losses[rows], 0
        for a, b in combinations(range(4), 2):
            difference = true[:, a] - true[:, b]
            count += (abs(difference) > 0.1) & (difference * (said[:, a] - said[:, b]) <= 0)
        return np.bincount(family, count)

    own, usual = wrong("knn"), wrong("mean")
    ratio = own.sum() / usual.sum()
    error = np.std(own - ratio * usual, ddof=1) / np.sqrt(21) / usual.mean()
    query = "SELECT value, high FROM selector_evaluations WHERE selector = ? AND metric = ?"
    assert len(own) == 21 and ratio < 0.5
    expected = ratio, ratio + 2.085963 * error
    assert planted.sql(query, "knn", "clear_pre_ratio")[0] == pytest.approx(expected)
    pre, usual = (planted.sql(query, name, "pre")[0][0] for name in ("knn", "mean"))
    assert planted.sql(query, "knn", "pre_ratio")[0][0] == pytest.approx(pre / usual)


def test_a_selector_learns_from_the_suites_and_the_target_that_it_is_given(planted):
    others = planted.task.losses[180:, np.argsort(ALGORITHMS)]
    assert cdist(predictions(planted, "foreign")[1], others).min(axis=1).max() < 1e-12
    assert predictions(planted, "ranks")[1].sum(axis=1) == pytest.approx(10)


@pytest.mark.parametrize("metric", ["pre", "loss"])
def test_importance_finds_the_planted_features_and_their_groups(planted, metric):
    query = "SELECT level, name FROM permutation_importances WHERE metric = ? AND low > 0.03"
    planted_ones = {("feature", "b.2"), ("feature", "c[5]"), ("group", "b"), ("group", "c[5]")}
    assert set(planted.sql(query, metric)) == planted_ones


def test_the_plane_and_the_distances_are_those_of_other_libraries():
    points = np.random.default_rng(0).random((50, 4)) * [1, 2, 3, 4]
    some = np.arange(50) < 30
    (plane, share), theirs = principal_plane(points, some), PCA(2).fit(points[some])
    assert abs(plane) == pytest.approx(abs(theirs.transform(points)))
    assert share == pytest.approx(theirs.explained_variance_ratio_.sum())
    nearest = (cdist(points, points) + np.diag(np.full(50, np.inf)))[:, some].min(axis=1)
    expected = nearest / np.quantile(nearest[some], 0.95)
    assert relative_distances(points, some) == pytest.approx(expected)


CHARGED = {
    "dimensions": [2],
    "problems": {"bowls": {"kind": f"{OWN}:Bowls"}, "kin": {"kind": f"{KIN}:Kin", "prefix": "k"}},
    "samples": {"points": 20},
    "features": {"moments": {"kind": f"{OWN}:Moments"}, "diagonal": {"kind": f"{KIN}:Diagonal"}},
    "algorithms": ["bfgs", "nelder_mead"],
    "runs": {"budgets": [20, 40, 50], "seeds": 2},
    "checks": {"agreement": False},
    "selection": {
        "target": "log_precision",
        "margin": 0.1,
        "feature_sets": {"diagonal": {}, "both": {"sets": ["moments", "diagonal"]}, "moments": {}},
        "selectors": {"knn": {"k": 2}},
        "splits": {"across_suites": {"train": ["kin"], "test": ["bowls"]}},
        "charge": {"warm": {"feature_sets": ["both"]}},
        "importance": {"feature_sets": ["both"], "repeats": 2},
        "maps": {"all": {"feature_set": "both", "reference": "kin"}},
    },
}


@pytest.fixture(scope="module")
def charged(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("charged"))
    published(lab, CHARGED)
    return lab


def test_a_cold_start_gets_what_is_left_against_rivals_with_the_whole_budget(charged):
    assert charged.sql(
        "SELECT DISTINCT feature_set, feature_evaluations, run_evaluations FROM charged_picks "
        "WHERE start = 'cold' ORDER BY 2"
    ) == [("diagonal", 10, 40), ("moments", 20, 20), ("both", 30, 20)]
    assert failed_checks(charged)["budget_used"].startswith("20% of the budget is unused")
    tested = "FROM measures WHERE measure = 'log_precision' AND problem_id LIKE 'bowl%'"
    [(own, fixed, best)] = charged.sql(f"""WITH m AS ({tested}) SELECT
        (SELECT avg(loss) FROM m JOIN selector_predictions USING (problem_id, algorithm)
         WHERE feature_set = 'diagonal' AND checkpoint = 40),
        (SELECT avg(loss) FROM m WHERE checkpoint = 50 GROUP BY algorithm ORDER BY 1 LIMIT 1),
        (SELECT avg(x) FROM (
         SELECT min(loss) x FROM m WHERE checkpoint = 50 GROUP BY problem_id))""")
    query = "SELECT metric, value FROM charged_evaluations WHERE feature_set = 'diagonal'"
    found = dict(charged.sql(query))
    assert found["gap_closed_fixed"] == pytest.approx((fixed - own) / (fixed - best))


def test_a_warm_start_runs_the_pick_from_the_best_point_that_was_paid_for(charged):
    shard = next(s for s in charged.open().layout.shards.values() if s.suite == "bowls")
    for spec in Bowls().specs(2)[:5]:
        where, problem = f"WHERE problem_id = '{spec.problem_id}'", shard.build(spec)
        X = np.vstack(
            [*charged.sql(f"SELECT x FROM samples {where}"), np.linspace([-1] * 2, 2, 10)]
        )
        query = f"SELECT algorithm, loss FROM charged_picks {where} AND start = 'warm'"
        [(algorithm, loss)], start = charged.sql(query), X[problem(X).argmin()]
        best = optimize(problem, algorithm, evaluations=20, seeds=(0, 1), x0=start).best
        assert loss == pytest.approx(np.log10(best.clip(1e-8)).mean())


@pytest.mark.parametrize(
    ("keys", "selection", "message"),
    [
        ({}, {"target": "mean_rank"}, "set selection.target to a measure"),
        ({"runs": {"evaluations": 50}}, {}, "add what is left, 49, to runs.budgets"),
        ({"samples": {"points": 50}}, {}, "takes 51 of 50 evaluations, which leaves none"),
        ({"algorithms": ["bfgs", "de"]}, {}, "'de' cannot start from a point"),
        ({}, {"charge": {"cold": {"selectors": ["knm"]}}}, "Did you mean 'knn'"),
        ({}, {"maps": {"m": {"feature_set": "both", "budget": 7}}}, "unknown budget"),
        ({}, {"maps": {"m": {"feature_set": "both", "reference": "bbob"}}}, "unknown suite"),
    ],
)
def test_what_cannot_be_charged_or_mapped_is_refused_before_any_work(lab, keys, selection, message):
    lab.write(CHARGED | keys | {"selection": CHARGED["selection"] | selection})
    with pytest.raises(InputError, match=message):
        lab.open()


def test_the_map_names_a_winner_only_where_it_leads_by_the_margin(charged):
    expected = charged.sql(
        "SELECT problem_id, if(max(loss) - min(loss) > 0.1, arg_min(algorithm, loss), NULL) "
        "FROM measures WHERE measure = 'log_precision' AND checkpoint = 50 GROUP BY 1 ORDER BY 1"
    )
    assert charged.sql("SELECT problem_id, winner FROM problem_map ORDER BY 1") == expected
    assert len(expected) == 24 and len({winner for _, winner in expected}) > 1


def test_each_finding_speaks_and_each_figure_has_rows(charged):
    with study_results(pipeline := charged.open()) as results:
        said = " ".join(" ".join(sentences) for _, sentences in results.answers())
        drawn = {f.name for f, rows in results.present(pipeline.presentation.figures)}
    assert drawn >= {"ranking_error_ratio", "charged_gap", "problem_map", "permutation_importance"}
    for words in ("of 3 selectors", "With a warm start", "of 12 in bowls", "knn on both"):
        assert words in said
