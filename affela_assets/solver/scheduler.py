"""The search as one stepwise method: it passes on the batches of the stage whose turn it is.

After a sample and a first descent, each turn goes to the stage with the largest weighted sum of
its observations. A stage goes on where it paused, unless it has converged or been left behind.
"""

import math

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, inline, load, routine, store
from affela_assets.optimizers.stepwise.state import STARTING, State, advance, propose
from affela_assets.solver.observations import (
    PROBE_POINTS,
    gain,
    lay_out_probe,
    note_turn,
    observe,
    read_probe,
)
from affela_assets.solver.search_state import (
    BFGS,
    GLOBAL_CMAES,
    KINK_BFGS,
    LOCAL_CMAES,
    LSHADE,
    MUTATION,
    NEAR_HOP,
    PROBE,
    RESTART,
    SAMPLE,
    SearchState,
    draw,
)
from affela_assets.solver.stage_starts import begin_stage

_SAMPLING, _SEARCHING, _PROBING = 1, 2, 3
_GRADIENT = 1


@kernel(_nrt=False)
def begin_search(address: int) -> None:
    """Forget any earlier search. The first batch is one random point, which `start` may replace."""
    s = SearchState(address)
    for stage in range(len(s.addresses)):
        s.addresses[stage] = address + 8 * s.offsets[stage]
        m = State(s.addresses[stage])
        m.converged, m.rng[0] = 1, int(draw(s) * 2.0**52) << 11
        s.starts[stage], s.idle[stage], s.last_seen[stage] = 0, 0, math.inf
        for i in range(len(s.points)):
            m.resolution[i] = s.resolution[i]
        for k in range(s.observed.shape[1]):
            s.observed[stage, k] = 0.0
    for stage in range(len(s.spent)):
        s.spent[stage] = s.records[stage] = 0
    s.best_value = s.probed_value = math.inf
    s.stage, s.holder = SAMPLE, SAMPLE
    _sample(s, 0)


@kernel(_nrt=False)
def advance_search(address: int) -> None:
    s = SearchState(address)
    if s.phase == STARTING:  # Points that the caller gave.
        s.given = s.count
        s.evaluations -= s.count  # The batch grows, and will be counted again.
        return _sample(s, s.count)
    for k in range(s.count):
        s.failed += s.values[k] == math.inf
    if s.phase == _SAMPLING:
        _archive_sample(s)
        _begin_turn(s, RESTART)
    elif s.phase == _PROBING:
        s.spent[PROBE] += s.count
        read_probe(s)
        _begin_turn(s, _choose(s))
    else:
        _pass_values(s)
    for _ in range(4 * len(s.addresses)):
        if not _turn_is_over(s):
            break
        _end_turn(s)
        if s.probes and s.stage <= KINK_BFGS and _probe_is_due(s):
            lay_out_probe(s)
            return propose(s, _PROBING, PROBE_POINTS)
        _begin_turn(s, _choose(s))
    m = State(s.addresses[s.stage])
    if m.converged:  # No stage has anything to try, and a mutation always has.
        _begin_turn(s, MUTATION)
        m = State(s.addresses[MUTATION])
    for i in range(len(s.points)):
        for k in range(0, m.count - m.told, WIDTH):
            store(s.points, i, k, load(m.points, i, m.told + k))
    return propose(s, _SEARCHING, m.count - m.told)


@routine
def _sample(s: SearchState, given: int) -> None:
    """Fill the sample up with a Latin hypercube. It always has at least one such point."""
    d = len(s.points)
    wanted = int(s.sample_size * d * math.sqrt(min(s.planned / (100 * d), 100.0))) + 2
    n = max(min(wanted, len(s.archive_values) - 1) - given, 1)
    for i in range(d):
        for k in range(n):
            other = given + int(draw(s) * (k + 1))
            s.points[i, given + k] = s.points[i, other]
            s.points[i, other] = (k + draw(s)) / n
    s.phase, s.count, s.told = _SAMPLING, given + n, given


