"""The course and the outcome of forward selection."""

from typing import Any

from affela_assets.assets.canvas import canvas, line_style, name_ticks, short
from affela_assets.assets.concept import Figure


def _paths(rows: Any) -> Any:
    drawing, [ax] = canvas(8.5, 3.8)
    key = {}
    for i, (name, searches) in enumerate(rows.groupby("feature_set")):
        for _, path in searches.groupby("fold", dropna=False):
            [key[name]] = ax.plot(path.step, path.loss, **line_style(i))
    ax.legend(key.values(), map(short, key), loc="center left", bbox_to_anchor=(1, 0.5))
    ax.set(xlabel="features selected", ylabel="mean normalised precision")
    ax.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    ax.grid()
    return drawing


PATHS = Figure(
    "Forward selection",
    "The loss on the search's own folds as features are added; each line stops at its optimum, "
    "and is optimistic. A "
    "nested search has one line per outer fold. After Seiler et al., figure 8.",
    """SELECT dim, split, selector, feature_set, fold, step, loss
FROM {study}.selection_paths
WHERE kept
ORDER BY ALL""",
    name="selection_paths",
    per=("dim", "split", "selector"),
    draw=_paths,
)


def _chosen(rows: Any) -> Any:
    features = sorted(set(rows.feature))
    sets = rows.groupby("feature_set")
    drawing, [ax] = canvas(4.5 + 0.45 * len(sets), 1.8 + 0.15 * len(features))
    for i, (_, part) in enumerate(sets):
        style = {name: line_style(i)[name] for name in ("color", "marker")}
        ax.scatter([i] * len(part), part.feature.map(features.index), 40 * part.share, **style)
    name_ticks(ax.xaxis, list(sets.groups), rotation=35, ha="right")
    name_ticks(ax.yaxis, features, fontsize=8)
    ax.set(xlim=(-0.5, len(sets) - 0.5), ylim=(len(features) - 0.3, -0.7))
    ax.grid()
    return drawing


CHOSEN = Figure(
    "Features selected",
    "The features that each search kept. For a nested search, a mark's area is the share of outer "
    "folds that kept it. After Seiler et al., figure 9.",
    """SELECT dim, split, selector, feature_set, source_set || ': ' || feature AS feature,
       count(*) / any_value(searches) AS share
FROM (
    SELECT *, count(*) FILTER (step = 1) OVER (PARTITION BY dim, split, selector, feature_set)
              AS searches
    FROM {study}.selection_paths
)
WHERE kept
GROUP BY ALL
ORDER BY ALL""",
    name="selected_features",
    per=("dim", "split", "selector"),
    draw=_chosen,
)
