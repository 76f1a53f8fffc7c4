"""`affela run`."""

import shlex
import signal
import time
from contextlib import closing

from affela_assets.cli.output import duration, notes, print_table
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
from affela_assets.studies.pipeline import Pipeline
from affela_assets.warehouse import database
from affela_assets.warehouse.partitions import Key

_MAX_RESULT_ROWS = 60


def run(pipeline: Pipeline, workers: int | None, scheduler: str | None) -> None:
    start = time.monotonic()
    # A batch system's SIGTERM stops the run as cleanly as Ctrl-C does.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    database.refuse_newer_file(pipeline.folder)
    outcomes = _materialize(pipeline, workers, scheduler)
    errors = {key: outcome for key, outcome in outcomes.items() if outcome.error}
    if not any(outcome.fatal for outcome in errors.values()):
        pipeline.publish()
    if errors:
        key, first = next(iter(errors.items()))
        raise AffelaError(
            f"{len(errors)} of the partitions failed, first {key}: {first.error}\n"
            "The finished ones are kept, and the same command resumes."
        )
    computed = sum(outcome.seconds is not None for outcome in outcomes.values())
    notes.print(
        f"{pipeline.name}: computed {computed} partitions and reused "
        f"{len(pipeline.fingerprints) - computed}, in {duration(time.monotonic() - start)}."
    )
    _show_results(pipeline)


def _materialize(pipeline: Pipeline, count: int | None, address: str | None) -> dict[Key, Outcome]:
    with open_instance(pipeline.folder) as instance:
        close_dead_runs(instance, pipeline.folder)
        if not (pending := unfinished(pipeline, instance)):
            return {}
        # Rows of earlier settings leave now, and the UI learns of a study run by path.
        pipeline.publish()
        workers: runner.Workers = (
            ClusterWorkers(pipeline, instance, address)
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


def _show_results(pipeline: Pipeline) -> None:
    schema = identifier(pipeline.name)
    with database.reading(pipeline.folder) as connection:
        failed = connection.execute(
            f"SELECT asset, name, count(*), min(detail) FROM {schema}.checks WHERE NOT passed "
            "GROUP BY ALL ORDER BY ALL"
        )
        for asset, name, count, detail in failed.fetchall():
            notes.print(f"warning: {asset} fails {name} in {count} partitions: {detail}")
        table, query = next(
            (table, query)
            for table, query in _SUMMARIES.items()
            if database.has_table(connection, pipeline.name, table)
        )
        result = connection.sql(query.format(schema=schema))
        rows = result.fetchall()
        shown = [i for i in range(len(result.columns)) if any(r[i] is not None for r in rows)]
        print_table(
            [result.columns[i] for i in shown],
            ([row[i] for i in shown] for row in rows[:_MAX_RESULT_ROWS]),
        )
    if len(rows) > _MAX_RESULT_ROWS:
        notes.print(f"... and {len(rows) - _MAX_RESULT_ROWS} more rows.")
    name = pipeline.name if pipeline.name.isidentifier() else schema
    notes.print(
        f"\nThe tables are in {pipeline.folder.database}. Next:\n"
        f"  affela sql {shlex.quote(f'FROM {name}.{table}')}\n"
        f"  affela report {shlex.quote(pipeline.name)}\n"
        "  affela ui"
    )


# The first of these tables that the study has is summarised.
_SUMMARIES = {
    "selector_evaluations": """
        SELECT dim, split, unseen_weight, selector, feature_set,
               round(avg(value) FILTER (metric = 'normalized_precision'), 3) AS precision,
               round(avg(value) FILTER (metric = 'gap_closed'), 3) AS gap_closed,
               round(avg(value) FILTER (metric = 'pre'), 3) AS pre
        FROM {schema}.selector_evaluations
        WHERE unseen_weight IS NULL OR unseen_weight IN (0, 1)
        GROUP BY ALL
        ORDER BY dim, split, unseen_weight DESC, precision, pre, selector, feature_set""",
    "performance": """
        SELECT dim, algorithm, round(avg(normalized_precision), 3) AS normalized_precision,
               round(avg(mean_rank), 2) AS mean_rank
        FROM {schema}.performance JOIN {schema}.problems USING (problem_id)
        GROUP BY ALL ORDER BY dim, normalized_precision, algorithm""",
    "lineage": """
        SELECT asset, count(*) AS partitions, sum(rows)::BIGINT AS rows
        FROM {schema}.lineage GROUP BY ALL ORDER BY ALL""",
}
