"""Paired differences: against the baseline, between feature sets, and by function."""

from functools import partial
from typing import Any

from affela_assets.assets.selection.presentation.criteria import Criterion
from affela_assets.assets.selection.presentation.paired_differences import (
    BETTER,
    OPEN,
    WORSE,
    at_highest_weight,
    with_marks,
)
from affela_assets.frame import charts
from affela_assets.frame.charts import BLUE, GREY, ORANGE, Chart, category, layer, quantity
from affela_assets.frame.concept import Figure, Summary

_MOST_FUNCTIONS = 48


def _marked(summary: Summary, sums: Any) -> Any:
    rows = at_highest_weight(summary.derive(sums)) if summary.derive else sums
    if "other_set" in rows and rows.other_set.nunique() > 1:
        rows = rows.assign(contender=rows.contender + " against " + rows.other_set)
    return with_marks(rows)


def _differences(title: str, rows: Any) -> Chart:
    panel = charts.intervals("contender", "difference", title, 0, color="feature_set", zero=True)
    return charts.stacked(panel, "split", rows)


def paired(summary: Summary, name: str, criterion: Criterion, rival: str) -> Figure:
    title = f"{criterion.words} less that of {rival} (left is better)"
    return Figure(
        summary.title,
        summary.caption,
        summary.sql,
        derive=partial(_marked, summary),
        name=name,
        per=("dim",),
        draw=partial(_differences, title),
    )


def _extremes(rows: Any) -> tuple[list[str], list[Chart]]:
    """The functions by the leader's difference, worst first; of too many, both ends."""
    order = list(rows[rows.leads].sort_values("difference", ascending=False).function)
    if len(order) > _MOST_FUNCTIONS:
        order = order[: _MOST_FUNCTIONS // 2] + order[-_MOST_FUNCTIONS // 2 :]
    return order, [{"filter": {"field": "function", "oneOf": order}}]


def _leader_only(summary: Summary, sums: Any) -> Any:
    rows = _marked(summary, sums)
    return rows[rows.leads]


def _dumbbells(criterion: Criterion, rows: Any) -> Chart:
    order, transform = _extremes(rows)
    y = category("function") | {"sort": order}
    colors = {"domain": [BETTER, OPEN, WORSE], "range": [BLUE, "#999999", ORANGE]}
    color = category("verdict", scale=colors, legend={"orient": "bottom"})
    own, other = (
        quantity(c, f"{criterion.words}; bar: baseline", zero=True) for c in ("value", "baseline")
    )
    dot, tick = {"type": "circle", "opacity": 1, "size": 26}, {"type": "tick", "color": "black"}
    levels = [
        layer({"type": "rule", "color": "#bbbbbb"}, x=own, x2={"field": "baseline"}, y=y),
        layer(tick, x=other, y=y),
        layer(dot, x=own, y=y, color=color),
    ]
    bare, title = y | {"axis": None}, "difference (left is better)"
    differences = [
        layer(
            {"type": "rule", "color": GREY},
            x=quantity("low", title, zero=True),
            x2={"field": "high"},
            y=bare,
        ),
        layer(dot, x=quantity("difference", title, zero=True), y=bare, color=color),
        charts.reference(x=0),
    ]
    size = {"width": 145, "height": {"step": 11}}
    return {
        "transform": transform,
        "hconcat": [
            size | {"title": rows.contender[0], "layer": levels},
            size | {"layer": differences},
        ],
    }


def by_function(summary: Summary, criterion: Criterion) -> Figure:
    return Figure(
        "The leading selector, by function",
        f"Left: its {criterion.words} (dot) and that of {criterion.rival} (bar). Right: their "
        f"difference, with a paired 95% interval. Of more than {_MOST_FUNCTIONS} functions, the "
        "worst and the best are drawn.",
        summary.sql,
        derive=partial(_leader_only, summary),
        name="leader_by_function",
        per=("dim", "split"),
        draw=partial(_dumbbells, criterion),
    )


def _cells(rows: Any) -> Chart:
    order, transform = _extremes(rows)
    limit = float(rows.difference.abs().max()) or 1.0
    color = quantity("difference", "difference", domain=[-limit, limit], scheme="blueorange")
    x = category("contender", axis={"labelAngle": -50})
    return {
        "transform": transform,
        "width": {"step": min(22, 270 / rows.contender.nunique())},
        "height": {"step": min(11, 430 / len(order))},
        **layer("rect", x=x, y=category("function") | {"sort": order}, color=color),
    }


def every_selector(summary: Summary, criterion: Criterion) -> Figure:
    return Figure(
        "Every selector, by function",
        f"The {criterion.words} less that of {criterion.rival}: blue is better and orange worse. "
        "The best selectors are on the left. Point at a cell for its 95% interval.",
        summary.sql,
        derive=partial(_marked, summary),
        name="selectors_by_function",
        per=("dim", "split"),
        draw=_cells,
    )
