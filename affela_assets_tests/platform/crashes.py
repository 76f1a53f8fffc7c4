"""A crash at each file operation in turn, as SQLite tests itself."""

import os
import shutil
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

OPERATIONS = [
    (Path, "write_bytes"),
    (Path, "replace"),
    (Path, "unlink"),
    (Path, "rmdir"),
    (os, "fsync"),
    (shutil, "copyfile"),
    (shutil, "rmtree"),
]


class Crash(BaseException):
    pass


@contextmanager
def crashing(number):
    """From that operation on, nothing reaches the disk, so no handler can tidy up either.

    The write at which it happens is torn. Yields the names of the operations that were tried.
    """
    tried = []

    def guard(name, real):
        def operation(*arguments, **options):
            if name == "unlink" and not arguments[0].exists():
                return real(*arguments, **options)
            tried.append(name)
            if len(tried) <= number:
                return real(*arguments, **options)
            if name == "write_bytes" and len(tried) == number + 1:
                real(arguments[0], arguments[1][: len(arguments[1]) // 2])
            raise Crash

        return operation

    with pytest.MonkeyPatch.context() as patch, suppress(Crash):
        for owner, name in OPERATIONS:
            patch.setattr(owner, name, guard(name, getattr(owner, name)))
        yield tried


def crashes(folder, action):
    """Yields after each crash of `action`, which always starts from the folder as it is now."""
    root = folder.root
    shutil.copytree(root, start := root.with_name("start"))
    for number in count():
        with crashing(number) as tried:
            action()
        if len(tried) <= number:
            return
        yield tried[number]
        shutil.rmtree(root)
        shutil.copytree(start, root)
