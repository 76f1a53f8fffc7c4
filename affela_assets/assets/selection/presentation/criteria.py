"""What selectors are compared by, as the queries and sentences of a study need it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from affela_assets.assets.performance.jobs.measures import RELATIVE, MeasureAt
from affela_assets.assets.selection.jobs.predictions import BaselinesJob
from affela_assets.assets.selection.keys import SelectionSettings
from affela_assets.core.names import literal
from affela_assets.core.sizes import parse_size, size_at
from affela_assets.frame.layout import Layout

CONTENDER = """if(selector = feature_set, selector, concat_ws(' on ', selector, feature_set))"""
MARKED = f"{CONTENDER} || if(optimistic, ' (optimistic)', '')"
RIVAL = "rival"
_KEYS = "dim, split, unseen_weight, fold, problem_id"


@dataclass(frozen=True)
class Criterion:
    """A loss, and the baseline that selectors are set against.

    `scored` defines a table of that name in a WITH clause. It has each prediction's `loss`, for
    the selectors, for `vbs` and for the baseline, which it calls `RIVAL`.
    """

    words: str
    rival: str
    scored: str


RANKING_ERROR = Criterion(
    "pairwise ranking error",
    "the mean baseline",
    f"""scored AS (
  SELECT {_KEYS}, if(selector = 'mean', '{RIVAL}', selector) AS selector, feature_set, pre AS loss
  FROM {{study}}.selector_predictions WHERE selector <> 'sbs'
)""",
)


def of_picks(section: SelectionSettings, layout: Layout) -> Criterion:
    """The picked algorithm's loss, against that of the algorithm which is best over the tests."""
    baselines = (job for job in layout.jobs if isinstance(job, BaselinesJob))
    measured = {job.split.name: job.split.measured for job in baselines}
    splits: dict[str, list[str]] = {}
    for name, entry in section.splits.items():
        splits.setdefault(_losses(entry, measured[name]), []).append(literal(name))
    losses = "\n  UNION ALL\n".join(
        f"  SELECT unnest([{', '.join(names)}]) AS split, problem_id, algorithm, {source}"
        for source, names in splits.items()
    )
    scored = f"""losses AS (
{losses}
), tested AS (
  SELECT {_KEYS} FROM {{study}}.selector_predictions WHERE selector = 'vbs'
), fixed AS (
  SELECT dim, split, unseen_weight AS weight, algorithm
  FROM tested JOIN losses USING (split, problem_id)
  GROUP BY dim, split, unseen_weight, algorithm
  QUALIFY 1 = row_number() OVER (
    PARTITION BY dim, split, unseen_weight ORDER BY round(avg(loss), 12), algorithm)
), scored AS (
  FROM (
    SELECT {_KEYS}, selector, feature_set, algorithm
    FROM {{study}}.selector_predictions WHERE selector NOT IN ('sbs', 'mean')
    UNION ALL
    SELECT {_KEYS}, '{RIVAL}', NULL, algorithm
    FROM tested JOIN fixed USING (dim, split) WHERE unseen_weight IS NOT DISTINCT FROM weight
  ) JOIN losses USING (split, problem_id, algorithm)
)"""
    relative = section.target in RELATIVE
    words = "normalised precision" if relative else f"loss in {section.target}"
    return Criterion(words, "the best fixed algorithm", scored)


def _losses(split: Mapping[str, Any], measured: MeasureAt | None) -> str:
    """The end of a query: the column `loss` under this split, and where it is from."""
    if measured:
        which = f"measure = {literal(measured.measure)} AND budget = {literal(measured.budget)}"
        return f"loss\n  FROM {{study}}.measures WHERE {which}"
    if cap := split.get("evaluations"):
        size = parse_size(cap, 10**9)
        return (
            "normalized_precision AS loss\n  FROM {study}.capped_performance JOIN {study}.problems "
            f"USING (problem_id) WHERE cap = {size_at(size, 1)}{' * dim' * isinstance(size, str)}"
        )
    return "normalized_precision AS loss\n  FROM {study}.performance"
