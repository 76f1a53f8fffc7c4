"""Each figure is a query and a function that draws its rows."""

from affela_assets.reports.figures import comparison, forward, generalization, selection

FIGURES = (
    selection.SCORES,
    generalization.CURVES,
    generalization.INTERVALS,
    selection.RANKING,
    selection.PICKS,
    forward.PATHS,
    forward.CHOSEN,
    comparison.SIGNAL_TO_NOISE,
    comparison.CORRELATIONS,
    comparison.IMPORTANCES,
)
