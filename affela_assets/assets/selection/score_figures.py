"""How the selectors did, and what they picked."""

from typing import Any

import numpy as np

from affela_assets.assets.canvas import BLUE, GREY, canvas, name_ticks, short
from affela_assets.assets.concept import Figure

_NAME = "concat_ws(' on ', selector, feature_set)"
_CONTENDER = f"{_NAME} || if(optimistic, ' (optimistic)', '') AS contender"


def _scores(rows: Any) -> Any:
    splits = rows.groupby("split")
    sizes = splits.size().tolist()
    height = 0.8 + 0.35 * len(sizes) + 0.18 * sum(sizes)
    drawing, axes = canvas(7.5, height, len(sizes), sharex=True, height_ratios=sizes)
    for ax, (split, part) in zip(axes, splits, strict=True):
        ordered, y = part.sort_values("value", kind="stable"), np.arange(len(part))
        ax.hlines(y, ordered.low, ordered.high, color=BLUE)
        ax.plot(ordered.value, y, "o", color=BLUE, markersize=4)
        for baseline in (0, 1):
            ax.axvline(baseline, color=GREY, linestyle="--", linewidth=0.8)
        ax.set(title=f"split {short(split)}", ylim=(-0.7, len(part) - 0.3))
        name_ticks(ax.yaxis, list(ordered.contender))
        ax.grid(axis="y")
    # An interval over few folds can be far wider than the scores that it surrounds.
    least = min(rows.value.min(), 0)
    axes[-1].set(xlabel="gap closed", xlim=(max(axes[-1].get_xlim()[0], least - 0.5), 1.05))
    return drawing


SCORES = Figure(
    "Selectors under each split",
    "The share of the gap from the single best solver (0) to the virtual best (1) that each "
    "selector closes on held-out problems, with a 95% interval. An optimistic one had its "
    "features selected on those same problems.",
    f"""SELECT dim, split, {_CONTENDER}, value, low, high
FROM {{study}}.selector_evaluations
WHERE metric = 'gap_closed' AND feature_set IS NOT NULL
  AND unseen_weight IS NULL AND value IS NOT NULL
ORDER BY ALL""",
    name="selector_scores",
    per=("dim",),
    draw=_scores,
)


def _ranking(rows: Any) -> Any:
    drawing, [ax] = canvas(8, 1.1 + 0.19 * len(rows))
    for rank, tied in rows.groupby("rank"):
        first, last = tied.index.min(), tied.index.max()
        ax.axhspan(first - 0.5, last + 0.5, color="#eeeeee" if rank % 2 else "white", zorder=0)
        place = {"transform": ax.get_yaxis_transform(), "va": "center"}
        ax.text(1.01, (first + last) / 2, f"rank {rank}", **place)
    ax.hlines(rows.index, rows.low, rows.high, color=BLUE)
    ax.plot(rows["median"], rows.index, "o", color=BLUE, markersize=4)
    name_ticks(ax.yaxis, list(rows.contender))
    metric = "pairwise ranking error" if rows.metric[0] == "pre" else "normalised precision"
    ax.set(xlabel=f"mean {metric} (lower is better)", ylim=(len(rows) - 0.5, -0.5))
    return drawing


RANKING = Figure(
    "Robust ranking",
    "Each selector's median over bootstrap resamples of the test problems, with its 1 − α "
    "interval. Selectors in one band are statistically tied. After Seiler et al., figure 6.",
    f"""SELECT dim, split, rank, median, {_CONTENDER}, metric, low, high
FROM {{study}}.selector_ranking
ORDER BY ALL""",
    name="selector_ranking",
    per=("dim", "split"),
    draw=_ranking,
)


def _picks(rows: Any) -> Any:
    counts = rows.groupby(["contender", "algorithm"], sort=False).problems.sum().unstack(sort=False)
    drawing, [ax] = canvas(3.6 + 0.8 * counts.shape[1], 1.1 + 0.2 * len(counts))
    shade = np.log1p(counts.to_numpy()) / np.log1p(counts.to_numpy().max())
    ax.imshow(shade, cmap="Blues", vmin=0, vmax=1.1, aspect="auto")
    for (y, x), count in np.ndenumerate(counts.to_numpy()):
        color = "white" if shade[y, x] > 0.7 else "black"
        ax.text(x, y, f"{count:,}", ha="center", va="center", color=color, fontsize=8)
    name_ticks(ax.yaxis, list(counts.index))
    slanted = counts.columns.str.len().max() > 9
    name_ticks(
        ax.xaxis, list(counts.columns), **({"rotation": 30, "ha": "right"} if slanted else {})
    )
    return drawing


PICKS = Figure(
    "Algorithms picked",
    "For how many test problems each selector picked each algorithm, shaded on a log scale. "
    "After Seiler et al., figure 7.",
    f"""SELECT dim, split, {_NAME} AS contender, algorithm, problems
FROM {{study}}.selector_picks
ORDER BY dim, split, feature_set NULLS FIRST, selector, algorithm""",
    name="selector_picks",
    per=("dim", "split"),
    draw=_picks,
)
