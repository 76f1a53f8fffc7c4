"""A study's report: one page that needs no other file, and its figures as PDF beside it."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from numbers import Number
from pathlib import Path
from typing import Any

from affela_assets.assets import graph
from affela_assets.assets.concept import Figure, Summary
from affela_assets.assets.figures import ASSET, draw
from affela_assets.assets.study import StudyPipeline
from affela_assets.core.yaml_text import load_yaml
from affela_assets.warehouse import database, results
from affela_assets.warehouse.partitions import Key

# Pictures have 140 pixels to the inch, and are shown at 105.
_SHOWN = 0.75


Pictures = list[dict[str, Any]]


def write_report(pipeline: StudyPipeline, directory: Path) -> Path:
    """Write the page and its PDF figures into `directory`; return the page's path."""
    with pipeline.reading() as connection:
        held = database.tables(connection, pipeline.name)
        shown = (s for s in graph.summaries(pipeline.concepts) if s.tables <= held)
        tables = list(_tables(connection, pipeline.name, shown))
    figures = {figure: _stored(pipeline, figure) for figure in graph.figures(pipeline.concepts)}
    counts = {"missing": pipeline.count_missing(), "total": len(pipeline.jobs)}
    about = {"description": pipeline.study.description, **counts}
    return _write(directory, pipeline.name, tables, figures, about)


def write_exported_report(exported: Path, directory: Path) -> Path:
    """The same from a folder of exported results, whose figures are drawn now."""
    name, held = exported.name, {path.stem for path in exported.glob("*.parquet")}
    with database.blank() as connection:
        results.attach(connection, exported)
        tables = list(_tables(connection, name, (s for s in graph.summaries() if s.tables <= held)))
        figures = {
            figure: draw(figure, connection.execute(figure.query(name)).df())
            for figure in graph.figures()
            if figure.tables <= held
        }
    about = {
        "description": load_yaml((exported / "study.yaml").read_bytes()).get("description", "")
    }
    return _write(directory, name, tables, figures, about)


def _write(
    directory: Path,
    name: str,
    tables: list[dict[str, Any]],
    figures: Mapping[Figure, Pictures],
    about: Mapping[str, object],
) -> Path:
    from jinja2 import Template

    directory.mkdir(parents=True, exist_ok=True)
    shown = [_figure(f, pictures, name, directory) for f, pictures in figures.items() if pictures]
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    template = Template(source, autoescape=True, trim_blocks=True)
    path = directory / "report.html"
    path.write_text(template.render(about, name=name, tables=tables, figures=shown), "utf-8")
    return path


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _tables(
    connection: database.Connection, study: str, summaries: Iterable[Summary]
) -> Iterator[dict[str, Any]]:
    for summary in summaries:
        sql = summary.query(study)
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


def _stored(pipeline: StudyPipeline, figure: Figure) -> Pictures:
    key = Key(ASSET, figure.name)
    if key not in pipeline.fingerprints or not (receipt := pipeline.receipt(key)):
        return []
    [blob] = pipeline.store.blobs(receipt)
    return list(blob.read().to_pylist())


def _figure(figure: Figure, pictures: Pictures, study: str, directory: Path) -> dict[str, Any]:
    for picture in pictures:
        picture["file"] = f"{picture['name']}.pdf"
        (directory / picture["file"]).write_bytes(picture.pop("pdf"))
        picture["width"] = round(_SHOWN * int.from_bytes(picture["png"][16:20]))
        picture["png"] = b64encode(picture["png"]).decode()
    sql = figure.query(study)
    return {"title": figure.title, "caption": figure.caption, "sql": sql, "pictures": pictures}
