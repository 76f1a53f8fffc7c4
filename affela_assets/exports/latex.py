"""The report's tables and the selectors' scores, as LaTeX (booktabs and longtable)."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from affela_assets.core.names import identifier
from affela_assets.reports.summaries import SUMMARIES, Summary
from affela_assets.studies.pipeline import Pipeline
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection

_SCORES = Summary(
    "Selector evaluations",
    "Each selector and baseline on held-out problems. PRE is the pairwise ranking error.",
    "selector_evaluations",
    """SELECT dim, split, unseen_weight, selector, feature_set,
              avg(value) FILTER (metric = 'normalized_precision') AS precision,
              avg(value) FILTER (metric = 'gap_closed') AS gap_closed,
              avg(value) FILTER (metric = 'pre') AS pre
       FROM {study}.selector_evaluations GROUP BY ALL ORDER BY ALL""",
)

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    # Braces keep a row's first bracket or star from being read as an argument of `\\`.
    | {sign: "{" + sign + "}" for sign in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        "α": r"$\alpha$",
        "−": "$-$",
    }
)


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"${value:.3f}$"
    return "--" if value is None else escape(str(value))


def _table(summary: Summary, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    shown = [i for i in range(len(header)) if any(row[i] is not None for row in rows)]
    align = "".join("l" if any(isinstance(row[i], str) for row in rows) else "r" for i in shown)
    lines = [
        rf"\begin{{longtable}}{{{align}}}",
        rf"\caption{{{escape(f'{summary.title}. {summary.caption}')}}} \\",
        r"\toprule",
        " & ".join(escape(header[i].replace("_", " ")) for i in shown) + r" \\",
        r"\midrule",
        *(" & ".join(_cell(row[i]) for i in shown) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{longtable}",
    ]
    return "% Needs \\usepackage{booktabs,longtable}\n" + "\n".join(lines) + "\n"


def write(pipeline: Pipeline, connection: Connection, directory: Path) -> None:
    for summary in (_SCORES, *SUMMARIES):
        if database.has_table(connection, pipeline.name, summary.table):
            result = connection.sql(summary.sql.replace("{study}", identifier(pipeline.name)))
            if rows := result.fetchall():
                name = re.sub(r"\W+", "_", summary.title.lower())
                text = _table(summary, result.columns, rows)
                (directory / f"{name}.tex").write_text(text, encoding="utf-8")
