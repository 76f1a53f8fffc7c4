"""The study's tables as Parquet files, with the study file and the versions that made them."""

import json
import platform
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from affela_assets.assets.study import StudyPipeline
from affela_assets.core.names import identifier, slug
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection
from affela_assets.warehouse.folder import FORMAT_VERSION
from affela_assets.warehouse.lineage import CHECKS, LINEAGE
from affela_assets.warehouse.results import VERSIONS
from affela_assets.warehouse.tables import Table

_PACKAGES = ("affela", "numba", "numpy", "scikit-learn", "scipy", "torch")
# Each algorithm's predicted loss, which is nine tenths of `selector_predictions`.
_WIDE = "predicted"


def _tables(pipeline: StudyPipeline, connection: Connection) -> list[Table]:
    tables = {
        t.name: t for s in pipeline.stages.values() for t in s.jobs[0].tables() if t.published
    }
    every = (*tables.values(), LINEAGE, CHECKS)
    return [table for table in every if database.has_table(connection, pipeline.name, table.name)]


def _provenance(pipeline: StudyPipeline, directory: Path) -> None:
    (directory / "study.yaml").write_bytes(pipeline.document.text)
    versions = {"format_version": FORMAT_VERSION, "python": platform.python_version()}
    versions |= {name: version(name) for name in _PACKAGES}
    (directory / VERSIONS).write_text(json.dumps(versions, indent=2) + "\n")


def write(pipeline: StudyPipeline, connection: Connection, directory: Path) -> None:
    for table in _tables(pipeline, connection):
        rows = connection.sql(f"FROM {identifier(pipeline.name, table.name)}")
        path = directory / f"{slug(table.name)}.parquet"
        with pq.ParquetWriter(path, table.schema, compression="zstd") as writer:
            for batch in pa.RecordBatchReader.from_stream(rows):
                writer.write_batch(batch.cast(table.schema))
    _provenance(pipeline, directory)


def write_results(pipeline: StudyPipeline, connection: Connection, directory: Path) -> None:
    """The problems, their scores and the analyses, packed tightly enough to commit."""
    for table in _tables(pipeline, connection):
        if table.bulky:
            continue
        schema = pa.schema([f for f in table.schema if f.name != _WIDE], table.schema.metadata)
        names = sorted(schema.names, key=lambda name: name != "problem_id")
        rows = connection.sql(
            f"SELECT {', '.join(map(identifier, schema.names))} "
            f"FROM {identifier(pipeline.name, table.name)} "
            f"ORDER BY {', '.join(map(identifier, names))}"
        )
        pq.write_table(
            pa.table(rows).cast(schema),
            directory / f"{slug(table.name)}.parquet",
            compression="zstd",
            compression_level=19,
            use_dictionary=False,
        )
    _provenance(pipeline, directory)
