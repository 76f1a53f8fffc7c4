"""The `measures` asset: each measure of each algorithm on each problem, at every budget."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.performance.jobs.quantiles import QUANTILES, with_scale
from affela_assets.assets.performance.keys import MeasureKeys, Scoring
from affela_assets.assets.problems.jobs import PROBLEM_ID, published_keys
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.runs.jobs.tables import ALGORITHM, SEED, StoredRuns
from affela_assets.core.errors import InputError, unknown
from affela_assets.core.places import at
from affela_assets.core.records import Floats
from affela_assets.core.sizes import parse_size, size_at
from affela_assets.engine.job import Output, Work
from affela_assets.frame.layout import Layout, Shard
from affela_assets.frame.run_settings import RunSettings
from affela_assets.frame.shard_job import ShardJob
from affela_assets.measures.measure import Measure, PortfolioRuns, RunMeasure, as_losses
from affela_assets.studies.components import Component
from affela_assets.studies.keys import Entries
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table, labelled

RELATIVE = ("normalized_precision", "mean_rank")
"""The scores of `performance`. Every study that has measures has these two among them."""

MEASURE = Column("measure", TEXT, "The study's name for the measure.")
BUDGET = Column("budget", TEXT, "The budget as the study writes it, such as `100d`.")
_MEASURED = (
    MEASURE,
    BUDGET,
    Column("checkpoint", INTEGER, "That budget in the problem's dimension."),
    Column("value", DOUBLE, "The measure's value."),
    Column("loss", DOUBLE, "The value if lower is better, and 1 − value if higher is."),
)
MEASURES = Table(
    "measures",
    "One row per problem, algorithm, measure and budget.",
    (PROBLEM_ID, ALGORITHM, *_MEASURED),
)
RUN_MEASURES = Table(
    "run_measures",
    "Each run's own value, for the measures that are means over runs.",
    (PROBLEM_ID, ALGORITHM, SEED, *_MEASURED),
    bulky=True,
)


@dataclass(frozen=True)
class MeasuresJob(ShardJob):
    algorithms: tuple[str, ...]
    measures: tuple[Component, ...]
    budgets: tuple[int | str, ...]

    version = 1
    asset = MEASURES.name

    def tables(self) -> list[Table]:
        return [MEASURES, RUN_MEASURES]

    def needs(self, what: str) -> bool:
        return any(getattr(measure.instance, f"needs_{what}", False) for measure in self.measures)

    def reads(self) -> list[str]:
        quantiles = [QUANTILES.name] * self.needs("quantile")
        return ["problems", *quantiles, *map(runs_asset, self.algorithms)]

    def inputs(self) -> list[Key]:
        return super().inputs() + published_keys([self.shard])

    def compute(self, work: Work) -> Output:
        every = StoredRuns(work, self.algorithms)
        parts = {table.name: [table.schema.empty_table()] for table in self.tables()}
        for budget in self.budgets:
            stored = every.reaching(checkpoint := size_at(budget, self.shard.dim))
            portfolio = stored.at(checkpoint, self.needs("improvements"))
            if self.needs("quantile"):
                portfolio = with_scale(portfolio, work, stored.ids)
            for measure in self.measures:
                labels = {"measure": measure.name, "budget": str(budget)}
                labels_here = labels | {"checkpoint": portfolio.budget}
                with at(f"measure {measure.name!r}"):
                    for table, cells, values in _measured(measure.instance, portfolio):
                        loss = as_losses(measure.instance, values)
                        rows = labelled(labels_here, value=values, loss=loss) | stored.labels(cells)
                        parts[table.name].append(table.conform(rows))
        return {name: pa.concat_tables(tables) for name, tables in parts.items()}


def _measured(
    measure: Measure, portfolio: PortfolioRuns
) -> Iterator[tuple[Table, tuple[np.ndarray, ...], Floats]]:
    """For each of its tables, the positions of the rows and their values."""
    found = [(MEASURES, portfolio.exists.any(axis=2), measure.values(portfolio))]
    if isinstance(measure, RunMeasure):
        found.append((RUN_MEASURES, portfolio.exists, measure.run_values(portfolio)))
    for table, exists, given in found:
        values = np.asarray(given, float)
        if values.shape != exists.shape:
            raise InputError(f"returned shape {values.shape}, not {exists.shape}")
        if not np.isfinite(values[exists]).all():
            raise InputError("returned NaN or infinity")
        yield table, np.nonzero(exists), values[exists]


def add_measure(name: str, study: MeasureKeys, layout: Layout) -> None:
    """Have the study compute a measure: an entry of `measures`, or a bundled one as it comes."""
    if layout.runs is None:
        raise InputError("measures and budgets need runs: give the study algorithms, or logs")
    rules = study.performance
    entries: Entries = {
        "normalized_precision": {"floor": rules.floor, "aggregate": rules.aggregate},
        "mean_rank": {"floor": rules.floor},
    }
    if name in RELATIVE and study.measures.get(name):
        raise InputError(f"measures.{name}: set it under `performance`, or give it another name")
    entries.setdefault(name, study.measures.get(name, {}))
    wanted = {name: entry for name, entry in entries.items() if name not in layout.measures}
    for measure in layout.components("measure", "measures", wanted).values():
        with at(f"measures.{measure.name}"):
            measure.require(Measure, "values(runs)")
            _refuse_unmet_needs(measure.instance, layout.runs, layout)
        layout.measures[measure.name] = measure


def _refuse_unmet_needs(measure: Measure, settings: RunSettings, layout: Layout) -> None:
    if getattr(measure, "needs_improvements", False) and settings.generations:
        raise InputError("needs a budget in evaluations, which all algorithms spend alike")
    if getattr(measure, "needs_quantile", False) and set(layout.suites) - set(layout.sources):
        raise InputError("needs problems that affela can evaluate")


def measured_budgets(settings: RunSettings, rules: Scoring, shard: Shard) -> list[int | str]:
    """The budgets of the shard's suite, and the checkpoint that `performance` scores."""
    return list(dict.fromkeys(filter(None, (*settings.sizes(shard.suite), rules.checkpoint))))


