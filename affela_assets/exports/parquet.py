"""The study's tables as Parquet files, with the study file and the versions that made them."""

import json
import platform
import shutil
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from affela_assets.core.names import identifier, slug
from affela_assets.studies.pipeline import Pipeline
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection
from affela_assets.warehouse.lineage import CHECKS, LINEAGE

_PACKAGES = ("affela", "numba", "numpy", "scikit-learn", "scipy", "torch")


def write(pipeline: Pipeline, connection: Connection, directory: Path) -> None:
    tables = {t.name: t for stage in pipeline.stages.values() for t in stage.tables if t.published}
    for table in (*tables.values(), LINEAGE, CHECKS):
        if not database.has_table(connection, pipeline.name, table.name):
            continue
        rows = connection.sql(f"FROM {identifier(pipeline.name, table.name)}")
        path = directory / f"{slug(table.name)}.parquet"
        with pq.ParquetWriter(path, table.schema, compression="zstd") as writer:
            for batch in pa.RecordBatchReader.from_stream(rows):
                writer.write_batch(batch.cast(table.schema))
    shutil.copyfile(pipeline.path, directory / "study.yaml")
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    (directory / "versions.json").write_text(json.dumps(versions, indent=2) + "\n")
