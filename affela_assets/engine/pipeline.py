"""Jobs over a data folder: what is done, what is ready, and doing it safely."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path

from affela_assets.core.errors import AffelaError, unknown
from affela_assets.engine.fingerprints import canonical, digest
from affela_assets.engine.job import Check, Job, Produce, Tables, Work, compute
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import CheckResult, Key, PartitionStore, Receipt


class ChecksFailed(AffelaError):
    """A blocking check failed, so the partition was not stored."""

    def __init__(self, key: Key, results: Sequence[CheckResult]) -> None:
        failed = (f"{r.name} ({r.detail})" for r in results if r.blocking and not r.passed)
        super().__init__(f"{key} failed the check {', '.join(failed)}, and was not stored")
        self.results = results


def corrected_fingerprint(fingerprint: str) -> str:
    """It takes the place of one under which a wrong partition is stored."""
    return digest([fingerprint, "corrected"])


@dataclass(frozen=True)
class Stage:
    """One asset: the jobs of its partitions. The first speaks for them all."""

    name: str
    jobs: tuple[Job, ...]

    @cached_property
    def partitions(self) -> tuple[str, ...]:
        return tuple(job.key.partition for job in self.jobs)

    def keys(self) -> list[Key]:
        return [Key(self.name, partition) for partition in self.partitions]


class Pipeline:
    """`jobs` and `stages` are in an order in which inputs come before what reads them."""

    def __init__(self, name: str, jobs: Iterable[Job], folder: DataFolder) -> None:
        self.name, self.folder, self.store = name, folder, PartitionStore(folder, name)
        self.inputs: dict[Key, tuple[Key, ...]] = {}
        by_asset: dict[str, list[Job]] = {}
        reads: dict[str, set[str]] = {}
        for job in jobs:
            if (key := job.key) in self.inputs:
                raise AffelaError(f"two parts of the study are both named {key}; rename one")
            self.inputs[key] = tuple(job.inputs())
            by_asset.setdefault(key.asset, []).append(job)
            reads.setdefault(key.asset, set()).update(k.asset for k in self.inputs[key])
        self._reads = {asset: sorted(read) for asset, read in reads.items()}
        order = TopologicalSorter(self._reads).static_order()
        self.stages = {asset: Stage(asset, tuple(by_asset[asset])) for asset in order}
        self.jobs = {
            k: j for s in self.stages.values() for k, j in zip(s.keys(), s.jobs, strict=True)
        }

    def active(self) -> AbstractContextManager[object]:
        """What must hold while a job's code runs."""
        return nullcontext()

    def require_unedited(self, key: Key) -> None:
        """Raise if what was just computed may not be what its fingerprint stands for."""

    @cached_property
    def forced(self) -> dict[str, int]:
        return self.store.forced()

    @cached_property
    def fingerprints(self) -> dict[Key, str]:
        found: dict[Key, str] = {}
        for key, job in self.jobs.items():
            inputs = [found[source] for source in self.inputs[key]]
            own = digest([key, job.version, job.settings(), inputs, self.forced.get(key.asset)])
            found[key] = corrected_fingerprint(own) if own in self.forced else own
        return found

    def use_forced(self, forced: dict[str, int]) -> None:
        self.forced = forced
        vars(self).pop("fingerprints", None)

    def force(self, assets: Iterable[str]) -> None:
        """Outdate these assets, and all that follow from them, at every setting.

        `runs` stands for every `runs_<name>`, and so on, unless it is an asset itself.
        """
        chosen: set[str] = set()
        for name in assets:
            alike = [asset for asset in self.stages if asset.startswith(f"{name}_")]
            if not (name in self.stages or alike):
                raise unknown("asset", name, self.stages)
            chosen.update([name] if name in self.stages else alike)
        for asset in self.stages:
            if not chosen.isdisjoint(self._reads[asset]):
                chosen.add(asset)
        if chosen:
            self.store.force(chosen)
            self.use_forced(self.store.forced())

    def receipt(self, key: Key) -> Receipt | None:
        """The stored partition for today's settings, if there is one."""
        return self.store.receipt(key, self.fingerprints[key])

    def reusable(self, key: Key) -> Receipt | None:
        """The stored partition, or one that can be taken over without computing."""
        return self.receipt(key) or self.store.elsewhere(key, self.fingerprints[key])[0]

    def take_over(self, key: Key) -> Receipt | None:
        """Bring a reusable partition's files here. Its receipt is left to commit."""
        return self.store.copy_from_elsewhere(key, self.fingerprints[key])

    def count_missing(self) -> int:
        """How many partitions are not stored."""
        return sum(self.receipt(key) is None for key in self.jobs)

    def is_done(self, key: Key) -> bool:
        """Stored, and checked by today's checks."""
        receipt = self.receipt(key)
        return receipt is not None and receipt.checks_fingerprint == self._checks_fingerprint(key)

    def unfinished(self) -> list[Key]:
        """What is missing or outdated, inputs first."""
        return [key for key in self.jobs if not self.is_done(key)]

    def gather(self, keys: Iterable[Key]) -> Work:
        """The tables of `keys`, to read. A partition that is missing or outdated is refused."""
        blobs = []
        for key in keys:
            if (receipt := self.receipt(key)) is None:
                raise AffelaError(f"{key} is missing or outdated; `affela run` computes it")
            blobs += self.store.blobs(receipt)
        return Work(tuple(blobs))

    def require(self, *assets: str) -> None:
        self.gather(key for asset in assets for key in self.stages[asset].keys())

    def work(self, key: Key) -> Work:
        """What computing `key` takes."""
        return Work(self.gather(self.inputs[key]).inputs, self._scratch(key))

    def _scratch(self, key: Key) -> Path:
        return self.store.path(key, self.fingerprints[key], "scratch")

    def materialize(
        self, key: Key, dagster_run: str | None = None, produce: Produce = compute
    ) -> tuple[Receipt, bool]:
        """Compute, check and store a partition, unless that is done. True if it was computed."""
        fingerprint = self.fingerprints[key]
        with self.folder.using(self.name), self.folder.lock(fingerprint), self.active():
            if (receipt := self.receipt(key)) and self.is_done(key):
                return receipt, False
            work = self.work(key)
            if receipt := receipt or self.take_over(key):
                return self._check_again(key, receipt, work), False
            job = self.jobs[key]
            computed = produce(job, work)
            self.require_unedited(key)
            checked = self._check(key, work, computed.tables)
            stored = [
                self.store.write(key, fingerprint, table, computed.tables[table.name])
                for table in job.tables()
                if table.name in computed.tables
            ]
            made = {"tables": stored, "seconds": computed.seconds, "dagster_run": dagster_run}
            receipt = Receipt.model_validate(self.provenance(key) | made | checked)
            self.store.commit(receipt)
            shutil.rmtree(self._scratch(key), ignore_errors=True)
            return receipt, True

    def provenance(self, key: Key) -> dict[str, object]:
        """The part of a receipt that follows from the jobs alone."""
        return {
            **key._asdict(),
            "fingerprint": self.fingerprints[key],
            "inputs": {str(k): self.fingerprints[k] for k in self.inputs[key]},
            "code_version": f"{version('affela')}/{self.jobs[key].version}",
            "settings": canonical(self.jobs[key].settings()),
        }

    def _check_again(self, key: Key, receipt: Receipt, work: Work) -> Receipt:
        if receipt.checks_fingerprint != self._checks_fingerprint(key):
            blobs = self.store.blobs(receipt) if self.jobs[key].checks() else []
            try:
                checked = self._check(key, work, {b.stored.table: b.read() for b in blobs})
            except ChecksFailed:
                self.store.path(key, receipt.fingerprint, "json").unlink(missing_ok=True)
                raise
            receipt = receipt.model_copy(update=checked)
        self.store.commit(receipt)
        return receipt

    def _checks_fingerprint(self, key: Key) -> str:
        return digest([(c.name, c.blocking, c.settings) for c in self.jobs[key].checks()])

    def _check(self, key: Key, work: Work, tables: Tables) -> dict[str, object]:
        results = tuple(_run_check(check, work, tables) for check in self.jobs[key].checks())
        if any(result.blocking and not result.passed for result in results):
            raise ChecksFailed(key, results)
        return {"checks": results, "checks_fingerprint": self._checks_fingerprint(key)}


def _run_check(check: Check, work: Work, tables: Tables) -> CheckResult:
    verdict = check.test(work, tables)
    return CheckResult(
        name=check.name, passed=bool(verdict.passed), blocking=check.blocking, detail=verdict.detail
    )
