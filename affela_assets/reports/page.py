"""A study's report: one page that needs no other file, and its figures as PDF beside it."""

from base64 import b64encode
from collections.abc import Iterator
from numbers import Number
from pathlib import Path
from typing import Any

from affela_assets.core.errors import AffelaError
from affela_assets.core.names import identifier
from affela_assets.reports.drawing import ASSET
from affela_assets.reports.figures import FIGURES
from affela_assets.reports.summaries import SUMMARIES
from affela_assets.studies.pipeline import Pipeline
from affela_assets.warehouse import database
from affela_assets.warehouse.partitions import Key

# Pictures have 140 pixels to the inch, and are shown at 105.
_SHOWN = 0.75


def write_report(pipeline: Pipeline, directory: Path) -> Path:
    """Write the page and its PDF figures into `directory`; return the page's path."""
    from jinja2 import Template

    total = len(pipeline.fingerprints)
    missing = sum(pipeline.receipt(key) is None for key in pipeline.fingerprints)
    if missing == total:
        raise AffelaError(f"{pipeline.name} has no results yet; `affela run` computes them")
    directory.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    page = Template(source, autoescape=True, trim_blocks=True).render(
        name=pipeline.name,
        description=pipeline.study.description,
        missing=missing,
        total=total,
        tables=list(_tables(pipeline)),
        figures=list(_figures(pipeline, directory)),
    )
    path = directory / "report.html"
    path.write_text(page, encoding="utf-8")
    return path


def _in_study(sql: str, pipeline: Pipeline) -> str:
    return sql.replace("{study}", identifier(pipeline.name))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _tables(pipeline: Pipeline) -> Iterator[dict[str, Any]]:
    with database.reading(pipeline.folder) as connection:
        for summary in SUMMARIES:
            if not database.has_table(connection, pipeline.name, summary.table):
                continue
            sql = _in_study(summary.sql, pipeline)
            if rows := connection.execute(sql).fetchall():
                columns = zip(*rows, strict=True)
                yield {
                    "title": summary.title,
                    "caption": summary.caption,
                    "sql": sql,
                    "columns": [name.replace("_", " ") for name, *_ in connection.description],
                    "numeric": [any(isinstance(v, Number) for v in values) for values in columns],
                    "rows": [[_cell(value) for value in row] for row in rows],
                }


def _figures(pipeline: Pipeline, directory: Path) -> Iterator[dict[str, Any]]:
    for figure in FIGURES:
        key = Key(ASSET, figure.name)
        if key not in pipeline.fingerprints or not (receipt := pipeline.receipt(key)):
            continue
        [blob] = pipeline.store.blobs(receipt)
        pictures = blob.read().to_pylist()
        for picture in pictures:
            picture["file"] = f"{picture['name']}.pdf"
            (directory / picture["file"]).write_bytes(picture.pop("pdf"))
            picture["width"] = round(_SHOWN * int.from_bytes(picture["png"][16:20]))
            picture["png"] = b64encode(picture["png"]).decode()
        if pictures:
            sql = _in_study(figure.sql, pipeline)
            yield {
                "title": figure.title,
                "caption": figure.caption,
                "sql": sql,
                "pictures": pictures,
            }
