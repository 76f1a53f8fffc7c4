"""What the UI shows of a table: its columns, its first rows and its pictures."""

import re
from base64 import b64encode
from typing import Any

import dagster as dg
import pyarrow as pa

from affela_assets.warehouse.tables import Table

_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 12


def column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                c.name, str(c.type), c.description, dg.TableColumnConstraints(nullable=c.nullable)
            )
            for c in table.columns
        ]
    )


def as_markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|!&~#$])", r"\\\1", " ".join(text.split()))


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_cell, value[:3])) + (", …]" if len(value) > 3 else "]")
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    if isinstance(value, float):
        return f"{value:.5g}"
    return "NULL" if value is None else as_markdown_text(str(value)[:80])


def preview(data: pa.Table) -> dg.MarkdownMetadataValue:
    names = data.column_names[:_PREVIEW_COLUMNS]
    rows = data.select(names).slice(0, _PREVIEW_ROWS).to_pylist()
    lines = [map(_cell, names), ["---"] * len(names), *(map(_cell, r.values()) for r in rows)]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def has_pictures(table: Table) -> bool:
    return {"caption", "png"} <= set(table.schema.names)


def pictures(data: pa.Table) -> dict[str, dg.MarkdownMetadataValue]:
    return {
        f"figure {number}": dg.MetadataValue.md(
            f"![figure](data:image/png;base64,{b64encode(row['png']).decode()})\n\n"
            + as_markdown_text(row["caption"])
        )
        for number, row in enumerate(data.select(["caption", "png"]).to_pylist(), 1)
    }
