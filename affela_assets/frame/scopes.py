"""Which problems an analysis works on, and reading their rows as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.names import slug
from affela_assets.core.records import Floats, Ints
from affela_assets.engine.job import Work
from affela_assets.frame.layout import Layout
from affela_assets.selection.families import family
from affela_assets.selection.splits import SuiteProblem
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import INTEGER, Column

POOLED = 0
DIM = Column("dim", INTEGER, "The problems' dimension; 0 if they are pooled, or it is unknown.")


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
    """The partitions of some suites at one dimension, or at all of them if it is `POOLED`."""

    dim: int
    partitions: tuple[str, ...]

    def keys(self, *assets: str) -> list[Key]:
        return [Key(asset, partition) for asset in assets for partition in self.partitions]

    def within(self, work: Work) -> Work:
        """The inputs that are these problems' partitions."""
        return work.within(self.partitions)

    def problems(self, layout: Layout) -> list[SuiteProblem]:
        """The problems as `read_problems` will give them."""
        listed = [
            SuiteProblem(
                s.problem_id,
                s.dim,
                s.function_1,
                s.function_2,
                s.instance,
                s.alpha,
                family(s),
                shard.suite,
            )
            for shard in map(layout.shards.__getitem__, self.partitions)
            for s in shard.specs
        ]
        return sorted(listed, key=lambda problem: problem.problem_id)


def scopes(
    layout: Layout,
    suites: Sequence[str] | None,
    pooled: bool = False,
    dimensions: Sequence[int] = (),
) -> list[Scope]:
    """One scope for each dimension at which the suites have problems, or one for them all.

    Problems of other `dimensions` than those given, if any are, are left out.
    """
    suites = sorted(known("suite", suites, layout.suites))

    def partitions(dim: int | None) -> tuple[str, ...]:
        names = (name for suite in suites for name in layout.partitions(dim, suite))
        return tuple(n for n in names if not dimensions or layout.shards[n].dim in dimensions)

    dims = [None] if pooled else layout.dimensions
    found = (Scope(dim or POOLED, partitions(dim)) for dim in dims)
    return [scope for scope in found if scope.partitions]


def read_problems(work: Work) -> list[SuiteProblem]:
    """The problems among the inputs, by id, so that the order they are listed in never matters."""
    names = [field.name for field in fields(SuiteProblem)]
    columns = work.read("problems", names).sort_by("problem_id").to_pydict()
    return list(map(SuiteProblem, *(columns[name] for name in names)))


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


def run_losses(rows: pa.Table, ids: Sequence[str], algorithms: Sequence[str]) -> Floats:
    """The column `loss` as `[problem, algorithm, seed]`; NaN where an algorithm lacks a run."""
    seeds, run = np.unique(rows["seed"], return_inverse=True)
    losses = np.full((len(ids), len(algorithms), len(seeds)), np.nan)
    cells = positions(rows["problem_id"], ids), positions(rows["algorithm"], algorithms), run
    losses[cells] = rows["loss"].to_numpy()
    return losses
