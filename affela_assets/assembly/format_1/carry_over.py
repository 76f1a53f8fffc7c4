"""Finding a job's partition under its old fingerprint, and giving it today's receipt."""

from dataclasses import dataclass

from affela_assets.assembly.format_1.old_components import Changed, OldComponents
from affela_assets.assembly.format_1.old_settings import old_settings
from affela_assets.assets.problems.jobs import PROBLEMS, spec_columns
from affela_assets.engine.fingerprints import digest
from affela_assets.engine.pipeline import Pipeline, corrected_fingerprint
from affela_assets.frame.layout import Layout
from affela_assets.warehouse.folder import write_atomically
from affela_assets.warehouse.partitions import Key, Receipt


@dataclass(frozen=True)
class _Old:
    """`edited` is when a file that it rests on, but that format 1 did not hash, last changed."""

    fingerprint: str
    edited: float


class CarryOver:
    """Format 1 did not record libraries' releases, so those installed at the take-over count.

    A note beside the old receipt says which fingerprint it went to, and it never goes to another.
    """

    def __init__(self, pipeline: Pipeline, layout: Layout) -> None:
        self._pipeline, self._layout, self._store = pipeline, layout, pipeline.store
        self._old: dict[Key, _Old] = {}
        if pipeline.folder.had_format_1() and pipeline.folder.of_study(pipeline.name).exists():
            components, forced = OldComponents(layout.document.files), pipeline.forced
            corrected = set(map(corrected_fingerprint, forced))
            for key, fingerprint in pipeline.fingerprints.items():
                usable = key.asset not in forced and fingerprint not in corrected
                if usable and (old := self._work_out(key, components)):
                    self._old[key] = old

    def _work_out(self, key: Key, components: OldComponents) -> _Old | None:
        job = self._pipeline.jobs[key]
        inputs = [self._old.get(source) for source in self._pipeline.inputs[key]]
        if job.version != 1 or not all(inputs):
            return None
        components.edited = max((old.edited for old in inputs if old), default=0.0)
        try:
            settings = old_settings(job, components, self._layout)
        except Changed:
            return None
        fingerprint = digest([key, "1", settings, [old.fingerprint for old in inputs if old]])
        note = self._store.path(key, fingerprint, "carried")
        if note.exists() and note.read_text() != self._pipeline.fingerprints[key]:
            return None
        return _Old(fingerprint, components.edited)

    def receipt(self, key: Key) -> Receipt | None:
        """The old receipt, if its partition can be taken over."""
        if (old := self._old.get(key)) and (receipt := self._store.receipt(key, old.fingerprint)):
            stored = self._store.path(key, old.fingerprint, "json").stat().st_mtime
            return receipt if old.edited <= stored else None
        return None

    def take(self, key: Key) -> Receipt | None:
        """Today's receipt for the old partition, left to commit."""
        if (receipt := self.receipt(key)) is None:
            return None
        fingerprint, update = self._pipeline.fingerprints[key], self._pipeline.provenance(key)
        write_atomically(
            self._store.path(key, receipt.fingerprint, "carried"), fingerprint.encode()
        )
        if key.asset == PROBLEMS.name:
            shard, [blob] = self._layout.shards[key.partition], self._store.blobs(receipt)
            pairs = zip(shard.specs, blob.read().to_pylist(), strict=True)
            rows = PROBLEMS.from_rows([spec_columns(shard, s) | r for s, r in pairs])
            update["tables"] = (self._store.write(key, fingerprint, PROBLEMS, rows),)
        return receipt.model_copy(update=update)
