"""Each measure against its definition, evaluation by evaluation."""

from dataclasses import replace

import numpy as np
import pytest

from affela_assets import bbob
from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.core.records import Improvements
from affela_assets.measures import anytime
from affela_assets.measures.catalog import CATALOG
from affela_assets.measures.fixed_budget import scaled_log_precision, uniform_quantile
from affela_assets.measures.measure import Measure, PortfolioRuns, as_losses
from affela_assets.measures.relative import score
from affela_assets.studies import contracts

BUDGET = 60


def portfolio(values, optimum=(0, 0)):
    """From every value `[problem, algorithm, run, evaluation]`, with NaN after a run's end."""
    curves = np.fmin.accumulate(np.nan_to_num(values, nan=np.inf, posinf=np.inf), axis=-1)
    flat = curves.reshape(-1, BUDGET)
    run, at = np.nonzero(flat < np.insert(flat[:, :-1], 0, np.inf, axis=1))
    optimum = np.array(optimum, float)
    steps = Improvements(run, at + 1, flat[run, at])
    spent = (~np.isnan(values)).sum(axis=-1)
    runs = PortfolioRuns(curves[..., -1], spent, BUDGET, optimum == 0, optimum, optimum + 50, steps)
    return runs, curves


@pytest.fixture
def values():
    rng = np.random.default_rng(0)
    speed = np.array([0.25, 0.15, 0.02])[:, None, None]
    values = 10 ** (rng.normal(3, 1, (2, 3, 4, BUDGET)) - speed * np.arange(BUDGET))
    values[0, 1, 2, 20:] = np.nan
    values[1, 2, 0] = values[0, 0, 1, :7] = np.inf
    return values


def measured(kind, runs, **options):
    return registry.build("measure", kind, options).values(runs)


def test_cocos_targets_hold_the_exact_powers_of_ten():
    assert anytime.COCO_TARGETS[::5] == tuple(float(f"1e{power}") for power in range(2, -9, -1))


def test_hitting_times_curves_and_ecdfs(values):
    runs, curves = portfolio(values)
    targets = [1e-3, 1e9, curves[0, 0, 0, 30], 0]
    hit = curves[..., None] <= targets
    times = anytime.portfolio_hitting_times(runs, targets)
    np.testing.assert_array_equal(times, np.where(hit.any(axis=3), hit.argmax(axis=3) + 1, np.inf))
    grid = np.arange(1, BUDGET + 1)
    np.testing.assert_array_equal(anytime.convergence(runs, grid), curves)
    np.testing.assert_allclose(anytime.ecdf(times, grid), hit.mean(axis=-1))


def test_ert_counts_what_failed_runs_spent():
    times = np.array([[10, np.inf], [30, np.inf], [np.inf, np.inf]])
    ert, successes = anytime.expected_running_time(times, np.array([100, 100, 44]))
    assert (ert.tolist(), successes.tolist()) == ([42, np.inf], [2, 0])


def test_measures_equal_their_definitions(values):
    runs, curves = portfolio(values)
    logs = np.log10(curves.clip(1e-8, 1e12))
    assert measured("log_precision", runs) == pytest.approx(logs[..., -1].mean(axis=2))
    assert measured("aocc", runs) == pytest.approx((2 - logs.clip(max=2)).mean(axis=(2, 3)) / 10)
    scaled = (-np.log10(curves[..., -1] / 50) / 6).clip(0, 1).mean(axis=2)
    assert measured("scaled_log_precision", runs) == pytest.approx(scaled)
    ert = measured("ert", runs)
    assert ert[0, 0] == ((curves[0, 0] > 1e-8).sum(axis=1) + 1).mean()
    assert ert[0, 2] == 10 * 4 * BUDGET
    precision, rank = score(runs.best, 1e-12, "median_score")
    assert (measured("normalized_precision", runs, aggregate="median_score") == precision).all()
    assert (measured("mean_rank", runs) == rank).all()


@pytest.mark.parametrize("kind", CATALOG["measure"])
class TestEveryMeasure:
    def test_it_is_finite_and_prefers_the_faster_algorithm(self, kind, values):
        measure = registry.build("measure", kind)
        losses = as_losses(measure, measure.values(portfolio(values)[0]))
        assert isinstance(measure, Measure)
        assert np.isfinite(losses).all()
        if kind == "feasible_share":  # One run of the slowest fails, on the second problem.
            assert (losses[:, 2] - losses[:, 0]).tolist() == [0, 0.25]
        else:
            assert (losses[:, 0] < losses[:, 2]).all()

    def test_it_measures_from_the_best_value_known(self, kind, values):
        values = np.round(values * 2**20) / 2**20
        shifted = portfolio(values - 8, optimum=(-8, -8))[0]
        assert measured(kind, shifted) == pytest.approx(measured(kind, portfolio(values)[0]))

    def test_a_run_that_does_not_exist_does_not_count(self, kind, values):
        values[:, 0, 1:] = values[:, 0, :1]
        whole = measured(kind, portfolio(values)[0])
        values[:, 0, 1:] = np.nan
        assert measured(kind, portfolio(values)[0])[:, 0] == pytest.approx(whole[:, 0])


def test_the_edges_of_the_scaled_precision():
    best = [5, 5 + 1e-3, 6, 7, np.inf, np.nan, 4]
    assert scaled_log_precision(best, 5, 6) == pytest.approx([1, 0.5, 0, 0, 0, 0, 1])
    assert scaled_log_precision([5, 5.1], 5, 5).tolist() == [1, 0]


def test_a_tenth_of_the_box_lies_below_the_quantile():
    problem = bbob(8, dim=3)
    y = problem(np.random.default_rng(9).uniform(-5, 5, (20_000, 3)))
    assert (y < uniform_quantile(problem)).mean() == pytest.approx(0.1, abs=0.03)


def test_what_is_missing_is_named(values):
    bare = replace(portfolio(values)[0], improvements=None, quantile=None)
    with pytest.raises(InputError, match=r"runs\.targets"):
        measured("aocc", bare)
    with pytest.raises(InputError, match="can evaluate"):
        measured("scaled_log_precision", bare)


@pytest.mark.parametrize("name", CATALOG["measure"])
def test_each_measure_keeps_the_contract(name):
    assert list(contracts.check("measure", name, {}, 2).values()) == [True] * 3


def test_the_command_checks_a_measure_and_a_plain_function(affela):
    mine = "affela_assets_tests.measures.components"
    assert "as a measure" in affela("check", f"{mine}:Worst").out
    assert "FAILED" in affela("check", f"{mine}:Broken", code=1).out
    assert "keeps the budget" in affela("check", f"{mine}:sampler").out
