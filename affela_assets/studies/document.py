"""Finding and reading study files."""

import sys
from pathlib import Path

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.registry import explain
from affela_assets.studies.analyses import AnalysisSections
from affela_assets.studies.imports.sections import OwnTables
from affela_assets.studies.schema import Study
from affela_assets.studies.training import TrainingSections
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import manifests

BUNDLED = Path(__file__).parent / "bundled"
MAX_BYTES = 1_000_000
_SUFFIXES = (".yaml", ".yml")
# DuckDB's own schemas and catalogs, and ours.
_RESERVED = {"main", "temp", "system", "information_schema", "pg_catalog", "affela", "_affela"}


class StudyFile(AnalysisSections, TrainingSections, Study):
    """Every key of a study file."""

    tables: OwnTables = OwnTables()


def _listed(directory: Path) -> dict[str, Path]:
    files = sorted(directory.glob("[!.]*"))
    return {path.stem: path for path in files if path.suffix.lower() in _SUFFIXES}


def _run_by_path(folder: DataFolder) -> dict[str, Path]:
    paths = {m.study: Path(m.source) for m in manifests(folder) if m.source}
    return {name: path for name, path in paths.items() if path.is_file()}


def _by_name(folder: DataFolder) -> dict[str, Path]:
    return _listed(BUNDLED) | _listed(folder.studies)


def known_studies(folder: DataFolder) -> dict[str, Path]:
    """Each study's file: the one it was last run from by path, else the folder's, else ours."""
    return _by_name(folder) | _run_by_path(folder)


def files_by_study(folder: DataFolder) -> dict[str, set[Path]]:
    """Every file that bears a study's name: the one that the name finds, and one run by path."""
    found = _by_name(folder), _run_by_path(folder)
    return {name: {f[name] for f in found if name in f} for name in known_studies(folder)}


def outside_source(folder: DataFolder, path: Path) -> str | None:
    """The path to remember for a study file that its name alone would not find."""
    return None if _by_name(folder).get(path.stem) == path else str(path)


def locate(folder: DataFolder, study: str) -> Path:
    """The file that a name or path on the command line stands for."""
    if Path(study).suffix.lower() in _SUFFIXES:
        if not Path(study).is_file():
            raise InputError(f"no study file at {study}")
        return Path(study).resolve()
    known = _run_by_path(folder) | _by_name(folder)
    if study not in known:
        raise unknown("study", study, [*sorted(known), "or the path of a .yaml file"])
    return known[study]


def import_from(directory: Path) -> None:
    """Make the modules that lie beside a user's study file importable."""
    if directory != BUNDLED and str(directory) not in sys.path:
        sys.path.append(str(directory))


def read(path: Path) -> StudyFile:
    """The file's checked contents."""
    if path.stem.lower() in _RESERVED:
        raise InputError(f"{path.stem!r} is a schema name that the database keeps; rename the file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a study file holds at most {MAX_BYTES:,} bytes")
    try:
        content = YAML(typ="safe", pure=True).load(path)
        if not isinstance(content, dict):
            raise InputError(f"expected keys such as {', '.join(list(Study.model_fields)[:4])}")
        return StudyFile.model_validate(content)
    except YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from None
    except ValidationError as error:
        raise InputError(explain(error)) from None
