"""`affela ui`."""

import os
import signal
import sys

from affela_assets.cli.output import notes
from affela_assets.defs.cores import limit_threads
from affela_assets.defs.instance import close_dead_runs, home, open_instance
from affela_assets.warehouse import database
from affela_assets.warehouse.folder import DataFolder


def ui(port: int) -> None:
    """Become `dagster dev`, on loopback, with the instance that `affela run` records in."""
    folder = DataFolder.default()
    database.refuse_newer_file(folder)
    with open_instance(folder) as instance:
        close_dead_runs(instance, folder)
    limit_threads()
    os.environ.update(AFFELA_DATA=str(folder.root), DAGSTER_HOME=str(home(folder)))
    # A shell starts background jobs with SIGINT ignored, and `dagster dev` then never stops.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    notes.print(f"Starting Dagster at http://127.0.0.1:{port} for {folder.root}")
    options = ["-m", "affela_assets.definitions", "--host", "127.0.0.1", "--port", str(port)]
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *options])
