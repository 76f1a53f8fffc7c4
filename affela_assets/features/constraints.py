"""The feature set `constraints`: the feasible region, as a sample shows it.

The first five features follow Malan, Oberholzer and Engelbrecht (2015).
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from affela_assets.core.records import ConstraintValues, FeatureBatch, Floats, SampleBatch
from affela_assets.features.engine import collect
from affela_assets.features.scaling import scale_values
from affela_assets.features.values import Value

NAMES = [
    f"constraints.{name}"
    for name in (
        *("feasible_share", "boundary_share", "violation_cor", "ideal_zone_25", "ideal_zone_01"),
        *("inequalities", "equalities", "violated_share", "slack_share", "linear_r2.median"),
        "linear_r2.min",
    )
]


@dataclass(frozen=True)
class Constraints:
    """How large the feasible region is, how it lies beside the objective, and how it is bounded."""

    version: ClassVar[int] = 1

    def names(self) -> list[str]:
        return NAMES

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        span = np.where(batch.upper > batch.lower, batch.upper - batch.lower, 1)
        U, none = (batch.X - batch.lower) / span, np.empty((len(batch.X), 0))
        given = batch.constraints or [None] * len(batch.Y)
        rows = []
        for row, (y, own) in enumerate(zip(batch.Y, given, strict=True)):
            own = own or ConstraintValues(none, none)
            g, h = own.inequalities, own.equalities
            if (kept := np.isfinite(np.column_stack([y, g, h])).all(axis=1)).any():
                constraints = ConstraintValues(g[kept], h[kept], own.tolerance)
                rows.append((row, _described(U[kept], y[kept], constraints)))
        return collect(rows, len(batch.Y), NAMES)


def _described(U: Floats, y: Floats, constraints: ConstraintValues) -> list[Value]:
    """A point's violation sums the constraints' excesses, each as a share of its largest."""
    excess, n = constraints.excess, len(y)
    violation = (excess / np.where(excess.any(axis=0), excess.max(axis=0), 1)).sum(axis=1)
    feasible, ranks = violation == 0, [scale_values(v, "rank") for v in (y, violation)]
    varies = np.ptp(y) > 0 and np.ptp(violation) > 0
    common: list[Value] = [
        feasible.mean(),
        (feasible != feasible[_nearest(U)]).mean() if n > 1 else "there is only one point",
        np.asarray(np.corrcoef(ranks))[0, 1] if varies else "y or the violation is constant",
        *(_ideal_share(y, violation, side) for side in (0.5, 0.1)),
        constraints.inequalities.shape[1],
        constraints.equalities.shape[1],
    ]
    if not excess.shape[1]:
        return common + ["there are no constraints"] * 4
    values = np.hstack([constraints.inequalities, constraints.equalities])
    return [*common, (excess > 0).mean(), (~excess.any(axis=0)).mean(), *_linearity(U, values)]


def _nearest(U: Floats) -> np.ndarray:
    """Each point's nearest other point."""
    from scipy.spatial import KDTree

    first, second = KDTree(U).query(U, 2)[1].T
    return np.where(first == np.arange(len(U)), second, first)


def _ideal_share(y: Floats, violation: Floats, side: float) -> float:
    """Of the points that lie within this share of both ranges from the lowest."""
    return float(np.all([scale_values(v, "minmax") <= side for v in (y, violation)], axis=0).mean())


def _linearity(U: Floats, values: Floats) -> list[Value]:
    """The median and the least adjusted R² of a plane through each constraint that varies."""
    values = values[:, np.ptp(values, axis=0) > 0]
    if (freedom := len(U) - U.shape[1] - 1) < 1 or not values.size:
        return ["no constraint varies, or there are too few points for a plane"] * 2
    values, terms = values / abs(values).max(axis=0), np.column_stack([np.ones(len(U)), U])
    errors = values - terms @ np.linalg.lstsq(terms, values)[0]
    r2 = 1 - np.square(errors).sum(axis=0) / freedom / values.var(axis=0, ddof=1)
    return [float(np.median(r2)), r2.min()]
