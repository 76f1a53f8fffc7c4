"""What a report says and shows of one algorithm against its peers in several groups of suites."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from affela_assets.assets.portfolio.jobs.peers import ALL_GROUPS
from affela_assets.assets.portfolio.presentation import peers
from affela_assets.core.names import literal
from affela_assets.frame import charts
from affela_assets.frame.concept import Figure, Finding, Presentation
from affela_assets.frame.wording import estimate, listing


def _answer(rows: Any) -> Iterator[str]:
    [whole], parts = rows[rows.suite == ALL_GROUPS].itertuples(), rows[rows.suite != ALL_GROUPS]
    verb = "beats" if whole.low > 0 else "trails" if whole.high < 0 else "is not shown to beat"
    yield (
        f"Over all groups and budgets, {whole.algorithm} {verb} each one's best peer: its lead is "
        f"{estimate(whole.lead, whole.low, whole.high)}."
    )
    [worst] = parts.nsmallest(1, "lead").itertuples()
    behind = [f"{row.suite} at {row.budget}" for row in parts[parts.high < 0].itertuples()]
    yield (
        f"Of {len(parts)} pairs of group and budget, it is shown to lead in "
        f"{(parts.low > 0).sum()}, and to trail in {listing(behind) or 'none'}. It does worst in "
        f"the group {worst.suite!r} at {worst.budget}, with a lead of "
        f"{estimate(worst.lead, worst.low, worst.high)}."
    )


def _leads(rows: Any) -> charts.Chart:
    return charts.intervals("label", "lead", "lead over the best peer", 0)


def presentation(groups: Iterable[str]) -> Presentation:
    order = "suite, length(budget), budget"
    names = f"[{', '.join(map(literal, [*groups, ALL_GROUPS]))}]"
    chosen = (
        f"WHERE suite IN {names} ORDER BY list_position({names}, suite), length(budget), budget"
    )
    answer = Finding(
        "Does it lead its best peer?",
        "The best peer is chosen in hindsight, for each group and budget. Each family counts once, "
        "and intervals are paired over families.",
        f"FROM {{study}}.peer_gaps {chosen}",
        say=_answer,
    )
    each = replace(
        peers.FINDINGS[0],
        sql=f"FROM ({answer.sql}) WHERE suite <> '{ALL_GROUPS}'",
        say=partial(peers.leads, on="the group {!r}"),
    )
    suites = f"FROM {{study}}.peer_gaps WHERE suite NOT IN {names} ORDER BY {order}"
    figure = Figure(
        "Against the best peers",
        "The lead over the best peer of each group and budget, with its paired 95% interval.",
        f"""SELECT if(suite = '{ALL_GROUPS}', suite, suite || ', ' || budget || ' (' || peer || ')')
    AS label, lead, low, high FROM {{study}}.peer_gaps {chosen}""",
        name="leads_by_group",
        per=(),
        draw=_leads,
    )
    every_peer = f"""SELECT suite, budget, score, peer, peer_score, lead, low, high
FROM {{study}}.peer_scores {chosen}, lead"""
    return Presentation(
        findings=(each, replace(peers.FINDINGS[1], sql=suites)),
        figures=(figure,),
        summaries=(peers.GAPS, replace(peers.SCORES, sql=every_peer)),
        terms=peers.TERMS,
        answer=(answer,),
    )
