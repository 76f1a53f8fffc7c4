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


def exported(folder: DataFolder) -> list[Path]:
    """The folders of whole exports. `VERSIONS` is written last."""
    return sorted(path.parent for path in folder.results.glob(f"*/{VERSIONS}"))


def attach(connection: Connection, directory: Path) -> None:
    """Offer each file as `<directory's name>.<table>`, without giving SQL access to the disk."""
    import pyarrow.dataset as ds

    refuse_newer(json.loads((directory / VERSIONS).read_bytes())["format_version"], directory)
    connection.execute(f"ATTACH ':memory:' AS {identifier(directory.name)}")
    for path in sorted(directory.glob("*.parquet")):
        source = f"results/{directory.name}/{path.name}"
        connection.register(source, ds.dataset(path))
        view = identifier(directory.name, "main", path.stem)
        connection.execute(f"CREATE VIEW {view} AS FROM {identifier(source)}")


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
