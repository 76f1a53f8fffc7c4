"""What a study has per problem, and how it is partitioned. Every concept builds on this."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Protocol

import pyarrow as pa

from affela_assets.core.errors import InputError
from affela_assets.core.names import slug
from affela_assets.core.places import at
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.core.registry import Role
from affela_assets.engine.fingerprints import digest
from affela_assets.engine.job import Job, Work
from affela_assets.frame.run_settings import Reach, RunSettings
from affela_assets.problems.kinds import beyond_a_box
from affela_assets.problems.sampling import DesignKind
from affela_assets.problems.transformed import TransformedSuite
from affela_assets.studies.components import Builder, Component, components
from affela_assets.studies.document import Document
from affela_assets.studies.keys import distinct, within_limit
from affela_assets.warehouse.partitions import Key

MAX_PARTITIONS = 5_000


class _Named:
    """A problem that has no `name`, with its id as one: optimisers seed their streams by it."""

    def __init__(self, problem: Problem, name: str) -> None:
        self._problem, self.name = problem, name

    def __call__(self, X: Any) -> Any:
        return self._problem(X)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(object.__getattribute__(self, "_problem"), attribute)


@dataclass(frozen=True)
class Shard:
    """The problems of the partition `name`: one suite's, at one dimension.

    `source` builds them. Problems that come from the user's tables have none.
    """

    name: str
    suite: str
    dim: int
    specs: tuple[ProblemSpec, ...]
    source: Component | None = None

    def settings(self) -> object:
        return {"suite": self.source or self.suite, "problems": self._digest}

    @cached_property
    def _digest(self) -> str:
        return digest(list(map(attrgetter(*ProblemSpec.__slots__), self.specs)))

    def place(self, spec: ProblemSpec) -> str:
        return f"suite {self.suite!r} on problem {spec.problem_id!r}"

    def build(self, spec: ProblemSpec, any_kind: bool = False) -> Problem:
        """A caller that does not take `any_kind` would ignore constraints, or see through noise."""
        with at(self.place(spec)):
            if self.source is None:
                raise InputError("a problem from a table cannot be evaluated")
            problem: Problem = self.source.instance.build(spec)
            if not any_kind and (kinds := beyond_a_box(problem)):
                raise InputError(
                    f"it has {kinds}, and probes, training, warm starts and "
                    "agreement checks take only a box of real variables"
                )
            return problem if hasattr(problem, "name") else _Named(problem, spec.problem_id)

    @cached_property
    def stated_kinds(self) -> dict[frozenset[str], str]:
        """Each set of kinds that its suite says a problem has, with one such problem."""
        hook = getattr(self.source and self.source.instance, "problem_kinds", None)
        return {frozenset(hook(s)): s.problem_id for s in reversed(self.specs)} if hook else {}

    def original_id(self, spec: ProblemSpec) -> str:
        """A transformed problem draws its random points as its original does."""
        suite = self.source and self.source.instance
        return (
            suite.originals[spec.problem_id].problem_id
            if isinstance(suite, TransformedSuite)
            else spec.problem_id
        )

    def is_sealed(self, spec: ProblemSpec) -> bool:
        sealed = getattr(self.source and self.source.instance, "sealed", None)
        return callable(sealed) and bool(sealed(spec))

    @cached_property
    def published_optima(self) -> dict[str, float]:
        """By problem id, for the problems that their suite gives one for."""
        hook = getattr(self.source and self.source.instance, "published_optimum", lambda _: None)
        with at(f"suite {self.suite!r}"):
            given = ((spec.problem_id, hook(spec)) for spec in self.specs)
            return {name: float(value) for name, value in given if value is not None}


@dataclass(frozen=True)
class GridSampling:
    """One combination of `samples.grid`, with a `name` such as `design=lhs points=25d`."""

    name: str
    design: DesignKind
    points: int | str
    repetitions: int
    shared: bool


def samples_asset(sampling: str | None) -> str:
    return f"samples_{slug(sampling)}" if sampling else "samples"


@dataclass(frozen=True)
class FeatureColumns:
    """A feature set's asset and table: `problem_id`, `repetition`, then `names`.

    The table of a set that `probes` the objective also has the column `evaluations`. If there are
    `usual` columns, an analysis takes only those unless it names others. Under
    `samples.grid`, an `entry` of `features` gives one set for each `sampling`.
    """

    name: str
    names: tuple[str, ...]
    probes: bool = False
    usual: tuple[str, ...] | None = None
    entry: str | None = None
    sampling: GridSampling | None = None

    @classmethod
    def checked(cls, name: str, names: Sequence[str], probes: bool = False) -> "FeatureColumns":
        distinct(["problem_id", "repetition", *["evaluations"] * probes, *names])
        return cls(name, tuple(names), probes)

    def on(self, sampling: GridSampling) -> "FeatureColumns":
        name = f"{self.name}({sampling.name})"
        return replace(self, name=name, entry=self.name, sampling=sampling)

    @property
    def samples(self) -> str:
        """The asset that has the samples which it reads, if it reads any."""
        return samples_asset(self.sampling.name if self.sampling else None)

    @property
    def asset(self) -> str:
        return f"features_{slug(self.name)}"

    @property
    def table(self) -> str:
        return f"features_{self.name}"


class Judge(Protocol):
    def losses(self, work: Work, predictions: pa.Table) -> Floats:
        """What each pick comes to, with what its features cost."""


class StatedMeasure(Protocol):
    """An import's own measure. `asset` has the runs that its judge reads."""

    @property
    def name(self) -> str: ...
    @property
    def asset(self) -> str: ...
    def judge(self, views: Mapping[str, Sequence[tuple[str, str]]]) -> Judge:
        """`views` has each feature set of the selection, as pairs of a computed set and column."""


