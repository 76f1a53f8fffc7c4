"""pflacco's module of this name. docs/pflacco.md explains the arguments.

Each function takes points `X[n, d]` and values `y[n]`, and returns a dictionary. An undefined
feature is NaN, and the dictionary's `reasons` says why.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from affela_assets.compat.pflacco import calls
from affela_assets.compat.pflacco.calls import Function, features, grid_of, sample_of
from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, Ints
from affela_assets.features import inputs
from affela_assets.features.api import Features
from affela_assets.features.groups import (
    cm_angle,
    cm_conv,
    cm_grad,
    disp,
    ela_distr,
    ela_level,
    ela_meta,
    ic,
    limo,
    nbc,
    pca,
)
from affela_assets.features.kernels.distances import tour
from affela_assets.features.names import NAMES
from affela_assets.features.objective import convexity, derivatives, local_searches
from affela_assets.features.sample import Design

_NAMES = NAMES["pflacco"]


def calculate_ela_meta(X: ArrayLike, y: ArrayLike) -> Features:
    """How well linear and quadratic models fit, and their coefficients."""
    sample = sample_of(X, y)
    return features(_NAMES["ela_meta"], lambda: ela_meta.compute(sample))


def calculate_pca(
    X: ArrayLike,
    y: ArrayLike,
    prop_cov_x: float = 0.9,
    prop_cor_x: float = 0.9,
    prop_cov_init: float = 0.9,
    prop_cor_init: float = 0.9,
) -> Features:
    """The share of principal components that explain these shares of the variance."""
    wanted = calls.shares("each prop_", [prop_cov_x, prop_cor_x, prop_cov_init, prop_cor_init])
    sample = sample_of(X, y)
    return features(_NAMES["pca"], lambda: pca.compute(sample, tuple(wanted)))


def calculate_nbc(
    X: ArrayLike,
    y: ArrayLike,
    fast_k: float = 0.05,
    dist_tie_breaker: str = "sample",
    minimize: bool = True,
) -> Features:
    """Distances to the nearest point, against those to the nearest better one."""
    breakers: dict[str, nbc.TieBreaker | None] = {
        "sample": lambda rows: calls.generator(None).choice(rows),
        "first": None,
        "last": lambda rows: rows[-1],
    }
    calls.one_of("dist_tie_breaker", dist_tie_breaker, list(breakers))
    sample = sample_of(X, y, minimize)
    share = calls.within("fast_k", fast_k, 0, n := len(sample.y))
    close = max(math.ceil(share * n if share < 1 else share), 1)
    return features(_NAMES["nbc"], lambda: nbc.compute(sample, close, breakers[dist_tie_breaker]))


def calculate_dispersion(
    X: ArrayLike,
    y: ArrayLike,
    disp_quantiles: Sequence[float] = disp.SHARES,
    dist_method: str = "euclidean",
    dist_p: float = 2,
    minimize: bool = True,
) -> Features:
    """Distances among the best points, against those among all. `dist_method` is SciPy's."""
    shares, sample = calls.shares("disp_quantiles", disp_quantiles), sample_of(X, y, minimize)
    measures = ("ratio_mean", "ratio_median", "diff_mean", "diff_median")
    names = [f"disp.{measure}_{round(100 * share):02}" for measure in measures for share in shares]
    if dist_method == "euclidean":
        return features(names, lambda: disp.compute(sample, shares))
    return features(names, lambda: disp.in_metric(sample, shares, dist_method, dist_p))


