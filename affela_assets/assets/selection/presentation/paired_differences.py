"""Paired differences between selectors, from their sums over each independent unit.

All the selectors under one split predict the same problems, so such sums pair up.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from affela_assets.assets.selection.jobs.units import StudyUnits
from affela_assets.assets.selection.presentation.criteria import CONTENDER, RIVAL, Criterion
from affela_assets.core.names import literal
from affela_assets.problems.bbob_names import BBOB_NAMES
from affela_assets.selection.intervals import differ_from_zero, ratio_intervals, share_intervals

PLACE = ["dim", "split", "unseen_weight"]
WHO = ["selector", "feature_set", "contender", "optimistic"]
UNIT = ["unit", "second_unit"]
BETTER, WORSE, OPEN = "better", "worse", "not shown"

_OPTIMISTIC = """(
  SELECT DISTINCT dim, split, selector, feature_set, optimistic FROM {study}.selector_evaluations
)"""


def _sums(criterion: Criterion, columns: str, condition: str = "") -> str:
    return f"""WITH {criterion.scored}, sums AS (
  SELECT p.dim, p.split, p.unseen_weight, p.selector, p.feature_set,
    {columns},
    sum(loss) AS total, count(*) AS problems
  FROM scored p JOIN {{study}}.problems q USING (problem_id){condition}
  GROUP BY ALL
)
SELECT sums.*, {CONTENDER} AS contender, coalesce(optimistic, false) AS optimistic
FROM sums LEFT JOIN {_OPTIMISTIC} USING (dim, split, selector, feature_set)
WHERE optimistic IS NOT NULL OR feature_set IS NULL  -- Only selectors that have been evaluated.
ORDER BY ALL"""


def sums_by_unit(criterion: Criterion, units: StudyUnits) -> str:
    return _sums(criterion, units.columns)


def sums_by_function(criterion: Criterion, bbob: Sequence[str]) -> str:
    """A mixture counts for its heavier parent. `bbob` are the suites made of BBOB's functions."""
    columns = f"""CASE WHEN q.function_2 IS NOT NULL
        THEN 'f' || if(coalesce(q.alpha, 1) >= 0.5, q.function_1, q.function_2)
        ELSE if(q.family = q.problem_id, q.suite, q.family) END AS function,
    list_contains([{", ".join(map(literal, bbob))}]::TEXT[], q.suite) AS bbob,
    if(q.family = function, coalesce(q.instance::TEXT, q.problem_id), q.family) AS unit"""
    most_unseen = """
  WHERE p.unseen_weight IS NULL OR (p.split, p.unseen_weight) IN (
    SELECT (split, max(unseen_weight)) FROM {study}.selector_evaluations GROUP BY split)"""
    return _sums(criterion, columns, most_unseen)


def _differences(pairs: Any, by: list[str]) -> Any:
    """`total` less `other`, over `problems`. With a column `least`, also as a share of the gap."""
    groups = pairs.groupby(by, dropna=False, sort=False)
    found = groups[["total", "other", "problems"]].sum().reset_index()
    saved, problems = (pairs.other - pairs.total).to_numpy(), pairs.problems.to_numpy(float)
    where = pairs[UNIT].to_numpy(), groups.ngroup().to_numpy()
    difference = ratio_intervals(-saved, problems, *where)
    found = found[by].assign(
        value=found.total / found.problems,
        baseline=found.other / found.problems,
        difference=difference.value,
        low=difference.low,
        high=difference.high,
        units=difference.units,
    )
    if "least" not in pairs:
        return found
    gap = share_intervals(saved, (pairs.other - pairs.least).to_numpy(), problems, *where)
    return found.assign(gap=gap.value, gap_low=gap.low, gap_high=gap.high)


def with_verdicts(rows: Any, ahead: Any, tested: Any = None, within: Sequence[str] = ()) -> Any:
    """They hold after Holm's correction for all the `tested` rows, or those `within` a group."""
    fair, shown = rows if tested is None else rows[tested], np.zeros(len(rows), bool)
    for _, own in fair.groupby(list(within)) if within else [((), fair)]:
        shown[own.index] = differ_from_zero(own.low, own.high, own.units.astype(float))
    return rows.assign(verdict=np.where(shown, np.where(ahead, BETTER, WORSE), OPEN))


def _judged(rows: Any, within: Sequence[str] = ()) -> Any:
    """An optimistic selector gets no verdict, and nor do the weights between a split's two ends."""
    rows = rows.reset_index(drop=True)
    weight, ends = rows.unseen_weight, rows.groupby(["dim", "split"]).unseen_weight
    between = (weight > ends.transform("min")) & (weight < ends.transform("max"))
    return with_verdicts(rows, rows.high < 0, ~(rows.optimistic.astype(bool) | between), within)


