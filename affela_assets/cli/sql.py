"""`affela sql`."""

import duckdb
from pydantic_core import to_json

from affela_assets.cli.output import notes, print_csv, print_table
from affela_assets.core.errors import InputError
from affela_assets.warehouse import database, results
from affela_assets.warehouse.folder import DataFolder

MAX_TABLE_ROWS = 1000


def sql(query: str, form: str) -> None:
    with results.reading(DataFolder.default()) as connection:
        # The database is attached read-only; this keeps COPY and ATTACH from writing elsewhere.
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        try:
            if not connection.extract_statements(query):
                raise InputError("the query is empty")
            _write(connection.execute(query), form)
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _write(result: database.Connection, form: str) -> None:
    header = [column[0] for column in result.description]
    if form == "csv":
        print_csv(header, iter(result.fetchone, None))
    elif form == "json":
        records = [dict(zip(header, row, strict=True)) for row in result.fetchall()]
        print(to_json(records, inf_nan_mode="strings", bytes_mode="base64").decode())
    else:
        print_table(header, result.fetchmany(MAX_TABLE_ROWS))
        if result.fetchone():
            notes.print(f"These are the first {MAX_TABLE_ROWS:,} rows; --format csv gives all.")