@dataclass(frozen=True)
class MeasureAt:
    """One measure at one budget."""

    measure: str
    budget: str

    @property
    def size(self) -> int | str:
        return parse_size(self.budget, 10**9)

    def rows(self, table: pa.Table) -> pa.Table:
        """Its own, of those of `measures` or `run_measures`."""
        own = (pc.field("measure") == self.measure) & (pc.field("budget") == self.budget)
        return table.filter(own)

    def scores(self, table: pa.Table) -> pa.Table:
        """From the rows of `measures`, the two scores of `performance` and this one's `loss`."""
        rows = table.filter(pc.equal(table["budget"], self.budget))
        rows = rows.sort_by([("problem_id", "ascending"), ("algorithm", "ascending")])
        names = {name: name for name in RELATIVE} | {"loss": self.measure}
        own = {c: rows.filter(pc.equal(rows["measure"], name)) for c, name in names.items()}
        keys = {c: own["loss"][c] for c in ("problem_id", "algorithm")}
        return pa.table(keys | {column: part["loss"] for column, part in own.items()})


def measure_at(
    measure: str, budget: int | str | None, rules: Scoring, layout: Layout, shards: Iterable[Shard]
) -> MeasureAt:
    """Every shard must have the budget. By default it is the one that `performance` scores."""
    settings = layout.runs or RunSettings()
    budget = budget or rules.budget_at(settings, max(layout.dimensions))
    for shard in shards:
        if budget not in (offered := measured_budgets(settings, rules, shard)):
            with at(f"suite {shard.suite!r}"):
                raise unknown("budget", budget, offered)
    return MeasureAt(measure, str(budget))
