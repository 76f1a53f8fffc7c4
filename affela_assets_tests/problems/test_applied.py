"""The contract of every applied family, and the suite that lists them."""

import pickle
import warnings

import numpy as np
import pytest

from affela_assets import optimize
from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.applied import catalog, notes

FAMILIES = catalog.families()
ADDED_AFTER_THE_DRAW = set()


def suite(**options):
    return registry.build("suite", "applied", options)


def listed(**options):
    applied = suite(**options)
    return [spec for dim in applied.dimensions() for spec in applied.specs(dim)]


def interpreted(problem, x):
    """The family's Python source, which checks its indices, on scratch space full of NaN."""
    size = problem.ints.prod()
    table, constants = problem.floats[:size].reshape(problem.ints), problem.floats[size:]
    scratch = np.full(notes.SIZE, np.nan)
    scratch[[notes.COUNT, notes.SCENARIO]] = 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return problem.family.value(x, constants, table, scratch)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_keeps_the_contract(name):
    applied = suite(families=[name], part="all", instances=[1, 2])
    rng, failed = np.random.default_rng(0), False
    assert FAMILIES[name].__doc__ and all(2 <= dim <= 40 for dim in applied.dimensions())
    for dim in applied.dimensions():
        problem, other = map(applied.build, applied.specs(dim))
        assert problem.dim == dim and (problem.lower < problem.upper).all()
        unit = np.vstack([rng.random((200, dim)), np.zeros(dim), np.ones(dim)])
        X = problem.lower + unit * (problem.upper - problem.lower)
        y = problem(X)
        valid = np.isfinite(y)
        failed |= not valid.all()
        assert len(np.unique(y[valid])) > 20
        np.testing.assert_array_equal(applied.build(applied.specs(dim)[0])(X[::-1]), y[::-1])
        assert not np.array_equal(other(other.lower + unit * (other.upper - other.lower)), y, True)
        for k in np.flatnonzero(valid)[[0, 1, -1]]:
            assert interpreted(problem, X[k]) == pytest.approx(y[k], rel=1e-7)
        if problem.x_opt is not None:
            assert ((problem.lower <= problem.x_opt) & (problem.x_opt <= problem.upper)).all()
            assert problem(problem.x_opt) == pytest.approx(problem.f_opt, abs=1e-12)
            assert np.nanmin(y) >= problem.f_opt
    assert failed == ("failures" in FAMILIES[name].traits)


def test_at_least_a_third_of_the_families_are_not_smooth():
    rough = [f for f in FAMILIES.values() if {"kinks", "steps", "noise"} & set(f.traits)]
    assert len(FAMILIES) >= 60 and 3 * len(rough) >= len(FAMILIES)


def test_the_sealed_families_are_those_of_the_seeded_draw():
    drawn = sorted(FAMILIES.keys() - ADDED_AFTER_THE_DRAW, key=lambda f: derive_seed("sealed", f))
    assert len(drawn) == 72 and set(drawn[:24]) == catalog.SEALED


def test_the_parts_divide_the_suite_and_the_default_is_open():
    opened, sealed, everything = listed(), listed(part="sealed"), listed(part="all")
    assert len({spec.problem_id for spec in everything}) == len(opened) + len(sealed)
    assert {spec.family for spec in sealed} == catalog.SEALED
    assert [spec for spec in everything if not suite().sealed(spec)] == opened


def test_fewer_dimensions_keep_every_family_and_nest():
    one, two = listed(dimensions_per_family=1), listed(dimensions_per_family=2)
    assert sorted(spec.family for spec in one) == sorted(set(FAMILIES) - catalog.SEALED)
    assert set(one) < set(two) < set(listed())
    assert max(spec.dim for spec in listed(largest_dim=10)) == 10


def test_a_problem_can_be_sent_to_a_worker_and_optimised():
    applied = suite(families=["matrix_completion"])
    problem = pickle.loads(pickle.dumps(applied.build(applied.specs(12)[0])))
    assert optimize(problem, "cmaes", evaluations=4000, restarts=5).best[0] < 1e-8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": ["welded_bean"]}, "Did you mean 'welded_beam'"),
        ({"families": ["garch"]}, "'garch' is sealed"),
        ({"families": ["welded_beam"], "part": "sealed"}, "is open"),
        ({"families": ["welded_beam"], "largest_dim": 3}, "no dimension up to 3"),
        ({"families": ["welded_beam"]}, "no problem in 5 dimensions, only in 4"),
        ({"families": []}, "families is empty"),
    ],
)
def test_impossible_choices_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        suite(**options).specs(5)