def verdict_counts(rows: Any, preposition: str, things: str) -> str:
    """Such as `shown to be better in 2 of 8 comparisons, and worse in 1`."""
    counts = {verdict: int((rows.verdict == verdict).sum()) for verdict in (BETTER, WORSE)}
    (first, most), (second, least) = sorted(counts.items(), key=lambda count: -count[1])
    if len(rows) == 1:
        return f"shown to be {first}" if most else "not shown to differ"
    if not most:
        return f"not shown to differ {preposition} any of {len(rows)} {things}"
    tail = f"and {second} {preposition} {least or 'none'}"
    return f"shown to be {first} {preposition} {most} of {len(rows)} {things}, {tail}"


def _totals(sums: Any, keys: Sequence[str], name: str) -> Any:
    return sums[[*keys, *UNIT, "total"]].rename(columns={"total": name})


def _against(own: Any, others: Any, by: list[str]) -> Any:
    pairs = own.merge(_totals(others, by, "other"), on=[*by, *UNIT])
    return _differences(pairs, list(dict.fromkeys([*by, *WHO])))


def _baseline(sums: Any, name: str) -> Any:
    return sums[sums.feature_set.isna() & (sums.selector == name)]


def against_baseline(sums: Any) -> Any:
    found = _judged(_against(sums[sums.feature_set.notna()], _baseline(sums, RIVAL), PLACE))
    return found.sort_values([*PLACE, "difference"], kind="stable", ignore_index=True)


def with_gaps(sums: Any) -> Any:
    """`against_baseline`, and each difference as a share of the gap to the virtual best."""
    return against_baseline(sums.merge(_totals(_baseline(sums, "vbs"), PLACE, "least")))


def one_pair(sums: Any, selector: str, feature_set: str, other_set: str | None) -> Any:
    """A selector against itself on another set or else the baseline, over all the dimensions."""
    keys = ["split", "unseen_weight", *WHO, *UNIT]
    sums = sums.groupby(keys, dropna=False)[["total", "problems"]].sum().reset_index()
    by, alike = keys[:2], sums[sums.selector == selector]
    rival = _totals(_baseline(sums, RIVAL), by, "rival")
    others = alike[alike.feature_set == other_set] if other_set else _baseline(sums, RIVAL)
    pairs = alike[alike.feature_set == feature_set].merge(_totals(others, by, "other"))
    pairs = pairs.merge(rival).merge(_totals(_baseline(sums, "vbs"), by, "least"))
    pairs["least"] += pairs.other - pairs.rival  # The gap runs from the baseline.
    return _differences(pairs, [*by, *WHO]).assign(other_set=other_set) if len(pairs) else pairs


def at_highest_weight(rows: Any) -> Any:
    """Under a split with weights, only the rows of the wholly unseen end."""
    most = rows.groupby(["dim", "split"]).unseen_weight.transform("max")
    return rows[rows.unseen_weight.isna() | (rows.unseen_weight == most)]


def against_sets(pairs: Sequence[tuple[str, str]], sums: Any) -> Any:
    """The first feature set of each pair against its second, with the same selector."""
    import pandas as pd

    sums, by = at_highest_weight(sums[sums.feature_set.notna()]), [*PLACE, "selector"]
    parts = (
        _against(sums[sums.feature_set == own], sums[sums.feature_set == other], by).assign(
            other_set=other
        )
        for own, other in pairs
    )
    found = _judged(pd.concat(parts))
    return found.sort_values([*by, "difference"], kind="stable", ignore_index=True)


def with_marks(rows: Any) -> Any:
    marks = rows.optimistic.map({True: " (optimistic)", False: ""})
    return rows.assign(contender=rows.contender + marks)


def leader(rows: Any) -> Any:
    """The row of the selector chosen blind, or else the first that is not optimistic."""
    order = rows.optimistic.to_numpy(int) - (rows.contender == "chosen").to_numpy(int)
    return rows.iloc[order.argmin()]


def by_function(sums: Any) -> Any:
    """Against the baseline on each function. `leads` marks the rows of each split's `leader`."""
    named = {f"f{number}": f"{name} (f{number})" for number, name in enumerate(BBOB_NAMES, 1)}
    label = sums.function.map(named).where(sums.bbob).fillna(sums.function)
    keys = [*PLACE, *WHO, "function", "unit"]
    sums = sums.assign(function=label).groupby(keys, dropna=False)[["total", "problems"]].sum()
    sums = sums.reset_index().assign(second_unit=lambda rows: rows.unit)
    own = sums[sums.feature_set.notna()]
    found = _against(own, _baseline(sums, RIVAL), [*PLACE, "function"])
    found = _judged(found, ["dim", "split", "contender"])
    overall = own.groupby(["dim", "split", *WHO]).total.sum().sort_values(kind="stable")
    ranked = overall.reset_index()
    ranked["place"] = ranked.groupby(["dim", "split"]).cumcount() + 1
    leaders = [leader(rows).name for _, rows in ranked.groupby(["dim", "split"])]
    ranked["leads"] = ranked.index.isin(leaders)
    found = found.merge(ranked.drop(columns="total"), on=["dim", "split", *WHO])
    return found.sort_values(["dim", "split", "place", "difference"], ignore_index=True)
