"""What a study's asset `overview` shows: its answer, its findings and its main table."""

from dataclasses import dataclass
from typing import Any

import dagster as dg
import pyarrow as pa

from affela_assets.assembly import graph, shipped
from affela_assets.assembly.study import StudyPipeline
from affela_assets.assembly.study_results import StudyResults, study_results
from affela_assets.core.names import slug
from affela_assets.defs import metadata
from affela_assets.defs.events import DATA_VERSION_TAG, target_of, version_of
from affela_assets.defs.metadata import as_markdown_text
from affela_assets.engine.fingerprints import digest
from affela_assets.frame import figures
from affela_assets.frame.wording import listing
from affela_assets.warehouse.partitions import Key

ASSET, CHECK = "overview", "up_to_date"
CURRENT = "Every partition is stored at the study file's settings."
SHIPPED = "These are the shipped results, made with the study file's settings."
_UNFINISHED, _WHOLE = "unfinished", "Answer and figure"
_MOST_ROWS = 60
_MOST_INLINE = 900  # Dagster shows longer Markdown only behind a link.


@dataclass(frozen=True)
class State:
    """What the overview should show now: results of this `version`, or only a `status`."""

    version: str
    status: str

    @property
    def has_results(self) -> bool:
        return self.version != _UNFINISHED

    def check(self) -> dict[str, Any]:
        severity = dg.AssetCheckSeverity.WARN
        return {"passed": self.has_results, "description": self.status, "severity": severity}


EDITED = State(
    _UNFINISHED, "Outdated: the study file was edited during the run. Materialize again."
)


def key_of(study: str) -> dg.AssetKey:
    return dg.AssetKey([slug(study), ASSET])


def state(pipeline: StudyPipeline) -> State:
    words = [getattr(pipeline.study, key) for key in ("question", "titles", "headline")]
    version = digest([list(pipeline.fingerprints.values()), words])
    if not (lacking := dict.fromkeys(key.asset for key in pipeline.unfinished())):
        return State(version, CURRENT)
    if pipeline.count_missing() and shipped.standing_for(pipeline):
        return State(f"shipped-{version}", SHIPPED)
    status = f"Outdated: {listing([*lacking], 30)} must be computed. Materialize this asset alone."
    return State(_UNFINISHED, status)


def shown(pipeline: StudyPipeline, now: State) -> dict[str, Any]:
    """Its metadata."""
    if not now.has_results:
        return {"status": now.status}
    with study_results(pipeline) as results:
        question, sentences, method = results.answer()
        answer = [f"**{as_markdown_text(question)}**", *map(as_markdown_text, sentences)]
        found: dict[str, Any] = {"Answer": dg.MetadataValue.md("\n\n".join(answer))}
        whole = [*answer, *_main_figure(results), as_markdown_text(method)]
        found[_WHOLE] = dg.MetadataValue.md("\n\n".join(whole))
        for number, (finding, said) in enumerate(results.answers(), 1):
            for part, text in enumerate(_pieces(finding.title, said), 1):
                found[f"Finding {number}" + f".{part}" * (part > 1)] = dg.MetadataValue.md(text)
        return found | _main_table(results)


def _pieces(question: str, sentences: list[str]) -> list[str]:
    pieces = [f"**{as_markdown_text(question)}**"]
    for sentence in map(as_markdown_text, sentences):
        fits = len(pieces[-1]) + len(sentence) < _MOST_INLINE
        pieces[-1:] = [f"{pieces[-1]}\n\n{sentence}"] if fits else [pieces[-1], sentence]
    return pieces


def _main_figure(results: StudyResults) -> list[str]:
    for figure, _ in results.present(results.pipeline.presentation.figures):
        if results.exported:
            return [metadata.picture(figures.picture_row(next(results.pictures(figure))))]
        stored = results.pipeline.gather([Key(figures.ASSET, figure.name)]).read(figures.ASSET)
        return [metadata.picture(row) for row in stored.slice(0, 1).to_pylist()]
    return []


def _main_table(results: StudyResults) -> dict[str, Any]:
    headline = graph.headline(results.tables)
    rows = pa.Table.from_pandas(results.rows(headline).dropna(axis=1, how="all"))
    return {"Main table": metadata.preview(rows, headline.caption, _MOST_ROWS)}


def _last(key: dg.AssetKey, instance: dg.DagsterInstance) -> Any:
    return next(iter(instance.fetch_materializations(key, 1).records), None)


def recorded_answer(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> str:
    """As Markdown with its figure, or else nothing."""
    last = _last(key_of(pipeline.name), instance)
    found = last and last.asset_materialization.metadata.get(_WHOLE)
    return str(found.value) if found else ""


def record(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> None:
    """For a study that got its results in another way than by materializing its overview."""
    key, now = key_of(pipeline.name), state(pipeline)
    if now.has_results and version_of(_last(key, instance)) != now.version:
        tags = {DATA_VERSION_TAG: now.version}
        made = dg.AssetMaterialization(key, now.status, shown(pipeline, now), tags=tags)
        instance.report_runless_asset_event(made)
        settle_check(key, now, instance)


def settle_check(key: dg.AssetKey, now: State, instance: dg.DagsterInstance) -> None:
    """The UI shows the check of the run that was queued last, if that one materialized last."""
    last = _last(key, instance)
    target = last and target_of(last)
    evaluation = dg.AssetCheckEvaluation(
        key, CHECK, target_materialization_data=target, **now.check()
    )
    instance.report_runless_asset_event(evaluation)


def withdraw_if_outdated(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> None:
    key = key_of(pipeline.name)
    if not (recorded := version_of(_last(key, instance))):
        return
    now = state(pipeline)
    if recorded != now.version:
        if recorded != _UNFINISHED:  # A backfill that asked for it still looks for that one.
            instance.wipe_assets([key])
        if not now.has_results:
            withdraw(key, now.status, instance)


def withdraw(key: dg.AssetKey, status: str, instance: dg.DagsterInstance) -> None:
    instance.report_runless_asset_event(dg.AssetObservation(key, status, {"status": status}))
    settle_check(key, State(_UNFINISHED, status), instance)
