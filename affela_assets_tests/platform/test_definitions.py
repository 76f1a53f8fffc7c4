"""The assets, jobs and schedules, as Dagster sees them."""

import dagster as dg
import duckdb
import pytest

from affela_assets.assembly.study import open_file
from affela_assets.core.errors import InputError
from affela_assets.defs import history, schedules
from affela_assets.defs.assets import stage_asset
from affela_assets.defs.instance import (
    FINGERPRINT_TAG,
    PROCESS_TAG,
    STUDY_TAG,
    WHOLE_STUDY_TAG,
    open_instance,
)
from affela_assets.defs.launch import launch
from affela_assets.defs.metadata import as_markdown_text
from affela_assets.defs.repository import all_definitions, study_definitions
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.publish import publish_waiting
from affela_assets_tests.platform.harness import FEATURES_ONLY, OWN, WHOLE

ONE_PARTITION = FEATURES_ONLY | {"problems_per_partition": 12}


@pytest.fixture
def instance(lab):
    with open_instance(lab.folder) as opened:
        yield opened


def load(lab):
    return study_definitions(lab.path, lab.folder).get_repository_def()


def wanted(repository, instance):
    """One tick, evaluated as the daemon does."""
    with dg.build_schedule_context(instance, repository_def=repository) as context:
        tick = repository.get_schedule_def("tiny_backfill").evaluate_tick(context)
    keys = [Key(r.asset_selection[0].path[1], r.partition_key) for r in tick.run_requests]
    return keys or tick.skip_message


def test_every_study_loads_beside_a_broken_one(lab):
    lab.path.with_name("broken.yaml").write_text("dimensons: [2]")
    repository = all_definitions(lab.folder).get_repository_def()
    repository.load_all_definitions()
    graph = repository.asset_graph
    assert "Did you mean" in graph.get(dg.AssetKey(["broken", "overview"])).description
    for study in ("tiny", "demo", "add_features", "learned_vs_classical", "group_generalization"):
        assert repository.has_schedule_def(f"{study}_backfill")
        assert repository.has_job(f"{study}_job")
    performance = graph.get(dg.AssetKey(["tiny", "performance"]))
    assert {key.path[1] for key in performance.parent_keys} == {
        "problems",
        "runs_bold",
        "runs_timid",
    }
    assert performance.description and performance.metadata["dagster/column_schema"]

    def described(*key):
        return graph.get(dg.AssetKey(key)).description

    assert described("demo", "overview").startswith("Start here. Can landscape features")
    assert "4 hours" in described("learned_vs_classical", "overview")
    assert "Seiler" in described("learned_vs_classical", "overview")
    assert described("demo", "runs_de").startswith("Differential evolution")
    assert "population = 20" in described("demo", "runs_de")
    assert not [node.key for node in graph.asset_nodes if "\\" in node.description]


def test_users_text_is_not_read_as_markup():
    assert as_markdown_text("deep_ela, `a_*`: 2 < 3 & [a]") == "deep_ela, `a_*`: 2 < 3 & [a]"
    escaped = as_markdown_text("![a](b) <b> *c* _d_ e|f &lt;")
    assert escaped == r"![a\](b) \<b> \*c* \_d_ e\|f \&lt;"


def test_checks_are_labelled_blocking_where_they_block(done):
    graph = load(done).asset_graph
    labels = {
        (key.asset_key.path[1], key.name, graph.get(key).blocking) for key in graph.asset_check_keys
    }
    stored = set(done.sql("SELECT asset, name, blocking FROM checks"))
    assert labels == stored | {("overview", "up_to_date", False)}
    assert {blocking for *_, blocking in stored} == {True, False}


def test_a_missing_input_says_what_to_materialize_first(lab, instance):
    pipeline = lab.open()
    asset = stage_asset(pipeline, pipeline.stages["features_moments"])
    result = dg.materialize(
        [asset], instance=instance, partition_key="bowls_d2_001", raise_on_error=False
    )
    [failure] = result.get_step_failure_events()
    error = failure.step_failure_data.error
    assert "Materialize tiny/problems and tiny/samples first" in error.message
    assert not (error.cause or error.context) and "engine" not in "".join(error.stack)


def test_an_edit_withdraws_only_the_outdated_partitions_and_undoing_it_restores_them(
    done, instance
):
    def shown(keys):
        done.write(keys)
        history.reconcile(done.open(), instance)
        return instance.get_materialized_partitions(dg.AssetKey(["tiny", "selector_evaluations"]))

    assert len(whole := shown(WHOLE)) == 2
    assert shown(WHOLE | {"selection": WHOLE["selection"] | {"selectors": {"knn": {"k": 3}}}}) == {
        "d2__random"
    }
    assert shown(WHOLE) == whole
    assert not shown(FEATURES_ONLY)


def test_the_checks_of_a_stored_partition_show_again_after_each_cancelled_run(done, instance):
    pipeline, key = done.open(), Key("features_moments", "bowls_d2_001")
    asset = stage_asset(pipeline, pipeline.stages[key.asset])
    job = dg.Definitions([asset], jobs=[dg.define_asset_job("one")]).resolve_job_def("one")

    def shown():
        rows = instance.event_log_storage.get_asset_check_partition_info(list(asset.check_keys))
        return {(row.latest_execution_status.name, row.is_current) for row in rows}

    history.reconcile(pipeline, instance)
    for _ in range(2):
        run = instance.create_run_for_job(job, tags={"dagster/partition": key.partition})
        instance.report_run_canceled(run)
        assert "PLANNED" in dict(shown())
        history.reconcile(pipeline, instance)
        assert shown() == {("SUCCEEDED", True)}


