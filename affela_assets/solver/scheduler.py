"""The search as one stepwise method: it passes on the batches of the stage whose turn it is.

After a sample and a first descent, each turn goes to the stage with the largest weighted sum of
its observations. A stage goes on where it paused, unless it has converged or been left behind.
"""

import math

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, inline, load, routine, store
from affela_assets.optimizers.stepwise.bipop_cmaes import CmaState
from affela_assets.optimizers.stepwise.lshade import LshadeState
from affela_assets.optimizers.stepwise.state import STARTING, State, advance, propose
from affela_assets.solver.archives import archive_end, archive_sample, known_end, lay_out_sample
from affela_assets.solver.kink_bfgs import KinkState
from affela_assets.solver.observations import (
    PROBE_POINTS,
    ending,
    gain,
    lay_out_probe,
    lay_out_survey,
    note_descent,
    note_slopes,
    note_turn,
    observe,
    read_probe,
    read_survey,
)
from affela_assets.solver.population_tuning import tune_population
from affela_assets.solver.search_state import (
    BFGS,
    CMAES,
    LSHADE,
    NELDER_MEAD,
    POPULATION_DESCENT,
    PROBE,
    RESTART,
    SAMPLE,
    SearchState,
    draw,
)
from affela_assets.solver.stage_starts import begin_stage, keep_hessian

_SAMPLING, _SURVEYING, _SEARCHING, _PROBING = range(1, 5)
_LEAST_FOR_SURVEY = 150  # Evaluations.
_LEAST_FOR_POLISH = 200  # Evaluations per variable.


@kernel(_nrt=False)
def begin_search(address: int) -> None:
    """Forget any earlier search. The first batch is a sample, which `start` may replace."""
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
        s.spent[stage] = 0
    s.evaluations = s.given = s.offering = s.polished = s.has_hessian = s.ended = s.noisy = 0
    s.slopes = s.flat_slopes = s.descents = s.agreeing = s.journeys = 0
    s.best_value = s.probed_value = math.inf
    s.stage, s.holder, s.travelled = SAMPLE, SAMPLE, 0.0
    propose(s, _SAMPLING, lay_out_sample(s, 0))


@kernel(_nrt=False)
def advance_search(address: int) -> None:
    s = SearchState(address)
    if s.phase == STARTING:  # Points that the caller gave.
        s.given = s.told = s.count
        s.evaluations -= s.count  # The batch grows, and will be counted again.
        s.phase, s.count = _SAMPLING, lay_out_sample(s, s.count)
        return None
    if s.phase == _SAMPLING:
        archive_sample(s)
        if s.probes and s.best_value < math.inf and s.planned > _LEAST_FOR_SURVEY:
            return propose(s, _SURVEYING, lay_out_survey(s))
        _begin_turn(s, RESTART if s.given else _choose(s))
    elif s.phase == _SURVEYING:
        s.spent[PROBE] += s.count
        read_survey(s)
        _begin_turn(s, RESTART if s.given else _choose(s))
    elif s.phase == _PROBING:
        s.spent[PROBE] += s.count
        read_probe(s)
        _begin_turn(s, _choose(s))
    else:
        _pass_values(s)
    for _ in range(4 * len(s.addresses)):
        if s.evaluations < s.turn_end and not State(s.addresses[s.stage]).converged:
            break
        _end_turn(s)
        if s.probes and s.stage <= BFGS and _probe_is_due(s):
            lay_out_probe(s)
            return propose(s, _PROBING, PROBE_POINTS)
        _begin_turn(s, _choose(s))
    if State(s.addresses[s.stage]).converged:  # No stage has anything to try; a restart will.
        s.reused = 0
        _begin_turn(s, RESTART)
    m = State(s.addresses[s.stage])
    for i in range(len(s.points)):
        for k in range(0, m.count - m.told, WIDTH):
            store(s.points, i, k, load(m.points, i, m.told + k))
    return propose(s, _SEARCHING, m.count - m.told)


