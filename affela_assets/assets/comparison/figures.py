"""How the feature sets compare with each other."""

from typing import Any

import numpy as np

from affela_assets.assets.canvas import (
    BLUE,
    GREY,
    ORANGE,
    canvas,
    name_ticks,
    short,
)
from affela_assets.assets.concept import Figure

_CELL = 0.095
_SMALL = 6


def _signal_to_noise(rows: Any) -> Any:
    sets = {name: np.log10(part.ratio) for name, part in rows.groupby("feature_set")}
    drawing, [ax] = canvas(7.5, 1.1 + 0.5 * len(sets))
    box = {"whis": (0, 100), "widths": 0.6, "medianprops": {"color": ORANGE, "linewidth": 2}}
    ax.boxplot(list(sets.values()), positions=range(len(sets)), orientation="horizontal", **box)
    for y, ratios in enumerate(sets.values()):
        jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(ratios))
        ax.plot(ratios, y + jitter, ".", color=BLUE, markersize=3.5)
    name_ticks(ax.yaxis, list(sets))
    ax.set(xlabel="log₁₀ of the signal-to-noise ratio", ylim=(len(sets) - 0.5, -0.5))
    ax.grid(axis="x")
    return drawing


SIGNAL_TO_NOISE = Figure(
    "Signal to noise",
    "Each feature's variance between functions over its variance between the instances and "
    "samples of one function; boxes show quartiles and extremes. Features that do not depend on "
    "the function are left out. After Seiler et al., figure 1.",
    """SELECT dim, feature_set, feature, ratio
FROM {study}.signal_to_noise
WHERE ratio > 0 AND isfinite(ratio)
ORDER BY ALL""",
    name="signal_to_noise",
    per=("dim",),
    draw=_signal_to_noise,
)


def _heatmap(matrix: Any, limit: float, meaning: str, panels: int = 1) -> Any:
    """A named matrix on a scale from −`limit` to `limit`, with `panels` − 1 more axes beside it."""
    width = max(4, _CELL * min(matrix.shape[1], 120))
    size = width + 1.8 + panels, max(2, _CELL * min(len(matrix), 120)) + 2.4
    drawing, axes = canvas(*size, 1, panels, sharey=True, width_ratios=[width, 1.1][:panels])
    image = axes[0].imshow(
        matrix, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    name_ticks(axes[0].xaxis, list(matrix.columns), rotation=90, fontsize=_SMALL)
    name_ticks(axes[0].yaxis, list(matrix.index), fontsize=_SMALL)
    drawing.colorbar(image, ax=axes, label=meaning, shrink=0.6, aspect=30, pad=0.02)
    return drawing, axes


def _correlations(rows: Any) -> Any:
    matrix = rows.pivot(index="feature_2", columns="feature_1", values="spearman")
    matrix = matrix[matrix.abs().max().sort_values(ascending=False, kind="stable").index]
    drawing, [ax] = _heatmap(matrix, 1, "Spearman's correlation")
    top, right = ([f"{peak:.2f}" for peak in matrix.abs().max(axis=axis)] for axis in (0, 1))
    name_ticks(ax.secondary_xaxis("top").xaxis, top, rotation=90, fontsize=_SMALL)
    name_ticks(ax.secondary_yaxis("right").yaxis, right, fontsize=_SMALL)
    ax.set(xlabel=short(rows.set_1[0]), ylabel=short(rows.set_2[0]))
    return drawing


CORRELATIONS = Figure(
    "Correlation between feature sets",
    "Spearman's correlation over problems. The numbers at the top and right are each column's and "
    "row's largest absolute value; constant features are left out. After Seiler et al., figures 2 "
    "and 3.",
    """SELECT dim, set_1, set_2, feature_1, feature_2, spearman
FROM {study}.feature_correlations
WHERE spearman IS NOT NULL
ORDER BY ALL""",
    name="feature_correlations",
    per=("dim", "set_1", "set_2"),
    draw=_correlations,
)


def _importances(rows: Any) -> Any:
    matrix = rows.pivot(index="target", columns="feature", values="importance")
    limit = float(np.quantile(matrix.abs(), 0.98)) or 1.0
    drawing, [ax, side] = _heatmap(matrix, limit, "weight in the SVR (capped)", panels=2)
    errors = rows.groupby("target").nrmse.first()[matrix.index]
    side.barh(range(len(errors)), errors.clip(upper=2), color=np.where(errors < 1, BLUE, GREY))
    side.axvline(1, color="black", linewidth=0.8)
    side.set(xlabel="RMSE / SD", xlim=(0, 2), ylim=(len(errors) - 0.5, -0.5))
    side.tick_params(left=False)
    ax.set(xlabel=f"from {short(rows.source_set[0])}", ylabel=f"to {short(rows.target_set[0])}")
    return drawing


IMPORTANCES = Figure(
    "Predicting one feature set from another",
    "The weights that a linear SVR gives the source features (columns) for each target (row), "
    "after recursive elimination of half of them. The bars, cut at 2, are its held-out error; 1 is "
    "as good as the mean. After Seiler et al., figures 4 and 5.",
    """SELECT dim, source_set, target_set, target, feature, importance, nrmse
FROM {study}.feature_importances
JOIN {study}.feature_predictability USING (dim, source_set, target_set, target)
ORDER BY ALL""",
    name="feature_importances",
    per=("dim", "source_set", "target_set"),
    draw=_importances,
)