@inline
def _archive_sample(s: SearchState) -> None:
    """Keep the sample in order of value, and how far each good point is from a better one."""
    d, y, finite = len(s.points), s.values, 0
    s.spent[SAMPLE], s.archived = s.evaluations, s.count
    first_given = s.count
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
        s.isolation[k] = d
        for j in range(k):
            squares = 0.0
            for i in range(d):
                squares += (s.archive[k, i] - s.archive[j, i]) ** 2
            s.isolation[k] = min(s.isolation[k], squares)
    if first_given < s.count:
        s.isolation[first_given] = 2 * d
    s.typical = s.archive_values[finite // 4] if finite else -math.inf
    s.reused = 1 + s.count // (4 * d)


@inline
def _pass_values(s: SearchState) -> None:
    stage, m = s.stage, State(s.addresses[s.stage])
    for k in range(s.count):
        m.values[m.told + k] = s.values[k]
    if stage <= NEAR_HOP and m.phase == _GRADIENT and s.window_value == math.inf:
        s.window_value = m.best_value
        for k in range(s.count):
            s.slopes, s.flat_slopes = s.slopes + 1, s.flat_slopes + (s.values[k] == m.best_value)
    s.spent[stage], s.idle[stage] = s.spent[stage] + s.count, s.idle[stage] + s.count
    m.told = m.count
    advance(m)
    if stage <= NEAR_HOP and s.evaluations >= s.window_end:
        # A descent is given up when its recent progress is small beside its lag.
        if s.window_value - m.best_value < s.patience * (m.best_value - s.best_value):
            m.converged = 1
        s.window_end, s.window_value = s.evaluations + 3 * len(s.points) + 6, m.best_value


@inline
def _turn_is_over(s: SearchState) -> bool:
    return s.evaluations >= s.turn_end or State(s.addresses[s.stage]).converged != 0


@inline
def _probe_is_due(s: SearchState) -> bool:
    return State(s.addresses[s.stage]).converged != 0 and gain(s, s.probed_value) > 0.6


@inline
def _end_turn(s: SearchState) -> None:
    stage, m = s.stage, State(s.addresses[s.stage])
    note_turn(s)
    s.idle[stage] += len(s.points)  # Even a turn without evaluations counts against a stage.
    if s.best_value < s.best_before:
        s.records[stage] += 1
        if stage <= KINK_BFGS and m.evaluations > 4 * len(s.points):
            s.modelled = s.addresses[stage]
    if stage <= NEAR_HOP and m.converged:
        if s.modelled == s.addresses[stage] and m.best_value > s.best_value:
            s.modelled = 0
        lag = abs(m.best_value - m.rival) / (s.typical - s.best_value)
        s.descents, s.agreeing = (
            s.descents + 1,
            s.agreeing + (m.best_value < math.inf and 0.0 <= lag < 1e-6),
        )
        _archive_end(s, m)


@inline
def _archive_end(s: SearchState, m: State) -> None:
    """The end of a descent takes the place of the archive's worst point, unless it is there."""
    worst, near = 0, 1e-6 * (s.typical - s.best_value)
    for k in range(s.archived):
        if abs(s.archive_values[k] - m.best_value) <= near:
            return
        worst = k if s.archive_values[k] > s.archive_values[worst] else worst
    if m.best_value < s.archive_values[worst]:
        s.archive_values[worst], s.isolation[worst] = m.best_value, 0.0
        for i in range(len(s.points)):
            s.archive[worst, i] = m.best_point[i]


@routine
def _choose(s: SearchState) -> int:
    chosen, largest = RESTART, -math.inf
    for stage in range(len(s.addresses) if s.best_value < math.inf else 0):
        observe(s, stage)
        total = 0.0
        for k in range(s.weights.shape[1]):
            total += s.weights[stage, k] * s.observed[stage, k]
        if total > largest:
            chosen, largest = stage, total
    return chosen


@routine
def _begin_turn(s: SearchState, stage: int) -> None:
    m, d = State(s.addresses[stage]), len(s.points)
    follows_best = BFGS <= stage <= LOCAL_CMAES or stage == MUTATION
    if (
        follows_best
        and m.best_value > s.best_value
        and (stage == MUTATION or gain(s, s.last_seen[stage]) > 0.3)
    ):
        m.converged = 1
    if m.converged:
        if s.modelled == s.addresses[stage]:
            s.modelled = 0
        m.rival = s.best_value
        begin_stage(s, stage)
        s.window_value = math.inf
    else:
        s.window_value = m.best_value
        if m.best_value > s.best_value:
            m.rival = s.best_value
    if stage == LSHADE:
        m.planned = min(m.planned, m.evaluations + s.planned - s.evaluations)
    length = s.turn_length * (d + 2) * math.sqrt(s.planned / (100 * d))
    length *= s.population_turn if stage in (GLOBAL_CMAES, LSHADE, LOCAL_CMAES) else 1.0
    s.stage, s.turn_end = stage, s.evaluations + int(length) + 1
    s.window_end = s.evaluations + m.count - m.told + 2 * d + 6
    s.best_before, s.own_before = s.best_value, m.best_value
