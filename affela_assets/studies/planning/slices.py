"""Timing the stages that work problem by problem, on a few of the study's problems."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from affela_assets.studies import graph
from affela_assets.studies.layout import Shard
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.planning.costs import Cost, cpu_clock
from affela_assets.studies.stage import Result, Stage, Work, timed
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import Key

# The first size only loads and compiles; two problems reach the code for shared designs.
# The last is cut to fit the time for a suite and dimension.
_FIRST, _SECOND, _LAST = 2, 3, 48
_SECONDS = 15.0


def _on_the_cpu_clock(stage: Stage, work: Work) -> Result:
    start = cpu_clock()
    tables = timed(stage.compute, stage.tables, work).tables
    return Result(tables, cpu_clock() - start)


class Slices:
    """Ever larger slices of one suite at one dimension, computed in `folder`."""

    def __init__(self, whole: Pipeline, like: Shard, folder: DataFolder) -> None:
        specs = whole.layout.specs(like.dim, like.suite)
        self._whole, self._folder = whole, folder
        self._shard = replace(like, specs=tuple(Random(0).sample(specs, min(_LAST, len(specs)))))
        self._name = whole.layout.partitions(like.dim, like.suite)[0]
        self._run(_FIRST)
        self._small = self._run(_SECOND)
        each = sum(cost.seconds for cost in self._costs(self._small).values()) / _SECOND
        self.largest = self._run(max(2 * _SECOND, int(_SECONDS / max(each, 1e-3))))

    def _run(self, problems: int) -> Pipeline:
        whole, shard = self._whole, replace(self._shard, specs=self._shard.specs[:problems])
        study = whole.study.model_copy(update={"selection": None, "comparison": None})
        # Every shard stays, since a stage may need its dimension; only this one is computed.
        shards = {**whole.layout.shards, self._name: shard}
        layout, stages = graph.build(study, whole.path.parent, shards)
        unchecked = [replace(stage, checks=()) for stage in stages]
        part = Pipeline(whole.path, study, layout, unchecked, self._folder)
        for key in self._keys(part):
            if all(map(part.receipt, part.inputs[key])):
                part.materialize(key, produce=_on_the_cpu_clock)
        return part

    def _keys(self, part: Pipeline) -> Iterator[Key]:
        return (key for key in part.fingerprints if key.partition == self._name)

    def _costs(self, part: Pipeline) -> dict[str, Cost]:
        receipts = filter(None, map(part.receipt, self._keys(part)))
        return {r.asset: Cost(r.seconds, sum(t.size for t in r.tables)) for r in receipts}

    def cost(self, asset: str, problems: int) -> Cost | None:
        """On the line through two slices, since a design's own work is done once a partition."""
        small, large = (self._costs(part).get(asset) for part in (self._small, self.largest))
        if small is None or large is None:
            return None
        few, many = (len(p.layout.shards[self._name].specs) for p in (self._small, self.largest))

        def line(at_few: float, at_many: float) -> float:
            slope = min(max(at_many - at_few, 0) / max(many - few, 1), at_many / many)
            return at_many + slope * (problems - many)

        return Cost(*map(line, small, large))
