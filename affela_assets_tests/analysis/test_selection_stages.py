import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from affela_assets.assets.selection import concept
from affela_assets.assets.selection.jobs import evaluations
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.records import Fold, ProblemSpec
from affela_assets.engine.pipeline import ChecksFailed
from affela_assets_tests.analysis.made_up import ALGORITHMS, ODD, MadeUp
from affela_assets_tests.analysis.synthetic import affine_specs, anonymous_specs

HERE = __name__
KNN = {"selectors": ["knn"], "splits": {"random": {"k": 3}}, "feature_sets": ["good"]}
SCORE = "SELECT value FROM selector_evaluations WHERE selector = ? AND metric = ?"


class Leaky:
    def folds(self, problems, seed):
        return [Fold("all", np.arange(len(problems)), np.arange(3))]


class Astray:
    def folds(self, problems, seed):
        return [Fold("1", np.arange(3), np.array([len(problems)]))]


class Watchful:
    """Predicts nothing useful, notes what it is shown, and can be made to fail."""

    shown, fail_after = [], None

    def predict(self, train, losses, test, problems, seed):
        if len(self.shown) == self.fail_after:
            raise ZeroDivisionError("out of luck")
        self.shown.append((train.shape[1], len(train) + len(test)))
        return np.tile(losses.mean(axis=0), (len(test), 1))


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(Watchful, "shown", [])
    return MadeUp(tmp_path)


def test_scores_are_those_of_a_cross_validation_done_by_hand(study):
    study.run(selection=KNN)
    X, Y = study.task.features[:, :6], study.task.losses
    knn, sbs = [], []
    for fold in "123":
        query = "SELECT problem_id FROM folds WHERE fold = ? AND role = ?"
        train, test = (
            [study.row[p] for (p,) in study.sql(query, fold, r)] for r in ("train", "test")
        )
        model = make_pipeline(MinMaxScaler(), KNeighborsRegressor(15)).fit(X[train], Y[train])
        knn += [*Y[test, model.predict(X[test]).argmin(axis=1)]]
        sbs += [*Y[test, Y[train].mean(axis=0).argmin()]]
    expected = {
        ("knn", "normalized_precision"): np.mean(knn),
        ("knn", "gap_closed"): 1 - np.mean(knn) / np.mean(sbs),
        ("sbs", "normalized_precision"): np.mean(sbs),
        ("sbs", "gap_closed"): 0,
        ("vbs", "normalized_precision"): 0,
        ("vbs", "gap_closed"): 1,
        ("vbs", "pre"): 0,
    }
    assert {key: study.sql(SCORE, *key)[0][0] for key in expected} == pytest.approx(expected)
    picks = study.sql("SELECT algorithm, problems FROM selector_picks WHERE selector = 'vbs'")
    assert dict(picks) == dict(zip(ALGORITHMS, np.bincount(Y.argmin(axis=1)), strict=True))


def test_an_addition_computes_only_its_own_rows(study):
    study.run(selection=KNN)
    assert not study.run(selection=KNN)
    one = {"selector_predictions": 1, "selector_evaluations": 1}
    assert study.run(selection=KNN | {"selectors": ["sklearn.linear_model:Ridge", "knn"]}) == one
    assert study.run(selection=KNN | {"feature_sets": [ODD, "good"]}) == one
    added = study.run(selection=KNN | {"splits": {"grouped": {}, "random": {"k": 3}}})
    assert added == {"folds": 1, "selector_predictions": 2, "selector_evaluations": 2}


def test_neither_shards_nor_pieces_change_a_result(study, tmp_path, monkeypatch):
    settings = KNN | {"selectors": {"forest": {"trees": 5}}}
    assert study.run(selection=settings)["selector_predictions"] == 2
    monkeypatch.setattr(concept, "_WORK_A_PARTITION", 1)
    other = MadeUp(tmp_path / "other", size=70)
    assert other.run(selection=settings)["selector_predictions"] == 4
    for table in ("selector_predictions", "selector_evaluations"):
        assert other.sql(f"FROM {table} ORDER BY ALL") == study.sql(f"FROM {table} ORDER BY ALL")


