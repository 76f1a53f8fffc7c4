"""The one way to declare a compiled function."""

import ast
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
import numba.extending
from numba.core.caching import FunctionCache, IndexDataCacheFile

F = TypeVar("F", bound=Callable[..., Any])

# A kernel calls an intrinsic without its first parameter, which type checkers cannot know.
intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic


def _source_stamp(module_name: str) -> str:
    """Changes when the module, or one that it imports from beside it, is edited."""
    if not module_name.startswith("affela_assets."):
        from affela_assets.core.sources import sources

        return sources(module_name).digest()
    return _our_stamp(Path(sys.modules[module_name].__file__ or ""))


@cache
def _our_stamp(start: Path) -> str:
    files, todo = set(), [start]
    while todo:
        files.add(path := todo.pop())
        todo += _our_imports(path) - files
    return sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()


@cache
def _our_imports(path: Path) -> frozenset[Path]:
    """Our own kernels import their callees in full and at the top, which is quick to follow."""
    root, names = Path(__file__).parents[2], list[str]()
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("affela_assets."):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return frozenset(filter(Path.is_file, (root / f"{n.replace('.', '/')}.py" for n in names)))


class _StampedFiles(IndexDataCacheFile):
    """Each file of machine code says which source and signature it is for.

    numba reuses file names, and writes its index before the code. After a full disk or a kill
    between the two, the new index would point at the old code.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, ((self._source_stamp, key), data))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored[1] if stored and stored[0] == (self._source_stamp, key) else None


class _Cache(FunctionCache):
    """numba's disk cache, dropped when the kernel's file or any file that it imports changes.

    numba looks at the kernel's own file alone, so after an update it would go on running old
    copies of callees from other files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _StampedFiles(
            self.cache_path, self._impl.filename_base, _source_stamp(function.__module__)
        )

    def _save_overload(self, sig: Any, data: Any) -> None:
        """One process at a time: two could give one file name to different signatures."""
        from filelock import FileLock

        with FileLock(Path(self.cache_path, "numba.lock")):
            super()._save_overload(sig, data)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk, without the GIL, and with NumPy's division by zero."""

    def declare(function: Any) -> Any:
        settings: dict[str, Any] = {
            "error_model": "numpy",
            "nogil": True,
            "no_cfunc_wrapper": True,
            **options,
        }
        compiled: Any = numba.njit(**settings)(function)
        compiled._cache = _Cache(function)
        return compiled

    return declare if function is None else declare(function)


def is_cached(compiled: Any, signature: tuple[Any, ...]) -> bool:
    """Whether a kernel's machine code for these types is on disk."""
    return compiled._cache.load_overload(signature, compiled.targetctx) is not None
