"""Vega-Lite charts. One specification gives the page's interactive figure, its PDF and its PNG.

A chart names columns of the figure's rows, which are attached later. Sizes are in points.
"""

import json
from typing import Any

Chart = dict[str, Any]

# Okabe and Ito's colours, without the yellow.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#555555"
COLORS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
_TEXT = {"labelFontSize": 8, "titleFontSize": 8, "titleFontWeight": "normal", "labelLimit": 190}
_STYLE = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "aria": False,
    "view": {"stroke": None},
    "mark": {"color": BLUE, "tooltip": {"content": "data"}},
    "axis": _TEXT | {"gridColor": "#e8e8e8", "tickSize": 3},
    "legend": _TEXT | {"symbolLimit": 0},
    "header": _TEXT,
    "text": {"fontSize": 8},
    "title": {"fontSize": 9, "fontWeight": "normal"},
    "range": {"category": COLORS},
}


def quantity(column: str, title: str | None = None, **scale: Any) -> Chart:
    """A numeric channel. `scale` is Vega-Lite's, such as `type="log"`."""
    scale = {"zero": False} | scale
    return {"field": column, "type": "quantitative", "title": title, "scale": scale}


def category(column: str, title: str | None = None, **more: Any) -> Chart:
    """A channel of names, in the order of the rows."""
    return {"field": column, "type": "nominal", "title": title, "sort": None, **more}


def layer(mark: str | Chart, **channels: Chart) -> Chart:
    return {"mark": mark, "encoding": channels}


def reference(**at: float) -> Chart:
    """A dashed line, such as `reference(x=0)`."""
    mark = {"type": "rule", "color": GREY, "strokeDash": [3, 3], "tooltip": None, "clip": True}
    return {"data": {"values": [{}]}, **layer(mark, **{k: {"datum": v} for k, v in at.items()})}


def intervals(
    name: str, value: str, title: str, *marks: float, color: str | None = None, **scale: Any
) -> Chart:
    """A row for each `name`: a dot at `value`, and a bar from the column `low` to `high`."""
    shared = {"y": category(name)} | ({"color": category(color, legend=None)} if color else {})
    bar = {"type": "rule", "clip": True, **({} if color else {"color": BLUE})}
    dot = {"type": "circle", "opacity": 1, "size": 24}
    layers = [
        layer(bar, x=quantity("low", title, **scale), x2={"field": "high"}, **shared),
        layer(dot, x=quantity(value, title, **scale), **shared),
    ]
    return {"width": 250, "height": {"step": 11}, "layer": layers + [reference(x=x) for x in marks]}


def lines(x: Chart, y: Chart, name: str, **mark: Any) -> Chart:
    """A line for each `name`. `mark` is Vega-Lite's, such as `interpolate="step-after"`."""
    line = {"type": "line", "strokeWidth": 1.2, "point": {"size": 12}, **mark}
    return {"width": 300, "height": 190, **layer(line, x=x, y=y, color=category(name))}


def whole(chart: Chart, rows: Any, title: str) -> Chart:
    values = json.loads(rows.to_json(orient="records"))
    return {"config": _STYLE, "data": {"values": values}, "title": title, **chart}


def to_svg(chart: Chart) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(chart, allowed_base_urls=[])


def to_png(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(svg, scale=2)


def to_pdf(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_pdf(svg)
