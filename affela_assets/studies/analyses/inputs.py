"""Which problems and feature columns an analysis works on, and reading them as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.analysis.splits import SuiteProblem
from affela_assets.core.errors import InputError, unknown
from affela_assets.core.names import slug
from affela_assets.core.records import Floats, Ints
from affela_assets.studies.analyses.sections import FeatureChoice, Repetitions, parse
from affela_assets.studies.layout import FeatureColumns, Layout
from affela_assets.studies.sections import at
from affela_assets.studies.stage import Check, Stage, Work
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Columns, Table


def known(what: str, names: Iterable[str] | None, choices: Iterable[str]) -> tuple[str, ...]:
    """`names`, which must be among `choices`; all of those, if None."""
    choices = tuple(choices)
    for name in names or ():
        if name not in choices:
            raise unknown(what, name, choices)
    return choices if names is None else tuple(names)


def partition_name(dim: int, *parts: object) -> str:
    words = [f"d{dim}", *map(str, parts)]
    ambiguous = any("__" in word or word.strip("_") != word for word in words)
    return slug(repr(words) if ambiguous else "__".join(words))


@dataclass(frozen=True)
class Scope:
    """The problems of some suites at one dimension, as the partitions that hold them."""

    dim: int
    partitions: tuple[str, ...]

    def keys(self, *assets: str) -> list[Key]:
        return [Key(asset, partition) for asset in assets for partition in self.partitions]

    def within(self, work: Work) -> Work:
        """The inputs that are these problems' partitions."""
        stems = tuple(f"{partition}." for partition in self.partitions)
        return replace(
            work, inputs=tuple(b for b in work.inputs if b.stored.file.startswith(stems))
        )

    def problems(self, layout: Layout) -> list[SuiteProblem]:
        """The problems as `read_problems` will give them."""
        listed = [
            SuiteProblem(
                s.problem_id, s.dim, s.function_1, s.function_2, s.instance, s.alpha, None, suite
            )
            for shard in map(layout.shards.__getitem__, self.partitions)
            for suite in [shard.suite]
            for s in shard.specs
        ]
        return sorted(listed, key=lambda problem: problem.problem_id)


def scopes(layout: Layout, suites: Sequence[str] | None) -> list[Scope]:
    """One scope for each dimension at which the suites have problems."""
    suites = sorted(known("suite", suites, layout.suites))
    found = (
        Scope(dim, tuple(name for suite in suites for name in layout.partitions(dim, suite)))
        for dim in layout.dimensions
    )
    return [scope for scope in found if scope.partitions]


def read_problems(work: Work) -> list[SuiteProblem]:
    """The problems among the inputs, by id, so that the order they are listed in never matters."""
    names = [field.name for field in fields(SuiteProblem) if field.name != "family"]
    columns = work.read("problems", names).sort_by("problem_id").to_pydict()
    return [SuiteProblem(*row[:6], None, row[6]) for row in zip(*columns.values(), strict=True)]


def positions(values: pa.ChunkedArray, among: Sequence[str]) -> Ints:
    """Where each of `values` stands in `among`."""
    found = pc.index_in(values, pa.array(among, pa.string()))
    if found.null_count:
        raise InputError(f"{values.filter(found.is_null())[0].as_py()!r} is not in the study")
    return found.to_numpy().astype(np.int64)


def score_matrix(
    table: pa.Table, score: str, ids: Sequence[str], algorithms: Sequence[str]
) -> Floats:
    """The column `score` as `[problem, algorithm]`; NaN where `table` has no row."""
    matrix = np.full((len(ids), len(algorithms)), np.nan)
    cells = positions(table["problem_id"], ids), positions(table["algorithm"], algorithms)
    matrix[cells] = table[score].to_numpy()
    return matrix


