"""What a report says and shows of one algorithm against its peers."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from affela_assets.assets.portfolio.jobs.peers import ALL_SEALED, PER_PROBLEM
from affela_assets.frame import charts
from affela_assets.frame.charts import BLUE, GREY, ORANGE, Chart, category, layer, quantity
from affela_assets.frame.concept import Figure, Finding, Summary
from affela_assets.frame.wording import estimate, listing, number

_ORDER = f"suite <> '{ALL_SEALED}', suite, length(budget), budget"
# The pooled sealed problems if the study has them, and else every suite.
_MAIN = f"QUALIFY suite = '{ALL_SEALED}' OR NOT bool_or(suite = '{ALL_SEALED}') OVER ()"


def leads(rows: Any, on: str = "{} problems") -> Iterator[str]:
    for row in rows.itertuples():
        verdict = (
            "leads" if row.low > 0 else "trails" if row.high < 0 else "is not shown to differ from"
        )
        text = (
            f"On {on.format(row.suite)} ({row.families} families) at {row.budget}, {row.algorithm} "
            f"scores {number(row.score)} and {verdict} the best peer, {row.peer}: its lead is "
            f"{estimate(row.lead, row.low, row.high)}."
        )
        if row.gap_low >= 0 and row.gap_high < math.inf:
            gap = f"{row.gap_closed:.0%} of the gap to the {PER_PROBLEM}"
            text += f" That closes {gap}, which scores {number(row.per_problem)}."
        yield text


def _answer(rows: Any) -> Iterator[str]:
    for row in rows[rows.suite == rows.suite.iloc[0]].itertuples():
        verb = "beats" if row.low > 0 else "trails" if row.high < 0 else "is not shown to beat"
        yield (
            f"At {row.budget} on {row.suite} problems, {row.algorithm} {verb} its best peer, "
            f"{row.peer}: its lead is {estimate(row.lead, row.low, row.high)}."
        )


def _behind(rows: Any) -> Iterator[str]:
    behind, name = rows[rows.high < 0], rows.algorithm.iloc[0]
    cases = [
        f"{r.peer} on {r.suite} at {r.budget}, with a lead of {estimate(r.lead, r.low, r.high)}"
        for r in behind.itertuples()
    ]
    yield (
        f"Of {len(rows)} pairs of suite and budget, {name} is shown to lead the best peer in "
        f"{(rows.low > 0).sum()}, and to trail it in {len(behind)}."
    )
    if cases:
        yield f"It trails {listing(cases, len(cases))}."


def _standing(rows: Any) -> Chart:
    title = f"mean {rows.measure.iloc[0]}"
    kinds = {"domain": ["algorithm", "peer", "choice"], "range": [ORANGE, BLUE, GREY]}
    color = category("kind", scale=kinds, legend=None)
    line = layer({"type": "rule", "color": ORANGE, "strokeWidth": 1}, x=quantity("score", title))
    peers = charts.dots_and_bars("peer_score", title, y=category("peer"), color=color)
    panels = [
        {
            "title": f"{budget}, {own.families.iloc[0]} families",
            "transform": [{"filter": {"field": "budget", "equal": budget}}],
            "width": 105 if rows.budget.nunique() > 2 else 150,
            "height": {"step": 13},
            "layer": [line, *peers],
        }
        for budget, own in rows.groupby("budget", sort=False)
    ]
    return {"concat": panels, "columns": 3, "spacing": 8}


def _by_suite(rows: Any) -> Chart:
    title, color = "lead over the suite's best peer", category("budget", "budget")
    return charts.intervals("label", "lead", title, 0, color=color)


FINDINGS = (
    Finding(
        "Does it lead its best peer?",
        "Means over families, with paired intervals. The best peer is chosen in hindsight.",
        f"FROM {{study}}.peer_gaps {_MAIN} ORDER BY {_ORDER}",
        say=leads,
    ),
    Finding(
        "Is it behind on any suite?",
        "Each suite has its own best peer. The intervals are not corrected for their number.",
        f"FROM {{study}}.peer_gaps WHERE suite <> '{ALL_SEALED}' ORDER BY {_ORDER}",
        say=_behind,
    ),
)
ANSWER = (
    replace(
        FINDINGS[0],
        caption="The lead is in the study's first measure, with a paired interval over families.",
        say=_answer,
    ),
)
GAPS = Summary(
    "Against the best peer",
    "The lead with its paired 95% interval, and the share that it closes of the gap to the "
    f"{PER_PROBLEM}. That is left out where the gap is too small to measure by.",
    f"""SELECT suite, budget, families, score, peer, peer_score, lead, low, high, per_problem,
    if(gap_low + gap_high IS NULL, NULL, gap_closed) AS gap_closed
FROM {{study}}.peer_gaps ORDER BY {_ORDER}""",
)
SCORES = Summary(
    "Against every peer",
    "The lead over each, with its paired 95% interval.",
    f"""SELECT suite, budget, peer, peer_score, lead, low, high FROM {{study}}.peer_scores
{_MAIN} ORDER BY {_ORDER}, lead""",
)
FIGURES = (
    Figure(
        "Against the peers",
        "Mean scores; the line marks the algorithm's own. A peer whose bar ends short of the line "
        "is shown to differ from it, by a paired 95% interval.",
        f"""WITH main AS (FROM {{study}}.peer_scores {_MAIN})
FROM (SELECT suite, measure, budget, families, score, peer, peer_score, lead,
        peer_score - (high - lead) AS low, peer_score + (high - lead) AS high,
        if(peer = '{PER_PROBLEM}', 'choice', 'peer') AS kind FROM main
    UNION SELECT suite, measure, budget, families, score, algorithm, score, 0, score, score,
        'algorithm' FROM main)
ORDER BY {_ORDER}, lead, kind""",
        name="against_peers",
        per=("suite",),
        draw=_standing,
        version=2,
    ),
    Figure(
        "Suite by suite",
        "The lead over each suite's best peer, with its paired 95% interval.",
        f"""SELECT suite || ', ' || budget || ' (' || peer || ')' AS label, budget, lead, low, high
FROM {{study}}.peer_gaps ORDER BY {_ORDER}""",
        name="leads_by_suite",
        per=(),
        draw=_by_suite,
    ),
)
TERMS = {
    "scaled_log_precision": "0 for a run that ends where sampling would, and 1 for one that ends "
    "six digits closer to the best value known.",
    PER_PROBLEM: "For each problem and seed, the peer that did best on the other seeds.",
}
