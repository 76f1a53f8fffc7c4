"""`affela run`."""

import shlex
import signal
import time
from collections.abc import Sequence

import duckdb

from affela_assets.assembly import graph
from affela_assets.assembly.claiming import claim
from affela_assets.assembly.study import StudyPipeline
from affela_assets.assembly.study_results import study_results
from affela_assets.cli.output import duration, notes, print_findings, print_table
from affela_assets.core.names import identifier
from affela_assets.defs.settled import is_settled
from affela_assets.frame.concept import Summary
from affela_assets.warehouse import database

_MAX_RESULT_ROWS = 60


def run(
    pipeline: StudyPipeline,
    workers: int | None,
    scheduler: str | None,
    force: Sequence[str],
    replace: bool,
) -> None:
    start = time.monotonic()
    # A batch system's SIGTERM stops the run as cleanly as Ctrl-C does.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    database.refuse_newer_file(pipeline.folder)
    with pipeline.folder.using(pipeline.name), pipeline.active():
        claim(pipeline, force, replace)
        computed = 0
        if not is_settled(pipeline) or pipeline.folder.waiting_mark(pipeline.name).exists():
            computed = _finish(pipeline, workers, scheduler)
    notes.print(
        f"{pipeline.name}: computed {computed} partitions and reused "
        f"{len(pipeline.jobs) - computed}, in {duration(time.monotonic() - start)}."
    )
    _show_results(pipeline)


def _finish(pipeline: StudyPipeline, workers: int | None, scheduler: str | None) -> int:
    """The workers import Dagster while this process does."""
    from affela_assets.defs.cores import available_cores
    from affela_assets.defs.worker_start import start_worker

    count = workers or available_cores()
    needed = 0 if scheduler else min(count, pipeline.count_missing())
    started = [start_worker() for _ in range(needed)]
    from affela_assets.cli.materializing import finish

    return finish(pipeline, count, started, scheduler)


def _show_results(pipeline: StudyPipeline) -> None:
    schema = identifier(pipeline.name)
    with study_results(pipeline, own=True) as results:
        failed = results.connection.execute(
            f"SELECT asset, name, count(*), min(detail) FROM {schema}.checks WHERE NOT passed "
            "GROUP BY ALL ORDER BY ALL"
        )
        for asset, name, count, detail in failed.fetchall():
            notes.print(f"warning: {asset} fails {name} in {count} partitions: {detail}")
        headline = graph.headline(results.tables)
        _show_table(headline, results.connection.sql(headline.query(pipeline.name)))
        asked = [(finding.title, sentences) for finding, sentences in results.answers()]
        if pipeline.presentation.answer:
            asked.append(results.answer()[:2])
        print_findings(asked)
    name = pipeline.name if pipeline.name.isidentifier() else schema
    place = "wait for" if pipeline.folder.waiting_mark(pipeline.name).exists() else "are in"
    notes.print(
        f"\nThe tables {place} {pipeline.folder.database}. Next:\n"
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
