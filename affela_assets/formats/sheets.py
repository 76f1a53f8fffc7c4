"""Any table that a user saved, as named columns. Every user's table is read through here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats
from affela_assets.formats import grids, headers, numbers
from affela_assets.formats.grids import MAX_CELLS, Row

SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|overall|mean|average|avg\.?|median|gesamt|summe):?", re.I
)
"""What people call a row or column that is made of the others."""
_TOTAL = re.compile(r"((grand |sub)?totals?|gesamt):?", re.I)
# A mean is often followed by a deviation, a minimum and a maximum.
_LAST_ROWS = 4


@dataclass(frozen=True)
class Sheet:
    """Columns of text, or of numbers where the format is typed. An unnamed column's name is "".

    `lines` are the rows' places in the file, and `notes` say what was passed over.
    """

    names: list[str]
    columns: Sequence[Sequence[str] | Floats]
    lines: Sequence[int]
    mark: numbers.Mark = "."
    notes: list[str] = field(default_factory=list)
    dropped: frozenset[int] = frozenset()

    @property
    def usable(self) -> list[int]:
        return [column for column in range(len(self.names)) if column not in self.dropped]

    def labels(self, columns: Iterable[int]) -> str:
        return ", ".join(map(self.label, columns))

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def find(self, *names: str) -> int | None:
        """The column with the first of `names` that there is, in any case and spacing."""
        for name in names:
            found = [i for i in self.usable if name and _plain(self.names[i]) == _plain(name)]
            exact = [i for i in found if self.names[i] == name]
            if len(found) > 1 and len(exact) != 1:
                raise InputError(f"{len(found)} columns are named {name!r}")
            if found:
                return (exact or found)[0]
        return None

    def choose(self, name: str) -> int:
        """The column that the user means by a name or, failing that, by a number from 1."""
        if (column := self.find(name)) is not None:
            return column
        if name.isdecimal() and int(name) - 1 in self.usable:
            return int(name) - 1
        raise unknown("column", name, (self.names[i] or i + 1 for i in self.usable))

    def is_text(self, column: int) -> bool:
        cells = self.columns[column]
        return not isinstance(cells, np.ndarray) and numbers.is_text(cells[:1000])

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if isinstance(cells, np.ndarray):
            return ["" if v != v else repr(v).removesuffix(".0") for v in cells.tolist()]
        return list(cells)

    def filled(self, column: int) -> list[str]:
        """The texts of a column that may have no gaps."""
        if "" in (texts := self.texts(column)):
            raise InputError(f"line {self.lines[texts.index('')]}: {self.label(column)} is empty")
        return texts

    def numbers(self, column: int) -> Floats:
        """The column's values, NaN where a cell is empty or marked as missing."""
        cells = self.columns[column]
        if isinstance(cells, np.ndarray):
            return cells
        values = [numbers.parse(cell, self.mark) for cell in cells]
        if None in values:
            row = values.index(None)
            mixed = f" with the file's decimal mark {self.mark!r}" * numbers.is_number(cells[row])
            place = f"line {self.lines[row]}, {self.label(column)}"
            raise InputError(f"{place}: {cells[row]!r} is not a number{mixed}")
        return np.array(values, dtype=float)

    def without(self, drop: Sequence[str], skip: Sequence[str] | None) -> "Sheet":
        """Less the rows whose first filled cell is in `skip`, and the columns `drop`.

        Unless `skip` is empty, a row that may be a summary is refused.
        """
        sheet, dropped = self, [self.choose(name) for name in drop]
        if skip := skip and [label for label in skip if label]:
            heads = [_plain(self._head(row)) for row in range(len(self.lines))]
            if absent := [label for label in skip if _plain(label) not in heads]:
                raise InputError(f"no row starts with {absent[0]!r}, so it cannot be skipped")
            skipped = set(map(_plain, skip))
            sheet = self.rows([row for row, head in enumerate(heads) if head not in skipped])
        for row in sheet._summaries()[:1] if skip is None or skip else ():
            head = sheet._head(row)
            raise InputError(
                f"line {sheet.lines[row]}: the row {head!r} may be a summary of the others. "
                f"Leave it out with `skip: [{head}]` in a study, or --skip. If it is data, "
                "keep it with `skip: []`, or --skip ''"
            )
        return replace(sheet, dropped=self.dropped.union(dropped))

    def _summaries(self) -> list[int]:
        """Rows named like a summary at either end, or like a total anywhere."""
        rows, first = range(len(self.lines)), self.columns[0]
        found = [row for row in (0, *rows[-_LAST_ROWS:]) if SUMMARY.fullmatch(self._head(row))]
        found += [rows[-1]] * (self._head(-1) == "All")  # pandas' name for a pivot's margin
        labels = () if isinstance(first, np.ndarray) else dict.fromkeys(first)
        return found + [list(first).index(label) for label in labels if _TOTAL.fullmatch(label)]

    def rows(self, kept: Sequence[int]) -> "Sheet":
        if not kept:
            raise InputError("has no rows left")
        columns = [
            cells[list(kept)] if isinstance(cells, np.ndarray) else [cells[row] for row in kept]
            for cells in self.columns
        ]
        return replace(self, columns=columns, lines=[self.lines[row] for row in kept])

    def _head(self, row: int) -> str:
        cells = (column[row] for column in self.columns if not isinstance(column, np.ndarray))
        return next(filter(None, cells), "")


def _plain(name: str) -> str:
    return "".join(letter for letter in name.casefold() if letter not in " _-\u00a0")


def read_sheet(path: Path, sheet: str | None = None) -> Sheet:
    """A Parquet file, an xlsx workbook's table, or text under any other suffix."""
    grids.require_file(path)
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq"):
        return _from_parquet(path)
    if suffix in (".xlsx", ".xlsm"):
        return _from_rows(grids.read_workbook(path, sheet), ".")
    if suffix in (".xls", ".ods", ".pkl", ".pickle", ".npy", ".npz", ".json", ".gz", ".zip"):
        raise InputError(f"{suffix} files are not read; save it as CSV, TSV, xlsx or Parquet")
    rows, separator = grids.read_text(path)
    return _from_rows(rows, "," if separator == ";" else ".")


def _from_parquet(path: Path) -> Sheet:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(path)
        _check_size(file.metadata.num_rows * file.metadata.num_columns)
        table = file.read()
        # pandas writes an unnamed index last, where an objective would be looked for.
        index = [name for name in table.column_names if name.startswith("__index_level_")]
        table = table.select(index + [name for name in table.column_names if name not in index])
        columns = [
            column.cast(pa.float64(), safe=False).to_numpy()
            if pa.types.is_floating(column.type)
            else column.cast(pa.string()).fill_null("").to_pylist()
            for column in table.columns
        ]
    except pa.ArrowException as error:
        raise InputError(f"is not a Parquet table of numbers and text: {error}") from None
    if not table.num_rows:
        raise InputError("has no rows")
    names = ["" if name in index else name.strip() for name in table.column_names]
    return Sheet(names, columns, range(1, table.num_rows + 1))


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"has more than the limit of {MAX_CELLS:,} cells")


def _from_rows(source: Iterator[Row], usual_mark: numbers.Mark) -> Sheet:
    rows, size = [], 0
    for row in source:
        _check_size(size := size + len(row[1]))
        rows.append(row)
    names, columns, lines, notes = headers.table_in(rows)
    numeric = [cells for cells in columns if not numbers.is_text(cells[:1000])]
    placed = (pair for cells in numeric for pair in zip(lines, cells, strict=True))
    return Sheet(names, columns, lines, numbers.decimal_mark(placed, usual_mark), notes)
