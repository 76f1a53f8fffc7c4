"""Table definitions: every column typed and described, and data held to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import pyarrow as pa

from affela_assets.core.errors import AffelaError

TEXT = pa.string()
INTEGER = pa.int64()
DOUBLE = pa.float64()
BOOLEAN = pa.bool_()
BYTES = pa.binary()
VECTOR = pa.list_(DOUBLE)

Columns: TypeAlias = Mapping[str, Any] | pa.Table
"""Data for a table: an Arrow table, or column name -> list, NumPy array or Arrow array."""


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    nullable: bool = False


@dataclass(frozen=True)
class Table:
    """A table's shape. Assets that name the same table each add their rows to it.

    An unpublished table passes between assets but stays out of DuckDB. In a `distinct` table, a
    row that several partitions hold is published once. A `bulky` one is left out of the compact
    export `results`. A partition may lack an `optional` one.
    """

    name: str
    description: str
    columns: tuple[Column, ...]
    published: bool = True
    distinct: bool = False
    bulky: bool = False
    optional: bool = False

    @cached_property
    def schema(self) -> pa.Schema:
        """The Arrow schema. It carries the descriptions, so a Parquet file explains itself."""
        fields = [
            pa.field(c.name, c.type, c.nullable, {"description": c.description})
            for c in self.columns
        ]
        return pa.schema(fields, {"description": self.description})

    def conform(self, data: Columns) -> pa.Table:
        """`data` in this table's order and types, matched by name. NaN becomes NULL."""
        given = data.column_names if isinstance(data, pa.Table) else list(data)
        if odd := set(given) ^ set(self.schema.names):
            raise AffelaError(f"table {self.name}: missing or unexpected columns {sorted(odd)}")
        arrays = []
        for column in self.columns:
            values = data[column.name]
            if not isinstance(values, pa.Array | pa.ChunkedArray):
                values = pa.array(values, from_pandas=True)
            if values.null_count and not column.nullable:
                raise AffelaError(f"table {self.name}: column {column.name} has missing values")
            arrays.append(values.cast(column.type))
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def from_rows(self, rows: list[dict[str, Any]]) -> pa.Table:
        """The table of `rows`; a column that a row leaves out is NULL there."""
        if odd := {name for row in rows for name in row} - set(self.schema.names):
            raise AffelaError(f"table {self.name}: unexpected columns {sorted(odd)}")
        return self.conform({c.name: [row.get(c.name) for row in rows] for c in self.columns})


@dataclass(frozen=True)
class View:
    """A query over `tables`, published once they all are. `{schema}` stands for the study's."""

    name: str
    description: str
    query: str
    tables: tuple[str, ...]
    columns: dict[str, str]


def labelled(labels: Mapping[str, object], **columns: Any) -> dict[str, Any]:
    """Table data: `columns`, and each of `labels` repeated down their length."""
    rows = len(next(iter(columns.values())))
    return {name: pa.repeat(value, rows) for name, value in labels.items()} | columns
