"""Other people's optimisers keep the rules, and do what their libraries do when called directly."""

import random

import numpy as np
import pytest
import scipy.optimize

from affela_assets import bbob, optimize
from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.libraries import restarted
from affela_assets.optimizers.libraries.catalog import CATALOG
from affela_assets_tests.optimizers.helpers import Recorder

METHODS = [
    (kind, method)
    for kind in CATALOG["optimizer"]
    for method in registry.find("optimizer", kind).methods
    if method not in ("least_squares", "DFO-LS")  # They need residuals.
]
SLOW = ("COBYLA", "COBYQA", "trust-constr", "GP", "BADS", "MADS")
PEERS = [
    ("scipy", "SLSQP"),
    ("scipy", "L-BFGS-B"),
    ("scipy", "Nelder-Mead"),
    ("scipy", "dual_annealing"),
    ("scipy", "differential_evolution"),
    ("pycma", "BIPOP"),
    ("nlopt", "BOBYQA"),
    ("minionpy", "ARRDE"),
    ("minionpy", "RCMAES"),
    ("minionpy", "LSHADE"),
    ("modcma", "BIPOP"),
    ("fcmaes", "BiteOpt"),
]


def hops(f, x0, lower, upper, step=0.1):
    for _ in range(20):
        f(x0 + step * (upper - lower) * np.random.normal(size=len(x0)) + random.random())  # noqa: NPY002


@pytest.mark.parametrize(("kind", "method"), METHODS)
def test_budget_box_and_seed_are_kept_around_failed_evaluations(kind, method, capfd):
    budget = 17 if kind != "nlopt" and method in SLOW else 131

    def seen(seeds):
        problem = Recorder(lambda X: np.where(X[:, 0] > 0.8, np.nan, X[:, 1] - X[:, 0]))
        return problem, optimize(problem, kind, method=method, evaluations=budget, seeds=seeds)

    (problem, result), (alone, _) = seen([1, 0]), seen([0])
    X = problem.points
    assert len(X) == result.evaluations.sum() == 2 * budget
    assert ((problem.lower <= X) & (problem.upper >= X)).all()
    assert result.best[0] == np.nanmin(problem.function(X[:budget]), initial=np.inf)
    np.testing.assert_array_equal(X[budget:], alone.points)
    assert np.array_equal(X[:budget], X[budget:]) == method.lower().startswith("direct")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("kind", "method"), PEERS)
class TestPeers:
    def test_it_solves_a_sphere_and_restarts(self, kind, method):
        sphere = Recorder(lambda X: ((X - 1) ** 2).sum(axis=1), [-5, 0], [5, 9])
        result = optimize(sphere, kind, method=method, evaluations=1000)
        assert result.best[0] < 1e-6
        assert result.evaluations[0] == 1000

    @pytest.mark.parametrize("value", [np.nan, 0.0])
    def test_it_spends_its_budget_on_a_plateau_in_one_dimension(self, kind, method, value):
        problem = Recorder(lambda X: np.full(len(X), value), [0, 3], [1, 3])
        assert optimize(problem, kind, method=method, evaluations=150).evaluations[0] == 150
        assert (problem.points[:, 1] == 3).all()

    @pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
    def test_the_objectives_exception_comes_through(self, kind, method, error):
        def failing(X):
            if len(problem.batches) == 3:
                raise error
            return X[:, 0]

        problem = Recorder(failing)
        with pytest.raises(error):
            optimize(problem, kind, method=method, evaluations=2000, seeds=range(2))
        assert len(problem.batches) == 3

    def test_a_longer_run_extends_a_shorter_one_unless_it_plans(self, kind, method):
        short, long = Recorder(bbob(15, dim=3)), Recorder(bbob(15, dim=3))
        optimize(short, kind, method=method, evaluations=200)
        optimize(long, kind, method=method, evaluations=600)
        extends = np.array_equal(short.points, long.points[:200])
        assert extends or make_optimizer(kind, {"method": method}).plans_by_budget

    def test_a_python_objective_gives_the_compiled_ones_run(self, kind, method):
        compiled = bbob(15, dim=3)
        python = Recorder(compiled, compiled.lower, compiled.upper)
        python.name = compiled.name
        ends = [optimize(p, kind, method=method, evaluations=200).x for p in (compiled, python)]
        np.testing.assert_array_equal(*ends)

    def test_a_misspelt_option_is_refused(self, kind, method):
        with pytest.raises(InputError, match=r"unknown option.*'tolerence'"):
            make_optimizer(kind, {"method": method, "tolerence": 1})


