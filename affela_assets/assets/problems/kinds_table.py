"""The table `problem_kinds`, which has only the problems that are more than a box."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from affela_assets.core.records import ConstraintValues, VariableKind
from affela_assets.engine.job import Tables, Work
from affela_assets.warehouse.tables import BOOLEAN, DOUBLE, INTEGER, TEXT, Column, Table

PROBLEM_KINDS = Table(
    "problem_kinds",
    "One row per problem that has discrete variables, constraints, residuals or noise.",
    (
        Column("problem_id", TEXT, "The problem; a key of `problems`."),
        Column("variable_kinds", pa.list_(TEXT), "`real`, `integer` or `categorical`, for each."),
        Column("inequalities", INTEGER, "How many inequality constraints it has."),
        Column("equalities", INTEGER, "How many equality constraints it has."),
        Column("equality_tolerance", DOUBLE, "Within which an equality is met."),
        Column("residuals", INTEGER, "How many residuals its value is the sum of squares of."),
        Column("noisy", BOOLEAN, "Whether samples and algorithms see noise."),
    ),
    optional=True,
)


def kinds_row(
    problem_id: str,
    variables: Sequence[VariableKind],
    constraints: ConstraintValues | None,
    residuals: int = 0,
    noisy: bool = False,
) -> dict[str, object]:
    return {
        "problem_id": problem_id,
        "variable_kinds": list(variables),
        "inequalities": constraints.inequalities.shape[1] if constraints else 0,
        "equalities": constraints.equalities.shape[1] if constraints else 0,
        "equality_tolerance": (constraints or ConstraintValues).tolerance,
        "residuals": residuals,
        "noisy": noisy,
    }


def kinds_tables(rows: list[dict[str, object]]) -> Tables:
    return {PROBLEM_KINDS.name: PROBLEM_KINDS.from_rows(rows)} if rows else {}


def read_kinds(work: Work) -> dict[str, dict[str, Any]]:
    """The rows among a job's inputs, by problem id."""
    return {row["problem_id"]: row for row in work.rows(PROBLEM_KINDS.name)}
