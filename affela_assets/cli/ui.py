"""`affela ui`."""

import signal
from contextlib import suppress

from affela_assets.cli.output import notes
from affela_assets.defs import services
from affela_assets.defs.cores import ONE_THREAD
from affela_assets.defs.instance import close_dead_runs, home, open_instance
from affela_assets.warehouse import database
from affela_assets.warehouse.folder import DataFolder


def ui(port: int) -> None:
    """Dagster on loopback, with the instance that `affela run` records in."""
    folder, url = DataFolder.default(), f"http://{services.HOST}:{port}"
    database.refuse_newer_file(folder)
    with open_instance(folder) as instance:
        close_dead_runs(instance, folder)
    # A shell starts background jobs with SIGINT ignored, and Dagster would then never stop.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    environment = {"AFFELA_DATA": str(folder.root), "DAGSTER_HOME": str(home(folder))}
    notes.print(f"Starting Dagster at {url} for {folder.root}")
    advice = (
        f"Ready. Start with the demo: open {url}/assets/demo/overview and click Materialize.\n"
        f"That page also tells which studies take hours. Your own go in {folder.studies}.\n"
        "Ctrl-C stops Dagster."
    )
    with suppress(KeyboardInterrupt):
        services.serve(port, ONE_THREAD | environment, lambda: notes.print(advice))
