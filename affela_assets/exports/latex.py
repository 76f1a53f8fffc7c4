"""The report's tables and the selectors' scores, as LaTeX (booktabs and longtable)."""

import re
from pathlib import Path

from affela_assets.assets import graph
from affela_assets.assets.concept import Summary
from affela_assets.assets.study import StudyPipeline
from affela_assets.formats.latex import longtable
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection

_SCORES = Summary(
    "Selector evaluations",
    "Each selector and baseline on held-out problems. PRE is the pairwise ranking error.",
    """SELECT dim, split, unseen_weight, selector, feature_set,
              avg(value) FILTER (metric = 'normalized_precision') AS precision,
              avg(value) FILTER (metric = 'gap_closed') AS gap_closed,
              avg(value) FILTER (metric = 'pre') AS pre,
              if(optimistic, 'optimistic', NULL) AS note
       FROM {study}.selector_evaluations GROUP BY ALL ORDER BY ALL""",
)


def write(pipeline: StudyPipeline, connection: Connection, directory: Path) -> None:
    for summary in (_SCORES, *graph.summaries()):
        if summary.tables <= database.tables(connection, pipeline.name):
            result = connection.sql(summary.query(pipeline.name))
            if rows := result.fetchall():
                name = re.sub(r"\W+", "_", summary.title.lower())
                text = longtable(f"{summary.title}. {summary.caption}", result.columns, rows)
                (directory / f"{name}.tex").write_text(text, encoding="utf-8")
