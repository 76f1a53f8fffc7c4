"""`tables.results`: another study's scores and mean features, in place of computing them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from affela_assets.assets.features.jobs.features import feature_tables
from affela_assets.assets.imports.keys import OwnTableKeys
from affela_assets.assets.imports.results.jobs import ExportedFile, ResultsJob
from affela_assets.assets.performance.jobs.performance import PERFORMANCE
from affela_assets.assets.selection.jobs.capped import CAPPED_PERFORMANCE, capped_key
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.yaml_text import load_yaml
from affela_assets.frame.concept import Concept
from affela_assets.frame.layout import FeatureColumns
from affela_assets.studies.bundled_facts import results_of
from affela_assets.studies.keys import as_mapping, distinct
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.results import MEAN_FEATURES, VERSIONS


class ImportedResults(Concept[OwnTableKeys]):
    keys = OwnTableKeys

    def declare(self) -> None:
        self._jobs: list[ResultsJob] = []
        if (name := self.study.tables.results) is None:
            return
        with at(f"tables.results: {name}"):
            directory = self._directory(name)
            if self.study.algorithms or self.layout.algorithms or not self.layout.sources:
                raise InputError("they give the scores of `problems`, so leave other ones out")
            self._refuse_other_problems(directory)
            self._scores(directory)
            for path in sorted(directory.glob(f"{MEAN_FEATURES}*.parquet")):
                self._features(path)
        self.layout.imported.update(job.key for job in self._jobs)

    def jobs(self) -> Iterator[ResultsJob]:
        return iter(self._jobs)

    def _directory(self, name: str) -> Path:
        document = self.layout.document
        if ((path := document.find(name)) / VERSIONS).exists():
            return path
        return results_of(DataFolder(document.files.data), name)

    def _refuse_other_problems(self, directory: Path) -> None:
        """An id must stand for the same function here and there."""
        theirs = as_mapping(load_yaml((directory / "study.yaml").read_bytes()).get("problems", {}))
        for name, suite in self.layout.sources.items():
            entries = self.study.problems.get(name, {}), theirs.get(name) or {}
            listing = "dimensions", *getattr(suite.cls, "listing", ())
            own, other = (_without(entry, listing) for entry in entries)
            if name not in theirs or own != other:
                raise InputError(f"they have no suite {name!r} with the options of this one")

    def _scores(self, directory: Path) -> None:
        layout, path = self.layout, directory / f"{PERFORMANCE.name}.parquet"
        if not path.exists():
            raise InputError("they hold no `performance`")
        scored = pq.read_table(path, columns=["problem_id", "algorithm"])
        ids = set(scored["problem_id"].unique().to_pylist())
        if lacking := [spec.problem_id for spec in layout.specs() if spec.problem_id not in ids]:
            raise InputError(f"they lack {len(lacking):,} of the problems, such as {lacking[0]!r}")
        layout.algorithms = tuple(scored["algorithm"].unique().to_pylist())
        self._by_shard(PERFORMANCE.name, ExportedFile(path), PERFORMANCE)
        if (path := directory / f"{CAPPED_PERFORMANCE.name}.parquet").exists():
            file, caps = ExportedFile(path), pq.read_table(path, columns=["problem_id", "cap"])
            by_problem = caps.to_pandas().drop_duplicates().set_index("problem_id").cap
            for (suite, dim), specs in layout.listing.items():
                for cap in by_problem[by_problem.index == specs[0].problem_id].tolist():
                    place = capped_key(dim, suite, cap), layout.partitions(dim, suite)
                    self._jobs.append(ResultsJob(*place, file, (CAPPED_PERFORMANCE,), cap))

    def _features(self, path: Path) -> None:
        schema = pq.read_schema(path)
        name = schema.metadata[b"feature_set"].decode()
        distinct([name, *self.study.features, *self.layout.feature_sets])
        columns = self.layout.feature_sets[name] = FeatureColumns.checked(name, schema.names[1:])
        self._by_shard(columns.asset, ExportedFile(path), *feature_tables(columns))

    def _by_shard(self, asset: str, file: ExportedFile, *tables: Any) -> None:
        self._jobs += [ResultsJob(Key(asset, s), (s,), file, tables) for s in self.layout.shards]


def _without(entry: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if name not in names}