@inline
def _pass_values(s: SearchState) -> None:
    stage, m = s.stage, State(s.addresses[s.stage])
    starting = m.phase == STARTING
    for k in range(s.count):
        m.values[m.told + k] = s.values[k]
    s.spent[stage], s.idle[stage] = s.spent[stage] + s.count, s.idle[stage] + s.count
    m.told = m.count
    advance(m)
    tune_population(s, stage, starting)
    if stage <= POPULATION_DESCENT and not (starting or s.slopes):
        note_slopes(s, KinkState(s.addresses[stage]))
        if s.flat_slopes:  # The first gradient shows a plateau, so the policy chooses again.
            s.turn_end = s.evaluations
    if s.typical == -math.inf and s.best_value < math.inf:
        s.typical = s.best_value
    if stage <= POPULATION_DESCENT and (starting or s.evaluations >= s.window_end):
        if not starting and _descent_is_futile(s, m):
            m.converged = 1
        _open_window(s, m)
    elif stage >= CMAES and not starting and _population_has_settled(s, m):
        m.converged = 1


@routine
def _open_window(s: SearchState, m: State) -> None:
    s.window_value = m.best_value
    s.window_end = s.evaluations + m.count - m.told + int(s.window * (len(s.points) + 2)) + 1


@routine
def _negligible(s: SearchState) -> float:
    return s.tolerance * (s.typical - s.best_value)


@inline
def _descent_is_futile(s: SearchState, m: State) -> bool:
    """Its recent progress is small beside its lag, or it is bound for a known minimum."""
    progress, lag = s.window_value - m.best_value, m.best_value - s.best_value
    return progress < max(s.patience * lag, _negligible(s)) or known_end(s, m) >= 0


@inline
def _population_has_settled(s: SearchState, m: State) -> bool:
    """Its median is near its best, beside its lag."""
    if s.stage == LSHADE:
        de = LshadeState(s.addresses[s.stage])
        median = de.member_values[de.order[de.size // 2]]
    else:
        median = m.values[CmaState(s.addresses[s.stage]).order[m.population // 2]]
    spread, lag = median - m.best_value, m.best_value - s.best_value
    return 0.0 < spread < max(s.settling * lag, _negligible(s))


@inline
def _probe_is_due(s: SearchState) -> bool:
    due = s.probed_value == math.inf or State(s.addresses[s.stage]).converged != 0
    return due and gain(s, s.probed_value) > 0.6


@inline
def _end_turn(s: SearchState) -> None:
    stage, m = s.stage, State(s.addresses[s.stage])
    note_turn(s)
    s.idle[stage] += len(s.points)  # Even a turn without evaluations counts against a stage.
    if gain(s, s.best_before) > 0.3:
        keep_hessian(s)
    if stage <= POPULATION_DESCENT and m.converged:
        note_descent(s, KinkState(s.addresses[stage]))
    if m.converged and (stage <= POPULATION_DESCENT or s.best_value < s.best_before):
        archive_end(s, m)
    if stage >= CMAES and s.warm_starts and m.best_value < s.own_before:
        s.offering = stage


@routine
def _choose(s: SearchState) -> int:
    """A search that can afford it polishes its best point near the end, whatever the policy."""
    if not s.polished and s.planned >= _LEAST_FOR_POLISH * len(s.points) and ending(s) > 0.0:
        s.polished, State(s.addresses[BFGS]).converged = 1, 1
        return BFGS
    chosen, largest = RESTART, -math.inf
    for stage in range(len(s.addresses) if s.best_value < math.inf else 0):
        m = State(s.addresses[stage])
        if stage == POPULATION_DESCENT and m.converged and not s.offering:
            continue
        if BFGS <= stage <= NELDER_MEAD and not m.converged and m.best_value > s.best_value:
            m.converged = gain(s, s.last_seen[stage]) > 0.3  # Left behind.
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
    if m.converged:
        begin_stage(s, stage)
    if m.best_value > s.best_value:
        m.rival = s.best_value
    if stage == LSHADE:
        m.planned = min(m.planned, m.evaluations + s.planned - s.evaluations)
    length = s.turn_length * (d + 2) * math.sqrt(min(s.planned / (100 * d), 400.0))
    length *= s.population_turn if stage >= CMAES else 1.0
    if s.polished == 1:
        s.polished, length = 2, max(length, 0.7 * (s.planned - s.evaluations))
    s.stage, s.turn_end = stage, s.evaluations + int(length) + 1
    s.best_before, s.own_before = s.best_value, m.best_value
    _open_window(s, m)
