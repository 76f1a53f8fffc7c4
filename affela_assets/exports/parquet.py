"""The study's tables as Parquet files, with the study file and the versions that made them."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from affela_assets.assembly.study import StudyPipeline
from affela_assets.assembly.study_results import StudyResults
from affela_assets.core.names import identifier, slug
from affela_assets.frame.feature_views import FeatureView
from affela_assets.warehouse.folder import FORMAT_VERSION
from affela_assets.warehouse.lineage import CHECKS, LINEAGE
from affela_assets.warehouse.results import MEAN_FEATURES, VERSIONS
from affela_assets.warehouse.tables import Table

# Each algorithm's predicted loss, which is nine tenths of `selector_predictions`.
_WIDE = "predicted"
_TIGHTLY = {"compression": "zstd", "compression_level": 19, "use_dictionary": False}


def _tables(results: StudyResults) -> list[Table]:
    stages = results.pipeline.stages.values()
    tables = {t.name: t for s in stages for t in s.jobs[0].tables() if t.published}
    return [table for table in (*tables.values(), LINEAGE, CHECKS) if table.name in results.tables]


def _provenance(results: StudyResults, directory: Path) -> None:
    (directory / "study.yaml").write_bytes(results.pipeline.document.text)
    made = results.versions() | {"format_version": FORMAT_VERSION, "date": results.date()}
    (directory / VERSIONS).write_text(json.dumps(made, indent=2) + "\n")


def write(results: StudyResults, directory: Path) -> None:
    """From an export, without the tables and the column that it leaves out."""
    for table in _tables(results):
        rows = results.connection.sql(f"FROM {identifier(results.pipeline.name, table.name)}")
        schema = pa.schema(
            [f for f in table.schema if f.name in rows.columns], table.schema.metadata
        )
        path = directory / f"{slug(table.name)}.parquet"
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            for batch in pa.RecordBatchReader.from_stream(rows):
                writer.write_batch(batch.select(schema.names).cast(schema))
    _provenance(results, directory)


def write_results(results: StudyResults, directory: Path) -> None:
    """The problems, their scores and the analyses, packed tightly enough to commit."""
    for table in _tables(results):
        if table.bulky:
            continue
        schema = pa.schema([f for f in table.schema if f.name != _WIDE], table.schema.metadata)
        names = sorted(schema.names, key=lambda name: name != "problem_id")
        rows = results.connection.sql(
            f"SELECT {', '.join(map(identifier, schema.names))} "
            f"FROM {identifier(results.pipeline.name, table.name)} "
            f"ORDER BY {', '.join(map(identifier, names))}"
        )
        path = directory / f"{slug(table.name)}.parquet"
        pq.write_table(pa.table(rows).cast(schema), path, **_TIGHTLY)
    _provenance(results, directory)


def write_mean_features(pipeline: StudyPipeline, directory: Path) -> None:
    """Each problem's mean over its samples, in single precision, for `tables.results` to read."""
    ids, most = sorted(spec.problem_id for spec in pipeline.layout.specs()), np.finfo("f4").max
    for name, columns in pipeline.layout.feature_sets.items():
        work = pipeline.gather(pipeline.stages[columns.asset].keys())
        means = FeatureView(name, (columns,)).read(work, ids, "mean").clip(-most, most)
        values = [pa.array(column, from_pandas=True) for column in means.astype("f4").T]
        about = {"feature_set": name, "description": f"Each problem's mean of the features {name}."}
        table = pa.table([ids, *values], ["problem_id", *columns.names], metadata=about)
        path = directory / f"{MEAN_FEATURES}{slug(name)}.parquet"
        pq.write_table(table, path, use_byte_stream_split=list(columns.names), **_TIGHTLY)
