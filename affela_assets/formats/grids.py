"""A CSV, TSV or xlsx file as rows of text, before anything is made of them."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from affela_assets.core.errors import InputError, unknown

MAX_BYTES = 200_000_000
MAX_CELLS = 20_000_000

Row = tuple[int, list[str]]
"""A line number, and the line's cells."""

# In order of precedence: where a semicolon fits, commas are decimal marks.
_SEPARATORS = "\t;|, "
_PROBED_ROWS = 200


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")


def _split(text: str, separator: str) -> Iterator[Row]:
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; is a quote left open?") from None


def _fit(text: str, separator: str) -> int:
    """How many of the first rows the separator cuts into one and the same number of cells."""
    widths = Counter(len(cells) for _, cells in islice(_split(text, separator), _PROBED_ROWS))
    return max((count for width, count in widths.items() if width > 1), default=0)


def read_text(path: Path) -> tuple[Iterator[Row], str]:
    """The rows that are not blank, and the separator between their cells."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it as CSV UTF-8, xlsx or Parquet") from None
    head = text[:100_000]
    fits = {separator: _fit(head, separator) for separator in _SEPARATORS}
    # A header or title may be cut differently from the data, so near ties go by precedence.
    separator = next(s for s, fit in fits.items() if fit >= 0.75 * max(fits.values()))
    return _closed(_split(f"{text}\n\n", separator), text.count("\n") + 1), separator


def _closed(rows: Iterator[Row], last_line: int) -> Iterator[Row]:
    """An open quote takes the rest of the file for one cell, and the blank line added to it."""
    before = 0
    for line, cells in rows:
        if line > last_line:
            raise InputError(f"a quote is left open after line {before}")
        yield (before := line), cells


def read_workbook(path: Path, sheet: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 2 * MAX_BYTES:
                raise InputError(f"unpacks to more than {2 * MAX_BYTES:,} bytes")
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"is not an xlsx workbook: {error}") from None

    def rows(name: str) -> Iterator[Row]:
        book[name].reset_dimensions()
        for line, values in enumerate(book[name].iter_rows(values_only=True), 1):
            if any(cells := [_as_text(value) for value in values]):
                yield line, cells

    if sheet is not None:
        if sheet not in book.sheetnames:
            raise unknown("sheet", sheet, book.sheetnames)
        return rows(sheet)
    tables = [
        page.title
        for page in book.worksheets
        if sum(sum(map(bool, cells)) > 1 for _, cells in islice(rows(page.title), 50)) > 1
    ]
    if len(tables) > 1:
        raise InputError(f"has tables on several sheets; choose one of: {', '.join(tables)}")
    return rows(tables[0]) if tables else iter(())


def _as_text(value: object) -> str:
    if isinstance(value, float):
        # With an exponent, the dot of a true number cannot be taken for a thousands mark.
        return repr(value) if len(repr(value).partition(".")[2]) != 3 else f"{value!r}e0"
    return "" if value is None else str(value).strip()