@pytest.mark.parametrize("method", ["SLSQP", "L-BFGS-B"])
def test_batched_gradients_visit_scipys_own_points(method):
    def cube():
        return Recorder(lambda X: bbob(8, dim=3)(4 * X - 5), [0] * 3, [1] * 3)

    ours, theirs = cube(), cube()
    optimize(ours, "scipy", method=method, evaluations=200)
    options = make_optimizer("scipy", {"method": method}).options
    scipy.optimize.minimize(
        lambda x: theirs(x[None])[0],
        ours.points[0],
        method=method,
        bounds=[(0, 1)] * 3,
        options=options,
    )
    assert (theirs.points[:200] == 1).any(), "the descent should meet a bound"
    np.testing.assert_array_equal(ours.points[: len(theirs.points)], theirs.points[:200])


@pytest.mark.parametrize("scale", 10.0 ** np.arange(-12, 13))
def test_slsqp_descends_at_any_scale_of_f(scale):
    weights, centre = np.array([1, 3, 10, 30]), np.array([0.3, 0.6, 0.45, 0.7])
    problem = Recorder(lambda X: scale * (X - centre) ** 2 @ weights, [0] * 4, [1] * 4)
    result = optimize(problem, "scipy", method="SLSQP", evaluations=400, seeds=range(3))
    assert (result.best / scale < 1e-6).all()


@pytest.mark.parametrize(
    ("kind", "options", "size"),
    [
        ("pycma", {"popsize": 9}, 9),
        ("modcma", {"method": "IPOP", "lambda0": 8}, 8),
        ("scipy", {"method": "differential_evolution", "popsize": 4}, 12),
        ("pymoo.algorithms.soo.nonconvex.g3pcx:G3PCX", {"population": 20}, 20),
    ],
)
def test_generations_are_the_librarys(kind, options, size):
    result = optimize(bbob(15, dim=3), kind, generations=5, **options)
    assert result.evaluations[0] == 5 * size


@pytest.mark.parametrize("name", ["g3pcx:G3PCX", "nelder:NelderMead"])
def test_pymoo_spends_as_much_on_its_generations_when_called_directly(name):
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    from affela_assets.optimizers.starts import stream

    path, problem = f"pymoo.algorithms.soo.nonconvex.{name}", bbob(8, dim=3)
    options = {"pop_size": 10} if "G3" in name else {"initial": np.ones((1, 3))}
    cls = registry.load(path)
    theirs = minimize(
        FunctionalProblem(3, problem, xl=problem.lower, xu=problem.upper),
        cls(**options),
        ("n_gen", 10),
        seed=stream(f"pymoo {cls.__name__}", problem, 0),
    )
    ours = optimize(problem, path, generations=10, **options)
    assert ours.evaluations[0] == theirs.algorithm.evaluator.n_eval


def test_a_seed_repeats_pymoos_pattern_search():
    path = "pymoo.algorithms.soo.nonconvex.pattern:PatternSearch"
    assert len(set(optimize(bbob(8, dim=5), path, evaluations=90, seeds=[1, 1, 1]).best)) == 1


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("scipy", {"method": "BFGS"}, "Did you mean 'L-BFGS-B'"),
        ("nlopt", {"initial_step": "wide"}, "expected a number"),
        ("modcma", {"ssa": "fast"}, "csa, tpa"),
        ("scipy", {"method": "differential_evolution", "mutation": 9}, "refuses its options"),
        (hops, {"stp": 1}, "Did you mean 'step'"),
        (lambda f, low: None, {}, "needs 'low'"),
        (lambda f: None, {}, "before it proposed"),
    ],
)
def test_mistakes_are_named(kind, options, message):
    with pytest.raises(InputError, match=message):
        optimize(bbob(1, dim=2), kind, evaluations=10, **options)


def test_a_method_without_generations_says_so():
    with pytest.raises(InputError, match="budget in evaluations"):
        optimize(bbob(1, dim=2), "nlopt", generations=3)


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr(restarted, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"minionpy is not installed.*affela\[peers\]"):
        make_optimizer("minionpy", {})


def test_a_plain_function_is_seeded_restarted_and_stopped():
    first, second, state = Recorder(), Recorder(), random.getstate()
    result = optimize(first, hops, evaluations=50, seeds=[3, 4], step=2)
    optimize(second, f"{__name__}:hops", evaluations=50, seeds=[4], step=2)
    X = first.points
    assert len(X) == 100
    assert ((first.lower <= X) & (first.upper >= X)).all()
    assert result.best[1] == first.function(X[50:]).min()
    np.testing.assert_array_equal(X[50:], second.points)
    assert random.getstate() == state


def test_a_function_that_swallows_exceptions_still_keeps_its_budget():
    def stubborn(f, budget, rng, dim):
        for _ in range(budget):
            try:
                f(rng.random((7, dim)))
            except BaseException:
                continue

    problem = Recorder()
    assert optimize(problem, stubborn, evaluations=30).evaluations[0] == len(problem.points) == 30
    assert make_optimizer(stubborn, {}).plans_by_budget
    assert not make_optimizer(hops, {}).plans_by_budget
