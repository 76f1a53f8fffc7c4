"""`affela verify` and `affela clean`."""

import sys
from collections import defaultdict
from pathlib import Path

import typer
from rich.filesize import decimal

from affela_assets.cli.output import notes, print_table
from affela_assets.core.errors import AffelaError
from affela_assets.defs.loading import open_file
from affela_assets.studies.document import files_by_study
from affela_assets.warehouse import database, upkeep
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import manifests
from affela_assets.warehouse.publish import withdraw


def verify(repair: bool) -> None:
    folder = DataFolder.default()
    folder.check_format()
    receipts = upkeep.receipts(folder)
    found = [damage for receipt in receipts for damage in upkeep.damage(receipt)]
    for damage in found:
        print(f"{damage.file.relative_to(folder.root)} {damage.fault}")
    broken = {damage.receipt for damage in found}
    print(f"{len(receipts) - len(broken)} of {len(receipts)} partitions are sound.")
    if broken and not repair:
        raise AffelaError("`affela verify --repair` discards the damaged partitions")
    for receipt in broken:
        receipt.unlink()
    if broken:
        notes.print("The damaged ones are discarded; the next run computes them again.")


def clean(yes: bool) -> None:
    folder = DataFolder.default()
    database.refuse_newer_file(folder)
    files, gone = files_by_study(folder), []
    doomed: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for study in (manifest.study for manifest in manifests(folder)):
        if study not in files:
            gone.append(study)
            doomed[study, "everything: its study file is gone"].append(folder.of_study(study))
            continue
        try:
            wanted = {f for p in files[study] for f in open_file(p, folder).fingerprints.values()}
        except AffelaError as error:
            notes.print(f"warning: keeping all of {study}, whose file does not load: {error}")
            continue
        for path in upkeep.unreferenced(folder.of_study(study), wanted):
            doomed[study, f"{path.parent.name}, at other settings"].append(path)
    if not doomed:
        print("Nothing to remove.")
        return
    rows = [
        (*what, len(paths), decimal(sum(map(upkeep.size, paths)))) for what, paths in doomed.items()
    ]
    print_table(["study", "to remove", "paths", "size"], rows)
    if not (yes or (sys.stdin.isatty() and typer.confirm("Remove these?", err=True))):
        notes.print("Nothing was removed. `affela clean --yes` removes these.")
        return
    withdraw(folder, gone)
    for paths in doomed.values():
        for path in paths:
            upkeep.remove(path)
    notes.print("Removed.")