def calculate_information_content(
    X: ArrayLike,
    y: ArrayLike,
    ic_sorting: str = "nn",
    ic_nn_neighborhood: int = 20,
    ic_nn_start: int | None = None,
    ic_epsilon: ArrayLike = ic.THRESHOLDS,
    ic_settling_sensitivity: float = 0.05,
    ic_info_sensitivity: float = 0.5,
    seed: int | None = None,
) -> Features:
    """How the slope changes sign along a tour. `ic_nn_neighborhood` never changes the result."""
    calls.one_of("ic_sorting", ic_sorting, ("nn", "random"))
    settled = calls.within("ic_settling_sensitivity", ic_settling_sensitivity, 0)
    kept = calls.within("ic_info_sensitivity", ic_info_sensitivity, -1, 1)
    thresholds = ic.THRESHOLDS
    if ic_epsilon is not thresholds:
        thresholds = np.unique(inputs.numbers("ic_epsilon", ic_epsilon))
        if thresholds[:1].tolist() != [0] or not np.isfinite(thresholds).all():
            raise InputError("ic_epsilon must hold 0, and otherwise only finite positive numbers")
    sample, random = sample_of(X, y), calls.generator(seed)

    def walk(design: Design) -> tuple[Ints, Floats]:
        n = len(design.X)
        if ic_sorting == "random":
            order = random.permutation(n)
            return order, np.sqrt((np.diff(design.X[order], axis=0) ** 2).sum(axis=1))
        start = (
            random.randint(n) if ic_nn_start is None else calls.whole("ic_nn_start", ic_nn_start, 0)
        )
        if start >= n:
            raise InputError(f"ic_nn_start must be below {n}, the number of distinct points")
        return tour(design, start)[:2]

    return features(_NAMES["ic"], lambda: ic.compute(sample, walk, thresholds, settled, kept))


def calculate_ela_distribution(
    X: ArrayLike, y: ArrayLike, ela_distr_skewness_type: int = 3, ela_distr_kurtosis_type: int = 3
) -> Features:
    """The skewness, kurtosis and number of peaks of y."""
    calls.one_of("ela_distr_skewness_type", ela_distr_skewness_type, (1, 2, 3))
    calls.one_of("ela_distr_kurtosis_type", ela_distr_kurtosis_type, (1, 2, 3))
    sample, types = sample_of(X, y), (ela_distr_skewness_type, ela_distr_kurtosis_type)
    return features(_NAMES["ela_distr"], lambda: ela_distr.compute(sample, *types))


def calculate_ela_level(
    X: ArrayLike,
    y: ArrayLike,
    ela_level_quantiles: Sequence[float] = ela_level.SHARES,
    interface_mda_from_R: bool = False,
    ela_level_resample_iterations: int = 10,
) -> Features:
    """How well discriminant analysis tells the points below each quantile of y from the rest."""
    if interface_mda_from_R:
        raise NotImplementedError("pflacco has no MDA; affela_assets.ela has flacco's")
    shares, sample = calls.shares("ela_level_quantiles", ela_level_quantiles), sample_of(X, y)
    folds = calls.whole("ela_level_resample_iterations", ela_level_resample_iterations, 2)
    measures = ("mmce_lda", "mmce_qda", "lda_qda")
    names = [f"ela_level.{measure}_{100 * share:.0f}" for share in shares for measure in measures]
    return features(names, lambda: ela_level.compute(sample, shares, folds))


def calculate_limo(
    X: ArrayLike,
    y: ArrayLike,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    blocks: ArrayLike | None = None,
    force: bool = False,
) -> Features:
    """How the gradient of a linear model varies from cell to cell."""
    sample = sample_of(X, y, True, grid_of(X, lower_bound, upper_bound, blocks, force))
    return features(_NAMES["limo"], lambda: limo.compute(sample))


def calculate_cm_angle(
    X: ArrayLike,
    y: ArrayLike,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    blocks: ArrayLike | None = None,
    force: bool = False,
    minimize: bool = True,
) -> Features:
    """Each cell's best and worst point, seen from its centre."""
    sample = sample_of(X, y, minimize, grid_of(X, lower_bound, upper_bound, blocks, force))
    return features(_NAMES["cm_angle"], lambda: cm_angle.compute(sample))


