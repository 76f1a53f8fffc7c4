"""The answer that opens a report: comparisons that the study file fixes, never the best found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from affela_assets.assets.selection.jobs.predictions import PredictionsJob
from affela_assets.assets.selection.jobs.units import StudyUnits
from affela_assets.assets.selection.keys import Headline, SelectionSettings
from affela_assets.assets.selection.presentation.criteria import RANKING_ERROR, Criterion
from affela_assets.assets.selection.presentation.findings import where
from affela_assets.assets.selection.presentation.paired_differences import one_pair, sums_by_unit
from affela_assets.core.errors import InputError
from affela_assets.core.names import literal
from affela_assets.frame import charts
from affela_assets.frame.concept import Figure, Finding
from affela_assets.frame.layout import Layout
from affela_assets.frame.wording import capital, estimate, in_dimension, listing

GAP, ERROR, CLEAR, CHARGED = "gap_closed_fixed", "pre", "clear_pre_ratio", "charged"
_CHOSEN = "chosen"
_MOST_ROWS = 16
# The words of each metric's axis, and where a selector is as good as the baseline.
_AXES = {
    GAP: ("gap closed (right is better)", 0),
    CHARGED: ("gap closed, features paid for (right is better)", 0),
    ERROR: ("pairwise ranking error (left is better)", None),
    CLEAR: ("errors on clear pairs, over the baseline's (left is better)", 1),
}


@dataclass(frozen=True)
class Comparison:
    """A `Headline` with nothing left open, but `dims` if the study has several."""

    split: str
    selector: str
    feature_set: str
    against: str | None
    metric: str
    dims: tuple[int, ...]
    unseen_weight: float | None


def comparisons(
    named: Sequence[Headline], section: SelectionSettings, layout: Layout
) -> list[Comparison]:
    """Unless some are named: the first selector on the first set, and then the pairs of sets."""
    setups = [job.setup for job in layout.jobs if isinstance(job, PredictionsJob)]
    dims: dict[tuple[str, str, str], set[int]] = {}
    for s in (setup for setup in setups if not setup.optimistic):
        dims.setdefault((s.split.name, s.selector.name, s.view.name), set()).add(s.split.dim)
    if section.choice:
        dims = {(split, _CHOSEN, _CHOSEN): own for (split, *_), own in dims.items()} | dims

    def settled(given: Headline) -> Comparison | None:
        wanted = given.split, given.selector, given.feature_set
        for found, own in dims.items():
            shared = own & dims.get((*found[:2], given.against or found[2]), set())
            shared &= own if given.dim is None else {given.dim}
            if shared and all(w in (None, f) for w, f in zip(wanted, found, strict=True)):
                metric = given.metric or (ERROR if section.target == "mean_rank" else GAP)
                rest = metric, tuple(sorted(shared)), given.unseen_weight
                return Comparison(*found, given.against, *rest)
        return None

    for given in named:
        needs = {CLEAR: section.margin is not None, CHARGED: bool(section.charge)}
        if given.metric in needs and (given.against or not needs[given.metric]):
            key = "selection.margin" if given.metric == CLEAR else "selection.charge"
            raise InputError(f"headline: {given.metric} needs `{key}`, and takes no `against`")
        if not settled(given):
            said = ", ".join(f"{key} {value}" for key, value in given if value is not None)
            raise InputError(f"headline: no selector that is not optimistic is scored with {said}")
    sets = list(dict.fromkeys(name for *_, name in dims if name != _CHOSEN))
    pairs = section.compare or [(name, sets[0]) for name in sets[1:] if len(sets) <= 3]
    usual = [Headline(), *(Headline(feature_set=own, against=other) for own, other in pairs)]
    return [found for given in named or usual if (found := settled(given))][:3]


def _rows_asked(asked: Comparison, rows: Any) -> Any:
    """The rows of its split and dimensions, at its weight or else at the highest."""
    rows = rows[(rows.split == asked.split) & rows.dim.isin(asked.dims)]
    weight = rows.unseen_weight.max() if asked.unseen_weight is None else asked.unseen_weight
    return rows[rows.unseen_weight.isna() | (rows.unseen_weight == weight)]


def _pooled(asked: Comparison, sums: Any) -> Any:
    rows = one_pair(_rows_asked(asked, sums), asked.selector, asked.feature_set, asked.against)
    if rows.empty:
        return rows
    if asked.metric == GAP:
        return rows.assign(value=rows.gap, low=rows.gap_low, high=rows.gap_high)
    return rows.assign(value=rows.difference)


def _say(asked: Comparison, rival: str, rows: Any) -> Iterator[str]:
    row, even = rows.iloc[0], _AXES[asked.metric][1] or 0
    above, below = row.low > even, row.high < even
    wins, loses = (above, below) if asked.metric in (GAP, CHARGED) else (below, above)
    who = "the selector chosen blind" if row.selector == _CHOSEN else row.selector
    size = estimate(row.value, row.low, row.high)
    if asked.against:
        verb = "does better" if wins else "does worse" if loses else "is not shown to do better"
        claim = f"{who} {verb} on {row.feature_set} than on {row.other_set}"
        what = "the gap closed" if asked.metric == GAP else "the pairwise ranking error"
        detail = f"{what} differs by {size}"
    else:
        verb = "beats" if wins else "does worse than" if loses else "is not shown to beat"
        claim = who + f" on {row.feature_set}" * (row.selector != _CHOSEN) + f" {verb} {rival}"
        detail = {
            GAP: f"it closes {size} of the gap to the virtual best solver",
            CHARGED: f"once its features are paid for, it closes {size} of the gap",
            ERROR: f"its pairwise ranking error differs by {size}",
            CLEAR: f"on clear pairs it makes {size} of the baseline's errors",
        }[asked.metric]
    if row.value != row.value:
        detail = "there is no gap to close"
    yield f"{capital(where(row))}, {claim}: {detail}."


def _scores(metric: str) -> str:
    """A subquery with each selector's score."""
    if metric == CHARGED:
        return f"""(SELECT *, NULL::DOUBLE AS unseen_weight FROM {{study}}.charged_evaluations
  WHERE metric = '{GAP}' AND start = 'cold')"""
    return f"(FROM {{study}}.selector_evaluations WHERE metric = '{metric}')"


