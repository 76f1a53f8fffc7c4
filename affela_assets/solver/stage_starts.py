"""Where each stage starts, and what it takes over from the stages before it."""

import math

from affela_assets.core.lanes import inline, routine
from affela_assets.optimizers.stepwise.bipop_cmaes import CmaState
from affela_assets.optimizers.stepwise.differences import Differences
from affela_assets.optimizers.stepwise.state import STARTING, State, advance
from affela_assets.solver.kink_bfgs import KinkState
from affela_assets.solver.search_state import (
    BFGS,
    GLOBAL_CMAES,
    KINK_BFGS,
    LOCAL_CMAES,
    LSHADE,
    MUTATION,
    NEAR_HOP,
    NELDER_MEAD,
    REDRAW_HOP,
    RESTART,
    SearchState,
    draw,
)

LARGEST_POPULATION = 512


@routine
def begin_stage(s: SearchState, stage: int) -> None:
    """Begin a new descent. Its first batch is open afterwards, unless it has converged at once."""
    m, d = State(s.addresses[stage]), len(s.points)
    m.phase, m.converged, m.evaluations, m.best_value = STARTING, 0, 0, math.inf
    m.count = m.told = m.keeps_model = 0
    remaining, again = max(s.planned - s.evaluations, 1), s.starts[stage] > 0
    usual = 4 + 3 * math.log(d)
    if stage <= KINK_BFGS and stage != BFGS:
        descent = KinkState(s.addresses[stage])
        descent.bend, descent.growth = s.bend, s.growth
    if stage == RESTART:
        m.step = s.first_step
        _from_sample(s, m)
    elif stage in (REDRAW_HOP, NEAR_HOP):
        m.step = s.hop_step
        _hop(s, m, stage)
        if s.warm_hops > 0.5 and stage == NEAR_HOP:
            _pass_hessian(s, stage)
    elif stage == GLOBAL_CMAES:
        size = usual * s.global_population * math.sqrt(remaining / (100 * d))
        m.population = int(min(max(size * (0.5 + draw(s)), usual), LARGEST_POPULATION))
        m.step = s.global_sigma
        _add_random(s, m, m.population)
    elif stage == LSHADE:
        m.planned = int(s.lshade_share * remaining) + 1
        size = s.lshade_population * math.sqrt(d) * (m.planned / (100 * d)) ** s.lshade_exponent
        m.population = int(min(max(size, 6), LARGEST_POPULATION))
        for k in range(min(s.archived, m.population) if s.warm_starts else 0):
            if draw(s) < s.lshade_seeds:
                _add_known(m, s.archive[k], s.archive_values[k])
        _add_random(s, m, m.population - m.count)
    else:
        _add_known(m, s.best_point, s.best_value)
        scale = math.pow(10.0, 2 * draw(s) - 1.3) if again else 1.0
        if stage == NELDER_MEAD:
            m.step = min(s.simplex_step * scale, 0.45)
        elif stage == LOCAL_CMAES:
            m.step = min(s.local_sigma * scale, 0.3)
            m.population = max(int(usual * s.local_population), 4)
            _pass_covariance(s)
        elif stage != MUTATION:
            m.step = 0.01
    s.starts[stage] += 1
    if m.told == m.count:
        advance(m)


@routine
def _add_known(m: State, x: object, value: float) -> None:
    for i in range(len(m.points)):
        m.points[i, m.count] = x[i]
    m.values[m.count] = value
    m.count = m.told = m.count + 1


@routine
def _add_random(s: SearchState, m: State, n: int) -> None:
    for k in range(m.count, m.count + n):
        for i in range(len(m.points)):
            m.points[i, k] = draw(s)
    m.count += n


@inline
def _from_sample(s: SearchState, m: State) -> None:
    """The good point of the sample that is farthest from a better one, or the best of new ones."""
    chosen = 0
    for k in range(s.archived):
        chosen = k if s.isolation[k] > s.isolation[chosen] else chosen
    if s.reused > 0 and s.isolation[chosen] > 0.0:
        s.reused, s.isolation[chosen] = s.reused - 1, 0.0
        _add_known(m, s.archive[chosen], s.archive_values[chosen])
    else:
        _add_random(s, m, min(int(s.restart_sample * len(s.points)) + 1, len(m.values) - 8))


@inline
def _hop(s: SearchState, m: State, stage: int) -> None:
    """Copies of the best point, with some variables drawn anew or with all of them moved."""
    d = len(s.points)
    m.count = min(int(s.hop_sample * d) + 1, len(m.values) - 8)
    distance = s.hop_distance * math.pow(10.0, draw(s) - 0.5)
    share = 2 * s.redrawn_share * draw(s)
    for k in range(m.count):
        certain = int(draw(s) * d)
        for i in range(d):
            x = s.best_point[i]
            if stage == NEAR_HOP:
                x = abs(x + min(distance, 1.0) * (draw(s) - draw(s)))
                x = min(x, 2.0 - x)
            elif i == certain or draw(s) < share:
                x = draw(s)
            m.points[i, k] = x


@inline
def _pass_hessian(s: SearchState, stage: int) -> None:
    if s.warm_starts and s.modelled and s.modelled != s.addresses[stage]:
        source, target = Differences(s.modelled), Differences(s.addresses[stage])
        for i in range(len(s.points)):
            for j in range(len(s.points)):
                target.inverse_hessian[i, j] = source.inverse_hessian[i, j]
        target.keeps_model = 1


@inline
def _pass_covariance(s: SearchState) -> None:
    """The Cholesky factor of H / mean(diag H) + ridge·I, H being the best inverse Hessian."""
    if not (s.warm_starts and s.modelled):
        return
    d, H, cma = (
        len(s.points),
        Differences(s.modelled).inverse_hessian,
        CmaState(s.addresses[LOCAL_CMAES]),
    )
    A, mean = cma.factor, 0.0
    for i in range(d):
        mean += H[i, i] / d
    for i in range(d):
        for j in range(i + 1):
            rest = H[i, j] / mean + s.ridge * (i == j)
            for k in range(j):
                rest -= A[i, k] * A[j, k]
            if i == j and not 0.0 < rest < math.inf:
                return
            A[i, j] = math.sqrt(rest) if i == j else rest / A[j, j]
    cma.keeps_model = 1
