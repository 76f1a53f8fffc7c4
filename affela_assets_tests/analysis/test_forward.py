import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from affela_assets.selection.forward import forward_selection
from affela_assets.selection.neighbor_search import losses_with_each
from affela_assets.selection.racing import heats
from affela_assets.selection.selectors.estimator import as_selector
from affela_assets.selection.selectors.forest import Forest
from affela_assets.selection.selectors.knn import NearestNeighbors
from affela_assets.selection.splits import LeaveFunctionOut, RandomFolds
from affela_assets.selection.validation import cross_loss
from affela_assets_tests.analysis.synthetic import affine_specs, planted_task


def test_the_race_ends_where_the_exhaustive_scikit_learn_search_does():
    task = planted_task(n=300, k=24)
    folds = RandomFolds(3).folds(task.problems, 0)
    peer = as_selector(RandomForestRegressor(10))
    exhaustive = list(forward_selection(peer, task, folds, 0, "exhaustive", 2, 5))
    for search in ("quick", "light"):
        path = list(forward_selection(Forest(50), task, folds, 0, search, 2, 5))
        assert {step.column for step in path} == {step.column for step in exhaustive} == {2, 5}
        assert path[-1].loss == pytest.approx(exhaustive[-1].loss, abs=0.01)


@pytest.mark.parametrize(("n", "k"), [(300, 15), (300, 1), (9, 15)])
@pytest.mark.parametrize("chosen", [[], [3], [0, 2, 7]])
def test_neighbours_score_all_candidates_as_they_do_each_alone(n, k, chosen):
    task = planted_task(n=n, k=20)
    task.features[:, 3] **= 8
    task.features[0, 4], task.features[1, 6] = np.nan, 1e6
    folds, others = RandomFolds(3).folds(task.problems, 0), sorted({*range(20)} - {*chosen})
    alone = [cross_loss(NearestNeighbors(k), task.columns([*chosen, c]), folds, 0) for c in others]
    assert losses_with_each(k, task, folds, chosen, others) == pytest.approx(alone)


def test_the_light_search_for_neighbours_is_the_exhaustive_one():
    task = planted_task(n=200, k=12)
    folds = RandomFolds(3).folds(task.problems, 0)
    light, exhaustive = (
        list(forward_selection(NearestNeighbors(), task, folds, 0, search, 4, 5))
        for search in ("light", "exhaustive")
    )
    assert light == exhaustive


@pytest.mark.parametrize("split", [RandomFolds(2), RandomFolds(10), LeaveFunctionOut()])
def test_a_heat_never_trains_on_what_it_tests(split):
    for heat in heats(Forest(250), split.folds(affine_specs(), 0)):
        for fold in heat.folds:
            assert len(fold.train) and not np.intersect1d(fold.train, fold.test).size
