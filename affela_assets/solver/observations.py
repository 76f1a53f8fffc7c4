"""What the search notes about the function and about its stages, for the policy to weigh.

Each observation is a count, or a ratio of differences of f, so no scale or offset changes it.
"""

import math

from affela_assets.core.lanes import inline, routine
from affela_assets.optimizers.stepwise.state import ROUNDING, State
from affela_assets.solver.kink_bfgs import KinkState
from affela_assets.solver.search_state import (
    AGREEMENT,
    CLOCK,
    CONSTANT,
    DIMENSION,
    ENDING,
    FRESH,
    FUTILITY,
    GAIN,
    HOLDER,
    KINKS,
    LAG,
    NOISE,
    PLATEAUS,
    POPULATION_DESCENT,
    PROMISE,
    RESTART,
    RUGGED,
    SHARE,
    STEEP,
    TRAVEL,
    UNDERWAY,
    SearchState,
    distance,
    draw,
)

_WIDE, _NARROW = 1e-3, 1e-5
_ACROSS, _WITHIN = 0.2, 4e-3
PROBE_POINTS = 4


@routine
def ramp(ratio: float, digits: float) -> float:
    """1 for a ratio of at least 1, falling to 0 at 10^−digits. NaN gives 0."""
    return min(1.0 + math.log10(ratio) / digits, 1.0) if ratio > 0.1**digits else 0.0


@routine
def gain(s: SearchState, before: float) -> float:
    """The size of the fall from `before` to the best value, beside the fall from the sample."""
    if before == math.inf:
        return 1.0 if s.best_value < before else 0.0
    fall = before - s.best_value
    return ramp(fall / max(s.typical - s.best_value, fall), 9.0)


@inline
def lay_out_survey(s: SearchState) -> int:
    """On random lines through the best point, a far pair of points and a near pair. Counts them.

    A line leaves out the variables in which it would cross a bound.
    """
    d = len(s.points)
    lines = 2 if s.planned < 1000 else 4
    for line in range(lines):
        for i in range(d):
            x, direction = s.best_point[i], (2 * draw(s) - 1) * math.sqrt(3 / d)
            far = _ACROSS * direction if _ACROSS * abs(direction) < min(x, 1.0 - x) else 0.0
            near = _WITHIN * direction if far else 0.0
            for k, step in enumerate((far, -far, near, -near)):
                s.points[i, 4 * line + k] = x + step
    s.best_before = s.best_value
    return 4 * lines


@inline
def read_survey(s: SearchState) -> None:
    """Ripples make f bend far more at short range than at long range, and walls far less."""
    y, centre, far, near, slope = s.values, s.best_before, 0.0, 0.0, 0.0
    for k in range(0, s.count, 4):
        across = abs((y[k] - centre) + (y[k + 1] - centre))
        within = abs((y[k + 2] - centre) + (y[k + 3] - centre))
        if across + within < math.inf:
            far, near, slope = far + across, near + within, slope + abs(y[k + 2] - y[k + 3])
    bend = near / far * (_ACROSS / _WITHIN) ** 2
    steepness = slope / (_WITHIN * s.count / 2) / (s.typical - centre)
    for stage in range(len(s.observed) if near > 0.0 else 0):
        s.observed[stage, RUGGED] = 1.5 * ramp(bend / 100, 2.0) - 0.3
        s.observed[stage, STEEP] = 2.0 * ramp(steepness / 30, 2.0) - 1.0


@inline
def lay_out_probe(s: SearchState) -> None:
    """Two pairs of points on a random line through the best one, along any bound that it is on."""
    for i in range(len(s.points)):
        x, direction = s.best_point[i], 2 * draw(s) - 1
        direction = direction if _WIDE <= x <= 1.0 - _WIDE else 0.0
        for k, h in enumerate((_WIDE, -_WIDE, _NARROW, -_NARROW)):
            s.points[i, k] = x + h * direction
    s.probed_value = s.best_value


