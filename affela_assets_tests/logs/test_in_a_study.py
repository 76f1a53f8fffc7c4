"""Logs as a study's problems and runs, and a study's runs as logs."""

import json
from pathlib import Path

import ioh
import numpy as np
import pytest

from affela_assets.core.errors import InputError
from affela_assets.exports import iohprofiler as export
from affela_assets.formats import iohprofiler
from affela_assets.formats.logs import LoggedProblem, LoggedRun
from affela_assets.measures.anytime import COCO_TARGETS
from affela_assets_tests.logs.fresh import with_coco, with_ioh
from affela_assets_tests.logs.test_readers import written
from affela_assets_tests.measures.components import finished
from affela_assets_tests.platform.harness import OWN, WHOLE, WITH_RUNS, Lab

FUNCTIONS = 1, 8, 15


def first_hits(values, targets=COCO_TARGETS):
    return [int(np.argmax(values <= t)) + 1 if values.min() <= t else None for t in targets]


def hits(lab, where):
    query = f"SELECT list(evaluations ORDER BY target DESC) FROM hitting_times WHERE {where}"
    return [row for (row,) in lab.sql(f"{query} GROUP BY problem_id, seed ORDER BY min(seed)")]


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """A folder of two algorithms with unequal runs and budgets, and the values that each saw."""
    root = tmp_path_factory.mktemp("logs")
    seen = {
        name: with_ioh(root, name, [ioh.get_problem(f, 2, 2) for f in FUNCTIONS], **settings)
        for name, settings in {
            "long": {"runs": 3, "evaluations": 300},
            "short": {"runs": 2, "evaluations": 100, "shrink": 0.7},
        }.items()
    }
    return str(root), seen


@pytest.fixture(scope="module")
def alone(logged, tmp_path_factory):
    return finished(Lab(tmp_path_factory.mktemp("alone"), {"tables": {"iohprofiler": logged[0]}}))


def test_whole_traces_count_and_the_shortest_budget_compares(alone, logged):
    _, seen = logged
    assert hits(alone, "algorithm = 'long' AND problem_id = 'f1_i2_d2'") == [
        first_hits(run) for run in seen["long"][:3]
    ]
    assert alone.sql("SELECT DISTINCT algorithm, runs FROM ert ORDER BY 1") == [
        ("long", 3),
        ("short", 2),
    ]
    assert alone.sql("SELECT DISTINCT budget FROM standings") == [("100",)]
    [(mean,)] = alone.sql(
        "SELECT mean_best FROM performance WHERE algorithm = 'long' AND problem_id = 'f15_i2_d2'"
    )
    assert mean == pytest.approx(np.mean([run[:100].min() for run in seen["long"][6:]]))
    assert alone.sql("SELECT count(x), count(*) FROM best_points") == [(15, 15)]


def test_logged_bbob_gets_features_selectors_and_other_algorithms(logged, tmp_path):
    keys = {key: WHOLE[key] for key in ("samples", "features", "algorithms", "selection")}
    keys |= {"tables": {"iohprofiler": logged[0]}, "runs": {"evaluations": 50, "targets": [1, 0.1]}}
    lab = finished(Lab(tmp_path, keys))
    assert lab.sql("SELECT f_opt FROM problems ORDER BY function_1") == [
        (ioh.get_problem(f, 2, 2).optimum.y,) for f in FUNCTIONS
    ]
    assert lab.sql("SELECT count(DISTINCT algorithm), count(*) FROM performance") == [(4, 12)]
    assert lab.sql("SELECT count(*) FROM selector_predictions WHERE selector = 'knn'") == [(3,)]
    assert hits(lab, "algorithm = 'long' AND problem_id = 'f8_i2_d2'") == [
        first_hits(run[:50], [1, 0.1]) for run in logged[1]["long"][3:6]
    ]


def test_coco_logs_join_the_problems_that_the_study_lists(tmp_path):
    seen = with_coco(tmp_path, "mine")
    tables = {"coco": {"folder": str(tmp_path / "exdata"), "name": "theirs"}}
    keys = {"dimensions": [3], "problems": {"b": {"kind": "bbob", "functions": [8, 9]}}}
    with pytest.warns(match="1 of 2 problems are in every log: theirs lacks 1, such as f9_i1_d3"):
        lab = finished(Lab(tmp_path / "data", keys | {"tables": tables}))
    assert hits(lab, "algorithm = 'theirs'") == [first_hits(seen[8, 1, 3])]
    with pytest.raises(InputError, match="theirs lacks 1"):
        Lab(tmp_path, keys | {"tables": tables | {"unmatched": "refuse"}}).open()


def test_a_maximised_function_is_measured_from_the_best_value_known(tmp_path):
    def hill(x):
        return 3 - np.square(x).sum()

    problem = ioh.wrap_problem(
        hill, "peak", dimension=2, optimization_type=ioh.OptimizationType.MAX
    )
    seen = {
        name: with_ioh(tmp_path, name, [problem], runs=1, evaluations=60, shrink=shrink)[0]
        for name, shrink in (("good", 0.8), ("poor", 1))
    }
    keys = {"tables": {"iohprofiler": [str(tmp_path / name) for name in seen]}}
    lab = finished(Lab(tmp_path / "data", keys))
    assert seen["good"].max() > seen["poor"].max()
    assert hits(lab, "algorithm = 'poor'") == [first_hits(seen["good"].max() - seen["poor"])]
    assert lab.sql("SELECT algorithm FROM performance WHERE mean_rank = 1") == [("good",)]
    with pytest.raises(InputError, match=r"algorithms: affela can evaluate.*'logged'"):
        Lab(tmp_path, keys | {"algorithms": ["de"]}).open()


