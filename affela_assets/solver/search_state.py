"""All that one search knows, and the names by which a policy refers to it."""

from affela_assets.core.lanes import lane, routine
from affela_assets.core.records import Floats, Ints
from affela_assets.core.rng import uniform
from affela_assets.optimizers.stepwise.state import State
from affela_assets.optimizers.structs import FloatMatrix, Struct

# Four descents from a new start, two methods that go on from the best point, and two populations.
STAGES = (
    *("restart", "redraw_hop", "near_hop", "population_descent"),
    *("bfgs", "nelder_mead", "cmaes", "lshade"),
)
RESTART, REDRAW_HOP, NEAR_HOP, POPULATION_DESCENT, BFGS, NELDER_MEAD, CMAES, LSHADE = range(8)
SAMPLE, PROBE = range(8, 10)  # Evaluations that belong to no stage.

OF_SCHEDULE = ("constant", "clock", "share", "ending", "dimension", "underway")
OF_PROBES = ("rugged", "steep", "kinks", "noise", "plateaus", "agreement", "travel")
OF_PROGRESS = ("gain", "promise", "lag", "futility", "fresh", "holder")
OBSERVATIONS = (*OF_SCHEDULE, *OF_PROBES, *OF_PROGRESS)
CONSTANT, CLOCK, SHARE, ENDING, DIMENSION, UNDERWAY = range(6)
RUGGED, STEEP, KINKS, NOISE, PLATEAUS, AGREEMENT, TRAVEL = range(6, 13)
GAIN, PROMISE, LAG, FUTILITY, FRESH, HOLDER = range(13, 19)


class Settings(Struct):
    """The policy's numbers besides its weights, all positive. docs/solver.md explains each."""

    sample_size: float
    turn_length: float
    population_turn: float
    first_step: float
    restart_sample: float
    hop_sample: float
    redrawn_share: float
    adjacent_chance: float
    other_base_chance: float
    difference_chance: float
    hop_distance: float
    hop_step: float
    polish_step: float
    window: float
    patience: float
    tolerance: float
    basin_radius: float
    bend: float
    growth: float
    evenness: float
    backtrack: float
    simplex_step: float
    cma_sigma: float
    cma_population: float
    cma_learning: float
    cma_damping: float
    mirrored_share: float
    settling: float
    lshade_population: float
    lshade_exponent: float
    lshade_share: float
    lshade_f: float
    lshade_cr: float
    lshade_seeds: float


class SearchState(Settings, State):
    """A stage is one of the methods with a rule for where it starts. Stages take turns.

    Arrays from `addresses` to `observed` have an entry per stage. `addresses` points into
    `methods`, which holds the stages' own states. `spent` goes on with the sample and the probes.

    The `archive` has the start sample, best first, and `ends` the best ends of descents, a point in
    each row. `typical` is a low quantile of the sample, by which gains are measured. `holder` is
    the stage that found the best point. `offering` is the population stage whose best point no
    descent has started from, or 0. `hessian` is the inverse Hessian near the best point.
    """

    warm_starts: int
    probes: int
    stage: int
    holder: int
    offering: int
    polished: int
    has_hessian: int
    given: int
    typical: float
    turn_end: int
    best_before: float
    own_before: float
    window_end: int
    window_value: float
    probed_value: float
    noisy: int
    slopes: int
    flat_slopes: int
    descents: int
    agreeing: int
    journeys: int
    travelled: float
    archived: int
    ended: int
    reused: int
    addresses: Ints
    offsets: Ints
    starts: Ints
    idle: Ints
    last_seen: Floats
    weights: FloatMatrix
    observed: FloatMatrix
    spent: Ints
    archive_values: Floats
    isolation: Floats
    archive: FloatMatrix
    end_values: Floats
    ends: FloatMatrix
    hessian: FloatMatrix
    methods: Floats


@routine
def draw(s: State) -> float:
    """One uniform number from [0, 1)."""
    return float(lane(uniform(s.rng), 0))


@routine
def distance(a: Floats, b: Floats, d: int) -> float:
    """The root mean square of the first `d` coordinates' differences."""
    squares = 0.0
    for i in range(d):
        squares += (a[i] - b[i]) * (a[i] - b[i])
    return float((squares / d) ** 0.5)
