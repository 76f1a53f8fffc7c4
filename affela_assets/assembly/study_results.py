"""A study's results, to read: its own or, until it has finished here, those that were exported."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from affela_assets.assembly import shipped
from affela_assets.assembly.study import StudyPipeline
from affela_assets.core.errors import AffelaError
from affela_assets.frame.concept import Figure, Finding, Summary
from affela_assets.frame.figures import Picture, in_order, pictures
from affela_assets.frame.titles import titled
from affela_assets.warehouse import database, publish, results

S = TypeVar("S", bound=Summary)


class Answer(NamedTuple):
    question: str
    sentences: list[str]
    method: str


@dataclass(frozen=True)
class StudyResults:
    """`exported` is the folder that they come from; without one, `missing` partitions lack."""

    pipeline: StudyPipeline
    connection: database.Connection
    tables: set[str]
    missing: int = 0
    exported: Path | None = None
    _rows: dict[object, Any] = field(default_factory=dict)

    def rows(self, part: Summary) -> Any:
        """Parts that share a query, or also what they derive from it, share that work."""
        if part.sql not in self._rows:
            self._rows[part.sql] = self.connection.execute(part.query(self.pipeline.name)).df()
        if (key := (part.sql, part.derive)) not in self._rows:
            found = self._rows[part.sql].copy()
            found = part.derive(found) if part.derive and len(found) else found
            self._rows[key] = in_order(found, self.pipeline.presentation.names)
        return self._rows[key].copy()

    def present(self, parts: Iterable[S]) -> Iterator[tuple[S, Any]]:
        """Those that have rows, each with them."""
        for part in parts:
            if part.tables <= self.tables and len(rows := self.rows(part)):
                yield part, rows

    def answers(self, asked: Iterable[Finding] = ()) -> Iterator[tuple[Finding, list[str]]]:
        """The sentences of these findings, or else of all the study's."""
        for finding, rows in self.present(asked or self.pipeline.presentation.findings):
            if sentences := list(finding.say(titled(self.pipeline.study.titles, rows))):
                yield finding, sentences

    def answer(self) -> Answer:
        """At most three sentences, all to the question of the first concept that has an answer."""
        pipeline, parts = self.pipeline, self.pipeline.presentation.answer
        found = list(self.answers(parts)) if parts else []
        found = found or [(finding, said[:1]) for finding, said in islice(self.answers(), 1)]
        found = [(finding, said) for finding, said in found if finding.title == found[0][0].title]
        question = pipeline.study.question or (found[0][0].title if found else pipeline.name)
        method = " ".join(dict.fromkeys(finding.caption for finding, _ in found))
        return Answer(question, [sentence for _, said in found for sentence in said][:3], method)

    def pictures(self, figure: Figure) -> Iterator[Picture]:
        names, titles = self.pipeline.presentation.names, self.pipeline.study.titles
        return pictures(figure, self.rows(figure), names, titles)

    def versions(self) -> dict[str, Any]:
        """Those that the export recorded, or else those installed."""
        if self.exported:
            return dict(json.loads((self.exported / results.VERSIONS).read_bytes()))
        return shipped.installed_versions(self.pipeline)

    def date(self) -> str | None:
        """The day on which the last partition was stored, if that is known."""
        if self.exported:
            return self.versions().get("date")
        pipeline = self.pipeline
        paths = (pipeline.store.path(*entry, "json") for entry in pipeline.fingerprints.items())
        last = max(path.stat().st_mtime for path in paths if path.exists())
        return datetime.fromtimestamp(last, UTC).date().isoformat()


@contextmanager
def study_results(pipeline: StudyPipeline, own: bool = False) -> Iterator[StudyResults]:
    """With `own`, never exported ones, which have no samples, features or runs."""
    name, missing = pipeline.name, pipeline.count_missing()
    if missing and not own and (exported := shipped.standing_for(pipeline)):
        with database.blank() as connection:
            results.attach(connection, exported, name)
            tables = {path.stem for path in exported.glob("*.parquet")}
            yield StudyResults(pipeline, connection, tables, exported=exported)
        return
    if missing == len(pipeline.jobs):
        absent = f"{name} has no results yet at these settings; `affela run` it first."
        raise AffelaError(f"{absent} {shipped.why_no_results(pipeline)}".strip())
    with publish.snapshot(pipeline.folder, pipeline.manifest()) as connection:
        yield StudyResults(pipeline, connection, database.tables(connection, name), missing)


def cells(rows: Any) -> list[tuple[Any, ...]]:
    """A data frame's rows as plain values, with None for what is missing."""
    columns = (column.to_numpy(object, na_value=None).tolist() for _, column in rows.items())
    return list(zip(*columns, strict=True))
