"""Studies of problems beyond boxes: samples, scores, refusals, and portfolios by suite."""

import numpy as np
import pytest
from scipy import stats

from affela_assets.core.errors import AffelaError
from affela_assets.measures.relative import feasibility_first
from affela_assets_tests.kinds.own import Bowl
from affela_assets_tests.platform.harness import Lab

OWN = "affela_assets_tests.kinds.own"
STUDY = {
    "dimensions": [4],
    "problems": {"rings": {"kind": f"{OWN}:Rings"}, "noisy": {"kind": f"{OWN}:NoisyBowls"}},
    "samples": {"points": 44},
    "features": {"ela": {"groups": ["ela_meta"]}, "constraints": {}},
    "algorithms": {
        "minimize": {},
        "wide": {"kind": f"{OWN}:Sampler"},
        "narrow": {"kind": f"{OWN}:Sampler", "shrink": 0.2, "only": {"up_to": 40}},
        "de": {"population": 8, "workarounds": ["noise"], "only": {"suites": ["noisy"]}},
    },
    "runs": {"budgets": [40, {"budget": 200, "suites": ["noisy"]}], "seeds": 3},
    "measures": {
        "scaled_log_precision": {},
        "feasible_share": {},
        "two": {"kind": "scaled_log_precision", "digits": 2},
    },
    "against_peers": {
        "algorithm": "minimize",
        "groups": {
            "bound": {"suites": ["rings"]},
            "noise": {"suites": ["noisy"], "measure": "two"},
        },
    },
    "portfolio": True,
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("kinds"), STUDY)
    lab.finish()
    return lab


def test_samples_have_whole_numbers_constraint_values_and_noise(finished):
    def sample(problem):
        rows = finished.sql(
            f"SELECT x, y FROM samples WHERE problem_id = '{problem}' ORDER BY point"
        )
        return map(np.array, zip(*rows, strict=True))

    X, y = sample("ring3")
    assert np.unique(X[:, :2], return_counts=True)[1].tolist() == [8] * 11 and (X[:, 2] % 1).all()
    stored = finished.sql(
        "SELECT is_equality, value FROM sample_constraints WHERE problem_id = 'ring3'"
    )
    assert stored == [(False, (9 - y).tolist())]
    share = finished.sql(
        "SELECT \"constraints.feasible_share\" FROM features_constraints WHERE problem_id = 'ring3'"
    )
    assert share == [((y >= 9).mean(),)]
    X, y = sample("noisy1")
    assert np.std(y - Bowl().true(X)) == pytest.approx(0.3, rel=0.3)


def test_feasibility_comes_first_and_then_the_least_violation(finished):
    runs = finished.sql(
        "SELECT problem_id, algorithm, seed, coalesce(violation, 0), best FROM runs "
        "LEFT JOIN violations USING (problem_id, algorithm, seed, checkpoint) "
        "WHERE problem_id LIKE 'ring%' ORDER BY ALL"
    )
    violation, best = np.array([row[3:] for row in runs]).T.reshape(2, 4, 3, 3)
    assert ((violation > 0) == np.isinf(best)).all() and violation[-1].all()
    ranks = stats.rankdata(np.where(violation > 0, 1e6 + violation, best), axis=1).mean(axis=2)
    for source in (
        "mean_rank FROM performance WHERE true",
        "value FROM measures WHERE measure = 'mean_rank'",
    ):
        found = finished.sql(
            f"SELECT {source} AND problem_id LIKE 'ring%' ORDER BY problem_id, algorithm"
        )
        np.testing.assert_allclose(np.ravel(found), ranks.ravel())
    assert len(set(ranks[-1])) == 3
    nothing = "SELECT DISTINCT value FROM measures WHERE problem_id = 'ring99' AND measure IN "
    assert finished.sql(nothing + "('feasible_share', 'two')") == [(0,)]


def test_scores_are_on_the_spread_of_f_or_from_a_search_without_noise(finished):
    rows = finished.sql(
        "SELECT best, min(best) OVER (PARTITION BY problem_id), spread, reference, quantile, value "
        "FROM runs JOIN run_measures USING (problem_id, algorithm, seed, checkpoint) "
        "JOIN score_scales USING (problem_id) JOIN uniform_quantiles USING (problem_id) "
        "WHERE measure = 'two' AND best < 'inf'"
    )
    assert {spread is None for _, _, spread, *_ in rows} == {False, True}
    for best, least, spread, reference, quantile, value in rows:
        assert spread or 0 <= reference < 1e-8 < least
        share = (best - least) / spread if spread else (best - reference) / (quantile - reference)
        assert value == pytest.approx(np.clip(-np.log10(max(share, 1e-9)) / 2, 0, 1))


