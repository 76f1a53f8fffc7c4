"""The report's headline tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    """A query, shown if the study has `table` and it returns rows. `{study}` is the schema."""

    title: str
    caption: str
    table: str
    sql: str


SUMMARIES = (
    Summary(
        "The best selector under each split",
        "Mean normalised precision on held-out problems, where the virtual best solver scores 0, "
        "and the gap closed with its 95% interval. The best of many is picked on these same "
        "problems, so its score is a little flattering.",
        "selector_evaluations",
        """SELECT dim, split, own.selector, own.feature_set, own.value AS precision,
       sbs.value AS single_best, gap.value AS gap_closed, gap.low, gap.high
FROM {study}.selector_evaluations own
JOIN {study}.selector_evaluations gap USING (dim, split, selector, feature_set)
JOIN {study}.selector_evaluations sbs USING (dim, split)
WHERE own.metric = 'normalized_precision' AND own.unseen_weight IS NULL
  AND gap.metric = 'gap_closed' AND sbs.metric = own.metric AND sbs.selector = 'sbs'
QUALIFY 1 = row_number() OVER (
    PARTITION BY dim, split ORDER BY own.value, own.selector, own.feature_set)
ORDER BY dim, split""",
    ),
    Summary(
        "Ranking algorithms on an unseen class",
        "Pairwise ranking error as the held-out class's weight grows: the baseline's, the lowest "
        "of any feature set, and how many of the sets beat the baseline.",
        "selector_evaluations",
        """SELECT dim, split, own.selector, unseen_weight, any_value(mean.value) AS baseline,
       min(own.value) AS lowest, arg_min(own.feature_set, own.value) AS reached_by,
       count(*) FILTER (own.value < mean.value) AS sets_ahead, count(*) AS sets
FROM {study}.selector_evaluations own
JOIN {study}.selector_evaluations mean USING (dim, split, unseen_weight, metric)
WHERE metric = 'pre' AND mean.selector = 'mean' AND own.feature_set IS NOT NULL
GROUP BY ALL
ORDER BY ALL""",
    ),
    Summary(
        "How well one feature set predicts another",
        "A linear SVR's held-out RMSE over the target's standard deviation, over the target set's "
        "features; below 1 beats their mean. After Seiler et al., table 1.",
        "feature_predictability",
        """SELECT dim, source_set, target_set, avg(nrmse) AS mean, median(nrmse) AS median,
       count(nrmse) AS targets
FROM {study}.feature_predictability
GROUP BY ALL
ORDER BY ALL""",
    ),
    Summary(
        "The portfolio",
        "Each algorithm's mean scores over all problems; lower is better.",
        "performance",
        """SELECT dim, suite, algorithm, avg(normalized_precision) AS precision,
       avg(mean_rank) AS mean_rank
FROM {study}.performance JOIN {study}.problems USING (problem_id)
GROUP BY ALL
ORDER BY dim, suite, precision, algorithm""",
    ),
    Summary(
        "The problems",
        "How many problems each suite gives at each dimension.",
        "problems",
        """SELECT dim, suite, count(*) AS problems
FROM {study}.problems
GROUP BY ALL
ORDER BY ALL""",
    ),
)
