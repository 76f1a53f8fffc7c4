"""Starting a worker process. This imports little, so that it can precede the slow imports."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from affela_assets.defs.cores import ONE_THREAD


def start_worker() -> ProcessPoolExecutor:
    """A pool of one process, which computes on one thread and imports what it needs at once."""
    os.environ.update(ONE_THREAD)
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
    pool.submit(_import_dagster)
    return pool


def _import_dagster() -> None:
    import_module("affela_assets.defs.workers")


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when the parent does, however it ends."""
    gc.set_threshold(50_000)  # As in the command's own process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
