"""A study's report: one page that needs no other file, with PDF and CSV files beside it."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from contextlib import closing
from numbers import Number
from pathlib import Path
from typing import Any

from affela_assets.assembly.study_results import StudyResults, cells
from affela_assets.formats.csv_text import write_csv
from affela_assets.frame.concept import Figure, Summary
from affela_assets.frame.figures import Picture
from affela_assets.frame.titles import titled
from affela_assets.frame.wording import in_dimension, number
from affela_assets.reports.printing import Printer
from affela_assets.reports.provenance import provenance
from affela_assets.reports.terms import Terms

MAX_TABLE_ROWS = 2000
_PAGE = "report.html"
_FILTERED = ("dim", "split", "suite", "budget", "measure")
_LINK = re.compile(r'<a class="file" href="([\w-]+\.(?:pdf|csv))"')

Section = dict[str, Any]


def write_report(results: StudyResults, directory: Path, cores: int = 1) -> Path:
    """Write the page and its files into `directory`, in place of an earlier report's."""
    pipeline, shown = results.pipeline, results.pipeline.presentation
    titles = pipeline.study.titles
    directory.mkdir(parents=True, exist_ok=True)
    earlier = _linked(directory / _PAGE)
    drawn = {f: list(results.pictures(f)) for f, _ in results.present(shown.figures)}
    every = [picture for group in drawn.values() for picture in group]
    with closing(Printer(directory, every, cores)) as printer:
        findings = [
            _section(results, finding, directory, f"finding-{_file_name(finding)}")
            | {"sentences": sentences}
            for finding, sentences in results.answers()
        ]
        figures = [_figure(results, figure, group, directory) for figure, group in drawn.items()]
        tables = [
            _section(results, summary, directory, f"table-{_file_name(summary)}")
            | _table(titled(titles, rows))
            for summary, rows in results.present(shown.summaries)
        ]
        named = {titles[term]: meaning for term, meaning in shown.terms.items() if term in titles}
        terms = Terms({**shown.terms, **named})
        charts = json.dumps({picture.name: picture.chart for picture in every}, allow_nan=False)
        page = _render(
            name=pipeline.name,
            description=pipeline.study.description,
            results=results,
            answer=results.answer(),
            findings=findings,
            main=figures[0] if figures else None,
            figures=figures[1:],
            terms=terms,
            explained=terms.explained,
            set=set,
            tables=tables,
            provenance=provenance(results),
            study_file=pipeline.document.text.decode(errors="replace"),
            charts=b64encode(gzip.compress(charts.encode(), 6, mtime=0)).decode(),
            vega=printer.vega(),
            printed=printer.printed(),
        )
    (directory / _PAGE).write_text(page, "utf-8")
    for name in earlier - _linked(directory / _PAGE):
        (directory / name).unlink(missing_ok=True)
    return directory / _PAGE


def _linked(page: Path) -> set[str]:
    return set(_LINK.findall(page.read_text("utf-8", "replace"))) if page.exists() else set()


def _render(**values: object) -> str:
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template("page.html").render(values)


def _file_name(part: Summary) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", part.title.lower()))


def _save_csv(path: Path, rows: Any) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, list(rows.columns), cells(rows))


def _section(results: StudyResults, part: Summary, directory: Path, file: str | None) -> Section:
    if file:
        _save_csv(directory / f"{file}.csv", results.rows(part))
    sql = part.query(results.pipeline.name)
    words = {"title": part.title, "caption": part.caption}
    return words | {"sql": sql, "derived": bool(part.derive), "file": file}


def _option(column: str, value: Any) -> str:
    return in_dimension(value) if column == "dim" and value is not None else _cell(value)


def _figure(
    results: StudyResults, figure: Figure, group: list[Picture], directory: Path
) -> Section:
    for picture in group:
        _save_csv(directory / f"{picture.name}.csv", picture.rows)
    keys = [{column: _option(column, value) for column, value in p.words.items()} for p in group]
    return _section(results, figure, directory, None) | {
        "pictures": [
            {"name": p.name, "label": p.label, "at": k} for p, k in zip(group, keys, strict=True)
        ],
        "selectors": _selectors(figure.per, keys),
    }


def _selectors(columns: Iterable[str], keys: list[dict[str, str]]) -> dict[str, list[str]]:
    options = {column: list(dict.fromkeys(key[column] for key in keys)) for column in columns}
    return {column: values for column, values in options.items() if len(values) > 1}


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value)
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _table(whole: Any) -> Section:
    rows = whole.head(MAX_TABLE_ROWS).dropna(axis=1, how="all")
    columns, values = list(rows.columns), cells(rows)
    filtered = [column for column in columns if column in _FILTERED]
    keys = [{c: _option(c, row[columns.index(c)]) for c in filtered} for row in values]
    numeric = [
        any(isinstance(value, Number) and not isinstance(value, bool) for value in column)
        for column in zip(*values, strict=True)
    ]
    if "dim" in columns:  # Pooled dimensions are stored as 0.
        at = columns.index("dim")
        values = [(*row[:at], "all" if row[at] == 0 else row[at], *row[at + 1 :]) for row in values]
    return {
        "columns": [str(column).replace("_", " ") for column in columns],
        "numeric": numeric,
        "rows": [
            {"at": key, "cells": [_cell(value) for value in row]}
            for key, row in zip(keys, values, strict=True)
        ],
        "selectors": _selectors(filtered, keys) if len(values) > 8 else {},
        "left_out": len(whole) - len(rows),
    }