def test_an_algorithm_runs_only_where_the_study_says(finished):
    found = finished.sql(
        "SELECT suite, budget, list(DISTINCT algorithm ORDER BY algorithm) FROM standings "
        "GROUP BY ALL ORDER BY ALL"
    )
    assert found == [
        ("noisy", "200", ["de", "minimize", "wide"]),
        ("noisy", "40", ["de", "minimize", "narrow", "wide"]),
        ("rings", "40", ["minimize", "narrow", "wide"]),
    ]
    assert finished.sql("SELECT max(evaluations) FROM runs WHERE algorithm = 'narrow'") == [(40,)]


def test_the_lead_over_all_groups_is_over_each_ones_best_peer(finished):
    leads = finished.sql(
        "SELECT avg(if(algorithm = 'minimize', value, -value)) * 2 "
        "FROM (SELECT suite, measure, budget, peer FROM peer_gaps "
        "WHERE suite IN ('bound', 'noise')) g "
        "JOIN measures USING (measure, budget) JOIN problems p USING (problem_id) "
        "WHERE algorithm IN ('minimize', peer) AND (g.suite = 'bound') = (p.suite = 'rings') "
        "GROUP BY family"
    )
    test = stats.ttest_1samp(np.ravel(leads), 0)
    [whole] = finished.sql(
        "SELECT families, lead, low, high FROM peer_gaps WHERE suite = 'all groups'"
    )
    assert whole == pytest.approx((4, np.mean(leads), *test.confidence_interval()))


def test_its_report_and_exports_are_written(finished, affela, monkeypatch, tmp_path):
    monkeypatch.setenv("AFFELA_DATA", str(finished.folder.root))
    page = (tmp_path / affela("report", "tiny").out.strip()).read_text()
    assert "Over all groups and budgets, minimize" in page
    affela("export", "tiny", "--format", "parquet", "--output", tmp_path / "tables")
    assert (tmp_path / "tables" / "violations.parquet").exists()
    said = affela("export", "tiny", "--format", "aslib", "--output", tmp_path / "a", code=1).err
    assert "different algorithms" in " ".join(said.split())


MIXINT = {"problems": {"bbob-mixint": {"functions": [1], "largest_dim": 5}}}
RUNS = {"runs": {"evaluations": 20, "seeds": 1}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            MIXINT | RUNS | {"algorithms": ["cmaes"]},
            "algorithms.cmaes: does not handle integers, which the problem 'bbob-mixint_f1_i1_d5'",
        ),
        (
            STUDY | {"selection": {"splits": {"random": {"k": 2}}}},
            "needs one portfolio, and 'noisy' and 'rings' have different",
        ),
        (STUDY | {"algorithms": {"minimize": {"only": {"up_to": 9}}, "de": {}}}, "must reach 40"),
        (STUDY | {"algorithms": {"minimize": {"only": {"suites": ["ring"]}}}}, "mean 'rings'"),
        (
            STUDY
            | {"against_peers": {"algorithm": "de", "groups": {"rings": {"suites": ["rings"]}}}},
            "stands for a suite",
        ),
    ],
)
def test_a_study_that_cannot_work_is_refused_when_it_is_opened(keys, message, lab):
    lab.write(keys)
    with pytest.raises(AffelaError, match=message):
        lab.open()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (RUNS | {"algorithms": ["de"]}, "'de' on problem 'ring1': does not handle categories or"),
        ({"features": ["probe"]}, "take only a box of real variables"),
        ({"transformations": {"turned": {"rotate": True}}}, "only a box can be transformed"),
    ],
)
def test_nothing_treats_such_a_problem_as_a_box(keys, message, lab):
    with pytest.raises(AffelaError, match=message):
        lab.compute({"dimensions": [4], "problems": {"rings": {"kind": f"{OWN}:Rings"}}} | keys)


@pytest.mark.parametrize("seed", range(20))
def test_putting_feasibility_first_keeps_every_order(seed):
    rng = np.random.default_rng(seed)
    violation = rng.choice([0, 0, 1e-9, 3, 4, np.inf], (2, 3, 2)) * 10.0 ** rng.integers(-5, 5)
    best = np.where(violation > 0, np.inf, rng.choice([-1e8, 0, 0, 2], violation.shape))
    for ranked, *keys in zip(feasibility_first(best, violation), violation, best, strict=True):
        pairs = list(zip(*(key.ravel() for key in keys), strict=True))
        expected = [sorted(pairs).index(pair) + 1 for pair in pairs]
        assert stats.rankdata(ranked, "min").tolist() == expected
