"""`affela verify` and `affela clean`."""

import json
import shlex
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import typer
from filelock import Timeout
from rich.filesize import decimal

from affela_assets.assembly.study import StudyPipeline, open_file
from affela_assets.cli.output import notes, print_table
from affela_assets.core.errors import AffelaError, unknown
from affela_assets.studies.names import known_studies
from affela_assets.warehouse import database, upkeep
from affela_assets.warehouse.database_file import InUse
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import Manifest, manifests
from affela_assets.warehouse.partitions import read_receipt
from affela_assets.warehouse.publish import withdraw


def verify(repair: bool) -> None:
    folder = DataFolder.default()
    folder.check_format()
    receipts, broken = sorted(folder.partitions.glob("*/*/*.json")), set()
    for receipt in receipts:
        for file, fault in upkeep.damage(receipt):
            print(f"{file.relative_to(folder.root)} {fault}")
            broken.add(receipt)
    print(f"{len(receipts) - len(broken)} of {len(receipts)} partitions are sound.")
    if broken and not repair:
        raise AffelaError("`affela verify --repair` discards the damaged partitions")
    for receipt in broken:
        receipt.unlink()
    if broken:
        notes.print("The damaged ones are discarded; the next run computes them again.")


Removals = dict[tuple[str, str], list[Path]]
"""What to remove, by study and reason."""


def clean(yes: bool) -> None:
    """It holds the locks of a run from looking until removing, and passes over a running study."""
    folder = DataFolder.default()
    database.refuse_newer_file(folder)
    with ExitStack() as locks:
        idle = set()
        for study in manifests(folder):
            try:
                locks.enter_context(folder.using(study, alone=True))
                idle.add(study)
            except Timeout:
                notes.print(f"warning: keeping all of {study}, which is running")
        doomed: Removals = {}
        for study, manifest in manifests(folder).items():
            doomed |= _removable(folder, manifest) if study in idle else {}
        if not doomed:
            print("Nothing to remove.")
        elif _confirmed(doomed, yes):
            with folder.lock("publish"):
                _remove(doomed)


def remove_study(study: str, yes: bool) -> None:
    """Its results and its tables. Its file, its exports and the user's own tables stay."""
    folder = DataFolder.default()
    database.refuse_newer_file(folder)
    if study not in (stored := manifests(folder)):
        raise unknown("study with results", study, stored)
    try:
        with folder.using(study, alone=True):
            # The manifest goes last, so that a removal that is cut short still knows the study.
            home = folder.of_study(study)
            paths = sorted(home.iterdir(), key=lambda path: path.name == "manifest.json")
            if _confirmed(doomed := {(study, "everything"): paths}, yes):
                with folder.lock("publish"):
                    withdraw(folder, study)
                    _remove(doomed)
    except Timeout:
        raise AffelaError(f"{study} is running. Nothing was removed") from None
    except InUse as error:
        raise AffelaError(f"{error}; close it first. Nothing was removed") from None


def _confirmed(doomed: Removals, yes: bool) -> bool:
    sizes = (decimal(sum(map(upkeep.size, paths))) for paths in doomed.values())
    rows = [(*what, len(doomed[what]), size) for what, size in zip(doomed, sizes, strict=True)]
    print_table(["study", "to remove", "paths", "size"], rows)
    if not (agreed := yes or (sys.stdin.isatty() and typer.confirm("Remove these?", err=True))):
        notes.print("Nothing was removed. Add `--yes` to remove these.")
    return agreed


def _remove(doomed: Removals) -> None:
    for path in (path for paths in doomed.values() for path in paths):
        upkeep.remove(path)
    notes.print("Removed.")


def _removable(folder: DataFolder, manifest: Manifest) -> Removals:
    """What neither the study's file nor its published tables need. In doubt, nothing."""
    study = manifest.study
    try:
        if (file := known_studies(folder).get(study)) is None:
            raise AffelaError("its file is not found")
        pipeline = open_file(file, folder)
        wanted = pipeline.referenced() | {f for *_, f in manifest.fingerprints}
        paths = upkeep.unreferenced(folder.of_study(study), wanted)
        _require_named_files(pipeline, paths)
    except AffelaError as error:
        notes.print(
            f"warning: keeping all of {study}: {error}. To remove the whole study: "
            f"affela clean --study {shlex.quote(study)}"
        )
        return {}
    doomed: Removals = defaultdict(list)
    for path in paths:
        doomed[study, f"{path.parent.name}, at other settings"].append(path)
    return doomed


def _require_named_files(pipeline: StudyPipeline, paths: list[Path]) -> None:
    """Results are not at other settings just because a file that an option names is away."""
    unresolved = pipeline.document.files.unresolved()

    def check(settings: dict[str, Any]) -> dict[str, Any]:
        files = settings.get("files")
        if isinstance(files, dict) and (away := unresolved & files.keys()):
            raise AffelaError(f"{min(away)!r}, which it read, is not found")
        return settings

    for path in paths:
        if path.suffix == ".json" and (receipt := read_receipt(path)):
            json.loads(receipt.settings, object_hook=check)
