"""The `figures` asset: one partition for each kind of figure that the study has the tables for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from affela_assets.core.names import slug
from affela_assets.reports.figures import FIGURES
from affela_assets.reports.figures.canvas import Figure, pictures
from affela_assets.reports.forecast import forecast
from affela_assets.studies.analyses.inputs import stage_of
from affela_assets.studies.planning.costs import Cost
from affela_assets.studies.stage import Stage, Tables, Work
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
class Drawing:
    figure: Figure
    sources: tuple[Key, ...]

    @property
    def key(self) -> Key:
        return Key(ASSET, self.figure.name)

    def inputs(self) -> Sequence[Key]:
        return self.sources

    def settings(self) -> object:
        return [self.figure.sql, self.figure.caption]

    def forecast(self, stages: Mapping[str, Stage]) -> Cost:
        return forecast(self.figure, stages[self.sources[0].asset].jobs.values())

    def compute(self, work: Work) -> Tables:
        figure = self.figure
        with duckdb.connect() as connection:
            for table in work.tables():
                connection.register(table, work.read(table))
            rows = connection.execute(figure.sql.replace("{study}.", "")).df()
        return {ASSET: PICTURES.from_rows(draw(figure, rows))}


def draw(figure: Figure, rows: Any) -> list[dict[str, Any]]:
    """Rows of `PICTURES`, from the data frame of the figure's query."""
    return [
        {
            "name": "-".join([figure.name, f"d{dim}", *map(slug, others)]),
            "label": picture.label,
            "caption": f"{figure.title} ({picture.label}). {figure.caption}",
            "png": picture.png,
            "pdf": picture.pdf,
        }
        for picture in pictures(figure, rows)
        for dim, *others in [picture.keys]
    ]


def stages(upstream: Sequence[Stage]) -> list[Stage]:
    """The stage that draws figures from the tables of `upstream`, if they allow any."""
    holders = {table.name: stage for stage in upstream for table in stage.tables}
    drawings = [Drawing(f, tuple(holders[f.table].keys())) for f in FIGURES if f.table in holders]
    return stage_of(drawings, "The report's figures, drawn from the analyses' tables.", (PICTURES,))
