"""The matplotlib style of the pictures in the docs."""

from typing import Any

# Okabe and Ito's colours, without the yellow. A marker and a dash repeat what a colour says.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#555555"
_COLORS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
_MARKERS = "os^Dv<>PXp*h8"
_DASHES = ("-", "--", "-.")


def canvas(width: float, height: float, rows: int = 1, columns: int = 1, **options: Any) -> Any:
    """A figure of that many inches, and its axes as a flat list."""
    from matplotlib.figure import Figure as Drawing

    drawing = Drawing(figsize=(min(width, 30), min(height, 60)), layout="constrained")
    return drawing, list(drawing.subplots(rows, columns, squeeze=False, **options).flat)


def line_style(index: int) -> dict[str, Any]:
    return {
        "color": _COLORS[index % len(_COLORS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index // len(_COLORS) % len(_DASHES)],
        "markersize": 3.5,
        "linewidth": 1.1,
    }
