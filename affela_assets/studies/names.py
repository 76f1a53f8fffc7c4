"""Which file a study's name stands for. In one data folder, a name means one study everywhere.

It means the file that the study was run from by path; else the one in `studies/`; else ours.
"""

import os
import shlex
from pathlib import Path

from affela_assets.core.errors import InputError, unknown
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import Manifest, manifests

BUNDLED = Path(__file__).parent / "bundled"
_DEVELOPMENT = BUNDLED / "development"
_SUFFIXES = (".yaml", ".yml")
# DuckDB's own schemas and catalogs, and ours.
_RESERVED = {"main", "memory", "temp", "system", "information_schema", "pg_catalog", "affela"}


def is_path(study: str) -> bool:
    return Path(study).suffix.lower() in _SUFFIXES


def check_name(name: str) -> None:
    if name.lower() in _RESERVED or name.lower() == "_affela":
        raise InputError(f"{name!r} is a schema name that the database keeps; rename the file")


def listed(directory: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(directory.glob("[!.]*")) if is_path(path.name)}


def bundled() -> dict[str, Path]:
    return listed(BUNDLED) | listed(_DEVELOPMENT)


def is_bundled(path: Path) -> bool:
    return path.parent in (BUNDLED, _DEVELOPMENT)


def _by_name(folder: DataFolder) -> dict[str, Path]:
    return bundled() | listed(folder.studies)


def _meanings(folder: DataFolder) -> dict[str, Path]:
    """With the files that have gone since they were run, whose names no bundled study takes."""
    found, own = _by_name(folder), listed(folder.studies)
    for study, manifest in manifests(folder).items():
        source = _source(folder, manifest)
        if source and (source.is_file() or study not in own):
            found[study] = source
    return found


def _source(folder: DataFolder, manifest: Manifest) -> Path | None:
    """Where the file lies now. One that moved, or was copied, with the data folder comes first.

    A manifest without a relative path leaves only the end of the old path to look for.
    """
    if manifest.source is None:
        return None
    then = Path(manifest.source)
    if manifest.relative_source:
        places = [folder.root / manifest.relative_source, then]
    else:
        ends = (Path(*then.parts[start:]) for start in range(1, len(then.parts)))
        places = [then, *(home / end for end in ends for home in (folder.root.parent, folder.root))]
    return next((place.resolve() for place in places if place.is_file()), then)


def known_studies(folder: DataFolder) -> dict[str, Path]:
    return {name: path for name, path in _meanings(folder).items() if path.is_file()}


def offered_studies(folder: DataFolder) -> dict[str, Path]:
    """Those that a user is shown: our development studies only once they have been run here."""
    run, known = manifests(folder), known_studies(folder)
    return {n: path for n, path in known.items() if n in run or path.parent != _DEVELOPMENT}


def outside_source(folder: DataFolder, path: Path) -> tuple[str, str] | tuple[None, None]:
    """The absolute and relative paths to remember, for a file that its name would not find."""
    usual = _by_name(folder).get(path.stem)
    if usual and usual.resolve() == path.resolve():
        return None, None
    return str(path), os.path.relpath(path, folder.root.resolve())


def locate(folder: DataFolder, study: str, replace: bool = False) -> Path:
    """The file that a name or path stands for. `replace` gives up a file that has gone."""
    if is_path(study):
        if not Path(study).is_file():
            raise InputError(f"no study file at {study}")
        return Path(study).resolve()
    known, usual = _meanings(folder), _by_name(folder)
    if study not in known:
        raise unknown(
            "study", study, [*sorted(offered_studies(folder)), "or the path of a .yaml file"]
        )
    if known[study].is_file():
        return known[study]
    if replace and study in usual:
        return usual[study]
    again = f", or `affela run {shlex.quote(study)} --replace` for the bundled study"
    raise InputError(
        f"the study {study!r} was run from {known[study]}, which is gone. "
        f"Give the file's new path{again if study in usual else ''}"
    )


def rivals(folder: DataFolder, path: Path) -> list[Path]:
    """Other files that have been run under this file's name, in any letter case."""
    known = known_studies(folder)
    run = [study for study in manifests(folder) if study.lower() == path.stem.lower()]
    return [known[n] for n in run if n in known and known[n].resolve() != path.resolve()]
