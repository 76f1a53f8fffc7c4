"""The points that a search keeps for later starts: its first sample, and the ends of descents."""

import math

from affela_assets.core.lanes import inline, routine
from affela_assets.optimizers.stepwise.state import State
from affela_assets.solver.search_state import SAMPLE, SearchState, distance, draw

LEAST_SAMPLE = 4


@routine
def lay_out_sample(s: SearchState, given: int) -> int:
    """Add a Latin hypercube to the `given` points, and count them all. It is never left out."""
    d = len(s.points)
    wanted = int(s.sample_size * d * math.sqrt(min(s.planned / (100 * d), 100.0))) + 2
    n = max(min(wanted, len(s.archive_values)) - given, min(wanted, LEAST_SAMPLE))
    for i in range(d):
        for k in range(n):
            other = given + int(draw(s) * (k + 1))
            s.points[i, given + k] = s.points[i, other]
            s.points[i, other] = (k + draw(s)) / n
    return given + n


@inline
def archive_sample(s: SearchState) -> None:
    """Keep the sample in order of value, and how far each good point is from a better one.

    The first descent starts from the best of the given points, and the next from the sample's best.
    """
    d, y, finite = len(s.points), s.values, 0
    s.spent[SAMPLE], s.archived, first_given = s.evaluations, s.count, s.count
    for k in range(s.count):
        rank = 0
        for j in range(s.count):
            rank += y[j] < y[k] or (y[j] == y[k] and j < k)
        s.archive_values[rank], s.isolation[rank] = y[k], 0.0
        for i in range(d):
            s.archive[rank, i] = s.points[i, k]
        if y[k] < math.inf:
            finite += 1
            first_given = min(first_given, rank) if k < s.given else first_given
    for k in range((finite + 4) // 5):
        s.isolation[k] = 1.0
        for j in range(k):
            s.isolation[k] = min(s.isolation[k], distance(s.archive[k], s.archive[j], d))
    if first_given < s.count:
        s.isolation[first_given] = 2.0
    s.typical = s.archive_values[(finite + 2) // 4] if finite else -math.inf
    fresh = math.inf  # Given points may crowd around one minimum, and then are not typical.
    for k in range(s.given, s.count):
        fresh = min(fresh, y[k])
    s.typical = fresh if s.typical < fresh < math.inf else s.typical
    s.reused = 1 + (s.given > 0) + s.count // (4 * d)


@routine
def known_end(s: SearchState, m: State) -> int:
    """The place of an end that is near the descent's point and at least as good, or −1."""
    for k in range(s.ended):
        near = distance(s.ends[k], m.best_point, len(s.points)) < s.basin_radius
        if near and s.end_values[k] <= m.best_value:
            return k
    return -1


@routine
def archive_end(s: SearchState, m: State) -> None:
    """A new end takes the place of a worse one near it, or else a free place, or the worst's."""
    if known_end(s, m) >= 0 or m.best_value == math.inf:
        return
    d, place = len(s.points), s.ended
    for k in range(s.ended):
        if distance(s.ends[k], m.best_point, d) < s.basin_radius:
            place = k
    if place == len(s.ends):
        place = 0
        for k in range(s.ended):
            place = k if s.end_values[k] > s.end_values[place] else place
        if s.end_values[place] <= m.best_value:
            return
    s.end_values[place], s.ended = m.best_value, max(s.ended, place + 1)
    for i in range(d):
        s.ends[place, i] = m.best_point[i]


@routine
def good_end(s: SearchState) -> int:
    """The place of the best of three random ends."""
    chosen = int(draw(s) * s.ended)
    for _ in range(2):
        other = int(draw(s) * s.ended)
        chosen = other if s.end_values[other] < s.end_values[chosen] else chosen
    return chosen
