"""The feature sets that spend evaluations."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.probes.catalog import CATALOG
from affela_assets.probes.recording import RecordedProblem
from affela_assets.probes.second_differences import second_differences

KINDS = list(CATALOG["feature_set"])
CENTRE = np.array([0.31, 0.62, 0.44, 0.57])


@dataclass
class Counted:
    """`function` of the unit cube, stretched over a box."""

    function: object
    dim: int = 4
    lower: object = 0.0
    upper: object = 1.0
    seen: list = field(default_factory=list)
    x_opt = f_opt = None

    def __call__(self, X):
        self.seen.extend(X)
        return self.function((X - self.lower) / np.subtract(self.upper, self.lower))


def bowl(X):
    return ((X - np.resize(CENTRE, X.shape[1])) ** 2).sum(axis=1)


def ripples(X):
    return bowl(X) + 0.2 * np.sin(25 * X).sum(axis=1)


def features(kind, problem, seed=1, **options):
    probes = registry.build("feature_set", kind, options)
    return dict(zip(probes.names(), probes.probe(problem, seed).values, strict=True))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("per_dimension", [20, 30])
@pytest.mark.parametrize("dim", [1, 2, 3, 11, 40])
def test_evaluations_are_counted_and_stay_in_the_budget_and_the_box(kind, per_dimension, dim):
    probes = registry.build("feature_set", kind, {"per_dimension": per_dimension})
    problem = Counted(lambda X: ripples(X) - 9 * X[:, 0], dim, -3.0, 0.1)
    found = probes.probe(problem, 0)
    assert found.evaluations == len(problem.seen) <= probes.most_evaluations(dim) <= 30 * dim
    assert np.min(problem.seen) >= -3 and np.max(problem.seen) <= 0.1
    assert len(found.values) == len(set(probes.names())) and np.isfinite(found.values).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_alone_decides(kind):
    first = features(kind, Counted(ripples))
    assert first == features(kind, Counted(ripples)) != features(kind, Counted(ripples), seed=2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("factor", [2.0**-80, 2.0**60])
def test_exact_changes_of_unit_move_nothing(kind, factor):
    scaled = Counted(lambda X: factor * ripples(X), upper=2.0 ** np.array([-30, 0, 7, 40]))
    assert features(kind, scaled) == pytest.approx(features(kind, Counted(ripples)), abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_any_change_of_unit_or_origin_moves_little(kind):
    moved = Counted(lambda X: 3.7e5 * (ripples(X) + 2), lower=-0.3, upper=np.array([1, 7, 9e3, 2]))
    ours, plain = features(kind, moved), features(kind, Counted(ripples))
    assert np.median([abs(ours[name] - plain[name]) for name in plain]) < 1e-3


@pytest.mark.parametrize(
    ("function", "order"),
    [
        (bowl, 2),
        (lambda X: abs(X - CENTRE).sum(axis=1), 1),
        (lambda X: np.sin(1e12 * X).sum(axis=1), 0),
    ],
    ids=["smooth", "kink", "noise"],
)
def test_the_order_of_second_differences_tells_kinks_and_noise(function, order):
    f, rng = RecordedProblem(Counted(function)), np.random.default_rng(0)
    found = second_differences(f, CENTRE, function(CENTRE[None])[0], 1.0, 9, rng)
    assert found["order_2_4"] == pytest.approx(order, abs=1e-6 if order else 0.3)


def test_plateaus_bounds_and_rival_minima_show():
    plain = features("probe", Counted(bowl))
    assert plain["probe_differences.flat"] == plain["probe_descent.on_bounds"] == 0
    assert plain["probe_agreement.barrier"] == -12 and plain["probe_line.turns"] == 0
    assert plain["probe_differences.order_2_4"] == pytest.approx(2, abs=1e-3)
    steps = features("probe", Counted(lambda X: bowl(np.round(8 * X) / 8)))
    assert steps["probe_differences.flat"] >= 0.5
    edge = features("probe", Counted(lambda X: bowl(X) + 5 * X[:, 0]))
    assert edge["probe_descent.on_bounds"] == 0.25
    rivals = [features("probe", Counted(ripples), seed) for seed in range(7)]
    assert np.median([found["probe_agreement.barrier"] for found in rivals]) > -2
    assert np.median([found["probe_line.turns"] for found in rivals]) > 0.2


def test_a_trajectory_contracts_on_a_bowl_unless_the_search_is_random():
    def contraction(**options):
        found = features("trajectory", Counted(bowl), per_dimension=100, **options)
        return found["trajectory.x_spread_early"] - found["trajectory.x_spread_late"]

    assert contraction() > 1 > 0.1 > abs(contraction(algorithm="random_search"))


@pytest.mark.parametrize("kind", KINDS)
def test_constant_and_failing_functions(kind):
    probes = registry.build("feature_set", kind)
    assert np.isfinite(probes.probe(Counted(lambda X: np.ones(len(X))), 0).values).all()
    for failure in (np.nan, np.inf):
        found = probes.probe(Counted(lambda X, y=failure: np.full(len(X), y)), 0)
        values = dict(zip(probes.names(), found.values, strict=True))
        assert set(found.reasons) == {name for name in values if np.isnan(values[name])} != set()
        assert {values[name] for name in values if name.endswith("failed")} == {1}


@pytest.mark.parametrize("kind", KINDS)
def test_fixed_variables_cost_nothing(kind):
    problem = Counted(bowl, 3, np.array([0, 5, 0]), np.array([1, 5, 1]))
    problem.function = lambda X: bowl(X[:, ::2])
    with np.errstate(invalid="ignore"):
        assert features(kind, problem) == features(kind, Counted(bowl, 2))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("probe", {"per_dimension": 31}, "per_dimension"),
        ("trajectory", {"algorithm": "bipop"}, "bipop_cmaes"),
        ("trajectory", {"options": {"sigmaa": 1}}, "Did you mean 'sigma'"),
    ],
)
def test_wrong_options_are_refused(kind, options, message):
    with pytest.raises(InputError, match=message):
        registry.build("feature_set", kind, options)