def test_problems_known_only_by_name_and_a_ranking(tmp_path):
    study = MadeUp(tmp_path, {"mine": anonymous_specs(120)})
    study.run(selection={"selectors": {"guarded": {"trees": 8}}, "ranking": {"resamples": 500}})
    ranks = study.sql("SELECT selector, feature_set, rank FROM selector_ranking ORDER BY rank")
    assert ranks[:2] == [("vbs", None, 1), ("guarded", "good", 2)]
    assert len(ranks) == 5


def test_the_unseen_class_is_scored_at_each_weight(study):
    split = {"unseen_class": {"train_instances": [1], "test_instances": [2]}}
    study.run(selection=KNN | {"splits": split, "target": "mean_rank"})
    rows = study.sql(
        "SELECT unseen_weight, problems, low < value AND value < high FROM selector_evaluations "
        "WHERE selector = 'knn' AND metric = 'pre' ORDER BY 1"
    )
    assert rows == [(0, 30, True), (0.5, 30, True), (0.75, 30, True)]
    assert max(study.sql(SCORE, "knn", "pre")) < min(study.sql(SCORE, "mean", "pre"))


def test_one_suite_to_another_beside_folds_of_one_suite(tmp_path):
    other = [ProblemSpec(f"p{i}", 3) for i in range(40)]
    study = MadeUp(tmp_path, {"a": affine_specs(4), "b": other})
    splits = {"across_suites": {"train": "a", "test": "b"}, "random": {"k": 2, "suites": ["b"]}}
    study.run(selection=KNN | {"splits": splits})
    assert study.sql(
        "SELECT split, role, suite, count(*) FROM folds JOIN problems USING (problem_id) "
        "GROUP BY ALL ORDER BY ALL"
    ) == [
        ("across_suites", "test", "b", 40),
        ("across_suites", "train", "a", 108),
        ("random", "test", "b", 40),
        ("random", "train", "b", 40),
    ]


def test_further_training_problems_count_as_if_each_fold_had_them(tmp_path):
    other = [ProblemSpec(f"p{i}", 3) for i in range(200)]
    study = MadeUp(tmp_path, {"a": affine_specs(4), "b": other})
    selectors = {"knn": {}, "more": {"kind": "knn", "also_train_on": ["b"]}}
    study.run(selection=KNN | {"selectors": selectors, "splits": {"random": {"suites": ["a"]}}})
    X, Y = study.task.features[:, :6], study.task.losses
    listed = "SELECT problem_id FROM folds WHERE fold = '1' AND role = ? ORDER BY 1"
    train, test = ([study.row[p] for (p,) in study.sql(listed, r)] for r in ("train", "test"))
    found = "SELECT predicted FROM selector_predictions WHERE fold = '1' AND selector = ?"
    for name, rows in (("knn", train), ("more", train + [study.row[p.problem_id] for p in other])):
        model = make_pipeline(MinMaxScaler(), KNeighborsRegressor(15)).fit(X[rows], Y[rows])
        predicted = np.array(study.sql(f"{found} ORDER BY problem_id", name))[:, 0]
        by_name = np.argsort(ALGORITHMS)
        assert predicted == pytest.approx(model.predict(X[test])[:, by_name])


@pytest.mark.parametrize("nested", [False, True])
def test_forward_selection_finds_the_planted_features(study, nested):
    search = {"max_features": 3, "nested": nested, "inner_folds": 3}
    both = {"both": {"sets": ["good", ODD], "columns": ["a.*", "b.2", "c[5]"]}}
    study.run(
        selection=KNN | {"selectors": {"knn": {"forward_selection": search}}, "feature_sets": both}
    )
    found = study.sql(
        "SELECT fold, list(feature ORDER BY feature) FROM selection_paths WHERE step < 3 "
        "GROUP BY ALL ORDER BY ALL"
    )
    assert found == [(fold, ["b.2", "c[5]"]) for fold in ("123" if nested else [None])]
    [(lowest,)] = study.sql("SELECT min(loss) FROM selection_paths")
    [(score,)] = study.sql(SCORE, "knn", "normalized_precision")
    # Only without nesting is the search's own best also the reported score.
    assert (score == pytest.approx(lowest)) != nested


