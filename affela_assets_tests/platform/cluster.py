"""A Dask cluster of separate processes on loopback, whose workers have no data folder."""

import json
from contextlib import ExitStack, contextmanager

from affela_assets_tests.platform.harness import started, until


@contextmanager
def loopback_cluster(lab, directory, workers=2):
    """Yields the scheduler's address."""
    directory.mkdir()
    card = directory / "scheduler.json"
    environment = lab.environment() | {"AFFELA_DATA": str(directory / "nowhere")}
    with ExitStack() as stack:
        log = stack.enter_context((directory / "log").open("w"))
        shared = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"

        def start(program, *arguments):
            options = {"env": environment, "cwd": directory, "stdout": log, "stderr": log}
            module = f"distributed.cli.dask_{program}"
            stack.enter_context(started(module, *arguments, *shared, **options))

        start("scheduler", "--port", 0, "--scheduler-file", card)
        until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for _ in range(workers):
            start("worker", address, "--nthreads", 1, "--no-nanny")
        yield address
