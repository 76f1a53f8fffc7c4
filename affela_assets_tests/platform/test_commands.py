import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from affela_assets.cli.progress import RunProgress
from affela_assets.core import registry
from affela_assets.defs.launch import Outcome
from affela_assets.engine.planning import plan
from affela_assets.studies import contracts
from affela_assets.warehouse.partitions import Key
from affela_assets_tests.platform.harness import FEATURES_ONLY, OWN, WHOLE

LIGHT = """
import sys
from affela_assets.cli import main
assert not {"numpy", "pydantic", "duckdb"} & set(sys.modules)
from affela_assets import affine, bbob, ela, load_encoder, optimize
assert not {"dagster", "torch"} & set(sys.modules)
"""
NEEDS = {"ioh": {"functions": [1, "Rosenbrock"]}, "ma_bbob": {"instances": [1, 2]}}
DIMENSIONS = {"cec2011": 6, "cec2022": 10, "gtop": 6, "bbob-mixint": 5}
# One needs two suites, one its own environment, and three take milliseconds an evaluation. All have
# tests of their own.
APART = {"across_suites", "pflacco", "nomad", "optuna", "pybads"}


class Greedy:
    def names(self):
        return ["rank"]

    def compute(self, batch):
        batch.Y[:] -= batch.Y.mean()
        return batch.Y[:, :1]


def test_help_and_the_python_api_load_nothing_heavy():
    assert subprocess.run([sys.executable, "-c", LIGHT]).returncode == 0


def test_sql_formats(done, affela):
    query = "SELECT count(*) AS n, '=1+1' AS text FROM tiny.problems"
    assert affela("sql", query, "--format", "csv").out == "n,text\n12,'=1+1\n"
    assert json.loads(affela("sql", query, "--format", "json").out) == [{"n": 12, "text": "=1+1"}]
    assert "12" in affela("sql", query).out


def test_sql_cannot_write(done, affela, tmp_path):
    before, target = done.folder.database.read_bytes(), tmp_path / "out.csv"
    for query in ("DROP TABLE tiny.runs", f"COPY tiny.runs TO '{target}'", "SELEKT", ""):
        assert affela("sql", query, code=1).err.startswith("error: ")
    assert done.folder.database.read_bytes() == before and not target.exists()


def test_what_is_not_there_is_explained(lab, affela):
    assert "affela run demo" in affela("sql", "SELECT 1", code=1).err
    assert "Did you mean 'demo'" in affela("run", "demmo", code=1).err
    assert "no study file" in affela("plan", "lost.yaml", code=1).err
    assert "no results" in affela("export", "tiny", code=1).err


def test_a_plan_counts_partitions_and_foresees_disk_without_writing(lab):
    large = WHOLE | {
        "problems": {"bbob": {"instances": [1, 2, 3, 4, 5, 6, 7, 8]}},
        "problems_per_partition": 96,
        "samples": {"points": 300},
        "selection": {"selectors": {"knn": {"forward_selection": {}}}, "ranking": {}},
    }
    lab.write(large)
    before = {line.asset: line for line in plan(lab.open())}
    assert not lab.folder.partitions.exists()
    timed = ("samples", "runs_bold", "selection_paths", "selector_predictions", "selector_ranking")
    assert all(before[asset].done == 0 and before[asset].left.seconds > 0 for asset in timed)
    assert before["figures"].left is None

    lab.finish({key: large[key] for key in FEATURES_ONLY})
    lab.write(large)
    after = {line.asset: line for line in plan(lab.open())}
    assert (after["samples"].done, after["samples"].left, after["runs_bold"].done) == (2, (0, 0), 0)
    assert before["samples"].left.size == pytest.approx(after["samples"].spent.size, rel=0.3)


def test_the_time_left_takes_one_algorithm_to_be_like_another():
    pending = [Key(asset, part) for asset in ("problems", "runs_ga", "runs_de") for part in "ab"]
    progress = RunProgress(pending, workers=1)
    for key, seconds in zip(pending, (1, 1, 600), strict=False):
        progress.finished(key, Outcome(seconds))
    assert progress.bar.tasks[0].description.startswith("about 30 min left")


def test_one_long_training_does_not_set_the_time_left_of_other_assets():
    pending = [Key("model_own", "all")]
    pending += [Key(asset, str(part)) for asset in ("problems", "samples") for part in range(99)]
    progress = RunProgress(pending, workers=1)
    for key, seconds in zip(pending, (1200, *[0] * 99), strict=False):
        progress.finished(key, Outcome(seconds))
    assert re.match(r"about 2\d min left", progress.bar.tasks[0].description)


def test_progress_names_the_partition_that_has_run_longest():
    quick, stuck = Key("runs_ga", "a"), Key("runs_de", "b")
    progress = RunProgress([quick, stuck], workers=2)
    progress.running({quick: 3, stuck: 7200})
    assert "runs_de/b, for 2.0 h" in progress.bar.tasks[0].description


def test_the_plan_of_a_finished_study(done, affela):
    assert "tiny is complete" in affela("plan", "tiny").out


@pytest.mark.parametrize(
    ("role", "kind"),
    [
        (role, kind)
        for role in ("suite", "feature_set", "optimizer", "selector", "split")
        for kind in registry.built_in(role)
        if kind not in APART
    ],
)
def test_every_built_in_keeps_its_contract(role, kind):
    kept = contracts.check(role, kind, NEEDS.get(kind, {}), DIMENSIONS.get(kind, 3))
    assert len(kept) >= 4 and all(kept.values()), kept


def test_check_shows_what_a_component_breaks(affela):
    out = affela("check", f"{__name__}:Greedy", code=1).out
    failed = [line.split(maxsplit=1)[1].strip() for line in out.splitlines() if "FAILED" in line]
    assert "leaves its input as it was" in failed
    assert "no component" in affela("check", "pathlib:Path", code=1).err


def test_a_component_is_found_by_its_entry_point(lab, tmp_path, monkeypatch):
    (info := tmp_path / "theirs-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[affela.feature_set]\ntheirs = {OWN}:Moments\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert lab.finish(FEATURES_ONLY | {"features": ["theirs"]})["features_theirs"] == 2


def test_a_refused_export_leaves_the_earlier_one(done, affela):
    directory = Path(affela("export", "tiny", "--format", "selectors").out.strip())
    [file] = directory.iterdir()
    content = file.read_bytes()
    refused = affela("export", "tiny", "--format", "selectors", "--selector", "kn", code=1)
    assert "Did you mean 'knn'" in refused.err and file.read_bytes() == content
    (directory / "gone.parquet").touch()
    affela("export", "tiny", "--format", "selectors")
    assert list(directory.parent.rglob("*")) == [directory, file]
