"""The suites that list BBOB's and ioh's problems."""

import ioh
import numpy as np
import pytest

from affela_assets import affine, optimize
from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem

OPTIONS = {"affine": {}, "bbob": {}, "ma_bbob": {}, "ioh": {"functions": [3, "Katsuura"]}}


def suite(kind, **options):
    return registry.build("suite", kind, OPTIONS[kind] | options)


def test_the_papers_problem_counts():
    assert len(suite("affine", instances=range(1, 6)).specs(3)) == 8280
    second = suite("affine", instances=range(1, 11), alphas=np.arange(11) / 10, same_function=True)
    assert len({spec.problem_id for spec in second.specs(5)}) == 63_360


def test_ids_are_unique_across_suites_and_dimensions():
    ids = [s.problem_id for kind in OPTIONS for dim in (2, 22) for s in suite(kind).specs(dim)]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("kind", OPTIONS)
def test_adding_an_instance_appends(kind):
    before, after = (suite(kind, instances=given).specs(3) for given in ([2], [2, 1]))
    assert after[: len(before)] == before
    assert len(after) == 2 * len(before)


@pytest.mark.parametrize("kind", OPTIONS)
def test_a_built_problem_is_least_at_its_optimum(kind):
    family = suite(kind)
    spec = family.specs(4)[-1]
    problem = family.build(spec)
    assert isinstance(problem, Problem)
    assert (problem.name, problem.dim) == (spec.problem_id, 4)
    assert problem(problem.x_opt[None])[0] == pytest.approx(problem.f_opt, abs=1e-10)


@pytest.mark.parametrize(
    ("kind", "options"),
    [*((kind, {}) for kind in OPTIONS), ("affine", {"same_function": True, "instances": [3, 4]})],
)
def test_a_suite_knows_its_size_without_listing(kind, options):
    assert suite(kind, **options).size(3) == len(suite(kind, **options).specs(3))


def test_a_family_is_the_functions_that_have_weight():
    mixtures = suite("affine", functions=[10, 8], alphas=[0, 0.25, 1]).specs(2)
    assert [spec.family for spec in mixtures] == ["f8", "f8_f10", "f10", "f10", "f8_f10", "f8"]
    assert suite("bbob").specs(2)[7].family == "f8"
    assert [spec.family for spec in suite("ioh").specs(2)] == ["f3", "f23"]
    for listing in (suite("ma_bbob"), registry.build("suite", "random")):
        assert len({spec.family for spec in listing.specs(2)}) == listing.size(2) == 100


def test_an_affine_spec_builds_the_problem_it_names():
    family = suite("affine", functions=[15, 10], alphas=[0.25], instances=[2], floor=1e-20)
    spec = family.specs(5)[0]
    assert spec.problem_id == "f15_f10_a0.25_i2_d5"
    problem, x = family.build(spec), np.ones(5)
    assert problem(x) == affine(15, 10, alpha=0.25, instance=2, dim=5, floor=1e-20)(x)
    assert problem(problem.x_opt) == 1e-20


def test_an_ioh_problem_keeps_its_bounds_and_is_minimised():
    family = suite("ioh", functions=["Himmelblau1104"])
    problem, theirs = family.build(family.specs(2)[0]), ioh.get_problem(1104, 1, 2)
    assert (problem.lower.tolist(), problem.upper.tolist()) == ([-6, -6], [6, 6])
    assert problem(np.ones((1, 2)))[0] == -theirs([1, 1])
    assert 0 <= optimize(problem, "cmaes", evaluations=600).best[0] < 1e-6


def test_an_ioh_problem_may_have_no_known_optimum():
    family = suite("ioh", functions=[30])
    problem = family.build(family.specs(3)[0])
    assert (problem.x_opt, problem.f_opt) == (None, None)


@pytest.mark.parametrize(
    ("kind", "options", "dim", "message"),
    [
        ("affine", {"alphas": [0.5, 0.5]}, 2, "alphas lists 0.5 more than once"),
        ("affine", {"alphas": [2]}, 2, "alphas"),
        ("affine", {"functions": [3]}, 2, "two functions"),
        ("affine", {"instance": [1]}, 2, "Did you mean 'instances'"),
        ("affine", {}, 1, "dim"),
        ("bbob", {"functions": [25]}, 2, "functions"),
        ("bbob", {"instances": []}, 2, "instances is empty"),
        ("ma_bbob", {}, 41, "dim"),
        ("ioh", {"functions": ["Katsura"]}, 2, "Did you mean 'Katsuura'"),
        ("ioh", {"functions": [1104]}, 5, "only in 2"),
        ("ioh", {"functions": [1001]}, 5, "in 5 dimensions"),
        ("ioh", {"functions": [1001]}, 1, "in 1 dimensions, only in 2, 10, 20"),
        ("ioh", {"functions": [1001, 1006, 1008]}, 2, "1006, CEC2022HybridFunction1, .* in 10, 20"),
        ("ioh", {"functions": ["CEC2022HybridFunction3"]}, 2, "1008.* no problem in 2 dimensions"),
        ("ioh", {"functions": [1]}, 1, "in 1 dimensions"),
    ],
)
def test_impossible_suites_are_refused(kind, options, dim, message):
    with pytest.raises(InputError, match=message):
        family = suite(kind, **options)
        family.build(family.specs(dim)[0])
