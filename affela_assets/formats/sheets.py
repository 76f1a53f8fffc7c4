"""Any table that a user saved, as named columns. Every user's table is read through here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats
from affela_assets.formats import grids, numbers
from affela_assets.formats.grids import MAX_BYTES, MAX_CELLS, Row

_PROBED_ROWS = 50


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

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def find(self, *names: str) -> int | None:
        """The column with the first of `names` that there is, in any case and spacing."""
        for name in names:
            found = [i for i, own in enumerate(self.names) if own and _plain(own) == _plain(name)]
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
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise unknown("column", name, (n or i + 1 for i, n in enumerate(self.names)))

    def is_text(self, column: int) -> bool:
        cells = self.columns[column]
        return not isinstance(cells, np.ndarray) and _is_text(cells[:1000])

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if isinstance(cells, np.ndarray):
            return ["" if v != v else repr(v).removesuffix(".0") for v in cells.tolist()]
        return list(cells)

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


def _plain(name: str) -> str:
    return "".join(letter for letter in name.casefold() if letter not in " _-\u00a0")


def _is_text(cells: Iterable[str]) -> bool:
    kinds = Counter(numbers.is_number(cell) for cell in cells if not numbers.is_missing(cell))
    return kinds[False] > kinds[True]


def read_sheet(path: Path, sheet: str | None = None) -> Sheet:
    """A Parquet file, an xlsx workbook's table, or text under any other suffix."""
    if not path.is_file():
        raise InputError("no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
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
    if not rows:
        raise InputError("holds no table")
    notes = []
    while len(rows) > 1 and _is_remark(rows[-1][1]):
        notes.append(f"line {rows.pop()[0]} is taken for a footnote")
    header, body, titles = _divide(rows)
    notes += [f"line {line} is taken for a title" for line, _ in titles]
    body = [(line, cells) for line, cells in body if cells != header and not _is_comment(cells)]
    names, columns = _columns(header, body)
    lines = [line for line, _ in body]
    numeric = [cells for cells in columns if not _is_text(cells[:1000])]
    placed = (pair for cells in numeric for pair in zip(lines, cells, strict=True))
    return Sheet(names, columns, lines, numbers.decimal_mark(placed, usual_mark), notes)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and _is_remark(cells)


def _is_remark(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 1 and not numbers.is_number(filled[0])


def _divide(rows: list[Row]) -> tuple[list[str] | None, list[Row], list[Row]]:
    """The header, the data, and the titles above them. The last rows show what data looks like."""
    tail = [cells for _, cells in rows[len(rows) // 2 :][-_PROBED_ROWS:]]
    used = [i for i in range(max(map(len, tail))) if any(_at(cells, i) for cells in tail)]
    numeric = [i for i in used if not _is_text(_at(cells, i) for cells in tail)]
    if len(used) < 2 or not numeric:
        raise InputError(
            "has no table of two or more columns with numbers; cells are separated by commas, "
            "semicolons, tabs, bars or spaces"
        )

    def is_data(cells: list[str]) -> bool:
        found = sum(numbers.is_number(_at(cells, i)) for i in numeric)
        words = [c for i in numeric if not numbers.is_missing(c := _at(cells, i))]
        full = len(cells) > used[-2] and all(_at(cells, i) for i in used if i not in numeric)
        # One stray word among numbers is a slip, to be reported, and makes no title of the row.
        return full and found >= max(1, len(words) - 1) and (found > 1 or len(words) == found)

    start = next((i for i, (_, cells) in enumerate(rows) if is_data(cells)), len(rows))
    if start == len(rows):
        raise InputError("has no rows of numbers")
    if _counts_columns(rows[start][1], [cells for _, cells in rows[start + 1 :][:_PROBED_ROWS]]):
        start += 1
    wide = [i for i in range(start) if sum(map(bool, rows[i][1])) >= len(used) - 1]
    wide = [i for i in wide if len(rows[i][1]) > 1 and any(rows[i][1][1:])]
    # A row that lacks all its numbers is data with gaps, not a header.
    named = [i for i in wide if not all(numbers.is_missing(_at(rows[i][1], c)) for c in numeric)]
    wide = named or wide
    if len(wide) > 1 and sum(map(bool, rows[wide[-2]][1])) == sum(map(bool, rows[wide[-1]][1])):
        lines = " and ".join(str(rows[i][0]) for i in wide[-2:])
        raise InputError(f"lines {lines} both look like the header: neither has numbers")
    if not wide:
        return None, rows[start:], rows[:start]
    return rows[wide[-1]][1], rows[wide[-1] + 1 :], rows[: wide[-1]]


def _counts_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row is the `0,1,2` that pandas writes over an array, and not a point."""
    counted = [cell for cell in cells if numbers.is_number(cell)]
    if len(counted) < 2 or counted != [str(i) for i in range(len(counted))]:
        return False
    if len(counted) < len(cells):
        return not cells[0] or not numbers.is_number(cells[-1])
    if all(cell.lstrip("-").isdecimal() for row in below for cell in row[:-1]):
        raise InputError(f"the row {','.join(cells)} may be a header or a point; name the columns")
    return True


def _at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _columns(header: list[str] | None, body: list[Row]) -> tuple[list[str], list[list[str]]]:
    if not body:
        raise InputError("has a header but no rows")
    filled = [max(i for i, cell in enumerate(cells) if cell) + 1 for _, cells in body]
    width = Counter(filled).most_common(1)[0][0]
    names = list(header or [])
    if names[:1] == ["#"] and len(names) > width:
        del names[0]
    elif names:
        names[0] = names[0].removeprefix("#").strip() or names[0]  # as NumPy writes a header
    if header and len(names) == width - 1:
        names.insert(0, "")  # R's write.table leaves the index out of the header
    width = (
        max(len(names), width) if header else Counter(len(c) for _, c in body).most_common(1)[0][0]
    )
    for (line, _), count in zip(body, filled, strict=True):
        if count > width:
            raise InputError(f"line {line} has {count} cells, where the table has {width} columns")
    columns = [[_at(cells, i) for _, cells in body] for i in range(width)]
    kept = [i for i in range(width) if _at(names, i) or any(columns[i])]
    return [_at(names, i) for i in kept], [columns[i] for i in kept]
