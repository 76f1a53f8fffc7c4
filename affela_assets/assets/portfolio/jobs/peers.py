"""The tables `peer_scores` and `peer_gaps`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from affela_assets.assets.performance.jobs.measures import BUDGET, MEASURE, MEASURES, RUN_MEASURES
from affela_assets.assets.portfolio.keys import PeerGroup
from affela_assets.core.records import Floats
from affela_assets.engine.job import Job, Output, Work
from affela_assets.measures.paired import family_means, paired_interval
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table

ALL_SEALED, PER_PROBLEM = "all sealed", "best peer per problem"
ALL_GROUPS, EACH_BEST, EVERY_BUDGET = "all groups", "each one's best", "all"
_RESAMPLES = 4000

_CASE = (
    Column("suite", TEXT, f"A suite, a group of them, `{ALL_GROUPS}`, or `{ALL_SEALED}` problems."),
    MEASURE,
    BUDGET,
    Column("families", INTEGER, "How many there are. Each counts once in every mean."),
    Column("algorithm", TEXT, "The one that `against_peers` names."),
    Column("score", DOUBLE, "Its mean value of the measure."),
    Column("peer", TEXT, f"Another algorithm, or `{PER_PROBLEM}`."),
    Column("peer_score", DOUBLE, "The peer's mean."),
    Column("lead", DOUBLE, "How much better the algorithm's mean is."),
    Column("low", DOUBLE, "The lower end of the lead's paired 95% interval.", True),
    Column("high", DOUBLE, "The upper end.", True),
)
PEER_SCORES = Table("peer_scores", "One algorithm's lead over each of the others.", _CASE)
PEER_GAPS = Table(
    "peer_gaps",
    "Its lead over the best peer, beside what choosing a peer for each problem would gain.",
    (
        *_CASE,
        Column("per_problem", DOUBLE, "The mean of each problem's best peer on the other seeds."),
        Column("gap_closed", DOUBLE, "The lead as a share of that gain; NULL without one.", True),
        Column("gap_low", DOUBLE, "Its 2.5% quantile when the families are resampled.", True),
        Column("gap_high", DOUBLE, "Its 97.5% quantile; NULL if that is unbounded.", True),
    ),
)


def chosen_on_other_seeds(losses: Floats) -> Floats:
    """For `losses[problem, peer, seed]`, each peer's share in the choice for each seed.

    A seed's choice is the peer that is best on the other seeds. Peers that tie share it.
    """
    seeds = range(losses.shape[2])
    others = np.stack([np.delete(losses, seed, axis=2).sum(axis=2) for seed in seeds], axis=2)
    best = others == others.min(axis=1, keepdims=True)
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def gap_closed(leads: Floats, gains: Floats) -> dict[str, float | None]:
    """Both are by family. A resample without a gain has closed no gap, or every gap."""
    if gains.mean() <= 1e-12:
        return {}
    drawn = np.random.default_rng(0).integers(len(leads), size=(_RESAMPLES, len(leads)))
    lead, gain = leads[drawn].mean(axis=1), gains[drawn].mean(axis=1)
    shares = np.divide(lead, gain, out=np.where(lead > 0, np.inf, -np.inf), where=gain > 0)
    ends = np.quantile(shares, [0.025, 0.975], method="nearest")
    low, high = (end if np.isfinite(end) and len(leads) > 1 else None for end in ends)
    return {"gap_closed": leads.mean() / gains.mean(), "gap_low": low, "gap_high": high}


@dataclass(frozen=True)
class PeerGapsJob(Job):
    partitions: tuple[str, ...]
    algorithm: str
    measure: str
    groups: Mapping[str, PeerGroup] | None = None

    version = 1

    @property
    def key(self) -> Key:
        return Key(PEER_GAPS.name, "all")

    def tables(self) -> list[Table]:
        return [PEER_GAPS, PEER_SCORES]

    def inputs(self) -> list[Key]:
        return [Key(a, name) for a in ("problems", MEASURES.name) for name in self.partitions]

    def compute(self, work: Work) -> Output:
        import pandas as pd

        problems = work.read("problems", ["problem_id", "suite", "family", "sealed"]).to_pandas()
        runs = work.read(RUN_MEASURES.name).to_pandas().merge(problems, on="problem_id")
        scores, gaps, grouped = list[Any](), list[Any](), list[Any]()
        for name, part in self._parts(runs):
            for (measure, budget), own in part.groupby(["measure", "budget"]):
                if (means := self._family_means(own)) is None:
                    continue
                labels = {"suite": name, "measure": measure, "budget": budget}
                scores += [labels | self._lead(means, peer) for peer in means["loss"].columns[:-1]]
                best = means["loss"].iloc[:, :-2].mean().idxmin()
                gaps.append(labels | self._gap(means, best))
                if name in (self.groups or ()):
                    kept = means.loc[:, (slice(None), [best, PER_PROBLEM, self.algorithm])]
                    grouped.append(kept.rename(columns={best: EACH_BEST}))
        if grouped:  # A family that several groups share still counts once.
            labels = {"suite": ALL_GROUPS, "measure": self.measure, "budget": EVERY_BUDGET}
            gaps.append(labels | self._gap(pd.concat(grouped).groupby(level=0).mean(), EACH_BEST))
        return {
            table.name: table.from_rows(rows)
            for table, rows in ((PEER_SCORES, scores), (PEER_GAPS, gaps))
        }

    def _parts(self, runs: Any) -> Iterator[tuple[str, Any]]:
        """Each suite, by its group's measure. Then the groups or, without any, the sealed."""
        groups = self.groups or {}
        measures = {s: g.measure for g in groups.values() for s in g.suites if g.measure}
        own = runs[runs.measure == runs.suite.map(lambda s: measures.get(s, self.measure))]
        yield from own.groupby("suite")
        if not groups and own[own.sealed].suite.nunique() > 1:
            yield ALL_SEALED, own[own.sealed]
        for name, group in groups.items():
            budgets = [*map(str, group.budgets)] or runs.budget.unique()
            chosen = runs.suite.isin(group.suites) & runs.budget.isin(budgets)
            yield name, runs[chosen & (runs.measure == (group.measure or self.measure))]

    def _family_means(self, runs: Any) -> Any:
        """`value` and `loss` by family: of each peer, the choice per problem, and the algorithm.

        A peer counts if it ran on all the problems. None if there is nothing to compare.
        """
        import pandas as pd

        counts = runs.groupby("algorithm").problem_id.nunique()
        names = list(counts.index[counts == runs.problem_id.nunique()])
        if self.algorithm not in names or len(names) < 2:
            return None
        runs = runs[runs.algorithm.isin(names)].sort_values(["problem_id", "algorithm", "seed"])
        families = runs.groupby("problem_id").family.first()
        # Values and losses, as [problem, algorithm, seed, 2].
        both = runs[["value", "loss"]].to_numpy().reshape(len(families), len(names), -1, 2)
        own, peers = both[:, at := names.index(self.algorithm)], np.delete(both, at, axis=1)
        names = [*names[:at], *names[at + 1 :], PER_PROBLEM, self.algorithm]
        chosen = (chosen_on_other_seeds(peers[..., 1])[..., None] * peers).sum(axis=1)
        everyone = np.concatenate([peers, chosen[:, None], own[:, None]], axis=1).mean(axis=2)
        means = family_means(everyone, list(families)).transpose(2, 0, 1)
        frames = (pd.DataFrame(part, np.unique(families), names) for part in means)
        return pd.concat(frames, axis=1, keys=["value", "loss"])

    def _lead(self, means: Any, peer: str) -> dict[str, Any]:
        values, losses = means["value"].mean(), means["loss"]
        lead = paired_interval((losses[peer] - losses[self.algorithm]).to_numpy())
        row = {"families": lead.units, "algorithm": self.algorithm, "score": values[self.algorithm]}
        row |= {"peer": peer, "peer_score": values[peer], "lead": lead.mean}
        return row | {"low": lead.low, "high": lead.high}

    def _gap(self, means: Any, best: str) -> dict[str, Any]:
        losses, per_problem = means["loss"], means["value"][PER_PROBLEM].mean()
        leads = ((losses[best] - losses[name]).to_numpy() for name in (self.algorithm, PER_PROBLEM))
        return self._lead(means, best) | {"per_problem": per_problem} | gap_closed(*leads)
