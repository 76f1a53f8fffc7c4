"""What the figures share: one style, and saving them."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from affela_assets.assets import charts
from affela_assets.assets.concept import Figure

# Okabe and Ito's colours, without the yellow. A marker and a dash repeat what a colour says.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#555555"
_COLORS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
_MARKERS = "os^Dv<>PXp*h8"
_DASHES = ("-", "--", "-.")
_MOST_LABELS = 120
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Picture:
    keys: tuple[str, ...]
    label: str
    png: bytes
    pdf: bytes


def pictures(figure: Figure, rows: Any) -> Iterator[Picture]:
    from matplotlib import rc_context

    for keys, part in rows.groupby(list(figure.per)) if figure.per else [((), rows)][: len(rows)]:
        words = list(map(_in_words, figure.per, keys))
        with rc_context(_STYLE):
            drawn = figure.draw(part.reset_index(drop=True))
            if isinstance(drawn, dict):
                svg = charts.to_svg(charts.whole(drawn, part, ", ".join(words)))
                labels = tuple(map(str, keys)), ", ".join(words)
                yield Picture(*labels, charts.to_png(svg), charts.to_pdf(svg))
                continue
            drawn.suptitle(", ".join(short(word, 60) for word in words), fontsize=10)
            png, pdf = io.BytesIO(), io.BytesIO()
            drawn.savefig(png, format="png", dpi=140)
            drawn.set_layout_engine("none")
            drawn.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        yield Picture(tuple(map(str, keys)), ", ".join(words), png.getvalue(), pdf.getvalue())


def _in_words(column: str, value: object) -> str:
    if column == "dim":
        return f"d = {value}" if value else "all dimensions"
    return f"{column.replace('_', ' ')} {value}"


def canvas(width: float, height: float, rows: int = 1, columns: int = 1, **options: Any) -> Any:
    """A figure of that many inches, and its axes as a flat list."""
    from matplotlib.figure import Figure as Drawing

    drawing = Drawing(figsize=(min(width, 30), min(height, 60)), layout="constrained")
    return drawing, list(drawing.subplots(rows, columns, squeeze=False, **options).flat)


def short(name: object, limit: int = 48) -> str:
    text = str(name)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def line_style(index: int) -> dict[str, Any]:
    return {
        "color": _COLORS[index % len(_COLORS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index // len(_COLORS) % len(_DASHES)],
        "markersize": 3.5,
        "linewidth": 1.1,
    }


def name_ticks(axis: Any, names: Sequence[object], **text: Any) -> None:
    """Name positions 0, 1, 2… of an axis; only some of them, if they are too many to read."""
    step = -(-len(names) // _MOST_LABELS)
    axis.set_ticks(range(0, len(names), step), [short(name) for name in names[::step]], **text)
