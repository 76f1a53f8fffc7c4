"""Functions that only kernels call, compiled without machine code of their own.

numba makes machine code of each, and then again in every caller. That is a fifth of compiling.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable


class _Library(JITCodeLibrary):
    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Without machine code, it has no place for the Python objects that a function may use."""
        return SimpleNamespace(set_env=lambda name, objects: None)


class _Compiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _Library(target.codegen(), "linked"), *rest)


def linked(**options: Any) -> Any:
    """The decorator. Such a function cannot allocate or print."""
    return register_jitable(_nrt=False, error_model="numpy", pipeline_class=_Compiler, **options)
