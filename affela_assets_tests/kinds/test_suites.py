"""The applied families' other forms, and the outside suites beyond boxes."""

import cocoex
import ioh
import numpy as np
import pytest
from scipy import stats

from affela_assets import optimize
from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.problems.applied import catalog, notes
from affela_assets.problems.kinds import from_cube, kinds_of, outputs_at
from affela_assets_tests.problems.test_outside import listed, only

REAL = [name for name, family in catalog.families().items() if family.real]


def forms(name, form, index=0):
    suites = (listed("applied", families=[name], part="all", form=f) for f in ("box", form))
    return [suite.build(specs[index]) for suite, specs in suites]


def sample(problem, n=400):
    return from_cube(problem, np.random.default_rng(0).random((n, problem.dim)))


def test_every_penalty_has_become_constraints():
    for family in catalog.families().values():
        assert ("penalty" in family.traits) == ("constraints" in family.real)


@pytest.mark.parametrize("index", [0, -1])
@pytest.mark.parametrize("name", [n for n in REAL if "noise" not in catalog.families()[n].real])
def test_a_real_form_orders_feasible_points_as_its_box_does(name, index):
    box, real = forms(name, "real", index)
    X = sample(real)
    y, constraints, residuals = outputs_at(real, X)
    assert kinds_of(real) == set(box.family.real)
    assert sum(map(len, real._columns)) <= notes.MOST
    penalised = box(X * real._unit)
    np.testing.assert_array_equal(np.isnan(y), np.isnan(penalised))
    np.testing.assert_allclose(y, real(X))
    if "constraints" not in kinds_of(real):
        assert stats.spearmanr(y, penalised, nan_policy="omit")[0] > 1 - 1e-9
        assert residuals.size or "integers" in kinds_of(real)
    elif name != "inverse_kinematics":  # Its box weighs the cost by a thousandth.
        feasible = constraints.violation == 0
        np.testing.assert_allclose(y[feasible], penalised[feasible], 1e-9)
        assert (y[~feasible] < penalised[~feasible]).all() and not feasible.all()


@pytest.mark.parametrize(
    ("name", "constants", "optimum"),
    [
        ("welded_beam", [6000, 14], 1.724852),
        ("coil_spring", [71_785, 12_566, 140.45], 0.01266523),
        ("pressure_vessel", [1_296_000, 1], 6059.714),
    ],
)
def test_at_the_literatures_constants_it_has_the_published_optimum(name, constants, optimum):
    real = forms(name, "real")[1]
    real._box.floats[:] = constants
    best = optimize(real, "minimize", evaluations=2000, seeds=[0, 1]).best.min()
    assert best == pytest.approx(optimum, rel=1e-5)


def test_an_arm_that_meets_its_constraints_leaves_only_its_motion_to_the_box():
    box, real = forms("inverse_kinematics", "real", -1)
    result = optimize(real, "scipy", method="SLSQP", evaluations=2000)
    assert box(result.x[0]) == pytest.approx(1e-3 * result.best[0], rel=1e-6)


@pytest.mark.parametrize("form", ["real", "noisy"])
@pytest.mark.parametrize("name", ["appointments", "training_schedule"])
def test_the_true_value_is_the_mean_of_fresh_draws(name, form):
    problem = forms(name, form)[1]
    x = min((X := sample(problem, 20))[np.isfinite(problem(X))], key=lambda x: problem(x[None]))
    draws = problem.noisy_values(np.tile(x, (4000, 1)), np.random.default_rng(0))
    assert draws.std() > 0 and stats.ttest_1samp(draws, problem(x[None])[0]).pvalue > 1e-3


