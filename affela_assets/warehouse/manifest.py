"""What a study last asked to have published, so that DuckDB can be rebuilt from files alone."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from affela_assets.warehouse.folder import DataFolder, write_atomically
from affela_assets.warehouse.partitions import Key, PartitionStore, Receipt
from affela_assets.warehouse.tables import View


class Manifest(BaseModel, frozen=True):
    """`source` is the study's file, if it lies neither in the package nor in the data folder.

    `relative_source` leads there from the data folder, and still does when both have moved.
    `text_hash` is of the study as it was written then.
    """

    study: str
    source: str | None
    fingerprints: list[tuple[str, str, str]]
    views: list[View]
    relative_source: str | None = None
    text_hash: str | None = None

    def save(self, folder: DataFolder) -> None:
        path = folder.of_study(self.study) / "manifest.json"
        write_atomically(path, self.model_dump_json().encode())

    def receipts(self, folder: DataFolder) -> list[Receipt]:
        """Those of its partitions that are finished."""
        store = PartitionStore(folder, self.study)
        found = (store.receipt(Key(a, p), fingerprint) for a, p, fingerprint in self.fingerprints)
        return [receipt for receipt in found if receipt]


def manifests(folder: DataFolder) -> dict[str, Manifest]:
    """The readable ones, by study. A damaged one is rewritten when its study next publishes."""
    found = {}
    for path in sorted(folder.partitions.glob("*/manifest.json")):
        with suppress(ValidationError):
            manifest = Manifest.model_validate_json(path.read_bytes())
            found[manifest.study] = manifest
    return found
