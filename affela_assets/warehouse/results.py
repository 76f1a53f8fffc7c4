"""Exported results in `results/<study>/`, read in place of a study that has not been run here."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from affela_assets.core.names import identifier
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection
from affela_assets.warehouse.folder import DataFolder, refuse_newer

VERSIONS = "versions.json"

# The columns that exports of format 1 lack, each from its row `t` and the export's other tables.
_FAMILY = """CASE WHEN function_1 IS NULL THEN problem_id
    WHEN function_2 IS NULL OR function_1 = function_2 OR alpha = 1 THEN 'f' || function_1
    WHEN alpha = 0 THEN 'f' || function_2
    ELSE 'f' || least(function_1, function_2) || '_f' || greatest(function_1, function_2) END"""
_SEARCHED = """EXISTS (FROM {paths} p WHERE p.fold IS NULL AND
    (p.dim, p.split, p.selector, p.feature_set) = (t.dim, t.split, t.selector, t.feature_set))"""


def exported(folder: DataFolder) -> list[Path]:
    """The folders of whole exports. `VERSIONS` is written last."""
    return sorted(path.parent for path in folder.results.glob(f"*/{VERSIONS}"))


def attach(connection: Connection, directory: Path) -> None:
    """Offer each file as `<directory's name>.<table>`, without giving SQL access to the disk."""
    import pyarrow.dataset as ds

    version = json.loads((directory / VERSIONS).read_bytes())["format_version"]
    refuse_newer(version, directory)
    connection.execute(f"ATTACH ':memory:' AS {identifier(directory.name)}")
    sources = {}
    for path in sorted(directory.glob("*.parquet")):
        connection.register(source := f"results/{directory.name}/{path.name}", ds.dataset(path))
        sources[path.stem] = identifier(source)
    added = _added_since_format_1(sources) if version == 1 else {}
    for table, source in sources.items():
        view = identifier(directory.name, "main", table)
        connection.execute(f"CREATE VIEW {view} AS SELECT *{added.get(table, '')} FROM {source} t")


def _added_since_format_1(sources: dict[str, str]) -> dict[str, str]:
    paths = sources.get("selection_paths")
    optimistic = f", {_SEARCHED.format(paths=paths) if paths else 'false'} AS optimistic"
    return {
        "problems": f", {_FAMILY} AS family, false AS sealed",
        "selector_evaluations": optimistic,
        "selector_ranking": optimistic,
    }


@contextmanager
def reading(folder: DataFolder) -> Iterator[Connection]:
    """The warehouse, with the exported results of the studies that it has no tables of."""
    directories = exported(folder)
    alone = directories and not folder.database.exists()
    with database.blank() if alone else database.reading(folder) as connection:
        query = "SELECT lower(schema_name) FROM duckdb_schemas()"
        taken = {name for (name,) in connection.execute(query).fetchall()}
        for directory in directories:
            if directory.name.lower() not in taken:
                attach(connection, directory)
        yield connection
