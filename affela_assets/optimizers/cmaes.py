"""Active CMA-ES as pymoo runs pycma: on the unit cube, from the best of 20 sampled points.

The covariance matrix is kept as its Cholesky factor A, not as eigenvectors (Krause et al., 2016).
Points have the same distribution, and the step-size path is whitened by A⁻¹ in place of C^−½.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    bits,
    fma,
    inline,
    load,
    maximum,
    rint,
    routine,
    spread,
    store,
    total,
    where,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.core.rng import fill_normal
from affela_assets.core.vmath import clip
from affela_assets.optimizers import cma_stops as stops
from affela_assets.optimizers.cma_parameters import Rates, rates
from affela_assets.optimizers.native import Memory, Native, Run, Workshop, begin, evaluate
from affela_assets.optimizers.operators import argmin, argsort
from affela_assets.optimizers.options import LARGEST, Size, count

_SAMPLE, _MARGIN, _WIDEST = 20, 0.05, 1 / 3


class _State(NamedTuple):
    """`squares` holds A and its update; `vectors` the start, the mean, two paths and scratch."""

    squares: Floats
    vectors: Floats
    history: Floats
    scratch: Ints


@dataclass(frozen=True, kw_only=True)
class CMAES(Native):
    """`sigma` is a share of the box's width. Each restart doubles the population."""

    population: Size | None = None
    sigma: Annotated[float, Field(ge=1e-9, le=1)] = 0.1
    restarts: Annotated[int, Field(ge=0, le=100)] = 0

    name: ClassVar[str] = "cmaes"

    def sizes(self, dim: int) -> tuple[int, int]:
        default = 4 + int(3 * math.log(dim))
        return _SAMPLE, count("population", self.population or default, dim, least=4)

    def searcher(self, workshop: Workshop) -> Callable[[Floats], object]:
        d = len(workshop.lower)
        _, first = self.sizes(d)
        limit = int(100 + 150 * (d + 3) ** 2 // math.sqrt(first))  # pycma's maxiter
        history, scratch = (
            np.empty((3, limit + WIDTH)),
            np.empty(limit + 30 * d * d + 100, np.int64),
        )
        state = _State(np.empty((2, d, d)), np.empty((8, d)), history, scratch)

        @cache
        def equipment(n: int) -> tuple[Any, ...]:
            return *workshop.equip(max(n, _SAMPLE), 1, 3, 1), state, rates(n, d)

        def search(start: Floats) -> None:
            for restart in range(self.restarts + 1):
                sample = start[:0] if restart else start
                n = min(first << restart, LARGEST)
                arguments: Any = *equipment(n), sample, float(self.sigma), limit
                if not _search(*arguments):
                    return

        return search


@kernel(_nrt=False)
def _search(
    run: Run, memory: Memory, state: _State, p: Rates, start: Floats, sigma: float, limit: int
) -> bool:
    """One descent; True if budget is left. A restart has no `start`, and reuses its best."""
    X, y, order, Z = memory.matrices[0], memory.rows[0], memory.indices[0], memory.reals
    A, vectors, history = state.squares[0], state.vectors, state.history
    origin, mean, path, anchor, deviations = (
        vectors[0],
        vectors[1],
        vectors[2],
        vectors[4],
        vectors[5],
    )
    d, n, first_sigma = len(X), len(p.weights), sigma
    if len(start):
        if not begin(run, start, X, y):
            return False
        for i in range(d):
            origin[i] = _unfold(start[argmin(y, len(start)), i])
    for i in range(d):
        mean[i], path[i], vectors[3, i] = origin[i], 0.0, 0.0
        for j in range(d):
            A[i, j] = min(1.0, _WIDEST / sigma) * (i == j)
    record, improved, moved, stopped = math.inf, 0, 0, False
    for t in range(1, limit + 2):
        fill_normal(run.rng, Z, d * (n + -n % WIDTH))
        if stopped or t > limit:
            break
        _sample(run, mean, sigma, A, Z, n, X)
        if not evaluate(run, X, n, y):
            return False
        argsort(y, n, order, memory.integers)
        sigma = _learn(state, p, Z, order, memory.rows, sigma, t)
        _limit_deviations(A, sigma, path, deviations)
        best = history[2, t - 1] = y[order[0]]
        if best < record:
            record, improved = best, t
        moved = stops.last_move(mean, anchor, t, moved)
        stopped = (
            stops.values_are_flat(y, order, n, history[2, :t], d)
            or stops.steps_are_spent(mean, sigma, A, deviations, path, first_sigma)
            or t - moved > stops.patience(t)
        )
        if t % 5 == 0:
            median = 0.5 * (y[order[(n - 1) // 2]] + y[order[n // 2]])
            history[0, t // 5 - 1], history[1, t // 5 - 1] = best, median
            stopped |= stops.stagnates(history, t, t - improved, n, d, state.scratch)
    _sample(run, mean, 0.0, A, Z, 1, X)  # pycma ends by evaluating the mean.
    return evaluate(run, X, 1, y)


@inline
def _fold(x: Lanes) -> Lanes:
    """pycma's map into [0, 1]: the identity inside, quadratic at the edges, mirrored beyond."""
    if not bits((x < _MARGIN) | (x > 1.0 - _MARGIN)):
        return x
    period = 2.0 + 4.0 * _MARGIN
    mirrored = abs(x + _MARGIN - period * rint((x + _MARGIN) * (1.0 / period))) - _MARGIN
    x = where((x < -_MARGIN) | (x > 1.0 + _MARGIN), mirrored, x)
    under, over, curvature = x + _MARGIN, x - (1.0 + _MARGIN), 0.25 / _MARGIN
    x = where(x < _MARGIN, curvature * under * under, x)
    return where(x > 1.0 - _MARGIN, 1.0 - curvature * over * over, x)


@inline
def _unfold(x: float) -> float:
    if x < _MARGIN:
        return 2.0 * math.sqrt(_MARGIN * x) - _MARGIN
    if x > 1.0 - _MARGIN:
        return 1.0 + _MARGIN - 2.0 * math.sqrt(_MARGIN * (1.0 - x))
    return x


@routine
def _sample(run: Run, mean: Floats, sigma: float, A: Floats, Z: Floats, n: int, X: Floats) -> None:
    """`Z` holds standard normals, a padded row for each coordinate."""
    padded = n + -n % WIDTH
    for i in range(len(X)):
        low, high = spread(run.lower[i]), spread(run.upper[i])
        for k in range(0, n, WIDTH):
            step = spread(0.0)
            for j in range(i + 1):
                step = fma(A[i, j], load(Z, j * padded + k), step)
            store(X, i, k, clip(fma(_fold(fma(sigma, step, mean[i])), high - low, low), low, high))


@inline
def _learn(
    state: _State, p: Rates, Z: Floats, order: Ints, rows: Floats, sigma: float, t: int
) -> float:
    """Update the mean, the paths and A from the ranking, and return the new step size.

    In the coordinates of `Z` the old covariance is the identity and the new one is M, so the new
    factor is A·chol(M). That stays accurate however ill-conditioned A is.
    """
    A, M, vectors, w, w_cov = state.squares[0], state.squares[1], state.vectors, rows[1], rows[2]
    mean, path, sigma_path, shift, white = (
        vectors[1],
        vectors[2],
        vectors[3],
        vectors[6],
        vectors[7],
    )
    d, n = len(A), len(p.weights)
    padded, weight_sum = n + -n % WIDTH, 0.0
    store(w, padded - WIDTH, 0.0)
    for rank in range(n):
        w[order[rank]] = p.weights[rank]
        weight_sum += p.weights[rank]
    for k in range(0, n, WIDTH):
        squares, weight = spread(1e-18), load(w, k)
        for i in range(d):
            squares = fma(load(Z, i * padded + k), load(Z, i * padded + k), squares)
        store(w_cov, k, p.c_mu * where(weight < 0.0, weight * d / squares, weight))
        store(w, k, maximum(weight, 0.0))

    length, gain = 0.0, math.sqrt(p.c_sigma * (2 - p.c_sigma) * p.mu_eff)
    for i in range(d):
        lanes = spread(0.0)
        for k in range(0, n, WIDTH):
            lanes = fma(load(w, k), load(Z, i * padded + k), lanes)
        shift[i] = total(lanes)
        sigma_path[i] = (1 - p.c_sigma) * sigma_path[i] + gain * shift[i]
        length += sigma_path[i] * sigma_path[i]
    warmed_up = 1 - math.pow(1 - p.c_sigma, 2.0 * t) if t * p.c_sigma < 20 else 1.0
    steady = length < (2 + 4 / (d + 1)) * d * warmed_up  # h_σ
    gain = steady * math.sqrt(p.c_c * (2 - p.c_c) * p.mu_eff)
    decay = 1 - p.c_1 * (1 - (not steady) * p.c_c * (2 - p.c_c)) - p.c_mu * weight_sum

    for i in range(d):
        step = known = 0.0
        for j in range(i):
            step, known = step + A[i, j] * shift[j], known + A[i, j] * white[j]
        step += A[i, i] * shift[i]
        mean[i] += sigma * step
        path[i] = (1 - p.c_c) * path[i] + gain * step
        white[i] = (path[i] - known) * (1.0 / A[i, i])
        for j in range(i + 1):
            lanes = spread(0.0)
            for k in range(0, n, WIDTH):
                lanes = fma(
                    load(w_cov, k) * load(Z, i * padded + k), load(Z, j * padded + k), lanes
                )
            M[i, j] = total(lanes) + p.c_1 * white[i] * white[j] + decay * (i == j)
    _multiply_by_root(A, M)
    change = p.c_sigma / p.damping * (math.sqrt(length) / p.chi - 1)
    return sigma * math.exp(max(-1.0, min(1.0, change)))


@inline
def _multiply_by_root(A: Floats, M: Floats) -> None:
    """A ← A·chol(M), both lower triangular; M is overwritten."""
    d = len(A)
    for j in range(d):
        pivot = max(M[j, j], 1e-16)
        inverse, scale = 1.0 / pivot, 1.0 / math.sqrt(pivot)
        for i in range(j + 1, d):
            ratio = M[i, j] * inverse
            for k in range(j + 1, i + 1):
                M[i, k] -= ratio * M[k, j]
        for i in range(j, d):
            value = A[i, j] * pivot
            for k in range(j + 1, i + 1):
                value += A[i, k] * M[k, j]
            A[i, j] = value * scale


@inline
def _limit_deviations(A: Floats, sigma: float, path: Floats, deviations: Floats) -> None:
    """No coordinate's standard deviation may exceed a third of the box."""
    for i in range(len(A)):
        variance = 0.0
        for j in range(i + 1):
            variance += A[i, j] * A[i, j]
        deviations[i] = sigma * math.sqrt(variance)
        if deviations[i] > _WIDEST:
            shrink, deviations[i] = _WIDEST / deviations[i], _WIDEST
            path[i] *= shrink
            for j in range(i + 1):
                A[i, j] *= shrink
