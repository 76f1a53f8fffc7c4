"""A study's plan: for each asset, what is done and what the rest will cost."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import Protocol, runtime_checkable

from threadpoolctl import threadpool_limits

from affela_assets.studies.analyses.inputs import Scope
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.planning.costs import Cost
from affela_assets.studies.planning.rehearsals import Rehearsals
from affela_assets.studies.planning.slices import Slices
from affela_assets.studies.stage import Stage
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import Key, Receipt

# Fewer finished partitions say little: the first may have included compiling.
_ENOUGH = 3


@runtime_checkable
class Forecasting(Protocol):
    """A job of a higher layer, which works out its own cost."""

    def forecast(self, stages: Mapping[str, Stage]) -> Cost: ...


@dataclass(frozen=True)
class Line:
    """`spent` on the finished partitions; `left` is None if the rest could not be timed."""

    asset: str
    partitions: int
    done: int
    spent: Cost
    left: Cost | None


def plan(pipeline: Pipeline) -> list[Line]:
    """Nothing is written to the data folder."""
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1):
        planner = _Planner(pipeline, DataFolder(Path(temporary)))
        return [planner.line(stage) for stage in pipeline.stages.values()]


def _cost(receipt: Receipt) -> Cost:
    return Cost(receipt.seconds, sum(table.size for table in receipt.tables))


def _total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), sum(cost.size for cost in costs))


class _Planner:
    def __init__(self, pipeline: Pipeline, scratch: DataFolder) -> None:
        self._pipeline, self._shards = pipeline, pipeline.layout.shards
        self._slices = cache(lambda first: Slices(pipeline, self._shards[first], scratch))
        self._rehearsals = Rehearsals(pipeline.layout, self._source)

    def line(self, stage: Stage) -> Line:
        receipts = {key: self._pipeline.receipt(key) for key in stage.keys()}
        done = {key: _cost(receipt) for key, receipt in receipts.items() if receipt}
        todo = [key for key in receipts if key not in done]
        store, fingerprints = self._pipeline.store, self._pipeline.fingerprints
        copies = {
            key: found[0] for key in todo if (found := store.elsewhere(key, fingerprints[key]))
        }
        todo = [key for key in todo if key not in copies]
        left = self._left(stage, done, todo) if todo else Cost(0, 0)
        left = left and _total([left, *(Cost(0, _cost(r).size) for r in copies.values())])
        return Line(stage.name, len(receipts), len(done), _total([*done.values()]), left)

    def _left(self, stage: Stage, done: dict[Key, Cost], todo: list[Key]) -> Cost | None:
        """Estimates, corrected by how the finished partitions compare with theirs."""
        estimates = [self._estimate(stage, key) for key in todo]
        if not all(estimates):
            return _total([*done.values()] * len(todo)).scaled(1 / len(done)) if done else None
        total = _total([cost for cost in estimates if cost])
        checked = ((cost, self._estimate(stage, key)) for key, cost in done.items())
        ratios = [real.seconds / e.seconds for real, e in checked if e and e.seconds]
        return Cost(total.seconds * (median(ratios) if len(ratios) >= _ENOUGH else 1), total.size)

    def _estimate(self, stage: Stage, key: Key) -> Cost | None:
        if isinstance(job := stage.jobs.get(key.partition), Forecasting):
            return job.forecast(self._pipeline.stages)
        if job:
            return self._rehearsals.cost(job)
        if shard := self._shards.get(key.partition):
            return self._slices(self._first(key.partition)).cost(key.asset, len(shard.specs))
        return None

    def _first(self, partition: str) -> str:
        shard = self._shards[partition]
        return self._pipeline.layout.partitions(shard.dim, shard.suite)[0]

    def _source(self, scope: Scope, assets: Sequence[str]) -> tuple[Pipeline, Scope] | None:
        if all(map(self._pipeline.receipt, scope.keys("problems", *assets))):
            return self._pipeline, scope
        first = self._first(scope.partitions[0])
        part, within = self._slices(first).largest, Scope(scope.dim, (first,))
        return (part, within) if all(map(part.receipt, within.keys(*assets))) else None
