"""Predicting features from other features with a linear SVR, and eliminating them recursively.

The model is scikit-learn's `SVR(kernel="linear")` (Seiler et al., 2024): it minimises
½|w|² + Σ max(0, |error| − 0.1), with a free intercept. The solver `libsvm` is that class, stopped
at the paper's 10,000 iterations. The solver `quick` rounds off the loss's corner and takes Newton
steps (Chapelle, 2007), which suits many rows and few columns, and restarts well when one goes.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Fold, Ints
from affela_assets.selection.preparation import impute_and_scale

Solver = Literal["quick", "libsvm"]

_EPSILON = 0.1
# Widths of the rounded corner. A cold start narrows it in turn; the last is the one that counts.
_WIDTHS = (0.1, 0.01, 0.001)
_MOST_STEPS = 200


@dataclass(frozen=True)
class Predictability:
    """Held-out RMSE over the target's SD; each source feature's RFE rank and final weight."""

    nrmse: float
    rank: Ints
    weight: Floats


def predictability(
    sources: Floats, targets: Floats, folds: Sequence[Fold], solver: Solver
) -> Iterator[Predictability | None]:
    """One result per column of `targets`; None for a constant one.

    As in the paper, all columns are imputed and scaled to [0, 1] over all rows beforehand.
    """
    scaled, _ = impute_and_scale(sources, sources[:0])
    # One row per feature, centred, which changes only the intercept; that is the last row.
    design = np.vstack([(scaled - scaled.mean(axis=0)).T, np.ones(len(scaled))])
    trainings = [np.ascontiguousarray(design[:, fold.train]) for fold in folds]
    for y in np.ascontiguousarray(impute_and_scale(targets, targets[:0])[0].T):
        if not y.any():
            yield None
            continue
        whole = fit(design, y, solver)
        # The problem is convex, so starting from `whole` saves steps and leaks nothing.
        errors = [
            (fit(training, y[fold.train], solver, whole) @ design - y)[fold.test]
            for fold, training in zip(folds, trainings, strict=True)
        ]
        nrmse = np.sqrt(np.mean(np.concatenate(errors) ** 2)) / y.std()
        yield Predictability(float(nrmse), *_eliminate(design, y, solver, whole))


def _eliminate(design: Floats, y: Floats, solver: Solver, w: Floats) -> tuple[Ints, Floats]:
    """Drop the lightest feature and refit, until half are left: scikit-learn's default RFE."""
    count = len(design) - 1
    left, rank, weight = np.arange(count), np.ones(count, dtype=np.int64), np.zeros(count)
    for place in range(count - max(1, count // 2) + 1, 1, -1):
        lightest = int(np.abs(w[:-1]).argmin())
        rank[left[lightest]] = place
        left, design = np.delete(left, lightest), np.delete(design, lightest, axis=0)
        w = fit(design, y, solver, np.delete(w, lightest))
    weight[left] = w[:-1]
    return rank, weight


def fit(design: Floats, y: Floats, solver: Solver, start: Floats | None = None) -> Floats:
    """The weights, intercept last, for `design[features + 1, rows]`, whose last row is ones."""
    if solver == "libsvm":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import SVR

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = SVR(kernel="linear", max_iter=10_000).fit(design[:-1].T, y)
        return np.append(model.coef_, model.intercept_)
    w = np.append(np.zeros(len(design) - 1), y.mean()) if start is None else start
    for width in _WIDTHS if start is None else _WIDTHS[-1:]:
        w = _newton(design, y, w, width)
    return w


@kernel
def _slopes(errors: Floats, width: float) -> Floats:
    """The rounded loss's derivative: 0 inside the tube, ±1 outside, and a ramp across its edge."""
    slopes = np.empty(len(errors))
    for i in range(len(errors)):
        ramp = (abs(errors[i]) - _EPSILON) / width + 0.5
        slopes[i] = math.copysign(min(max(ramp, 0.0), 1.0), errors[i])
    return slopes


def _newton(design: Floats, y: Floats, w: Floats, width: float) -> Floats:
    penalised = np.append(np.ones(len(w) - 1), 0)
    errors = w @ design - y
    for _ in range(_MOST_STEPS):
        slopes = _slopes(errors, width)
        gradient = penalised * w + design @ slopes
        # Only rows on the ramp curve the loss. With none, the identity still gives a way down.
        ramp = design[:, np.flatnonzero((slopes != 0) & (np.abs(slopes) < 1))]
        step = -np.linalg.solve(np.eye(len(w)) + ramp @ ramp.T / width, gradient)
        if (descent := gradient @ step) > -1e-7:
            break
        change = step @ design
        along, curvature = (penalised * w) @ step, (penalised * step) @ step
        # The derivative along the step rises piecewise linearly: false position finds its root.
        low, at_low, length = 0.0, descent, 1.0
        high = at_high = np.inf
        for _ in range(30):
            slope = along + curvature * length + _slopes(errors + length * change, width) @ change
            if abs(slope) < -0.1 * descent:
                break
            if slope < 0:
                low, at_low = length, slope
            else:
                high, at_high = length, slope
            share = min(max(at_low / (at_low - at_high), 0.1), 0.9)
            length = 2 * length if high == np.inf else low + share * (high - low)
        w, errors = w + length * step, errors + length * change
    return w
