"""The source files that a module runs: its own, and those of the neighbours that it imports."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path

_OURS = __name__.partition(".")[0]
_BY_NAME = {"import_module", "__import__", "resolve_name", "run_module"}
_BY_PATH = {"spec_from_file_location", "SourceFileLoader", "run_path", "exec", "addsitedir"}


@dataclass(frozen=True)
class Sources:
    """`files` are followed and hashed. `packages` are the installed libraries that they import."""

    files: frozenset[Path]
    packages: frozenset[str]

    def digest(self) -> str:
        return sha256(b"".join(path.read_bytes() for path in sorted(self.files))).hexdigest()[:16]


@dataclass(frozen=True)
class _Imports:
    """Each import as its number of leading dots and its dotted name.

    `computed` says that the file also loads code that only running it could name.
    """

    names: tuple[tuple[int, str], ...]
    computed: bool


def sources(*module_names: str) -> Sources:
    """What these imported modules run, found without running anything.

    A module of an installed package has that package for neighbours. Any other has every module
    that is not installed. Where a name or path is computed, every file in its folder counts.
    """
    homes = {name.partition(".")[0] for name in module_names}
    own = (getattr(sys.modules[name], "__file__", None) for name in module_names)
    todo = [Path(file) for file in own if file]
    todo += [file for name in module_names for file in _along(_places(name), name)]
    files: set[Path] = set()
    packages: set[str] = set()
    while todo:
        if (path := todo.pop()) in files:
            continue
        files.add(path)
        if path.suffix != ".py":
            continue
        imports = _imports(path.read_bytes())
        for dots, name in imports.names:
            top = name.partition(".")[0]
            if dots:
                todo += _along([path.parents[dots - 1]], name)
            elif top in homes:
                todo += _along(_places(name), name)
            elif top != _OURS and top not in sys.stdlib_module_names:
                places = _places(name)
                if any(is_installed(place) for place in places):
                    packages.add(top)
                else:
                    todo += _along(places, name)
        if imports.computed and not is_installed(path):
            todo += _python_files(path.parent)
    return Sources(frozenset(files), frozenset(packages))


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _places(name: str) -> list[Path]:
    """The folders that hold the first part of a dotted name."""
    try:
        spec = find_spec(name.partition(".")[0])
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    found = spec.submodule_search_locations or ([spec.origin or ""] if spec.has_location else [])
    return [Path(place).parent for place in found]


def _along(places: Iterable[Path], name: str) -> Iterator[Path]:
    """The files that importing `name` from these folders runs, its parent packages' included."""
    for place in places:
        if name.endswith("*"):  # A package's `__all__` can name any of its modules.
            yield from place.joinpath(*name.split(".")[:-1]).glob("*.py")
        for part in name.split("."):
            modules = (place / (part + suffix) for suffix in all_suffixes())
            yield from filter(Path.is_file, (*modules, place / part / "__init__.py"))
            place /= part


def _python_files(directory: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(directory):
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".") and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (Path(parent, name) for name in names if name.endswith(".py"))


@cache
def _imports(source: bytes) -> _Imports:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # A neighbour that cannot run imports nothing.
        return _Imports((), computed=False)
    names: list[tuple[int, str]] = []
    computed = False
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                names += [(0, alias.name) for alias in node.names]
            case ast.ImportFrom():
                parent = f"{node.module}." if node.module else ""
                names += [(node.level, parent + alias.name) for alias in node.names]
                renamed = {alias.name for alias in node.names if alias.asname}
                computed |= not renamed.isdisjoint(_BY_NAME | _BY_PATH)
                computed |= (0, "sys.path") in names
            case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called)):
                match node.args, node.keywords:
                    case [ast.Constant(value=str(name))], [] if (
                        called in _BY_NAME and name[:1].isalpha()
                    ):
                        names.append((0, name.partition(":")[0]))
                    case _:
                        computed |= called in _BY_NAME | _BY_PATH
            case ast.Attribute(value=ast.Name(id="sys"), attr="path"):
                computed = True
    return _Imports(tuple(names), computed)
