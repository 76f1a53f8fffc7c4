"""All that one search knows, and the names by which a policy refers to it."""

from affela_assets.core.lanes import lane, routine
from affela_assets.core.records import Floats, Ints
from affela_assets.core.rng import uniform
from affela_assets.optimizers.stepwise.state import State
from affela_assets.optimizers.structs import FloatMatrix, Struct

STAGES = (
    *("restart", "redraw_hop", "near_hop", "bfgs", "kink_bfgs", "nelder_mead", "local_cmaes"),
    *("global_cmaes", "lshade", "mutation"),
)
(
    RESTART,
    REDRAW_HOP,
    NEAR_HOP,
    BFGS,
    KINK_BFGS,
    NELDER_MEAD,
    LOCAL_CMAES,
    GLOBAL_CMAES,
    LSHADE,
    MUTATION,
) = range(len(STAGES))
SAMPLE, PROBE = len(STAGES), len(STAGES) + 1  # Evaluations that belong to no stage.

OBSERVATIONS = (
    *("constant", "clock", "budget", "dimension", "share", "underway"),
    *("gain", "promise", "futility", "fresh", "holder"),
    *("kinks", "noise", "plateaus", "failures", "agreement"),
)
(
    CONSTANT,
    CLOCK,
    BUDGET,
    DIMENSION,
    SHARE,
    UNDERWAY,
    GAIN,
    PROMISE,
    FUTILITY,
    FRESH,
    HOLDER,
    KINKS,
    NOISE,
    PLATEAUS,
    FAILURES,
    AGREEMENT,
) = range(len(OBSERVATIONS))


class Settings(Struct):
    """The policy's numbers besides its weights. docs/solver.md says what each does."""

    sample_size: float
    turn_length: float
    population_turn: float
    first_step: float
    restart_sample: float
    hop_sample: float
    redrawn_share: float
    hop_distance: float
    hop_step: float
    patience: float
    bend: float
    growth: float
    simplex_step: float
    local_sigma: float
    local_population: float
    ridge: float
    global_sigma: float
    global_population: float
    lshade_population: float
    lshade_exponent: float
    lshade_share: float
    lshade_seeds: float
    warm_hops: float
    warm_starts: float
    probes: float


class SearchState(Settings, State):
    """A stage is one of the methods with a rule for where it starts. Stages take turns.

    Arrays from `addresses` to `observed` have an entry per stage. `addresses` points into
    `methods`, which holds the stages' own states. `spent` and `records` go on with the sample and
    the probes.

    The `archive` has the start sample and the ends of descents, a point in each row. `typical` is
    a low quantile of the sample, by which gains are measured. `holder` is the stage that found the
    best point, and `modelled` the address of the state whose model belongs to that point.
    """

    stage: int
    holder: int
    modelled: int
    given: int
    typical: float
    turn_end: int
    best_before: float
    own_before: float
    window_end: int
    window_value: float
    probed_value: float
    failed: int
    slopes: int
    flat_slopes: int
    descents: int
    agreeing: int
    archived: int
    reused: int
    addresses: Ints
    offsets: Ints
    starts: Ints
    idle: Ints
    last_seen: Floats
    weights: FloatMatrix
    observed: FloatMatrix
    spent: Ints
    records: Ints
    archive_values: Floats
    isolation: Floats
    archive: FloatMatrix
    methods: Floats


@routine
def draw(s: State) -> float:
    """One uniform number from [0, 1)."""
    return float(lane(uniform(s.rng), 0))
