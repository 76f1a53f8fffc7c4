"""What a worker process does first. It imports little, so that this precedes the slow imports."""

import gc
import multiprocessing
import os
import signal
import threading


def start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when the parent does, however it ends."""
    gc.set_threshold(50_000)  # As in the command's own process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
