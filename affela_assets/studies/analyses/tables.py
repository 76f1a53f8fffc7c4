"""The tables of algorithm selection."""

from dataclasses import replace

from affela_assets.studies.stages.performance import PERFORMANCE
from affela_assets.studies.stages.problems import PROBLEM_ID
from affela_assets.warehouse.tables import BOOLEAN, DOUBLE, INTEGER, TEXT, VECTOR, Column, Table

DIM = Column("dim", INTEGER, "The problems' dimension; each is analysed on its own.")
SPLIT = Column("split", TEXT, "The study's name for the way that problems are divided into folds.")
FOLD = Column("fold", TEXT, "The fold's number, or the instance, class or suite held out.")
_WHO = (
    DIM,
    Column("selector", TEXT, "The study's name for it; `sbs`, `vbs` and `mean` are baselines."),
    Column("feature_set", TEXT, "The features that it sees; NULL for a baseline.", nullable=True),
    SPLIT,
)
_WEIGHT = Column(
    "unseen_weight", DOUBLE, "The held-out class's weight, under an unseen-class split.", True
)
_CHOSEN = Column("algorithm", TEXT, "The algorithm picked: the one with the lowest predicted loss.")

FOLDS = Table(
    "folds",
    "The problems that each fold trains and tests on.",
    (DIM, SPLIT, FOLD, PROBLEM_ID, Column("role", TEXT, "`train` or `test`.")),
)
CAPPED_PERFORMANCE = Table(
    "capped_performance",
    "Scores when every run is cut at its last checkpoint within one number of evaluations.",
    (
        *PERFORMANCE.columns[:2],
        Column("cap", INTEGER, "The evaluations allowed."),
        Column("evaluations", DOUBLE, "The evaluations spent, as a mean over seeds."),
        *PERFORMANCE.columns[2:4],
    ),
)
SELECTION_PATHS = Table(
    "selection_paths",
    "Forward selection: one row per feature added.",
    (
        *_WHO,
        replace(FOLD, description="The outer fold of a nested search; else NULL.", nullable=True),
        Column("step", INTEGER, "The number of features so far."),
        Column("source_set", TEXT, "The computed set, as in `features_<set>`."),
        Column("feature", TEXT, "The feature added."),
        Column("loss", DOUBLE, "Mean normalised precision on the search's own folds."),
        Column("kept", BOOLEAN, "Whether the step is at or before the lowest loss."),
    ),
)
PREDICTIONS = Table(
    "selector_predictions",
    "What each selector and baseline made of each held-out problem.",
    (
        *_WHO,
        FOLD,
        PROBLEM_ID,
        _WEIGHT,
        _CHOSEN,
        Column("normalized_precision", DOUBLE, "The picked algorithm's true score."),
        Column("pre", DOUBLE, "Share of pairs of algorithms ordered unlike their mean ranks."),
        Column("predicted", VECTOR, "Each algorithm's predicted loss, in order of their names."),
    ),
)
INNER_SCORES = Table(
    "inner_scores",
    "How each selector did on classes held out of a fold's own training problems.",
    (
        *_WHO,
        FOLD,
        Column("loss", DOUBLE, "`pre` if the selectors learn ranks, else `normalized_precision`."),
    ),
)
CHOICES = Table(
    "selector_choices",
    "The selector and feature set that stand as `chosen` in each fold: the lowest inner loss.",
    INNER_SCORES.columns,
)
EVALUATIONS = Table(
    "selector_evaluations",
    "How well each selector and baseline did on held-out problems.",
    (
        *_WHO,
        _WEIGHT,
        Column(
            "metric", TEXT, "`normalized_precision`, `pre` (both lower is better), `gap_closed`."
        ),
        Column("value", DOUBLE, "Over all test problems; NULL if there is no gap to close.", True),
        Column("low", DOUBLE, "Lower end of the 95% t interval over folds; NULL for one.", True),
        Column("high", DOUBLE, "Upper end of that interval.", nullable=True),
        Column("problems", INTEGER, "How many predictions it is taken over."),
    ),
)
PICKS = Table(
    "selector_picks",
    "How often each selector and baseline picked each algorithm.",
    (*_WHO, _CHOSEN, Column("problems", INTEGER, "Test problems for which it was picked.")),
)
RANKING = Table(
    "selector_ranking",
    "Robust ranking of the selectors and baselines, by a bootstrap over test problems.",
    (
        *_WHO,
        Column("metric", TEXT, "`pre` if the selectors learn ranks, else `normalized_precision`."),
        Column("rank", INTEGER, "From 1, the best; those that share one are statistically tied."),
        Column("median", DOUBLE, "The median, over resamples, of the metric's mean."),
        Column("low", DOUBLE, "Its α/2 quantile."),
        Column("high", DOUBLE, "Its 1 − α/2 quantile."),
    ),
)
