"""Ranking error as the held-out class's weight grows (Petelin and Cenikj, 2024)."""

from typing import Any

import numpy as np

from affela_assets.assets.canvas import BLUE, canvas, line_style, short
from affela_assets.assets.concept import Figure

_LINES_PER_PANEL = 13
_BASELINE = {"color": "black", "linestyle": ":", "linewidth": 1.8}
_X, _Y = "weight of the unseen class", "pairwise ranking error"
_SQL = """SELECT dim, split, own.selector || if(own.optimistic, ' (optimistic)', '') AS selector,
       own.feature_set, unseen_weight,
       own.value, own.low, own.high, mean.value AS baseline
FROM {study}.selector_evaluations own
JOIN {study}.selector_evaluations mean USING (dim, split, unseen_weight, metric)
WHERE metric = 'pre' AND mean.selector = 'mean' AND own.feature_set IS NOT NULL
ORDER BY ALL"""


def _curves(rows: Any) -> Any:
    errors = rows.pivot(index="unseen_weight", columns="feature_set", values="value")
    baseline = rows.groupby("unseen_weight").baseline.first()
    panels = np.array_split(np.arange(errors.shape[1]), -(-errors.shape[1] // _LINES_PER_PANEL))
    drawing, axes = canvas(9.5, 0.4 + 3.7 * len(panels), len(panels), sharey=True)
    for ax, members in zip(axes, panels, strict=True):
        lines = []
        for i, name in enumerate(errors.columns[members]):
            lines += ax.plot(errors[name], label=short(name, 26), **line_style(i))
        lines += ax.plot(baseline, label="mean baseline", **_BASELINE)
        _border(ax, lines, 0)
        _border(ax, lines, -1)
        ax.set(xlabel=_X, ylabel=_Y)
        ax.grid()
    return drawing


def _border(ax: Any, lines: list[Any], end: int) -> None:
    """Beside one end of the lines, a key in the order of their values there."""
    ranked = sorted(lines, key=lambda line: -line.get_ydata()[end])
    labels = [f"{line.get_ydata()[end]:.3f}  {line.get_label()}" for line in ranked]
    title = f"at weight {lines[0].get_xdata()[end]:g}"
    anchor, side = ((1.0, 0.5), "center left") if end else ((-0.13, 0.5), "center right")
    legend = ax.legend(ranked, labels, title=title, loc=side, bbox_to_anchor=anchor, fontsize=8)
    if not end:
        ax.add_artist(legend).set_clip_on(False)


CURVES = Figure(
    "Generalisation to an unseen class",
    "Pairwise ranking error on mixtures of a known class and a held-out one. At weight 0 the test "
    "problems are new instances of known functions; at 1 they are wholly new. The borders list "
    "the errors at both ends. After Petelin and Cenikj, figure 1.",
    _SQL,
    name="generalization",
    per=("dim", "split", "selector"),
    draw=_curves,
)


def _intervals(rows: Any) -> Any:
    sets = rows.groupby("feature_set")
    columns = min(len(sets), 5)
    lines = -(-len(sets) // columns)
    size = max(5, 0.6 + 1.75 * columns), 1 + 1.5 * lines
    drawing, axes = canvas(*size, lines, columns, sharex=True, sharey=True)
    for ax, (name, part) in zip(axes, sets, strict=False):
        ax.fill_between(part.unseen_weight, part.low, part.high, color=BLUE, alpha=0.2, linewidth=0)
        ax.plot(part.unseen_weight, part.value, **line_style(0))
        ax.plot(part.unseen_weight, part.baseline, **_BASELINE)
        ax.set_title(short(name, 24))
        ax.grid()
    for ax in axes[len(sets) :]:
        ax.set_visible(False)
    drawing.supxlabel(_X, fontsize=9)
    drawing.supylabel(_Y, fontsize=9)
    return drawing


INTERVALS = Figure(
    "Generalisation, with intervals",
    "The same errors, one feature set a panel, with a 95% interval over the held-out classes. "
    "The dotted line is the baseline, which predicts the training problems' mean ranks.",
    _SQL,
    name="generalization_intervals",
    per=("dim", "split", "selector"),
    draw=_intervals,
)
