"""What the search notes about the function and about its stages, for the policy to weigh.

Each observation is a count, or a ratio of differences of f, so no scale or offset changes it.
"""

import math

from affela_assets.core.lanes import inline, routine
from affela_assets.optimizers.stepwise.state import ROUNDING, State
from affela_assets.solver.search_state import (
    AGREEMENT,
    BUDGET,
    CLOCK,
    CONSTANT,
    DIMENSION,
    FAILURES,
    FRESH,
    FUTILITY,
    GAIN,
    HOLDER,
    KINKS,
    NOISE,
    PLATEAUS,
    PROMISE,
    SHARE,
    UNDERWAY,
    SearchState,
    draw,
)

_WIDE, _NARROW = 1e-3, 1e-5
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
    for stage in range(len(s.observed)):
        s.observed[stage, KINKS] = min(max(2.0 * (1.9 - order), 0.0), 1.0)
        s.observed[stage, NOISE] = min(max(2.0 * (0.8 - order), 0.0), 1.0)


@inline
def note_turn(s: SearchState) -> None:
    """What the stage whose turn has ended did for the search, and for itself."""
    stage, m = s.stage, State(s.addresses[s.stage])
    row, progress = s.observed[stage], s.own_before - m.best_value
    row[GAIN] = gain(s, s.best_before)
    row[PROMISE] = 0.0
    if not m.converged and m.best_value > s.best_value:
        row[PROMISE] = (
            1.0 if progress == math.inf else ramp(progress / (m.best_value - s.best_value), 3.0)
        )
    if row[GAIN] > 0.2:
        s.holder, s.idle[stage] = stage, 0
    s.last_seen[stage] = s.best_value


@inline
def observe(s: SearchState, stage: int) -> None:
    d, row = len(s.points), s.observed[stage]
    row[CONSTANT] = 1.0
    row[CLOCK] = 2.0 * s.evaluations / s.planned - 1.0
    row[BUDGET] = min(max(math.log10(s.planned / d) - 2.5, -1.0), 1.0)
    row[DIMENSION] = min(max(0.7 * math.log(d / 6.0), -1.0), 1.0)
    row[SHARE] = 2.0 * s.spent[stage] / s.planned
    row[UNDERWAY] = not State(s.addresses[stage]).converged
    row[FUTILITY] = math.sqrt(4.0 * s.idle[stage] / s.planned)
    row[FRESH] = gain(s, s.last_seen[stage])
    row[HOLDER] = s.holder == stage
    if s.probes:
        row[PLATEAUS] = math.sqrt(s.flat_slopes / max(s.slopes, 1))
        row[FAILURES] = math.sqrt(s.failed / s.evaluations)
        row[AGREEMENT] = s.agreeing / (s.descents + 1.0)