@dataclass
class Layout:
    """Filled in by the concepts' `declare`, and only read after that.

    `listing` has the problems of each suite and dimension, and `sources` the suites that can
    build theirs. The assets `problems`, `samples`, `features_<set>`, `runs_<algorithm>` and
    `performance` share the `shards`. There is `performance` if there are two or more `algorithms`.
    `learns_from` has each feature set whose model the study trains, with the suite that teaches
    it, if one does. `runs` is there if the algorithms have runs, made here or read from logs.
    """

    document: Document
    seed: int
    shard_size: int = 250
    listing: dict[tuple[str, int], Sequence[ProblemSpec]] = field(default_factory=dict)
    sources: dict[str, Component] = field(default_factory=dict)
    feature_sets: dict[str, FeatureColumns] = field(default_factory=dict)
    learns_from: dict[str, str | None] = field(default_factory=dict)
    algorithms: tuple[str, ...] = ()
    reach: dict[str, Reach] = field(default_factory=dict)  # Of those that do not run everywhere.
    notes: list[str] = field(default_factory=list)  # How the user's files were understood.
    runs: RunSettings | None = None
    splits: Mapping[str, Component] = field(default_factory=dict)  # Those that an import states.
    stated: StatedMeasure | None = None
    # The further columns of a user's table of problems: each one's filled cells, by problem id.
    columns: dict[str, dict[str, str | float]] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)  # Those of the concepts that have made theirs.
    imported: set[Key] = field(default_factory=set)  # Partitions from another study's results.
    measures: dict[str, Component] = field(default_factory=dict)
    has_standings: bool = False

    def components(
        self,
        role: Role,
        place: str,
        entries: Mapping[str, Mapping[str, Any]],
        build: Builder | None = None,
    ) -> dict[str, Component]:
        return components(role, place, entries, self.document.files, build)

    @cached_property
    def shards(self) -> dict[str, Shard]:
        counts = Counter(spec.problem_id for specs in self.listing.values() for spec in specs)
        if repeated := [problem_id for problem_id, count in counts.items() if count > 1]:
            raise InputError(f"problems: {len(repeated)} ids appear twice, such as {repeated[0]!r}")
        size, found = self.shard_size, {}
        with at("problems_per_partition"):
            count = sum(-(-len(specs) // size) for specs in self.listing.values())
            within_limit("partitions", count, MAX_PARTITIONS)
        for (suite, dim), specs in self.listing.items():
            for start in range(0, len(specs), size):
                name, own = f"{slug(suite)}_d{dim}_{start // size:03}", specs[start : start + size]
                found[name] = Shard(name, suite, dim, tuple(own), self.sources.get(suite))
        return found

    @cached_property
    def sealed(self) -> frozenset[str]:
        """The ids of the problems that are kept for testing."""
        shards = self.shards.values()
        return frozenset(s.problem_id for one in shards for s in one.specs if one.is_sealed(s))

    def portfolio(
        self, shards: Iterable[Shard], budget: int | str | None = None
    ) -> tuple[str, ...]:
        """The algorithms that run on these shards, to that budget. All must have the same."""
        found: dict[tuple[str, ...], str] = {}
        for shard in shards:
            own = (
                a
                for a in self.algorithms
                if a not in self.reach or self.reach[a].covers(shard.suite, shard.dim, budget)
            )
            found.setdefault(tuple(own), shard.suite)
        if len(found) > 1:
            suites = " and ".join(map(repr, list(found.values())[:2]))
            raise InputError(f"needs one portfolio, and {suites} have different algorithms")
        return next(iter(found), self.algorithms)

    def sorted_portfolio(
        self, partitions: Iterable[str], budget: int | str | None = None
    ) -> tuple[str, ...]:
        return tuple(sorted(self.portfolio(map(self.shards.__getitem__, partitions), budget)))

    def sets_of(self, entry: str) -> list[FeatureColumns]:
        """The feature sets that an entry of `features` gives."""
        return [one for one in self.feature_sets.values() if entry == (one.entry or one.name)]

    def buildable(self) -> list[Shard]:
        """The shards whose problems can be evaluated."""
        return [shard for shard in self.shards.values() if shard.source]

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(dim for (_, dim), specs in self.listing.items() if specs))

    @property
    def suites(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(suite for (suite, _), specs in self.listing.items() if specs))

    def partitions(self, dim: int | None = None, suite: str | None = None) -> tuple[str, ...]:
        return tuple(
            name
            for name, shard in self.shards.items()
            if dim in (None, shard.dim) and suite in (None, shard.suite)
        )

    def specs(self, dim: int | None = None, suite: str | None = None) -> list[ProblemSpec]:
        return [spec for name in self.partitions(dim, suite) for spec in self.shards[name].specs]
