"""Timing `affela run` from outside, as a user would, with the memory of its processes."""

import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from affela_assets.core.yaml_text import load_yaml
from affela_assets.studies.names import BUNDLED


@dataclass
class Watched:
    """Wall seconds; the peak megabytes of the main process, and of the largest other."""

    seconds: float
    main: float
    worker: float


def bundled(name):
    return load_yaml((BUNDLED / f"{name}.yaml").read_text())


@contextmanager
def workspace(kept=None):
    """A temporary folder, or the one named, in which a benchmark can be resumed."""
    with tempfile.TemporaryDirectory() as temporary:
        yield Path(kept or temporary).absolute()


def _peak(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def watched_run(lab, *arguments):
    start, peaks, log = time.monotonic(), {}, lab.folder.root / "run.log"
    with (
        log.open("w") as stream,
        lab.start("run", lab.name, *arguments, stdout=stream, stderr=stream) as run,
    ):
        while run.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                peaks |= {p.pid: _peak(p) for p in (run, *run.children(recursive=True))}
            time.sleep(0.2)
    assert run.returncode == 0, log.read_text()
    return Watched(time.monotonic() - start, peaks.pop(run.pid), max(peaks.values(), default=0))


def computing_seconds(lab):
    return lab.sql("SELECT sum(seconds) FROM lineage")[0][0]
