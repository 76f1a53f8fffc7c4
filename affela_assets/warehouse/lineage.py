"""The tables that every study gets from its receipts."""

from collections.abc import Sequence

import pyarrow as pa

from affela_assets.warehouse.partitions import Receipt
from affela_assets.warehouse.tables import BOOLEAN, DOUBLE, INTEGER, TEXT, Column, Table

_KEY = (
    Column("asset", TEXT, "The asset, without the study's prefix."),
    Column("partition", TEXT, "The asset's partition."),
)

LINEAGE = Table(
    "lineage",
    "How each published partition came to be.",
    (
        *_KEY,
        Column("fingerprint", TEXT, "A hash of its settings, code versions and inputs."),
        Column("inputs", pa.list_(TEXT), "What it read, each as asset/partition."),
        Column("input_fingerprints", pa.list_(TEXT), "Their fingerprints, in the same order."),
        Column("code_version", TEXT, "The release of affela, a slash, and the stage's version."),
        Column("settings", TEXT, "The settings that matter to it, as JSON."),
        Column("rows", INTEGER, "Rows that it adds to the asset's main table."),
        Column("bytes", INTEGER, "The size of its files."),
        Column("seconds", DOUBLE, "Wall time of its computation, on one core."),
        Column("dagster_run", TEXT, "The Dagster run that computed it.", nullable=True),
    ),
)

CHECKS = Table(
    "checks",
    "The asset checks of each published partition.",
    (
        *_KEY,
        Column("name", TEXT, "The check."),
        Column("passed", BOOLEAN, "Whether it passed."),
        Column("blocking", BOOLEAN, "Whether a partition that fails it is refused."),
        Column("detail", TEXT, "What it found."),
    ),
)


def from_receipts(receipts: Sequence[Receipt]) -> dict[str, pa.Table]:
    copied = {"asset", "partition", "fingerprint", "code_version", "settings", "seconds"}
    lineage = [
        receipt.model_dump(include=copied | {"dagster_run"})
        | {
            "inputs": list(receipt.inputs),
            "input_fingerprints": list(receipt.inputs.values()),
            "rows": receipt.tables[0].rows,
            "bytes": sum(table.size for table in receipt.tables),
        }
        for receipt in receipts
    ]
    checks = [
        {"asset": receipt.asset, "partition": receipt.partition, **check.model_dump()}
        for receipt in receipts
        for check in receipt.checks
    ]
    return {"lineage": LINEAGE.from_rows(lineage), "checks": CHECKS.from_rows(checks)}
