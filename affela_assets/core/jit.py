"""The one way to declare a compiled function."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
import numba.extending
from numba.core.caching import FunctionCache

from affela_assets.core.sources import source_digest

F = TypeVar("F", bound=Callable[..., Any])

# A kernel calls an intrinsic without its first parameter, which type checkers cannot know.
intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic


class _Cache(FunctionCache):
    """numba's disk cache, dropped when the kernel's file or any file that it imports changes.

    numba looks at the kernel's own file alone, so after an update it would go on running old
    copies of callees from other files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = source_digest(function.__module__)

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
        settings: dict[str, Any] = {"error_model": "numpy", "nogil": True, **options}
        compiled: Any = numba.njit(**settings)(function)
        compiled._cache = _Cache(function)
        return compiled

    return declare if function is None else declare(function)
