"""The `portfolio` asset: a suite's standings, paired tests, contributions and best portfolios."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from affela_assets.assets.performance.jobs.measures import (
    MEASURES,
    RELATIVE,
    RUN_MEASURES,
    MeasureAt,
)
from affela_assets.assets.portfolio.jobs.tables import (
    BEST_PORTFOLIOS,
    CONTRIBUTIONS,
    PAIRED_TESTS,
    STANDINGS,
)
from affela_assets.core.names import slug
from affela_assets.core.records import Bools, Floats
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.scopes import POOLED, read_problems, run_losses, score_matrix
from affela_assets.measures import paired, portfolios
from affela_assets.selection.splits import SuiteProblem
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Table

Row = dict[str, Any]
NO_BUDGET = "given"
"""The budget of a performance table that came without its runs."""


@dataclass(frozen=True)
class Scores:
    """One measure at one budget: `[problem, algorithm]`, and `run_losses[.., .., run]` or None."""

    problems: Sequence[SuiteProblem]
    values: Floats
    losses: Floats
    run_losses: Floats | None = None

    @property
    def families(self) -> list[str]:
        """If there is only one, the question is about it, and its problems are the units."""
        families = [str(problem.family) for problem in self.problems]
        return families if len(set(families)) > 1 else [p.problem_id for p in self.problems]

    def paired_units(self) -> Floats:
        """`losses[unit, algorithm]`: of families or, on a single problem, of runs by seed."""
        runs = self.run_losses
        if len(self.problems) == 1 and runs is not None and np.isfinite(runs).all():
            return runs[0].T
        return paired.family_means(self.losses, self.families)

    def of(self, algorithms: Bools) -> "Scores":
        runs = None if self.run_losses is None else self.run_losses[:, algorithms]
        return Scores(self.problems, self.values[:, algorithms], self.losses[:, algorithms], runs)

    def by_dimension(self) -> Iterator[tuple[int, "Scores"]]:
        """Those of all the dimensions together, if there are several, and then those of each."""
        dims = np.array([problem.dim for problem in self.problems])
        each = np.unique(dims).tolist()
        for dim in [POOLED] * (len(each) > 1) + each:
            kept = (dims == dim) | (dim == POOLED)
            problems = list(compress(self.problems, kept))
            runs = None if self.run_losses is None else self.run_losses[kept]
            yield dim, Scores(problems, self.values[kept], self.losses[kept], runs)

    def halves(self) -> tuple[Floats, Floats, list[str]] | None:
        """Two independent estimates of `losses[case, algorithm]`, and each case's family.

        They come from every other run on a problem. With single runs, as COCO makes them, they
        come from every other instance of a function in one dimension.
        """
        if (runs := self.run_losses) is not None and (np.isfinite(runs).sum(axis=2) > 1).all():
            odd = np.isfinite(runs).cumsum(axis=2) % 2 == 1
            first, second = (np.nanmean(np.where(k, runs, np.nan), axis=2) for k in (odd, ~odd))
            return first, second, self.families
        cases: dict[tuple[str, int], list[Floats]] = {}
        for family, problem, row in zip(self.families, self.problems, self.losses, strict=True):
            cases.setdefault((family, problem.dim), []).append(row)
        if min(map(len, cases.values())) < 2:
            return None
        first, second = (np.array([np.mean(c[k::2], 0) for c in cases.values()]) for k in (0, 1))
        return first, second, [family for family, _ in cases]


def read_scores(
    work: Work, wanted: Iterable[MeasureAt], algorithms: Sequence[str]
) -> Iterator[tuple[MeasureAt, Scores]]:
    """From the inputs `problems` and `measures`, which may hold other algorithms too."""
    problems, chosen = read_problems(work), pc.field("algorithm").isin(algorithms)
    axes = [problem.problem_id for problem in problems], algorithms
    tables = [work.read(table.name).filter(chosen) for table in (MEASURES, RUN_MEASURES)]
    for measured in wanted:
        own, runs = map(measured.rows, tables)
        values, losses = (score_matrix(own, column, *axes) for column in ("value", "loss"))
        by_run = run_losses(runs, *axes) if len(runs) else None
        yield measured, Scores(problems, values, losses, by_run)


@dataclass(frozen=True)
class PortfolioJob(Job):
    """It reads `source`: the asset `measures`, or a `performance` that came without runs.

    It compares by every measure at each of the `budgets`, and the report shows `reported`.
    """

    suite: str
    partitions: tuple[str, ...]
    algorithms: tuple[str, ...]
    source: str
    reported: str
    budgets: tuple[str, ...]

    version = 1

    @property
    def key(self) -> Key:
        return Key("portfolio", slug(self.suite))

    def description(self) -> str:
        return "Standings, paired tests, contributions and best portfolios, for each suite."

    def tables(self) -> list[Table]:
        return [STANDINGS, PAIRED_TESTS, CONTRIBUTIONS, BEST_PORTFOLIOS]

    def inputs(self) -> list[Key]:
        return [Key(asset, p) for asset in ("problems", self.source) for p in self.partitions]

    def compute(self, work: Work) -> Output:
        rows = {table: list[Row]() for table in self.tables()}
        analyses = _standings, _paired_tests, _contributions, _best_portfolios
        for measured, scores in self._scores(work):
            # A slow one may stop at a smaller budget.
            ran = np.isnan(scores.values).sum(axis=0) == 0
            names = list(compress(self.algorithms, ran))
            for place, (dim, own) in enumerate(
                scores.of(ran).by_dimension() if len(names) > 1 else ()
            ):
                labels = {"suite": self.suite, "dim": dim, **asdict(measured)}
                labels["reported"] = measured.measure == self.reported and place == 0
                for found, analysis in zip(rows.values(), analyses, strict=True):
                    found += (labels | row for row in analysis(own, names))
        return {table.name: table.from_rows(found) for table, found in rows.items()}

    def _scores(self, work: Work) -> Iterator[tuple[MeasureAt, Scores]]:
        if self.source == MEASURES.name:
            names = sorted(work.read(self.source, ["measure"])["measure"].unique().to_pylist())
            wanted = (MeasureAt(name, budget) for name in names for budget in self.budgets)
            yield from read_scores(work, wanted, self.algorithms)
            return
        problems, table = read_problems(work), work.read(self.source)
        for measure in RELATIVE:
            values = score_matrix(table, measure, [p.problem_id for p in problems], self.algorithms)
            yield MeasureAt(measure, NO_BUDGET), Scores(problems, values, values)


def _standings(scores: Scores, names: Sequence[str]) -> Iterator[Row]:
    values, losses = (
        paired.family_means(a, scores.families) for a in (scores.values, scores.losses)
    )
    test, means = paired.rank_test(losses), losses.mean(axis=0)
    for a, name in enumerate(names):
        mean = paired.paired_interval(values[:, a])
        yield {
            "algorithm": name,
            "place": 1 + int((means < means[a]).sum()),
            "value": mean.mean,
            "low": mean.low,
            "high": mean.high,
            "families": mean.units,
            "family_rank": test.mean_ranks[a],
            "friedman_p": test.p_value,
            "critical_difference": test.critical_difference,
        }


def _paired_tests(scores: Scores, names: Sequence[str]) -> Iterator[Row]:
    for test in paired.paired_tests(scores.paired_units()):
        behind = test.difference
        for own, rival, lead, low, high in (
            (test.first, test.second, 0 - behind.mean, -behind.high, -behind.low),
            (test.second, test.first, behind.mean, behind.low, behind.high),
        ):
            yield {
                "algorithm": names[own],
                "rival": names[rival],
                "lead": lead,
                "low": low,
                "high": high,
                "p_value": test.p_value,
                "p_holm": test.p_holm,
                "better": test.p_holm < 0.05 and low > 0,
            }


def _contributions(scores: Scores, names: Sequence[str]) -> Iterator[Row]:
    weights, held_out = paired.family_weights(scores.families), None
    shapley = portfolios.shapley_values(scores.losses, weights)
    marginal = portfolios.marginal_contributions(scores.losses, weights)
    if halves := scores.halves():
        held_out = paired.family_means(portfolios.held_out_contributions(*halves[:2]), halves[2])
    for a, name in enumerate(names):
        row: Row = {"algorithm": name, "shapley": shapley[a], "marginal": marginal[a]}
        if held_out is not None:
            saved = paired.paired_interval(held_out[:, a])
            row |= {"held_out": saved.mean, "low": saved.low, "high": saved.high}
        yield row


def _best_portfolios(scores: Scores, names: Sequence[str]) -> Iterator[Row]:
    found = portfolios.best_portfolios(scores.losses, paired.family_weights(scores.families))
    gap = found[0].loss - found[-1].loss
    for portfolio in found:
        yield {
            "size": len(portfolio.members),
            "members": [names[member] for member in portfolio.members],
            "loss": portfolio.loss,
            "gap_closed": (found[0].loss - portfolio.loss) / gap if gap > 0 else None,
            "exhaustive": portfolio.exhaustive,
        }
