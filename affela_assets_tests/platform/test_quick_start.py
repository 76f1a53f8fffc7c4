"""The short cuts of `affela run` and `affela plan` change nothing but the wait."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import dagster as dg

from affela_assets.defs.connections import keep_open
from affela_assets.defs.instance import open_instance
from affela_assets.defs.launch import launch
from affela_assets.defs.settled import is_settled
from affela_assets_tests.platform.harness import FEATURES_ONLY, Lab

WITHOUT_DAGSTER = """
import sys
from affela_assets.cli.main import app
app(["run", "tiny"], standalone_mode=False)
assert "dagster" not in sys.modules
"""
SAMPLES = dg.AssetKey(["tiny", "samples"])


def test_a_repeat_needs_no_dagster_until_the_study_or_its_record_changes(tmp_path):
    lab = Lab(tmp_path, FEATURES_ONLY)
    shown = lab.run("--workers", 1)[0]
    command = sys.executable, "-c", WITHOUT_DAGSTER
    assert subprocess.check_output(command, env=lab.environment(), text=True) == shown

    lab.write(FEATURES_ONLY | {"question": "Other words?"})
    assert not is_settled(lab.open())
    lab.write(FEATURES_ONLY)
    assert is_settled(lab.open())
    with open_instance(lab.folder) as instance:
        recorded = instance.get_materialized_partitions(SAMPLES)
        instance.wipe_assets([SAMPLES])
        assert "computed 0 partitions" in lab.run()[1]
        assert instance.get_materialized_partitions(SAMPLES) == recorded != set()

    pipeline = lab.open()
    pipeline.store.path(*next(iter(pipeline.fingerprints.items())), "json").unlink()
    assert not is_settled(lab.open())


def test_open_connections_write_what_dagsters_own_do(tmp_path):
    def record(name, prepare):
        lab = Lab(tmp_path / name, FEATURES_ONLY)
        pipeline = lab.open()
        prepare(writer := open_instance(lab.folder))
        assert not any(launch(pipeline, writer, key).error for key in list(pipeline.jobs)[:3])
        with open_instance(lab.folder) as reader:
            runs = reader.get_runs()
            events = [[e.dagster_event_type for e in reader.all_logs(r.run_id)] for r in runs]
            path = reader.event_log_storage.path_for_shard(runs[0].run_id)
        with closing(sqlite3.connect(path)) as log:
            queries = "SELECT sql FROM sqlite_master", "SELECT * FROM alembic_version"
            layout = [set(log.execute(query)) for query in (*queries, "PRAGMA journal_mode")]
        return [run.status for run in runs], events, layout

    assert record("open", keep_open) == record("plain", lambda instance: None)


def test_a_plan_for_an_extension_first_gives_the_pace_of_the_shipped_run(tmp_path):
    lab = Lab(tmp_path, {"extends": "learned_vs_classical", "algorithms": {"cmaes": {}}})
    with lab.start("plan", "tiny") as plan:
        count, pace = plan.stderr.readline(), plan.stderr.readline()
    assert "partitions to compute" in count
    assert "about 4.1 h on one core" in pace and "runs_cmaes" in pace
