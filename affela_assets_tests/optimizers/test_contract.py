"""What every optimiser promises, whichever engine runs it."""

from functools import partial

import numpy as np
import pytest

from affela_assets import affine, bbob, optimize
from affela_assets.core.errors import InputError
from affela_assets.optimizers.starts import unit_start
from affela_assets_tests.optimizers.helpers import ALGORITHMS, STEPWISE, Recorder

CLIMBER = "affela_assets_tests.optimizers.helpers:Climber"
EVERY = [(name, engine) for name in ALGORITHMS for engine in ("native", "pymoo")] + [
    *((name, "native") for name in (*STEPWISE, CLIMBER)),
    ("pymoo.algorithms.soo.nonconvex.sres:SRES", "native"),
]


@pytest.fixture(params=EVERY, ids="-".join)
def run(request):
    algorithm, engine = request.param
    run = partial(optimize, algorithm=algorithm, engine=engine, population=13)
    run.plans_by_budget = algorithm == "lshade"
    return run


def test_the_books_match_what_the_objective_saw(run):
    problem, marks = Recorder(), [1, 2, 13, 14, 100, 301]
    result = run(problem, evaluations=301, checkpoints=marks)
    X = problem.points
    assert len(X) == result.evaluations[0] == 301
    assert ((problem.lower <= X) & (problem.upper >= X)).all()
    running = np.minimum.accumulate(problem.function(X))
    np.testing.assert_array_equal(result.history[0], running[np.subtract(marks, 1)])
    assert result.best[0] < running[12]


def test_generations_count_the_first(run):
    problem = Recorder()
    result = run(problem, generations=4, checkpoints=[1, 3])
    assert len(problem.batches) == 4
    assert result.evaluations[0] == len(problem.points)
    bests = np.minimum.accumulate([problem.function(X).min() for X in problem.batches])
    np.testing.assert_array_equal(result.history[0], bests[[0, 2, 3]])


def test_a_run_depends_on_its_own_seed_alone(run):
    problem, state = affine(8, 21, dim=3), np.random.get_state()[1].copy()  # noqa: NPY002
    together = run(problem, evaluations=450, seeds=[2**70, 1, 0], checkpoints=[250]).history
    alone = run(problem, evaluations=450 if run.plans_by_budget else 250, seeds=[0]).best
    assert together[2, int(run.plans_by_budget)] == alone[0]
    assert len(set(together[:, 0])) == 3
    np.testing.assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_nan_counts_as_the_worst_value(run):
    def seen_with(bad):
        problem = Recorder(lambda X: np.where(X[:, 0] > 0.8, bad, X[:, 1] - X[:, 0]))
        assert np.isfinite(run(problem, evaluations=250).best).all()
        return problem.points

    np.testing.assert_array_equal(seen_with(np.nan), seen_with(np.inf))
    assert run(Recorder(lambda X: X[:, 0] * np.nan), evaluations=60).best[0] == np.inf


def test_an_exception_in_the_objective_ends_the_run(run):
    problem = Recorder(lambda X: X[:, 0] + 1 / (3 - len(problem.batches)))
    with pytest.raises(ZeroDivisionError):
        run(problem, evaluations=2000, seeds=range(3))
    assert len(problem.batches) == 3


@pytest.mark.parametrize("algorithm", ALGORITHMS)
class TestNative:
    def test_a_python_objective_gives_the_compiled_ones_run(self, algorithm):
        compiled = affine(3, 17, dim=4)
        python = Recorder(compiled, compiled.lower, compiled.upper)
        python.name = compiled.name
        results = [
            optimize(p, algorithm, evaluations=900, seeds=[3, 4]) for p in (compiled, python)
        ]
        np.testing.assert_array_equal(results[0].best, results[1].best)

    def test_a_seed_gives_one_start_everywhere(self, algorithm):
        for engine in ("native", "pymoo"):
            problem = Recorder()
            optimize(problem, algorithm, population=20, generations=1, seeds=[7], engine=engine)
            unit = (problem.points - problem.lower) / (problem.upper - problem.lower)
            np.testing.assert_allclose(unit, unit_start("lhs", 20, 3, 7), atol=1e-12)

    def test_random_sizes_keep_the_rules_and_leave_nothing_behind(self, algorithm):
        rng = np.random.default_rng(1)
        for _ in range(40):
            dim, size, budget = rng.integers([1, 4, 1], [12, 70, 900]).tolist()
            lower = rng.normal(size=dim) * 100
            problem = Recorder(
                lambda X: np.round(X.sum(axis=1)), lower, lower + rng.random(dim) * 9
            )
            options = {"population": size, "evaluations": budget}
            both = optimize(problem, algorithm, seeds=[1, 0], **options)
            X, problem.batches = problem.points, []
            assert ((problem.lower <= X) & (problem.upper >= X)).all()
            assert len(X) == both.evaluations.sum()
            assert both.evaluations.max() <= budget
            optimize(problem, algorithm, **options)
            np.testing.assert_array_equal(problem.points, X[both.evaluations[0] :])

    @pytest.mark.parametrize("dim", [2, 40])
    def test_it_descends_a_sphere(self, algorithm, dim):
        result = optimize(bbob(1, dim=dim), algorithm, evaluations=2000 * dim, checkpoints=[20])
        assert 0 <= result.best[0] < 1e-3 * result.history[0, 0]