def test_bbob_and_a_function_of_ones_own_have_the_checks_that_dagster_is_told_of(tmp_path):
    own = ioh.wrap_problem(lambda x: np.abs(x).sum(), "mine", dimension=2)
    with_ioh(tmp_path, "sampler", [ioh.get_problem(1, 1, 2), own], runs=1, evaluations=20)
    lab = finished(Lab(tmp_path / "data", {"tables": {"iohprofiler": str(tmp_path / "sampler")}}))
    for stage in lab.open().stages.values():
        assert len({tuple(check.name for check in job.checks()) for job in stage.jobs}) == 1
    assert lab.sql("SELECT suite FROM problems ORDER BY 1") == [("bbob",), ("logged",)]


def test_a_function_may_have_a_name_for_its_id(tmp_path):
    files = {
        "IOHprofiler_fwing.info": "funcId = wing, DIM = 3, algId = 'mine'\n%\nwing.dat, 1:5|2.0\n",
        "wing.dat": '"function evaluation" "current f(x)" "best-so-far f(x)"\n1 4 4\n5 2 2\n',
    }
    keys = {"tables": {"iohprofiler": str(written(tmp_path / "log", files))}}
    lab = finished(Lab(tmp_path / "data", keys))
    assert lab.sql("SELECT problem_id, family FROM problems") == [("logged_wing_i1_d3", "wing")]
    assert lab.sql("SELECT best FROM improvements") == [([4, 2],)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"algorithms": {"LONG": {"kind": "de"}}}, "'long' appears twice; give the log another"),
        ({"runs": {"generations": 3}}, "logs count evaluations"),
        ({"dimensions": [7]}, "holds no runs at d = 7"),
        ({"dimensions": [2], "problems": ["bbob"]}, "0 of 24 problems are in every log"),
    ],
)
def test_what_cannot_work_is_refused(logged, tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        Lab(tmp_path, keys | {"tables": {"iohprofiler": logged[0]}}).open()


def test_a_budget_past_a_logs_end_is_warned_of(logged, tmp_path):
    with pytest.warns(match="the logs of short end at 100 evaluations"):
        Lab(tmp_path, {"tables": {"iohprofiler": logged[0]}, "runs": {"evaluations": 300}}).open()


def test_only_the_log_that_changed_is_read_again(tmp_path):
    def fingerprints(second_runs):
        root = tmp_path / str(second_runs)
        for name, runs in (("a", 1), ("b", second_runs)):
            with_ioh(root, name, [ioh.get_problem(1, 1, 2)], runs=runs, evaluations=20)
        return Lab(tmp_path, {"tables": {"iohprofiler": str(root)}}).open().fingerprints

    before, after = fingerprints(1), fingerprints(2)
    changed = {key.asset for key in after if after[key] != before[key]}
    assert changed >= {"runs_b", "hitting_times", "portfolio"} and "runs_a" not in changed


def test_an_export_keeps_numbers_and_whole_traces_and_reads_back(alone, tmp_path):
    export.write(alone.open(), tmp_path)
    indexes = [json.loads(path.read_text()) for path in Path(tmp_path, "long").glob("*.json")]
    assert {(index["suite"], index["function_id"]) for index in indexes} == {
        ("bbob", function) for function in FUNCTIONS
    }
    assert all(tuple(map(int, index["version"].split("."))) >= (0, 3, 3) for index in indexes)
    again = finished(Lab(tmp_path / "data", {"tables": {"iohprofiler": str(tmp_path)}}))
    for table in ("runs", "improvements", "best_points"):
        assert again.sql(f"FROM {table} ORDER BY ALL") == alone.sql(f"FROM {table} ORDER BY ALL")


def test_an_export_keeps_instance_0_apart_from_instance_1(tmp_path):
    problems = [LoggedProblem("mine", 1, "f1", instance, 2, False) for instance in (0, 1)]
    runs = [LoggedRun("a", p, np.array([1, 5]), np.array([3.0, 2.0]), 10) for p in problems]
    (tmp_path / "logs").mkdir()
    iohprofiler.write(tmp_path / "logs", runs, "")
    lab = Lab(tmp_path / "data", {"tables": {"iohprofiler": str(tmp_path / "logs")}})
    export.write(lab.compute(), tmp_path)
    assert [run.problem for run in iohprofiler.read(tmp_path / "a")] == problems


def test_no_other_function_is_exported_under_a_number_or_the_name_of_bbobs(tmp_path):
    problems = {
        "bbob": {"kind": f"{OWN}:Bowls", "count": 2},
        "real": {"kind": "bbob", "functions": [2, 15]},
    }
    export.write(Lab(tmp_path / "data", WITH_RUNS | {"problems": problems}).compute(), tmp_path)
    found = {run.problem for run in iohprofiler.read(tmp_path / "bold")}
    assert {(p.suite, p.name, p.function) for p in found} == {
        *(("bbob", "f2", 2), ("bbob", "f15", 15)),
        *(("not_bbob", "f1", 1), ("not_bbob", "f2", 3)),
    }
