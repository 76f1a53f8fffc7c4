"""Timing a source tree of affela in processes of its own, with its own data and compiled code."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress

from affela_assets_tests.platform.harness import ROOT

EARLIER = "059ed06"


def earlier_source(root, commit=EARLIER):
    (source := root / "source").mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "affela_assets"], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=source, check=True)
    return source


def cpu_of_children():
    with suppress(ChildProcessError):
        while os.wait():
            pass
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Release:
    def __init__(self, source, root):
        self.root, self.source = root, source
        root.mkdir()
        self.time("-m", "compileall", "-q", source / "affela_assets")

    def options(self, data="data", cache="compiled"):
        own = {"AFFELA_DATA": self.root / data, "NUMBA_CACHE_DIR": self.root / cache}
        env = os.environ | {name: str(path) for name, path in own.items()}
        return {"cwd": self.root, "env": env | {"PYTHONPATH": str(self.source)}, "text": True}

    def time(self, *arguments, **where):
        """Wall seconds, CPU seconds and the output."""
        start, before = time.monotonic(), cpu_of_children()
        command = [sys.executable, *arguments]
        run = subprocess.run(command, check=True, capture_output=True, **self.options(**where))
        return time.monotonic() - start, cpu_of_children() - before, run.stdout
