"""`affela run`."""

import shlex
import signal
import time
from collections.abc import Sequence
from contextlib import closing

import duckdb

from affela_assets.assets import graph
from affela_assets.assets.concept import Summary
from affela_assets.assets.study import StudyPipeline
from affela_assets.assets.study_results import StudyResults
from affela_assets.cli.output import duration, notes, print_findings, print_table
from affela_assets.cli.progress import RunProgress
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import identifier
from affela_assets.defs import runner
from affela_assets.defs.assets import unfinished
from affela_assets.defs.cluster import ClusterWorkers
from affela_assets.defs.cores import available_cores
from affela_assets.defs.instance import close_dead_runs, open_instance
from affela_assets.defs.launch import Outcome
from affela_assets.defs.workers import LocalWorkers
from affela_assets.engine.planning import require_disk
from affela_assets.warehouse import database
from affela_assets.warehouse.partitions import Key

_MAX_RESULT_ROWS = 60


def run(
    pipeline: StudyPipeline,
    workers: int | None,
    scheduler: str | None,
    force: Sequence[str] = (),
    replace: bool = False,
) -> None:
    start = time.monotonic()
    # A batch system's SIGTERM stops the run as cleanly as Ctrl-C does.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    database.refuse_newer_file(pipeline.folder)
    with pipeline.folder.using(pipeline.name), pipeline.active():
        _claim(pipeline, force, replace)
        outcomes = _materialize(pipeline, workers, scheduler)
    errors = {key: outcome for key, outcome in outcomes.items() if outcome.error}
    if not any(outcome.fatal for outcome in errors.values()):
        pipeline.publish()
    if changed := pipeline.document.files.changed():
        pipeline.force_readers(changed)
        notes.print(
            f"warning: {min(changed)!r} changed during the run, so what reads it is outdated "
            "again. If a component writes it, list that option in the class attribute `outputs`."
        )
    if errors:
        key, first = next(iter(errors.items()))
        raise AffelaError(
            f"{len(errors)} of the partitions failed, first {key}: {first.error}\n"
            "The finished ones are kept, and the same command resumes."
        )
    computed = sum(outcome.seconds is not None for outcome in outcomes.values())
    notes.print(
        f"{pipeline.name}: computed {computed} partitions and reused "
        f"{len(pipeline.jobs) - computed}, in {duration(time.monotonic() - start)}."
    )
    _show_results(pipeline)


def _claim(pipeline: StudyPipeline, force: Sequence[str], replace: bool) -> None:
    """From here on the name stands for this file, and the rows of earlier settings have left."""
    with pipeline.folder.lock("names"):
        if not replace:
            pipeline.refuse_taken_name()
        pipeline.folder.prepare()
        pipeline.force(force)
        require_disk(pipeline)
        pipeline.upgrade()
        pipeline.publish()


def _materialize(
    pipeline: StudyPipeline, count: int | None, address: str | None
) -> dict[Key, Outcome]:
    with open_instance(pipeline.folder) as instance:
        close_dead_runs(instance, pipeline.folder)
        if not (pending := unfinished(pipeline, instance)):
            return {}
        workers: runner.Workers = (
            ClusterWorkers(pipeline, instance, address, pending)
            if address
            else LocalWorkers(pipeline, count or available_cores())
        )
        notes.print(f"{pipeline.name}: {len(pending)} of {len(pipeline.inputs)} partitions to do.")
        progress = RunProgress(pending, workers.capacity() // (2 if address else 1))
        try:
            with closing(workers), progress.bar:
                return runner.run(pipeline, pending, workers, progress)
        finally:
            close_dead_runs(instance, pipeline.folder)


def _show_results(pipeline: StudyPipeline) -> None:
    schema = identifier(pipeline.name)
    with database.reading(pipeline.folder) as connection:
        failed = connection.execute(
            f"SELECT asset, name, count(*), min(detail) FROM {schema}.checks WHERE NOT passed "
            "GROUP BY ALL ORDER BY ALL"
        )
        for asset, name, count, detail in failed.fetchall():
            notes.print(f"warning: {asset} fails {name} in {count} partitions: {detail}")
        results = StudyResults(pipeline, connection, database.tables(connection, pipeline.name))
        headline = next(h for h in graph.headlines() if h.tables <= results.tables)
        _show_table(headline, connection.sql(headline.query(pipeline.name)))
        print_findings(results.answers())
    name = pipeline.name if pipeline.name.isidentifier() else schema
    notes.print(
        f"\nThe tables are in {pipeline.folder.database}. Next:\n"
        f"  affela sql {shlex.quote(f'FROM {name}.{headline.main_table}')}\n"
        f"  affela report {shlex.quote(pipeline.name)}\n"
        "  affela ui"
    )


def _show_table(headline: Summary, result: duckdb.DuckDBPyRelation) -> None:
    rows = result.fetchall()
    shown = [i for i in range(len(result.columns)) if any(r[i] is not None for r in rows)]
    notes.print(f"\n{headline.caption}")
    print_table(
        [result.columns[i] for i in shown],
        ([row[i] for i in shown] for row in rows[:_MAX_RESULT_ROWS]),
        null="–",
    )
    if len(rows) > _MAX_RESULT_ROWS:
        notes.print(f"... and {len(rows) - _MAX_RESULT_ROWS} more rows.")