def calculate_cm_conv(
    X: ArrayLike,
    y: ArrayLike,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    blocks: ArrayLike | None = None,
    force: bool = False,
    minimize: bool = True,
    cm_conv_diag: bool = False,
    cm_conv_fast_k: float = 0.05,
) -> Features:
    """Convexity over three cells in a row. `cm_conv_fast_k` never changes the result."""
    sample = sample_of(X, y, minimize, grid_of(X, lower_bound, upper_bound, blocks, force))
    calls.within("cm_conv_fast_k", cm_conv_fast_k, 0, len(sample.y))
    return features(_NAMES["cm_conv"], lambda: cm_conv.compute(sample, bool(cm_conv_diag), 1))


def calculate_cm_grad(
    X: ArrayLike,
    y: ArrayLike,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    blocks: ArrayLike | None = None,
    force: bool = False,
    minimize: bool = True,
) -> Features:
    """How far the local slopes within a cell point one way."""
    sample = sample_of(X, y, minimize, grid_of(X, lower_bound, upper_bound, blocks, force))
    return features(_NAMES["cm_grad"], lambda: cm_grad.compute(sample))


def calculate_ela_conv(
    X: ArrayLike,
    y: ArrayLike,
    f: Function,
    ela_conv_nsample: int = 1000,
    ela_conv_threshold: float = 1e-10,
    seed: int | None = None,
) -> Features:
    """How often `f` lies below the line between two points of the sample."""
    sample, trials = sample_of(X, y), calls.whole("ela_conv_nsample", ela_conv_nsample)
    threshold = calls.within("ela_conv_threshold", ela_conv_threshold, 0)
    points, limit = sample.design.X, inputs.MAX_COORDINATE
    own, random = calls.counted(f, points.shape[1], -limit, limit), calls.generator(seed)
    return features(
        convexity.NAMES,
        lambda: convexity.compute(own, points, sample.y, random, trials, threshold),
        own,
    )


def _points(X: ArrayLike, y: ArrayLike, dim: int) -> Floats:
    inputs.values_at(points := inputs.points(X), y)
    if points.shape[1] != dim:
        raise InputError(f"dim is {dim!r}, but X has {points.shape[1]} columns")
    return points


def calculate_ela_curvate(
    X: ArrayLike,
    y: ArrayLike,
    f: Function,
    dim: int,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    sample_size_factor: int = 100,
    delta: float = 1e-4,
    eps: float = 1e-4,
    zero_tol: float = math.sqrt(math.ulp(0) * 70**7),
    seed: int | None = None,
) -> Features:
    """Numerical derivatives of `f`. The steps adapt: `delta`, `eps` and `zero_tol` are unused."""
    points, own = _points(X, y, dim), calls.counted(f, dim, lower_bound, upper_bound)
    inputs.box(points, own.lower, own.upper)
    count = calls.whole("sample_size_factor", sample_size_factor) * dim
    random = calls.generator(seed)
    return features(
        derivatives.NAMES,
        lambda: derivatives.compute(own, points, random, count),
        own,
        "costs_fun_evals:",  # pflacco's key has the colon.
    )


def calculate_ela_local(
    X: ArrayLike,
    y: ArrayLike,
    f: Function,
    dim: int,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    minimize: bool = True,
    ela_local_local_searches_factor: int = 50,
    ela_local_optim_method: str = "L-BFGS-B",
    ela_local_clust_method: str = "single",
    seed: int | None = None,
    **minimizer_kwargs: Any,
) -> Features:
    """The optima that local searches from the sample reach. Other keywords go to SciPy."""
    points, own = _points(X, y, dim), calls.counted(f, dim, lower_bound, upper_bound, minimize)
    count = calls.whole("ela_local_local_searches_factor", ela_local_local_searches_factor) * dim
    if not 2 <= count <= len(points):
        raise InputError(
            f"dim × ela_local_local_searches_factor asks for {count} starting points; "
            f"it may be from 2 to {len(points)}, the points in X"
        )
    random, settings = calls.generator(seed), {"method": ela_local_optim_method, **minimizer_kwargs}
    return features(
        local_searches.NAMES,
        lambda: local_searches.compute(
            own, points, random, count, ela_local_clust_method, settings
        ),
        own,
    )