def watched(**search):
    entry = {"kind": f"{HERE}:Watchful", "forward_selection": {"search": "exhaustive", **search}}
    return KNN | {"selectors": {"mine": entry}}


def test_a_nested_search_never_sees_the_outer_test_problems(study):
    study.run(selection=watched(max_features=1))
    assert [rows for _, rows in Watchful.shown] == [120] * (3 * 6 * 5) + [180] * 3


def test_a_failed_search_names_the_selector_and_resumes_at_its_step(study, monkeypatch):
    monkeypatch.setattr(Watchful, "fail_after", 6 * 3 + 2)
    with pytest.raises(AffelaError, match=r"selector 'mine' on 'good'.*out of luck"):
        study.run(selection=watched(nested=False, max_features=2))
    monkeypatch.setattr(Watchful, "fail_after", None)
    Watchful.shown.clear()
    study.run(selection=watched(nested=False, max_features=2))
    assert [width for width, _ in Watchful.shown] == [2] * (5 * 3) + [1] * 3
    assert study.sql("SELECT step, kept FROM selection_paths") == [(1, True), (2, False)]


def test_a_split_that_leaks_fails_its_check(study):
    with pytest.raises(ChecksFailed, match=r"no_test_problem_in_training \(3 test problems"):
        study.run(selection=KNN | {"splits": [f"{HERE}:Leaky"]})


@pytest.mark.parametrize("metric", ["ratio_interval", "gap_closed"])
def test_a_score_out_of_range_fails_its_check(study, monkeypatch, metric):
    monkeypatch.setattr(evaluations, metric, lambda *_: (1.5, 1, 2))
    with pytest.raises(ChecksFailed, match="scores_in_range"):
        study.run(selection=KNN)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"selector": ["knn"]}, "Did you mean 'selectors'"),
        ({"selectors": []}, "selection.selectors: name at least one"),
        ({"selectors": ["forrest"]}, "selection.selectors.forrest: .*Did you mean 'forest'"),
        ({"selectors": {"sbs": {"kind": "knn"}}}, "baseline"),
        ({"selectors": ["sklearn.svm:SVC"]}, "not a regressor"),
        ({"selectors": {"knn": {"k": 0}}}, "selection.selectors.knn: k: "),
        ({"selectors": {"knn": {"only": {"splits": ["grouped"]}}}}, "unknown split 'grouped'"),
        ({"selectors": {"knn": {"forward_selection": {"nest": True}}}}, "Did you mean 'nested'"),
        (
            {"selectors": {"knn": {"forward_selection": {"nested": True, "inner_folds": 99}}}},
            "inner_folds: 99 folds need",
        ),
        ({"selectors": {"knn": {"also_train_on": ["own"]}}}, "may test on those problems"),
        ({"selectors": {"knn": {"also_train_on": ["x"]}}}, "also_train_on: unknown suite 'x'"),
        ({"selectors": {"knn": {"also_train_on": ["own"], "forward_selection": {}}}}, "combine"),
        ({"feature_sets": ["god"]}, "selection.feature_sets.god: .*Did you mean 'good'"),
        ({"feature_sets": {"good": {"columns": ["d.*"]}}}, "unknown column"),
        ({"splits": {"grouped": {"k": 50}}}, "selection.splits.grouped: 50 folds need"),
        ({"splits": {"random": {"suites": ["bbob"]}}}, "unknown suite 'bbob'"),
        ({"splits": {"across_suites": {"train": "own", "test": "x"}}}, "unknown suite 'x'"),
        ({"splits": {"random": {"evaluations": 100}}}, "own runs"),
        ({"splits": [f"{HERE}:Astray"]}, "positions of problems"),
        ({"splits": [f"{HERE}:Watchful"]}, "is no Split"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(study, change, message):
    with pytest.raises(InputError, match=message):
        study.pipeline(selection=KNN | change)