@dataclass(frozen=True)
class FeatureView:
    """A named choice of columns from the computed feature sets."""

    name: str
    parts: tuple[FeatureColumns, ...]

    @property
    def assets(self) -> list[str]:
        return [part.asset for part in self.parts]

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each column's computed set and name."""
        return [(part.name, name) for part in self.parts for name in part.names]

    @property
    def labels(self) -> list[str]:
        """The columns' names, each after its set's if several sets have the same one."""
        names = [name for _, name in self.columns]
        return names if len(set(names)) == len(names) else [f"{s}:{n}" for s, n in self.columns]

    def read(self, work: Work, ids: Sequence[str], repetitions: Repetitions) -> Floats:
        """One row per problem: the mean of its samples' finite values, or its first sample's."""
        blocks = []
        for part in self.parts:
            rows, values = read_samples(work, part, ids)
            first = np.unique(rows, return_index=True)[1]
            if repetitions == "first":
                blocks.append(values[first])
                continue
            finite = np.isfinite(values)
            sums = np.add.reduceat(np.where(finite, values, 0), first)
            with np.errstate(invalid="ignore"):
                blocks.append(sums / np.add.reduceat(finite, first, dtype=np.int64))
        return np.hstack(blocks)


def read_samples(work: Work, part: FeatureColumns, ids: Sequence[str]) -> tuple[Ints, Floats]:
    """Each sample's position in `ids`, and its features, sorted by problem and repetition."""
    table = work.read(part.table, ["problem_id", "repetition", *part.names])
    rows = positions(table["problem_id"], ids)
    if (lacking := np.setdiff1d(np.arange(len(ids)), rows)).size:
        raise InputError(f"{part.table} lacks {lacking.size} problems, such as {ids[lacking[0]]!r}")
    order = np.lexsort((table["repetition"].to_numpy(), rows))
    return rows[order], np.column_stack([table[name].to_numpy() for name in part.names])[order]


def feature_views(
    place: str, entries: Mapping[str, dict[str, Any]], layout: Layout
) -> dict[str, FeatureView]:
    """The entries of a `feature_sets` key; without any, each computed set whole."""
    if not layout.feature_sets:
        raise InputError(f"{place}: the study has no features")
    views = {}
    for name, entry in (entries or {name: {} for name in layout.feature_sets}).items():
        with at(f"{place}.{name}"):
            choice = parse(FeatureChoice, entry)
            sets = known("feature set", choice.sets or [name], layout.feature_sets)
            views[name] = FeatureView(name, _cut([layout.feature_sets[s] for s in sets], choice))
    return views


def _cut(sets: Sequence[FeatureColumns], choice: FeatureChoice) -> tuple[FeatureColumns, ...]:
    names = list(dict.fromkeys(name for computed in sets for name in computed.names))
    wanted = set()
    for pattern in choice.columns or ["*"]:
        exact = choice.columns and pattern in names
        if not (found := [pattern] if exact else [n for n in names if fnmatchcase(n, pattern)]):
            raise unknown("column", pattern, names)
        wanted.update(found)
    parts = (FeatureColumns(s.name, tuple(n for n in s.names if n in wanted)) for s in sets)
    return tuple(part for part in parts if part.names)


class Job(Protocol):
    """One partition of an analysis."""

    @property
    def key(self) -> Key: ...
    def inputs(self) -> Sequence[Key]: ...
    def settings(self) -> object: ...
    def compute(self, work: Work) -> Mapping[str, Columns]: ...


def stage_of(
    jobs: Sequence[Job], description: str, tables: tuple[Table, ...], checks: tuple[Check, ...] = ()
) -> list[Stage]:
    """The stage whose partitions are `jobs`; none, if there are none."""
    if not jobs:
        return []
    by_name = {job.key.partition: job for job in jobs}
    return [
        Stage(
            name=jobs[0].key.asset,
            description=description,
            tables=tables,
            partitions=tuple(by_name),
            inputs=lambda partition: by_name[partition].inputs(),
            settings=lambda partition: by_name[partition].settings(),
            compute=partial(_compute, by_name),
            checks=checks,
            jobs=by_name,
        )
    ]


def _compute(jobs: Mapping[str, Job], work: Work) -> Mapping[str, Columns]:
    return jobs[work.partition].compute(work)


def labelled(labels: Mapping[str, object], **columns: Any) -> dict[str, Any]:
    """Table data: `columns`, and each of `labels` repeated down their length."""
    rows = len(next(iter(columns.values())))
    return {name: pa.repeat(value, rows) for name, value in labels.items()} | columns
