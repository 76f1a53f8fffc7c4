"""The compiled BBOB family, against ioh."""

import json
import pickle
from pathlib import Path

import ioh
import numpy as np
import pytest

from affela_assets import affine, bbob
from affela_assets.core.errors import InputError
from affela_assets.problems.ma_bbob import ma_bbob

REFERENCE = Path(__file__).parents[1] / "reference"
FUNCTIONS = range(1, 25)


def points(problem, nearest):
    """Inside the box, outside it, and from 10**nearest to 1 away from the optimum."""
    rng, shape = np.random.default_rng(problem.dim), (23, problem.dim)
    near = problem.x_opt + rng.normal(size=shape) * np.logspace(nearest, 0, 23)[:, None]
    return np.vstack([rng.uniform(-5, 5, shape), rng.uniform(-15, 15, shape), near])


@pytest.mark.parametrize("function", FUNCTIONS)
def test_bbob_equals_ioh(function):
    for instance, dim in ((1, 2), (2, 3), (15, 5), (77, 10), (200_000, 17), (3, 40)):
        ours, theirs = bbob(function, instance, dim), ioh.get_problem(function, instance, dim)
        X = np.vstack([points(ours, -13), ours.x_opt])
        np.testing.assert_allclose(ours(X), theirs(X), rtol=1e-8)
        np.testing.assert_allclose(ours.x_opt, theirs.optimum.x, rtol=0, atol=1e-12)
        assert ours.f_opt == theirs.optimum.y


@pytest.mark.parametrize("first", FUNCTIONS)
def test_affine_equals_the_formula_on_ioh(first):
    for step, alpha, dim, floor in ((7, 0.25, 2, 1e-12), (12, 0.5, 5, 1e-20), (0, 0.9, 10, 1e-12)):
        second = (first + step - 1) % 24 + 1
        ours = affine(first, second, alpha=alpha, instance=3, dim=dim, floor=floor)
        one, two = ioh.get_problem(first, 3, dim), ioh.get_problem(second, 3, dim)
        X = np.vstack([points(ours, -10), ours.x_opt])
        shifted = X - one.optimum.x + two.optimum.x
        gaps = np.array([one(X), two(shifted)]) - [[one.optimum.y], [two.optimum.y]]
        # f − f_opt moves in steps of f_opt's last bit, so either side may round the other way.
        bit = np.spacing(np.abs([[one.optimum.y], [two.optimum.y]]))
        low, exact, high = (
            np.prod(np.clip(g, floor, 1e12) ** [[alpha], [1 - alpha]], axis=0)
            for g in (gaps - 2 * bit, gaps, gaps + 2 * bit)
        )
        y = ours(X)
        assert ((low * (1 - 1e-8) <= y) & (y <= high * (1 + 1e-8))).all()
        clear = gaps.min(axis=0) > 1e-4
        np.testing.assert_allclose(y[clear], exact[clear], rtol=1e-8)
        np.testing.assert_allclose(ours.on_ioh()(X), exact, rtol=1e-12)


def test_affine_reproduces_the_reference_samples():
    files = sorted((REFERENCE / "samples").glob("*.csv"))
    described = json.loads((REFERENCE / "features.json").read_text())
    assert files
    for file in files:
        table, about = np.loadtxt(file, delimiter=",", skiprows=1), described[file.stem]
        problem = affine(**{k: about[k] for k in ("first", "second", "alpha", "instance", "dim")})
        np.testing.assert_allclose(problem(table[:, :-1]), table[:, -1], rtol=1e-8)


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_affine_is_exactly_its_floor_at_the_optimum(alpha):
    for first in FUNCTIONS:
        problem = affine(first, first % 24 + 1, alpha=alpha)
        assert (problem(problem.x_opt), problem.f_opt) == (1e-12, 0)


def test_the_slope_beyond_its_corner_stays_finite():
    problem = affine(5, 1, alpha=1)
    assert problem(2 * problem.x_opt) == 1e-12


@pytest.mark.parametrize("dim", [2, 5, 20])
def test_ma_bbob_equals_ioh(dim):
    for instance in range(1, 13):
        ours, theirs = ma_bbob(instance, dim), ioh.problem.ManyAffine(instance, dim)
        X = points(ours, -1)
        np.testing.assert_allclose(ours(X), theirs(X), rtol=1e-8)
        np.testing.assert_allclose(ours.x_opt, theirs.optimum.x, rtol=1e-15)
        # ioh's optimum is its value at x_opt, which rounding can lift above the least value.
        assert ours(ours.x_opt) == pytest.approx(theirs.optimum.y, rel=1e-8, abs=0)
        assert ours.f_opt <= ours(ours.x_opt) < ours.f_opt + 1e-12


def test_a_value_does_not_depend_on_its_batch():
    problem = affine(16, 21, dim=3)
    X = np.random.default_rng(0).uniform(-5, 5, (150, 3))
    before, y = X.copy(), problem(X)
    np.testing.assert_array_equal(y, [problem(x) for x in X])
    np.testing.assert_array_equal(y[::-2], problem(np.asfortranarray(X)[::-2]))
    np.testing.assert_array_equal(y, pickle.loads(pickle.dumps(problem))(X.tolist()))
    np.testing.assert_array_equal(X, before)
    assert problem(X[:0]).shape == (0,)


def test_a_point_that_is_not_finite_gives_nan_and_spares_the_rest():
    for problem in (bbob(5, dim=2), affine(21, 7, dim=2)):
        y = problem([[np.nan, 0], [1, 2], [0, np.inf]])
        assert np.isnan(y).tolist() == [True, False, True]


def test_editing_an_optimum_does_not_reach_other_problems():
    bbob(1).x_opt[:] = 9
    assert abs(bbob(1).x_opt).max() <= 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bbob(25), "function"),
        (lambda: bbob(1.5), "function"),
        (lambda: bbob(1, instance=0), "instance"),
        (lambda: bbob(1, dim=1), "dim"),
        (lambda: bbob(1, dim=41), "dim"),
        (lambda: affine(1, 2, alpha=1.1), "alpha"),
        (lambda: affine(1, 2, alpha=float("nan")), "alpha"),
        (lambda: affine(1, 2, floor=0), "floor"),
        (lambda: bbob(1, dim=5)(np.zeros((3, 4))), r"shape \(n, 5\)"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
