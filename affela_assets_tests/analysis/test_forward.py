import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from affela_assets.analysis.forward import forward_selection
from affela_assets.analysis.racing import heats
from affela_assets.analysis.selectors.estimator import as_selector
from affela_assets.analysis.selectors.forest import Forest
from affela_assets.analysis.splits import LeaveFunctionOut, RandomFolds
from affela_assets_tests.analysis.synthetic import affine_specs, planted_task


def test_the_race_ends_where_the_exhaustive_scikit_learn_search_does():
    task = planted_task(n=300, k=24)
    folds = RandomFolds(3).folds(task.problems, 0)
    quick = list(forward_selection(Forest(50), task, folds, 0, "quick", 2, 5))
    peer = as_selector(RandomForestRegressor(10))
    exhaustive = list(forward_selection(peer, task, folds, 0, "exhaustive", 2, 5))
    assert {step.column for step in quick} == {step.column for step in exhaustive} == {2, 5}
    assert quick[-1].loss == pytest.approx(exhaustive[-1].loss, abs=0.01)


@pytest.mark.parametrize("split", [RandomFolds(2), RandomFolds(10), LeaveFunctionOut()])
def test_a_heat_never_trains_on_what_it_tests(split):
    for heat in heats(Forest(250), split.folds(affine_specs(), 0)):
        for fold in heat.folds:
            assert len(fold.train) and not np.intersect1d(fold.train, fold.test).size