def test_a_discretized_problem_is_its_box_on_a_grid():
    box, mixed = forms("spin_glass", "discretized")
    X = sample(mixed)
    assert [len(set(column)) for column in X.T[:4]] == [12, 400, 4, 5]
    points = np.column_stack(
        [mixed._values[i][x.astype(int)] if i in mixed._values else x for i, x in enumerate(X.T)]
    )
    assert ((box.lower <= points) & (points <= box.upper)).all()
    np.testing.assert_array_equal(mixed(X), box(points))
    assert (np.diff(mixed._values[0]) > 0).all() and (np.diff(mixed._values[5]) < 0).any()


def test_a_family_without_a_real_form_is_refused():
    with pytest.raises(InputError, match="really is a box"):
        registry.build("suite", "applied", {"families": ["spin_glass"], "form": "real"})


@pytest.mark.parametrize(
    ("kind", "options", "problems", "families"),
    [
        ("bbob-constrained", {"smallest_dim": 5, "largest_dim": 5}, 54, 9),
        ("bbob-mixint", {"largest_dim": 5, "instances": [1, 7]}, 48, 24),
        ("bbob-noisy", {"largest_dim": 2}, 30, 8),
        ("cec2006", {}, 24, 24),
        ("more_wild", {}, 53, 22),
        ("cutest_constrained", {"count": 6, "largest_dim": 4}, 6, 6),
    ],
)
def test_an_outside_suite_is_sealed_and_has_the_kinds_that_it_states(
    kind, options, problems, families
):
    suite, specs = listed(kind, **options)
    assert (len(specs), len({spec.family for spec in specs})) == (problems, families)
    for spec in specs:
        problem = suite.build(spec)
        assert suite.sealed(spec) and kinds_of(problem) == set(suite.problem_kinds(spec)) != set()
        y, constraints, _ = outputs_at(problem, sample(problem, 8))
        least = problem.f_opt if problem.f_opt is not None else suite.published_optimum(spec)
        assert np.isfinite(y).any()
        assert least is None or (y[constraints.violation == 0] < least).sum() == 0


@pytest.mark.parametrize(
    ("kind", "key", "options", "method", "optimum"),
    [
        ("cec2006", 6, {}, "SLSQP", -6961.81388),
        ("cec2006", 13, {}, "SLSQP", 0.0539498),
        ("cutest_constrained", "HS71", {}, "SLSQP", 17.0140173),
        ("cutest_constrained", "HS35", {}, "SLSQP", 1 / 9),
        ("more_wild", "bard_good_start", {}, "least_squares", 8.214877e-3),
        ("bbob-constrained", 3, {}, "SLSQP", 0),
    ],
)
def test_scipy_finds_the_published_optimum(kind, key, options, method, optimum):
    best = optimize(only(kind, key, **options), "scipy", method=method, evaluations=1000).best[0]
    assert best == pytest.approx(optimum, rel=5e-4, abs=1e-4)


@pytest.mark.parametrize(("function", "behind"), [(101, 1), (111, 8), (115, 7), (120, 14)])
def test_a_noisy_functions_true_value_is_bbobs(function, behind):
    problem = only("bbob-noisy", function, smallest_dim=5, instances=[3])
    theirs, X = ioh.get_problem(behind, 3, 5), sample(problem, 50)
    assert problem.f_opt == theirs.optimum.y
    np.testing.assert_allclose(problem(X), theirs(X.tolist()), 1e-9)


@pytest.mark.parametrize("function", [101, 102, 103, 107, 108, 109, 117, 127])
def test_its_noise_is_distributed_as_cocos(function):
    problem, x = only("bbob-noisy", function, smallest_dim=3), np.array([1, -2, 0.5])
    suite = cocoex.Suite("bbob-noisy", "instances: 1", "dimensions: 3")
    theirs = suite.get_problem_by_function_dimension_instance(function, 3, 1)
    ours = problem.noisy_values(np.tile(x, (3000, 1)), np.random.default_rng(0))
    theirs = [theirs(x) for _ in range(3000)]
    assert stats.ks_2samp(ours.round(6), np.round(theirs, 6)).statistic < 0.06
    assert np.mean(ours.round(6) == np.median(ours).round(6)) < 0.97
