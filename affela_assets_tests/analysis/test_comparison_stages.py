import numpy as np
import pytest
from scipy.stats import spearmanr

from affela_assets.assets.comparison import concept
from affela_assets.core.errors import InputError
from affela_assets_tests.analysis.made_up import ODD, MadeUp

OVERLAPPING = {
    "x": {"sets": ["good"], "columns": ["a.*", "b.2"]},
    "y": {"sets": ["good"], "columns": ["b.*"]},
}


def test_every_pair_of_features_is_correlated(tmp_path):
    study = MadeUp(tmp_path)
    study.run(comparison=None)
    rows = study.sql("SELECT spearman FROM feature_correlations WHERE set_1 = ?", ODD)
    assert np.reshape(rows, (2, 6)) == pytest.approx(spearmanr(study.task.features)[0][6:, :6])
    assert study.sql("SELECT count(ratio) FROM signal_to_noise") == [(8,)]


def test_only_a_shared_feature_is_predictable_however_the_work_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(concept, "_WORK_A_PARTITION", 1000)
    study = MadeUp(tmp_path)
    computed = study.run(comparison={"feature_sets": OVERLAPPING, "prediction": {}})
    assert computed["feature_predictability"] == 4
    errors = study.sql("SELECT target, nrmse FROM feature_predictability")
    assert len(errors) == 6
    assert all(error < 0.4 if target == "b.2" else error > 0.9 for target, error in errors)
    kept = study.sql("SELECT feature FROM feature_importances WHERE target = 'b.2' AND rank = 1")
    assert kept == [("b.2",)] * 2


def test_prediction_needs_two_sets(tmp_path):
    with pytest.raises(InputError, match=r"comparison\.prediction: needs two feature sets"):
        MadeUp(tmp_path).pipeline(comparison={"feature_sets": ["good"], "prediction": {}})


def test_only_the_named_pairs_are_compared(tmp_path):
    sets = OVERLAPPING | {"z": {"sets": ["good"], "columns": ["a.*"]}, "unused": OVERLAPPING["y"]}
    study = MadeUp(tmp_path)
    study.run(comparison={"feature_sets": sets, "prediction": {}, "pairs": {"y": ["x", "z"]}})
    predicted = study.sql("SELECT DISTINCT source_set, target_set FROM feature_predictability")
    assert sorted(predicted) == [("y", "x"), ("y", "z")]
    related = study.sql("SELECT DISTINCT set_1, set_2 FROM feature_correlations")
    assert sorted(related) == [("x", "y"), ("y", "z")]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({"x": ["w"]}, "unknown feature set 'w'"),
        ({"x": ["x"]}, "with itself"),
        ({}, "at least one"),
    ],
)
def test_pairs_that_cannot_be_compared_are_refused(tmp_path, pairs, message):
    with pytest.raises(InputError, match=rf"comparison\.pairs: .*{message}"):
        MadeUp(tmp_path).pipeline(comparison={"feature_sets": OVERLAPPING, "pairs": pairs})