@inline
def read_probe(s: SearchState) -> None:
    """A second difference shrinks like h² where f is smooth, like h at a kink, and not in noise."""
    y, centre = s.values, s.probed_value
    wide = abs((y[0] - centre) + (y[1] - centre))
    narrow = abs((y[2] - centre) + (y[3] - centre))
    order = 2.0
    if not wide + narrow < math.inf:
        order = 0.0
    elif narrow > 100 * ROUNDING * abs(centre):
        order = math.log(wide / narrow + 1.0) / math.log(_WIDE / _NARROW)
    kink, jump = min(max(2.0 * (1.9 - order), 0.0), 1.0), min(max(2.0 * (0.8 - order), 0.0), 1.0)
    s.noisy |= jump > 0.5 and narrow < math.inf
    for stage in range(len(s.observed)):
        s.observed[stage, KINKS] = kink
        s.observed[stage, NOISE] = jump * ramp(narrow / (s.typical - centre), 9.0)


@inline
def note_turn(s: SearchState) -> None:
    """What the stage whose turn has ended did for the search, and for itself."""
    stage, m = s.stage, State(s.addresses[s.stage])
    row, progress = s.observed[stage], s.own_before - m.best_value
    row[GAIN], row[PROMISE], lag = gain(s, s.best_before), 0.0, m.best_value - s.best_value
    if not m.converged and lag > 0.0:
        row[PROMISE] = ramp(progress / lag, 3.0)
    if row[GAIN] > 0.3:
        s.holder, s.idle[stage] = stage, 0
    if row[GAIN] > 0.6:
        s.agreeing = 0
    s.last_seen[stage] = s.best_value


@routine
def note_slopes(s: SearchState, m: KinkState) -> None:
    if m.flat_slopes >= 0:
        s.slopes, s.flat_slopes = s.slopes + len(s.points), s.flat_slopes + m.flat_slopes


@routine
def ending(s: SearchState) -> float:
    """Rises from 0 to 1 over the last 35d of 100d evaluations, or the last 110d of 1000d."""
    return max(1.0 - (s.planned - s.evaluations) / math.sqrt(12.0 * len(s.points) * s.planned), 0.0)


@inline
def note_descent(s: SearchState, m: KinkState) -> None:
    """What a descent that has ended shows: flat slopes, noise, its reach, and where it arrived."""
    d = len(s.points)
    if m.best_value == math.inf:
        return
    note_slopes(s, m)
    s.descents, s.noisy = s.descents + 1, s.noisy | m.noisy
    same_value = m.best_value - s.best_value <= 1e-6 * (s.typical - s.best_value)
    if same_value or distance(m.best_point, s.best_point, d) < s.basin_radius:
        s.agreeing += 1
    if s.stage == RESTART:
        s.journeys += 1
        s.travelled += ramp(3.0 * distance(m.best_point, m.anchor, d), 1.5)


@inline
def observe(s: SearchState, stage: int) -> None:
    d, row, m = len(s.points), s.observed[stage], State(s.addresses[stage])
    row[CONSTANT] = 1.0
    row[CLOCK] = 2.0 * s.evaluations / s.planned - 1.0
    row[SHARE] = 2.0 * s.spent[stage] / s.planned
    row[ENDING] = ending(s)
    row[DIMENSION] = min(max(0.7 * math.log(d / 6.0), -1.0), 1.0)
    row[UNDERWAY] = not m.converged
    row[PLATEAUS] = math.sqrt(s.flat_slopes / max(s.slopes, 1))
    row[AGREEMENT] = max(s.agreeing - 1, 0) / (s.descents + 1.0)
    row[TRAVEL] = 2.0 * (s.travelled - 0.7 * s.journeys) / (s.journeys + 0.5)
    lag = (m.best_value - s.best_value) / (s.typical - s.best_value)
    row[LAG] = ramp(lag, 3.0) if s.starts[stage] else 0.5
    row[FUTILITY] = math.sqrt(4.0 * s.idle[stage] / s.planned)
    row[FRESH] = gain(s, s.last_seen[stage])
    row[HOLDER] = s.holder == stage
    if stage == POPULATION_DESCENT and s.offering:  # Its next start is better the riper that is.
        source = State(s.addresses[s.offering])
        row[FRESH] = 1.0 if source.converged else source.evaluations / s.planned
        row[HOLDER] = s.holder == s.offering