def sentence(asked: Comparison, picks: Criterion | None, units: StudyUnits) -> Finding:
    """Without `picks`, an import's own measure judges, which only the stored scores have."""
    criterion = RANKING_ERROR if asked.metric in (ERROR, CLEAR) else picks
    if criterion and asked.metric in (GAP, ERROR):
        dims, sql, derive = asked.dims, sums_by_unit(criterion, units), partial(_pooled, asked)
    else:
        dims, derive = asked.dims[:1], partial(_rows_asked, asked)
        scores = _scores(asked.metric)
        if asked.against:
            scores = f"""(SELECT *, against AS other_set FROM {{study}}.feature_set_leads
  WHERE metric = '{GAP}' AND against = {literal(asked.against)})"""
        sql = f"""FROM {scores}
WHERE (selector, feature_set) = ({literal(asked.selector)}, {literal(asked.feature_set)})
ORDER BY dim"""
    place = f"{listing([*map(in_dimension, dims)], 6)}{' together' * (len(dims) > 1)}"
    return Finding(
        "Do landscape features help to choose an algorithm?",
        f"On held-out problems, at {place}, with paired intervals over "
        f"{units.by_split[asked.split]}. The study file fixes these comparisons, so none is the "
        "best of many.",
        sql,
        derive=derive,
        say=partial(_say, asked, criterion.rival if criterion else "the best fixed algorithm"),
    )


def _draw(metric: str, rows: Any) -> charts.Chart:
    title, even = _AXES[metric]
    least = max(min(rows.low.fillna(0).min(), 0), min(rows.value.min(), 0) - 0.5)
    scale: Any = {"domain": [float(least) - 0.03, 1]} if even == 0 else {"zero": True}
    marks = () if even is None else (even,)
    panel = charts.intervals("feature_set", "value", title, *marks, color="feature_set", **scale)
    several = rows.dim.nunique() > 1
    panels = charts.stacked(panel | {"width": 150 if several else 280}, "split", rows)
    panels["spec"]["height"] = {"step": 17 if len(rows) <= 8 else 11}
    if not several:
        return panels
    header = {"labelExpr": "'d = ' + datum.value", "labelPadding": 1}
    row = panels.pop("facet") | {"header": {"labelAngle": 0, "labelAlign": "left"}}
    column = charts.category("dim", header=header) | {"type": "ordinal", "sort": "ascending"}
    return {"facet": {"row": row, "column": column}, "spec": panels["spec"], "spacing": 22}


def figure(asked: Sequence[Comparison]) -> Figure:
    """The first comparison's selector on each feature set, under the splits that are compared."""
    first = next((one for one in asked if one.selector != _CHOSEN), asked[0])
    alike = [one for one in asked if one.metric == first.metric]
    splits = dict.fromkeys(one.split for one in alike)
    named = [name for one in alike for name in (one.feature_set, one.against) if name]
    return Figure(
        "The answer",
        "The same selector on each feature set, with 95% intervals."
        + " The dashed line is the baseline." * (first.metric != ERROR),
        f"""SELECT dim, split, selector, feature_set, value, low, high FROM {_scores(first.metric)}
WHERE selector = {literal(first.selector)} AND split IN ({", ".join(map(literal, splits))})
  AND dim IN ({", ".join(map(str, first.dims[:2]))})
  AND value IS NOT NULL AND NOT optimistic AND coalesce(unseen_weight, 1) = 1
QUALIFY row_number() OVER (PARTITION BY dim, split
  ORDER BY feature_set NOT IN ({", ".join(map(literal, named))}), feature_set
) <= {_MOST_ROWS // len(splits)}
ORDER BY dim, split, value {"DESC" if first.metric in (GAP, CHARGED) else "ASC"}""",
        name="answer",
        per=(),
        draw=partial(_draw, first.metric),
    )
