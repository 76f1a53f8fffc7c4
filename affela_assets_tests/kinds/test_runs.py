"""Runs on problems with constraints, discrete variables, residuals or noise."""

import numpy as np
import pytest

from affela_assets import optimize
from affela_assets.core.errors import InputError
from affela_assets.core.records import Budget
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.handling import run_on
from affela_assets_tests.kinds.own import CENTRE, Bowl, Ring, Sampler, slsqp

# What a problem has, who takes it, a budget, and how near that must come to the optimum.
PEERS = [
    ("constraints", "scipy", "SLSQP", 100, 1e-6),
    ("constraints", "scipy", "COBYQA", 60, 1e-6),
    ("constraints", "scipy", "COBYLA", 200, 1e-5),
    ("constraints", "nlopt", "COBYLA", 300, 1e-6),
    ("residuals", "scipy", "least_squares", 60, 1e-12),
    ("residuals", "dfols", "DFO-LS", 30, 1e-12),
    ("integers", "scipy", "differential_evolution", 1200, 1e-3),
    ("integers", "nomad", "MADS", 150, 1e-3),
    ("integers categories", "catcma", "CatCMAwM", 600, 1e-5),
    ("integers categories", "optuna", "TPE", 100, 0.3),
    ("noise", "pybads", "BADS", 80, 0.3),
    ("noise", "pycma", "CMA-ES", 600, 0.3),
    ("", "pybads", "BADS", 60, 1e-3),
    ("", "scipy", "COBYQA", 30, 1e-12),
]


@pytest.mark.parametrize("scale", [1e-9, 1e9])
@pytest.mark.parametrize(("kinds", "kind", "method", "budget", "near"), PEERS)
def test_a_peer_solves_an_easy_problem_at_any_scale(kinds, kind, method, budget, near, scale):
    problem = Bowl(*kinds.split(), scale=scale)
    result = optimize(problem, kind, method=method, evaluations=budget)
    assert result.best[0] <= near * scale and result.evaluations[0] == budget
    assert len(problem.draws or problem.seen) == budget


@pytest.mark.parametrize(
    "kinds", ["constraints", "residuals", "integers categories", "constraints residuals"]
)
def test_minimize_takes_them_all(kinds):
    problem = Bowl(*kinds.split())
    result = optimize(problem, "minimize", evaluations=300, checkpoints=[1, 100], seeds=[4])
    assert result.best[0] < 1e-6 and len(problem.seen) == 300
    assert result.history[0, 0] > 1


@pytest.mark.parametrize(
    ("kinds", "algorithm", "options", "message"),
    [
        ("constraints noise", "cmaes", {}, "does not handle constraints or noise, .* has$"),
        ("integers", "de", {}, r"`workarounds: \[integers\]`, it proposes real numbers"),
        ("integers categories", "nomad", {}, "does not handle categories"),
        ("", "dfols", {}, "needs residuals"),
        ("constraints", "de", {"workarounds": ["constraints"]}, "unknown workaround"),
        ("noise", slsqp, {}, "does not handle noise"),
    ],
)
def test_more_than_an_algorithm_handles_is_refused_at_once(kinds, algorithm, options, message):
    with pytest.raises(InputError, match=message):
        optimize(problem := Bowl(*kinds.split()), algorithm, evaluations=50, **options)
    assert not problem.seen and not problem.draws


@pytest.mark.parametrize("algorithm", ["de", "bfgs", "pycma"])
def test_with_a_workaround_only_whole_numbers_are_evaluated(algorithm):
    problem = Bowl("integers")
    result = optimize(problem, algorithm, evaluations=300, workarounds=["integers"])
    X = np.array(problem.seen)
    assert not (X[:, :2] % 1).any() and (X[:, 2:] % 1).any() and len(X) == 300
    assert result.best[0] == problem.true(X).min() == problem.true(result.x[0])


def test_any_algorithm_takes_a_fit_as_its_sum():
    plain, fit = (optimize(Bowl(*k), "de", evaluations=200).best for k in ((), ["residuals"]))
    assert plain == fit


