"""The report's tables of algorithm selection."""

from affela_assets.assets.concept import Summary

BEST = Summary(
    "The best selector under each split",
    "Mean normalised precision on held-out problems, where the virtual best solver scores 0, "
    "and the gap closed with its 95% interval. The best of many is picked on these same "
    "problems, so its score is a little flattering. An optimistic one also had its features "
    "selected on them.",
    """SELECT dim, split, own.selector, own.feature_set, own.value AS precision,
       sbs.value AS single_best, gap.value AS gap_closed, gap.low, gap.high,
       own.optimistic
FROM {study}.selector_evaluations own
JOIN {study}.selector_evaluations gap USING (dim, split, selector, feature_set)
JOIN {study}.selector_evaluations sbs USING (dim, split)
WHERE own.metric = 'normalized_precision' AND own.unseen_weight IS NULL
  AND gap.metric = 'gap_closed' AND sbs.metric = own.metric AND sbs.selector = 'sbs'
QUALIFY 1 = row_number() OVER (
    PARTITION BY dim, split ORDER BY own.value, own.selector, own.feature_set)
ORDER BY dim, split""",
)

UNSEEN_CLASS = Summary(
    "Ranking algorithms on an unseen class",
    "Pairwise ranking error as the held-out class's weight grows: the baseline's, the lowest "
    "of any feature set, and how many of the sets beat the baseline.",
    """SELECT dim, split, own.selector, unseen_weight, any_value(mean.value) AS baseline,
       min(own.value) AS lowest, arg_min(own.feature_set, own.value) AS reached_by,
       count(*) FILTER (own.value < mean.value) AS sets_ahead, count(*) AS sets,
       bool_or(own.optimistic) AS optimistic
FROM {study}.selector_evaluations own
JOIN {study}.selector_evaluations mean USING (dim, split, unseen_weight, metric)
WHERE metric = 'pre' AND mean.selector = 'mean' AND own.feature_set IS NOT NULL
GROUP BY ALL
ORDER BY ALL""",
)

SCORES = Summary(
    "Selector evaluations",
    "Each selector and baseline on held-out problems. PRE is the pairwise ranking error.",
    """SELECT dim, split, unseen_weight, selector, feature_set,
       round(avg(value) FILTER (metric = 'normalized_precision'), 3) AS precision,
       round(avg(value) FILTER (metric = 'gap_closed'), 3) AS gap_closed,
       round(avg(value) FILTER (metric = 'gap_closed_fixed'), 3) AS gap_closed_fixed,
       round(avg(value) FILTER (metric = 'pre'), 3) AS pre,
       if(optimistic, 'optimistic', NULL) AS note
FROM {study}.selector_evaluations
WHERE unseen_weight IS NULL OR unseen_weight IN (0, 1)
GROUP BY ALL
ORDER BY dim, split, unseen_weight DESC, note NULLS FIRST, precision, pre, selector, feature_set""",
)
