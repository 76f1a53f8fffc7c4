"""What a figure will cost, for a plan: its pictures are counted, and one stand-in is drawn."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa

from affela_assets.reports.figures import comparison, generalization, selection
from affela_assets.reports.figures.canvas import Figure, pictures
from affela_assets.studies.analyses.comparison import Correlation, Regressions, Stability
from affela_assets.studies.analyses.evaluations import Evaluation, Standings
from affela_assets.studies.analyses.predictions import Piece
from affela_assets.studies.analyses.searches import Search
from affela_assets.studies.planning.costs import Cost, seconds_of

_LINES = 16
_MOST_NAMES = 120


def forecast(figure: Figure, jobs: Iterable[object]) -> Cost:
    """`jobs` fill the figure's table."""
    subjects = {
        tuple(labels[column] for column in figure.per): job
        for job in jobs
        if (labels := _labels(figure, job))
    }
    costs = [_stand_in(figure, job) for job in subjects.values()]
    return Cost(sum(cost.seconds for cost in costs), sum(cost.size for cost in costs))


def _labels(figure: Figure, job: object) -> dict[str, object]:
    """Empty if the figure shows none of the job's rows."""
    match job:
        case Stability():
            return {"dim": job.scope.dim}
        case Correlation() | Regressions():
            return dict(zip(figure.per, (job.scope.dim, *job.views), strict=True))
        case Search():
            return job.trial.labels
        case Evaluation() | Standings() if job.pieces and isinstance(job.pieces[0], Piece):
            trial = job.pieces[0].trial
            weighted = hasattr(trial.arena.division.split.instance, "unseen_weights")
            shown = weighted or figure not in (generalization.CURVES, generalization.INTERVALS)
            return trial.labels if shown else {}
    return {}


def _stand_in(figure: Figure, job: object) -> Cost:
    if isinstance(job, Correlation | Regressions):
        return _heatmap(figure, *(min(len(view.columns), _MOST_NAMES) for view in job.views))
    return _dot_plot()


@cache
def _heatmap(figure: Figure, columns: int, rows: int) -> Cost:
    cells = product(_names(columns), _names(rows))
    first, second = map(list, zip(*cells, strict=True))
    values = np.random.default_rng(0).normal(0, 0.3, len(first))
    if figure is comparison.CORRELATIONS:
        return _drawn(figure, feature_1=first, feature_2=second, spearman=values)
    return _drawn(figure, feature=first, target=second, importance=values, nrmse=abs(values))


@cache
def _dot_plot() -> Cost:
    values = np.linspace(0.1, 0.3, _LINES)
    spread = {"low": values - 0.05, "median": values, "high": values + 0.05}
    named = {"contender": _names(_LINES), "metric": ["pre"] * _LINES}
    return _drawn(selection.RANKING, rank=np.arange(_LINES) // 3, **named, **spread)


def _names(count: int) -> list[str]:
    return [f"feature.number_{i}" for i in range(count)]


def _drawn(figure: Figure, **columns: Sequence[str] | np.ndarray) -> Cost:
    rows = pa.table(columns).to_pandas().assign(**dict.fromkeys(figure.per, "any"))
    sizes: list[int] = []
    seconds = seconds_of(lambda: sizes.extend(len(p.png + p.pdf) for p in pictures(figure, rows)))
    return Cost(seconds, sizes[0])
