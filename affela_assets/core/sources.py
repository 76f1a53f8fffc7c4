"""A digest of a module's source and of everything it imports from its own package."""

import re
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+import\s+(\([^)]*\)|.*)|import\s+([\w.]+))", re.M)


@cache
def source_digest(module_name: str) -> str:
    """Changes when the imported module, or one that it imports from beside it, is edited."""
    start = Path(sys.modules[module_name].__file__ or "")
    depth = module_name.count(".") + (start.name == "__init__.py")
    root = start.parents[depth]
    # An installed package's neighbours are libraries; a loose script's are the user's own.
    package = module_name.partition(".")[0] if depth or root.name == "site-packages" else None
    seen, todo = {start}, [start]
    while todo:
        fresh = _imported_files(todo.pop(), root, package) - seen
        seen |= fresh
        todo += fresh
    return sha256(b"".join(path.read_bytes() for path in sorted(seen))).hexdigest()[:16]


@cache
def _imported_files(path: Path, root: Path, package: str | None) -> frozenset[Path]:
    found = set()
    for source, names, plain in _IMPORT.findall(path.read_text(encoding="utf-8")):
        dotted = source or plain
        parts = [part for part in dotted.split(".") if part]
        dots = len(dotted) - len(dotted.lstrip("."))
        if not dots and package not in (None, parts[0]):
            continue
        base = (path.parents[dots - 1] if dots else root).joinpath(*parts)
        for stem in (base, *(base / name for name in re.findall(r"\w+", names))):
            found |= {stem.with_suffix(".py"), stem / "__init__.py"}
    return frozenset(candidate for candidate in found if candidate.is_file())
