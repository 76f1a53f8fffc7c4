"""What a study has per problem, and how it is partitioned. Every analysis builds on this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from affela_assets.core.names import slug
from affela_assets.core.records import ProblemSpec
from affela_assets.warehouse.partitions import Key


@dataclass(frozen=True)
class Shard:
    """The problems of one partition: one suite's, at one dimension."""

    suite: str
    dim: int
    specs: tuple[ProblemSpec, ...]


def shard(suite: str, dim: int, specs: Sequence[ProblemSpec], size: int) -> dict[str, Shard]:
    return {
        f"{slug(suite)}_d{dim}_{start // size:03}": Shard(
            suite, dim, tuple(specs[start : start + size])
        )
        for start in range(0, len(specs), size)
    }


@dataclass(frozen=True)
class FeatureColumns:
    """A feature set's asset and table: `problem_id`, `repetition`, then `names`."""

    name: str
    names: tuple[str, ...]

    @property
    def asset(self) -> str:
        return f"features_{slug(self.name)}"

    @property
    def table(self) -> str:
        return f"features_{self.name}"


@dataclass(frozen=True)
class Layout:
    """The assets `problems`, `samples`, `features_<set>` and `performance` share these shards.

    There is a `performance` asset if there are two or more `algorithms`.
    """

    seed: int
    shards: Mapping[str, Shard]
    feature_sets: Mapping[str, FeatureColumns]
    algorithms: tuple[str, ...]

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(shard.dim for shard in self.shards.values()))

    @property
    def suites(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(shard.suite for shard in self.shards.values()))

    def partitions(self, dim: int | None = None, suite: str | None = None) -> tuple[str, ...]:
        return tuple(
            name
            for name, shard in self.shards.items()
            if dim in (None, shard.dim) and suite in (None, shard.suite)
        )

    def keys(self, asset: str, dim: int | None = None, suite: str | None = None) -> list[Key]:
        return [Key(asset, partition) for partition in self.partitions(dim, suite)]

    def specs(self, dim: int | None = None, suite: str | None = None) -> list[ProblemSpec]:
        return [spec for name in self.partitions(dim, suite) for spec in self.shards[name].specs]
