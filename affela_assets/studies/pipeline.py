"""A study's stages over a data folder: what is done, what is ready, and doing it safely."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path

from affela_assets.core.errors import AffelaError
from affela_assets.studies.document import StudyFile, outside_source
from affela_assets.studies.fingerprints import canonical, digest
from affela_assets.studies.layout import Layout
from affela_assets.studies.stage import Check, Result, Stage, Tables, Work, timed
from affela_assets.studies.stages.samples import SAMPLES
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import Manifest
from affela_assets.warehouse.partitions import CheckResult, Key, PartitionStore, Receipt
from affela_assets.warehouse.publish import publish


class ChecksFailed(AffelaError):
    """A blocking check failed, so the partition was not stored."""

    def __init__(self, key: Key, results: Sequence[CheckResult]) -> None:
        failed = (f"{r.name} ({r.detail})" for r in results if r.blocking and not r.passed)
        super().__init__(f"{key} failed the check {', '.join(failed)}, and was not stored")
        self.results = results


def compute(stage: Stage, work: Work) -> Result:
    return timed(stage.compute, stage.tables, work)


class Pipeline:
    def __init__(
        self,
        path: Path,
        study: StudyFile,
        layout: Layout,
        stages: Sequence[Stage],
        folder: DataFolder,
    ) -> None:
        self.name, self.path, self.study, self.layout = path.stem, path, study, layout
        self.folder, self.store = folder, PartitionStore(folder, self.name)
        self.inputs = {key: tuple(s.inputs(key.partition)) for s in stages for key in s.keys()}
        reads = {s.name: {k.asset for key in s.keys() for k in self.inputs[key]} for s in stages}
        by_name = {stage.name: stage for stage in stages}
        order = TopologicalSorter({name: sorted(read) for name, read in reads.items()})
        self.stages = {name: by_name[name] for name in order.static_order()}

    @cached_property
    def fingerprints(self) -> dict[Key, str]:
        """Every partition's fingerprint, inputs before what reads them."""
        found: dict[Key, str] = {}
        for stage in self.stages.values():
            for key in stage.keys():
                inputs = [found[source] for source in self.inputs[key]]
                found[key] = digest([key, stage.version, stage.settings(key.partition), inputs])
        return found

    def receipt(self, key: Key) -> Receipt | None:
        """The stored partition for today's settings, if there is one."""
        return self.store.receipt(key, self.fingerprints[key])

    def count_missing(self) -> int:
        """How many of the study's partitions are not stored."""
        return sum(self.receipt(key) is None for key in self.fingerprints)

    def is_done(self, key: Key) -> bool:
        """Stored, and checked by today's checks."""
        receipt = self.receipt(key)
        return receipt is not None and receipt.checks_fingerprint == self._checks_fingerprint(key)

    def gather(self, keys: Iterable[Key]) -> Work:
        """The tables of `keys`, to read. A partition that is missing or outdated is refused."""
        blobs = []
        for key in keys:
            if (receipt := self.receipt(key)) is None:
                raise AffelaError(f"{key} is missing or outdated; `affela run` computes it")
            blobs += self.store.blobs(receipt)
        return Work("", tuple(blobs), Path())

    def require(self, *assets: str) -> None:
        self.gather(key for asset in assets for key in self.stages[asset].keys())

    def work(self, key: Key) -> Work:
        """What computing `key` takes."""
        scratch = self.store.path(key, self.fingerprints[key], "scratch")
        return Work(key.partition, self.gather(self.inputs[key]).inputs, scratch)

    def materialize(
        self,
        key: Key,
        dagster_run: str | None = None,
        produce: Callable[[Stage, Work], Result] = compute,
    ) -> tuple[Receipt, bool]:
        """Compute, check and store a partition, unless that is done. True if it was computed."""
        stage, fingerprint = self.stages[key.asset], self.fingerprints[key]
        with self.folder.lock(fingerprint):
            receipt = self.receipt(key) or self.store.adopt(key, fingerprint)
            if receipt and self.is_done(key):
                return receipt, False
            work = self.work(key)
            if receipt:
                tables = {blob.stored.table: blob.read() for blob in self.store.blobs(receipt)}
                receipt = receipt.model_copy(update=self._check(key, work, tables))
                self.store.commit(receipt)
                return receipt, False
            result = produce(stage, work)
            checked = self._check(key, work, result.tables)
            stored = [
                self.store.write(key, fingerprint, table, result.tables[table.name])
                for table in stage.tables
            ]
            receipt = Receipt.model_validate(
                {
                    **key._asdict(),
                    "fingerprint": fingerprint,
                    "inputs": {str(k): self.fingerprints[k] for k in self.inputs[key]},
                    "code_version": f"{version('affela')}/{stage.version}",
                    "settings": canonical(stage.settings(key.partition)),
                    "tables": stored,
                    "seconds": result.seconds,
                    "dagster_run": dagster_run,
                    **checked,
                }
            )
            self.store.commit(receipt)
            shutil.rmtree(work.scratch, ignore_errors=True)
            return receipt, True

    def manifest(self) -> Manifest:
        return Manifest(
            study=self.name,
            source=outside_source(self.folder, self.path),
            fingerprints=[(*key, fingerprint) for key, fingerprint in self.fingerprints.items()],
            views=[SAMPLES],
        )

    def publish(self) -> None:
        """Bring the study's tables in DuckDB up to its finished partitions."""
        publish(self.folder, self.manifest())

    def publish_results(self) -> None:
        """Publish, for a command that reads results; a study that has none is refused."""
        if not any(map(self.receipt, self.fingerprints)):
            raise AffelaError(
                f"{self.name} has no results at these settings; `affela run` it first"
            )
        self.publish()

    def _checks_fingerprint(self, key: Key) -> str:
        return digest([(c.name, c.blocking, c.settings) for c in self.stages[key.asset].checks])

    def _check(self, key: Key, work: Work, tables: Tables) -> dict[str, object]:
        results = tuple(_run_check(c, work, tables) for c in self.stages[key.asset].checks)
        if any(result.blocking and not result.passed for result in results):
            raise ChecksFailed(key, results)
        return {"checks": results, "checks_fingerprint": self._checks_fingerprint(key)}


def _run_check(check: Check, work: Work, tables: Tables) -> CheckResult:
    verdict = check.test(work, tables)
    return CheckResult(
        name=check.name, passed=bool(verdict.passed), blocking=check.blocking, detail=verdict.detail
    )
