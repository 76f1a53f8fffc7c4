from dataclasses import replace

import numpy as np
import pytest

from affela_assets.core.errors import InputError
from affela_assets.selection.choice import class_folds
from affela_assets.selection.splits import parents
from affela_assets_tests.analysis.made_up import MadeUp
from affela_assets_tests.analysis.synthetic import affine_specs, anonymous_specs

SELECTION = {
    "selectors": {"knn": {"k": 5}, "pairwise_linear": {}},
    "splits": {"unseen_class": {"train_instances": [1], "test_instances": [2]}},
    "choice": {"folds": 2},
    "ranking": {"resamples": 100},
}


def test_no_inner_fold_trains_on_a_class_that_it_tests():
    specs = affine_specs(8, 1, (0, 0.5, 1), same=True)
    tested = []
    for fold in class_folds(specs, 3, 40, 0):
        held = {f for row in fold.test for f in parents(specs[row])}
        named = {f for row in fold.train for f in (specs[row].function_1, specs[row].function_2)}
        assert not held & named and len(fold.train) == 40
        tested += held
    assert sorted(tested) == list(range(1, 9))


def test_chosen_repeats_the_predictions_of_each_folds_winner(tmp_path):
    study = MadeUp(tmp_path)
    study.run(selection=SELECTION, figures=True)
    assert study.sql("SELECT feature_set, count(*) FROM selector_choices GROUP BY ALL") == [
        ("good", 6)
    ]
    assert study.sql("SELECT fold, loss FROM selector_choices ORDER BY 1") == study.sql(
        "SELECT fold, min(loss) FROM inner_scores GROUP BY 1 ORDER BY 1"
    )
    rows = "SELECT problem_id, predicted FROM selector_predictions {} ORDER BY 1"
    winners = study.sql(rows.format("JOIN selector_choices USING (selector, feature_set, fold)"))
    assert study.sql(rows.format("WHERE selector = 'chosen'")) == winners and len(winners) == 90
    for table in ("selector_evaluations", "selector_ranking"):
        assert study.sql(f"FROM {table} WHERE selector = 'chosen'")


def test_the_held_out_class_has_no_say_in_its_choice(tmp_path):
    plain, spoilt = MadeUp(tmp_path / "plain"), MadeUp(tmp_path / "spoilt")
    held = np.array([1 in (s.function_1, s.function_2) for s in spoilt.pipeline().layout.specs()])[
        :, None
    ]
    task = spoilt.task
    spoilt.task = replace(
        task,
        features=np.where(held, -task.features, task.features),
        losses=np.where(held, 1 - task.losses, task.losses),
    )
    for study in (plain, spoilt):
        study.run(selection=SELECTION)
    query = "FROM inner_scores WHERE fold = ? ORDER BY ALL"
    assert plain.sql(query, "1") == spoilt.sql(query, "1")
    assert plain.sql(query, "2") != spoilt.sql(query, "2")


def test_a_choice_that_cannot_be_made_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match=r"selection\.choice.*use fewer folds"):
        MadeUp(tmp_path).pipeline(selection=SELECTION | {"choice": {"folds": 9}})
    with pytest.raises(InputError, match="needs a function_1"):
        MadeUp(tmp_path, {"own": anonymous_specs(30)}).pipeline(selection={"choice": {}})
