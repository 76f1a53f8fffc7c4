"""Best points, improvements and fixed variables, for compiled and hosted optimisers alike."""

from dataclasses import replace

import numpy as np
import pytest

from affela_assets import bbob, optimize
from affela_assets.core.errors import InputError
from affela_assets.core.records import Budget
from affela_assets.optimizers import ledger
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.hosted import RunFinished, host_runs
from affela_assets_tests.optimizers.helpers import ALGORITHMS, STEPWISE, Climber, Recorder

every = pytest.mark.parametrize("algorithm", [*ALGORITHMS, *STEPWISE, Climber])


def holed(X):
    return np.where(X[:, 0] > 1.2, np.nan, ((X - 1) ** 2).sum(axis=1))


@every
@pytest.mark.parametrize("budget", [Budget((7, 333), False, True), Budget((2, 9), True, True)])
def test_improvements_and_best_points_are_those_that_the_objective_saw(algorithm, budget):
    problem = Recorder(holed)
    problem.f_opt = 80.0
    traces = make_optimizer(algorithm, {}).run(problem, budget, [5, 6])
    found = traces.improvements
    for run, X in enumerate(np.split(problem.points, traces.evaluations[:1, -1])):
        y = np.nan_to_num(holed(X), nan=np.inf)
        [steps] = np.nonzero(y < np.minimum.accumulate(np.r_[np.inf, y[:-1]]))
        np.testing.assert_array_equal(found.evaluations[found.run == run], steps + 1)
        np.testing.assert_array_equal(found.best[found.run == run], y[steps] - 80)
        np.testing.assert_array_equal(traces.x[run], X[y.argmin()])


@every
def test_fixed_variables_stay_fixed(algorithm):
    problem = Recorder(lower=[0.1, -3, 7, -3], upper=[0.1, 3, 7, 3])
    result = optimize(problem, algorithm, evaluations=300)
    assert (problem.points[:, [0, 2]] == [0.1, 7]).all()
    assert problem.function(result.x) == result.best < -962

    whole = bbob(1, dim=3)
    compiled = replace(whole, lower=np.array([-5, 2.0, -5]), upper=np.array([5, 2.0, 5]))
    result = optimize(compiled, algorithm, evaluations=300, seeds=[0, 1])
    assert (result.x[:, 1] == 2).all()
    np.testing.assert_array_equal(whole(result.x) - whole.f_opt, result.best)


@every
def test_a_problem_with_nothing_free_takes_one_evaluation(algorithm):
    result = optimize(Recorder(lower=[1, 3], upper=[1, 3]), algorithm, evaluations=50)
    assert (result.x.tolist(), result.best[0], result.evaluations[0]) == ([[1, 3]], -996, 1)


@pytest.mark.parametrize("algorithm", ["de", Climber])
def test_too_many_improvements_are_refused_not_dropped(algorithm, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_IMPROVEMENTS", 3)
    with pytest.raises(InputError, match="improved more than 3 times"):
        make_optimizer(algorithm, {}).run(bbob(1), Budget((10**9,), improvements=True), [0])


@pytest.mark.parametrize("compiled", [True, False])
class TestOnePointAtATime:
    def problem(self, compiled):
        sphere = bbob(1, dim=2)
        return sphere if compiled else Recorder(sphere, sphere.lower, sphere.upper)

    def test_it_is_recorded_as_a_batch_is(self, compiled):
        problem, values = self.problem(compiled), []
        X = np.random.default_rng(0).uniform(-7, 7, (40, 2))
        one, batch = (
            host_runs("test", search, problem, problem, Budget((5, 30), improvements=True), [0])
            for search in (
                lambda host: values.extend(map(host.value, X)),
                lambda host: host.evaluate(X),
            )
        )
        np.testing.assert_array_equal(values, problem(X[:29].clip(-5, 5)))
        np.testing.assert_equal(vars(one.improvements), vars(batch.improvements))
        np.testing.assert_equal([one.best, one.x], [batch.best, batch.x])

    def test_generations_end_when_the_optimiser_says(self, compiled):
        def search(host):
            for size in (3, 4, 5):
                for _ in range(size):
                    host.value([0, 0])
                host.end_generation()

        problem = self.problem(compiled)
        traces = host_runs("test", search, problem, problem, Budget((1, 2), True), [0])
        assert traces.evaluations.tolist() == [[3, 7]]

    def test_nothing_is_evaluated_after_the_end(self, compiled):
        def search(host):
            for _ in range(3):
                with pytest.raises(RunFinished):
                    host.value([0, 0])

        problem = self.problem(compiled)
        assert host_runs("test", search, problem, problem, Budget((1,)), [0]).evaluations == 1

    @pytest.mark.parametrize(("point", "message"), [([0, np.nan], "NaN"), ([0], "shape")])
    def test_a_bad_point_is_refused(self, compiled, point, message):
        problem = self.problem(compiled)
        with pytest.raises(InputError, match=message):
            host_runs("test", lambda host: host.value(point), problem, problem, Budget((9,)), [0])
