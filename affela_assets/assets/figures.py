"""The `figures` asset: one partition for each kind of figure that the study has the tables for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from affela_assets.assets.canvas import pictures
from affela_assets.assets.concept import Figure
from affela_assets.core.names import slug
from affela_assets.engine.job import Job, Output, Work
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import BYTES, TEXT, Column, Table

ASSET = "figures"
PICTURES = Table(
    ASSET,
    "The report's figures.",
    (
        Column("name", TEXT, "The PDF file's name, without its ending."),
        Column("label", TEXT, "What this picture covers, such as its dimension."),
        Column("caption", TEXT, "What it shows."),
        Column("png", BYTES, "The picture, for the screen."),
        Column("pdf", BYTES, "The picture, for print."),
    ),
    published=False,
)


@dataclass(frozen=True)
class FigureJob(Job):
    figure: Figure
    sources: tuple[Key, ...]

    version = 2
    not_fingerprinted = ("sources",)

    @property
    def key(self) -> Key:
        return Key(ASSET, self.figure.name)

    def inputs(self) -> Sequence[Key]:
        return self.sources

    def tables(self) -> list[Table]:
        return [PICTURES]

    def compute(self, work: Work) -> Output:
        with duckdb.connect() as connection:
            for table in self.figure.tables:
                connection.register(table, work.read(table))
            rows = self.figure.rows(connection, "main")
        return {ASSET: PICTURES.from_rows(draw(self.figure, rows))}


def draw(figure: Figure, rows: Any) -> list[dict[str, Any]]:
    """Rows of `PICTURES`, from the data frame of the figure's query."""
    return [
        {
            "name": "-".join([figure.name, *map(_in_file_name, figure.per, picture.keys)]),
            "label": picture.label,
            "caption": f"{figure.title}{picture.label and f' ({picture.label})'}. {figure.caption}",
            "png": picture.png,
            "pdf": picture.pdf,
        }
        for picture in pictures(figure, rows)
    ]


def _in_file_name(column: str, value: str) -> str:
    return f"d{value}" if column == "dim" else slug(value)


def figure_jobs(figures: Iterable[Figure], upstream: Iterable[Job]) -> Iterator[FigureJob]:
    """A job for each figure whose tables the `upstream` jobs have."""
    holders: dict[str, list[Key]] = {}
    names: dict[str, list[str]] = {}
    for job in upstream:
        if (key := job.key).asset not in names:
            names[key.asset] = [table.name for table in job.tables()]
        for name in names[key.asset]:
            holders.setdefault(name, []).append(key)
    for figure in figures:
        if figure.tables <= holders.keys():
            keys = (key for name in sorted(figure.tables) for key in holders[name])
            yield FigureJob(figure, tuple(dict.fromkeys(keys)))
