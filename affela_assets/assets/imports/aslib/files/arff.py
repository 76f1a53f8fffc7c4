"""One ARFF file: a table whose columns, called attributes, each have a type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from typing import Any

import arff
import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.names import slug
from affela_assets.core.records import Floats
from affela_assets.formats.grids import require_file

NUMERIC, STRING = "NUMERIC", "STRING"
Attribute = tuple[str, str | Sequence[str]]
"""A name, and a type or the list of a category's levels."""


@dataclass(frozen=True)
class Relation:
    """A missing value is None."""

    attributes: Sequence[Attribute]
    rows: Sequence[Sequence[Any]]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.attributes]

    def position(self, name: str) -> int:
        if (found := spelled(name, self.names)) is None:
            raise unknown("attribute", name, self.names)
        return self.names.index(found)

    def is_numeric(self, name: str) -> bool:
        return self.attributes[self.position(name)][1] in (NUMERIC, "REAL", "INTEGER")

    def cells(self, name: str) -> list[Any]:
        column = self.position(name)
        return [row[column] for row in self.rows]

    def texts(self, name: str) -> list[str]:
        """A column that may have no gaps."""
        if None in (cells := self.cells(name)):
            raise InputError(f"row {cells.index(None) + 1} has no {name}")
        return [cell if isinstance(cell, str) else repr(cell).removesuffix(".0") for cell in cells]

    def numbers(self, name: str) -> Floats:
        try:
            return np.array(self.cells(name), dtype=float)
        except ValueError as error:
            raise InputError(f"{name} must hold numbers: {error}") from None

    def where(self, name: str, among: Iterable[str]) -> "Relation":
        kept, pairs = set(among), zip(self.rows, self.texts(name), strict=True)
        return replace(self, rows=[row for row, cell in pairs if cell in kept])

    def beside(self, other: "Relation") -> "Relation":
        rows = [(*own, *more) for own, more in zip(self.rows, other.rows, strict=True)]
        return Relation([*self.attributes, *other.attributes], rows)


def spelled(name: str, names: Sequence[str]) -> str | None:
    """`name` if it is among `names`; else the one of them that differs from it only in case."""
    alike = [name] if name in names else [n for n in names if n.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else None


def read_limited(path: Path) -> str:
    require_file(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text") from None


def read_relation(path: Path) -> Relation:
    text = read_limited(path)
    try:
        content = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"is not valid ARFF: {error}") from None
    if not content["data"]:
        raise InputError("has no rows")
    return Relation(content["attributes"], content["data"])


def attribute_name(name: str) -> str:
    """ARFF readers disagree on escapes in a column's name, so one that needs any gets a slug."""
    return name if re.fullmatch(r"[\w.:+\- ]+", name, re.ASCII) else slug(name)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        # Quoted unless plain, so that a name such as ? is not read as a missing value.
        plain = re.fullmatch(r"[\w.\-/]+", value, re.ASCII)
        return value if plain else "'" + arff.encode_string(f" {value}")[2:]
    return "?" if value is None or not isfinite(value) else repr(value).removesuffix(".0")


def write_relation(path: Path, name: str, relation: Relation) -> None:
    header = arff.dumps({"relation": name, "attributes": relation.attributes})
    with path.open("w", encoding="utf-8") as file:
        file.write(header.rstrip() + "\n")
        file.writelines(",".join(map(_cell, row)) + "\n" for row in relation.rows)