def test_the_queue_stays_shallow_and_skips_what_others_have_launched(lab, instance, monkeypatch):
    def queue(asset, partition, **tags):
        selection = frozenset([dg.AssetKey(["tiny", asset])])
        tags = {"dagster/partition": partition} | tags
        instance.add_run(dg.DagsterRun("other", asset_selection=selection, tags=tags))

    monkeypatch.setattr(schedules, "available_cores", lambda: 1)
    lab.write(FEATURES_ONLY | {"problems_per_partition": 1})
    assert len(wanted(loaded := load(lab), instance)) == schedules.RUNS_A_CORE
    queue("problems", "bowls_d2_000")
    assert [key.partition for key in wanted(loaded, instance)] == ["bowls_d2_001", "bowls_d2_002"]
    queue("problems", "bowls_d2_005", **{STUDY_TAG: "tiny", WHOLE_STUDY_TAG: "true"})
    assert "`affela run`" in wanted(loaded, instance)


def test_a_materialization_shows_its_rows_and_checks_and_reaches_sql(lab, instance):
    pipeline = lab.open()
    asset = stage_asset(pipeline, pipeline.stages["problems"])
    result = dg.materialize([asset], instance=instance, partition_key="bowls_d2_001")
    [event] = result.get_asset_materialization_events()
    metadata = event.materialization.metadata
    assert metadata["dagster/partition_row_count"].value == 6
    assert "bowl7" in metadata["preview"].value
    assert [check.passed for check in result.get_asset_check_evaluations()] == [True] * 3
    assert lab.sql("SELECT rows, dagster_run FROM lineage") == [(6, result.run_id)]


def test_a_materialization_says_that_its_tables_wait_for_a_writer(lab, instance):
    lab.write(ONE_PARTITION)
    (pipeline := lab.open()).publish()
    asset = stage_asset(pipeline, pipeline.stages["problems"])
    with duckdb.connect(lab.folder.database):
        result = dg.materialize([asset], instance=instance, partition_key="bowls_d2_000")
    assert any("tiny wait" in entry.user_message for entry in instance.all_logs(result.run_id))
    publish_waiting(lab.folder)
    assert lab.sql("SELECT count(*) FROM problems") == [(12,)]


def test_a_failed_check_fails_the_run(lab, instance):
    lab.write(FEATURES_ONLY | {"problems": {"bowls": {"kind": f"{OWN}:Bowls", "f_opt": -1}}})
    outcome = launch(lab.open(), instance, Key("problems", "bowls_d2_000"))
    assert "optimum_reached" in outcome.error
    assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.FAILURE]


def test_the_schedule_fills_what_is_missing_or_outdated_then_goes_quiet(lab, instance):
    def ticks():
        pipeline, assets = lab.open(), []
        while isinstance(keys := wanted(loaded, instance), list):
            assets.append([key.asset for key in keys])
            assert not any(launch(pipeline, instance, key).error for key in keys)
        assert keys == "The study is complete."
        return assets

    lab.write(ONE_PARTITION)
    loaded = load(lab)
    assert ticks() == [["problems"], ["samples"], ["features_moments"]]
    lab.write(ONE_PARTITION | {"samples": {"points": 9}})
    assert ticks() == [["samples"], ["features_moments"]]
    assert lab.sql("SELECT count(*) FROM samples") == [(108,)]


def test_a_killed_run_blocks_nothing_and_failures_are_not_retried_for_ever(lab, instance):
    lab.write(ONE_PARTITION)
    pipeline, key = lab.open(), Key("problems", "bowls_d2_000")
    tags = {STUDY_TAG: "tiny", FINGERPRINT_TAG: pipeline.fingerprints[key], PROCESS_TAG: "abc"}

    def add(status):
        instance.add_run(dg.DagsterRun(job_name="tiny_job", tags=tags, status=status))

    add(dg.DagsterRunStatus.STARTED)
    with lab.folder.lock("process-abc"):
        assert "under way" in wanted(load(lab), instance)
    assert wanted(load(lab), instance) == [key]
    for _ in range(schedules.MAX_ATTEMPTS):
        add(dg.DagsterRunStatus.FAILURE)
    assert "have failed" in wanted(load(lab), instance)


def test_launches_without_their_inputs_do_not_count_as_attempts(lab, instance):
    lab.write(ONE_PARTITION)
    pipeline = lab.open()
    asset = stage_asset(pipeline, pipeline.stages["samples"])
    for _ in range(schedules.MAX_ATTEMPTS):
        dg.materialize(
            [asset], instance=instance, partition_key="bowls_d2_000", raise_on_error=False
        )
    assert not launch(pipeline, instance, Key("problems", "bowls_d2_000")).error
    assert wanted(load(lab), instance) == [Key("samples", "bowls_d2_000")]


def test_a_broken_parent_is_named_as_the_cause(lab):
    (heir := lab.path.with_name("heir.yaml")).write_text("extends: tiny\nseed: 3")
    lab.write(WHOLE | {"runs": {"evaluatons": 60}})
    with pytest.raises(InputError, match=r"^tiny.yaml: .*evaluatons.*heir.yaml extends"):
        open_file(heir, lab.folder)
    lab.write({"dimensions": [2]})
    heir.write_text("extends: tiny\nsed: 3")
    with pytest.raises(InputError, match=r"^heir.yaml: .*sed"):
        open_file(heir, lab.folder)