def test_a_run_stops_at_the_floor_and_keeps_its_value():
    result = optimize(affine(1, 1, dim=2), "de", evaluations=10**9, checkpoints=[10**6])
    assert result.history.tolist() == [[1e-12, 1e-12]]
    assert result.evaluations[0] < 20_000


def test_the_start_is_a_well_spread_latin_hypercube():
    from scipy.spatial.distance import pdist

    gaps = {}
    for kind in ("lhs", "uniform"):
        starts = np.array([unit_start(kind, 20, 3, seed) for seed in range(40)])
        strata = np.sort(np.floor(starts * 20), axis=1)
        assert (strata == np.arange(20)[:, None]).all() == (kind == "lhs")
        gaps[kind] = [pdist(start).min() for start in starts]
    assert min(gaps["lhs"]) > np.median(gaps["uniform"])


@pytest.mark.parametrize(
    ("algorithm", "options", "sizes"),
    [
        ("ga", {}, [100, 100]),
        ("ga", {"population": "10d", "offspring": 7}, [30, 7]),
        ("de", {}, [100, 100]),
        ("pso", {}, [25, 25]),
        ("es", {}, [29, 200]),
        ("es", {"population": 20}, [20, 200]),
        ("es", {"population": 150}, [150, 300]),
        ("es", {"offspring": 70}, [10, 70]),
        ("cmaes", {}, [20, 7]),
    ],
)
@pytest.mark.parametrize("engine", ["native", "pymoo"])
def test_generation_sizes(algorithm, options, sizes, engine):
    problem = Recorder()
    optimize(problem, algorithm, generations=2, engine=engine, **options)
    assert [len(X) for X in problem.batches] == sizes


@pytest.mark.parametrize(
    ("algorithm", "arguments", "message"),
    [
        ("dee", {}, "Did you mean 'de'"),
        ("de", {"engine": "pymo"}, "Did you mean 'pymoo'"),
        ("de", {"cr": 0.5}, "Did you mean 'CR'"),
        ("de", {"CR": 1.5}, "CR"),
        ("de", {"variant": "best/1/bim"}, "Did you mean 'best/1/bin'"),
        ("de", {"population": 5, "variant": "rand/2/bin"}, "population must be from 6"),
        ("ga", {"population": "ten"}, "'10d'"),
        ("ga", {"population": True}, "population"),
        ("ga", {"population": "9999d"}, "population must be from"),
        ("es", {"population": 20, "offspring": 30}, "offspring must be from 40"),
        ("pso", {"w": float("nan")}, "w"),
        ("pso", {"evaluations": 0}, "positive"),
        ("pso", {"evaluations": 10.5}, "whole"),
        ("pso", {"generations": 5}, "either"),
        ("pso", {"checkpoints": [200]}, "ascend"),
        ("pso", {"seeds": [-1]}, "seed"),
        ("pso", {"seeds": 3}, "range"),
        (CLIMBER, {"stepp": 1}, "Did you mean 'step'"),
        ("pymoo.algorithms.soo.nonconvex.g3pcx:G3PCX", {"popsize": 9}, "Did you mean 'pop_size'"),
        ("collections:Counter", {}, "not an optimiser"),
    ],
)
def test_bad_arguments_are_refused(algorithm, arguments, message):
    with pytest.raises(InputError, match=message):
        optimize(bbob(1), algorithm, **({"evaluations": 100} | arguments))


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (Recorder(lower=[0, 0], upper=[1, -1]), "lower < upper"),
        (Recorder(lower=[0, 0], upper=[1, np.inf]), "finite"),
        (Recorder(lambda X: X), "a value for each"),
        (np.sum, "needs `dim`"),
    ],
)
def test_bad_problems_are_refused(problem, message):
    with pytest.raises(InputError, match=message):
        optimize(problem, "ga", evaluations=100)
