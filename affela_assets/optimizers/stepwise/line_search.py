"""A line search by values alone, along the path that `x + length·direction` takes in the cube.

A gradient costs d evaluations and a trial only one, so the search goes on past the first decrease
while a parabola puts the minimum well away from the best trial.
"""

import math

from affela_assets.core.lanes import inline
from affela_assets.optimizers.stepwise.differences import Differences


class LineSearch(Differences):
    """The best length so far lies between `short` and `long`, which is 0 until a trial bounds it.

    `slope` is the derivative at length 0, and `length` the trial that is under way.
    """

    slope: float
    length: float
    short: float
    short_value: float
    best_length: float
    best_length_value: float
    long: float
    long_value: float
    failures: int
    refinements: int


@inline
def begin_line(s: LineSearch) -> None:
    s.length, s.short, s.best_length, s.long, s.refinements = 1.0, 0.0, 0.0, 0.0, 0
    s.failures = 0
    s.short_value = s.best_length_value = s.value


@inline
def along(s: LineSearch, length: float, i: int) -> float:
    return min(max(s.x[i] + length * s.direction[i], 0.0), 1.0)


@inline
def next_length(s: LineSearch) -> float:
    """Take the trial's value. Return the next length to try, or 0 to settle for the best."""
    length, value = s.length, s.values[0]
    if value < s.best_length_value:
        length, s.best_length = s.best_length, length
        value, s.best_length_value = s.best_length_value, value
    if length > s.best_length:
        s.long, s.long_value = length, value
    else:
        s.short, s.short_value = length, value
    best = s.best_length
    if best == 0.0:
        s.failures += 1
        if s.failures > 3:  # The slope is not to be trusted.
            return 0.1 * s.long
        vertex = _vertex(s, s.long, s.long_value)
        return min(max(vertex, 0.25 * s.long), 0.5 * s.long)
    s.refinements += 1
    if s.short == 0.0:
        vertex = _vertex(s, best, s.best_length_value)
        if s.long and s.refinements > 1:
            vertex = _three_point_vertex(s, s.short, s.short_value, s.long, s.long_value)
    elif s.long:
        vertex = _three_point_vertex(s, s.short, s.short_value, s.long, s.long_value)
    else:
        vertex = _three_point_vertex(s, 0.0, s.value, s.short, s.short_value)
    if s.long:
        if s.refinements > 2:
            return 0.0
        vertex = min(vertex, best + 0.5 * (s.long - best))
    vertex = max(min(vertex, 3 * best), best - 0.9 * (best - s.short))
    return vertex if abs(vertex - best) > 0.3 * vertex else 0.0


@inline
def _vertex(s: LineSearch, length: float, value: float) -> float:
    """The least point of the parabola with the value and slope at 0 and the value at `length`."""
    bend = (value - s.value) / length - s.slope
    return -0.5 * length * (s.slope / bend) if bend > 0.0 else math.inf


@inline
def _three_point_vertex(s: LineSearch, a: float, at_a: float, b: float, at_b: float) -> float:
    """The least point of the parabola through two trials and the best one."""
    best = s.best_length
    to_a = (at_a - s.best_length_value) / (a - best)
    to_b = (at_b - s.best_length_value) / (b - best)
    bend = (to_b - to_a) / (b - a)
    return 0.5 * (a + best - to_a / bend) if bend > 0.0 else math.inf