def test_a_run_has_found_its_best_feasible_point_at_each_checkpoint():
    problem, marks = Ring(10), (1, 3, 30, 200)
    traces = run_on(make_optimizer(Sampler, {}), problem, Budget(marks, improvements=True), [0])
    y = problem.true(np.array(problem.seen))
    feasible = np.minimum.accumulate(np.where(y >= 100, y, np.inf))
    missed = np.minimum.accumulate(np.maximum(100 - y, 0))
    assert feasible[0] == np.inf > feasible[-1] > y.min()
    np.testing.assert_array_equal(traces.best[0], feasible[np.subtract(marks, 1)])
    np.testing.assert_array_equal(traces.violation[0], missed[np.subtract(marks, 1)])
    steps = traces.improvements
    np.testing.assert_array_equal(steps.best, np.unique(feasible[feasible < np.inf])[::-1])
    np.testing.assert_array_equal(steps.best, y[steps.evaluations - 1])


def test_a_plain_function_pays_once_for_a_point_and_its_constraints():
    result = optimize(problem := Bowl("constraints"), slsqp, evaluations=60)
    assert result.best[0] < 1e-7 and result.violation[0] == 0
    assert len(np.unique(problem.seen, axis=0)) == len(problem.seen) == 60


def test_a_function_that_asks_for_one_point_forever_still_ends():
    def stuck(f, x0, constraint_values):
        while True:
            constraint_values(x0)

    assert optimize(Bowl("constraints"), stuck, evaluations=5).evaluations[0] == 5


def test_under_noise_a_run_is_scored_by_the_true_value_of_its_answer():
    lucky = optimize(problem := Bowl("noise"), "de", evaluations=900, workarounds=["noise"])
    draw, x = min(problem.draws)
    assert lucky.x[0].tolist() == x and lucky.best[0] == problem.true(x) > draw

    result = optimize(problem := Bowl("noise"), Sampler, evaluations=500)
    answer = np.mean([x for _, x in sorted(problem.draws[:495])[:10]], axis=0)
    assert result.best[0] == pytest.approx(problem.true(answer))


def test_a_seed_repeats_the_noise_and_another_does_not():
    best = optimize(Bowl("noise"), "minimize", evaluations=300, seeds=[1, 2, 1]).best
    assert best[0] == best[2] != best[1]


def test_under_noise_a_run_improves_when_its_answer_truly_does():
    budget = Budget(tuple(range(1, 101)), improvements=True)
    traces = run_on(make_optimizer(Sampler, {}), Bowl("noise"), budget, [0])
    values, first = np.unique(np.minimum.accumulate(traces.best[0]), return_index=True)
    assert (np.diff(traces.best[0]) > 0).any()
    np.testing.assert_array_equal(traces.improvements.best, values[::-1])
    np.testing.assert_array_equal(traces.improvements.evaluations, first[::-1] + 1)


def test_fixed_variables_and_categories_from_any_number_reach_the_problem():
    problem = Bowl("integers", "categories")
    problem.lower[0] = problem.upper[0] = 1
    for algorithm in ("minimize", "catcma"):
        result = optimize(problem, algorithm, evaluations=400)
        assert result.x[0] == pytest.approx(CENTRE, abs=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"variable_kinds": ["int"] * 4}, "unknown kind of variable 'int'"),
        ({"variable_kinds": ["real"]}, "must have 4 entries"),
        ({"variable_kinds": ["integer"] * 4, "lower": np.full(4, 0.5)}, "whole numbers as bounds"),
        ({"constraint_values": lambda X: X}, "must return a pair"),
        ({"residual_values": lambda X: np.ones(99)}, "a row for each"),
    ],
)
def test_a_wrong_hook_is_named(change, message):
    vars(problem := Bowl()).update(change)
    with pytest.raises(InputError, match=message):
        optimize(problem, "minimize", evaluations=30)
