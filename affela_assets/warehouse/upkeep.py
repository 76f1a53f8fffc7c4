"""Finding damaged partitions, and files that nothing refers to."""

import shutil
from collections.abc import Collection, Iterator
from hashlib import file_digest
from pathlib import Path

from pydantic import ValidationError

from affela_assets.warehouse.partitions import Receipt, read_receipt


def damage(receipt: Path) -> Iterator[tuple[Path, str]]:
    """Each faulty file of a partition, and its fault. Without its receipt it is computed again."""
    try:
        tables = Receipt.model_validate_json(receipt.read_bytes()).tables
    except ValidationError:
        yield receipt, "is unreadable"
        return
    for table in tables:
        if not (path := receipt.with_name(table.file)).exists():
            yield path, "is missing"
            continue
        with path.open("rb") as file:
            if file_digest(file, "sha256").hexdigest() != table.sha256:
                yield path, "does not match its recorded hash"


def unreferenced(study_directory: Path, fingerprints: Collection[str]) -> list[Path]:
    """A study's files, drafts and scratch folders that no partition of `fingerprints` needs.

    Receipts come first, so that removing them in this order leaves no partition half there.
    """
    paths = list(study_directory.glob("*/*.*.*"))
    kept = {path for path in paths if path.name.split(".")[1] in fingerprints}
    for path in [path for path in kept if path.suffix == ".json"]:
        receipt = read_receipt(path)
        kept.update(path.with_name(table.file) for table in (receipt.tables if receipt else ()))
    return sorted(set(paths) - kept, key=lambda path: (path.suffix != ".json", path))


def size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def remove(path: Path) -> None:
    """Remove it, and the folder above if that is left empty."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    if not any(path.parent.iterdir()):
        path.parent.rmdir()
