"""How a report's results were made, in words."""

from collections.abc import Iterator
from datetime import UTC, datetime

from affela_assets.assembly.study_results import StudyResults
from affela_assets.core.names import identifier
from affela_assets.frame.wording import capital, listing
from affela_assets.studies.names import is_bundled


def provenance(results: StudyResults) -> list[tuple[str, str]]:
    pipeline = results.pipeline
    bundled = is_bundled(pipeline.path)
    versions = {k: v for k, v in results.versions().items() if k not in ("format_version", "date")}
    source = (
        f"The exported results {results.exported.name}, and not a run in this data folder"
        if results.exported
        else "Computed in this data folder"
    )
    return [
        ("Study file", pipeline.path.name + ", bundled with affela" * bundled),
        ("Source", source),
        *_settings(results),
        ("Checks", _checks(results)),
        (
            "Versions" if results.exported else "Versions installed",
            ", ".join(f"{name} {release}" for name, release in versions.items()),
        ),
        ("Results of", results.date() or "an unrecorded date"),
        ("Report written", datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")),
    ]


def _settings(results: StudyResults) -> Iterator[tuple[str, str]]:
    study, layout = results.pipeline.study, results.pipeline.layout
    if layout.listing:
        count = sum(map(len, layout.listing.values()))
        dimensions = listing(sorted(layout.dimensions), 12)
        yield "Problems", f"{count:,} from {listing(layout.suites, 12)}, at d = {dimensions}"
    if layout.algorithms:
        yield "Algorithms", listing(layout.algorithms, 40)
    seeds = f"the study's seed is {study.seed}"
    if (runs := layout.runs) and runs.sizes():
        unit = "generations" if runs.generations else "evaluations"
        some = (f"; {b.budget} on {listing(b.suites, 12)}" for b in runs.budgets if b.suites)
        yield "Budget", f"{listing(runs.sizes(), 12)} {unit} a run{''.join(some)}"
        seeds = f"{len(runs.seed_list)} runs a problem ({listing(runs.seed_list, 10)}); {seeds}"
    yield "Seeds", capital(seeds)
    if (
        layout.feature_sets
        and (samples := getattr(study, "samples", None))
        and (samples.grid or "samples" in results.pipeline.stages)
    ):
        each = [
            f"{one.repetitions} a problem, of {one.points} points of the design {one.design}"
            + ", each problem's own" * (not one.shared)
            for one in samples.swept() or [samples]
        ]
        yield "Samples", "; ".join(each)


def _checks(results: StudyResults) -> str:
    query = f"""SELECT name, count(*), count(*) FILTER (NOT passed)
        FROM {identifier(results.pipeline.name, "checks")} GROUP BY ALL ORDER BY ALL"""
    rows = results.connection.execute(query).fetchall()
    total, failed = sum(row[1] for row in rows), sum(row[2] for row in rows)
    warnings = (f"; {name} warns in {n:,} of {of:,} partitions" for name, of, n in rows if n)
    return f"{total - failed:,} of {total:,} passed{''.join(warnings)}"
