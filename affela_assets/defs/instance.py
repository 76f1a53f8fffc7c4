"""The Dagster instance in the data folder, and telling its live runs from its dead ones."""

import multiprocessing
import os
import shutil
import time
import uuid
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path

import dagster as dg
from filelock import BaseFileLock, Timeout

from affela_assets.core.yaml_text import load_yaml
from affela_assets.defs.cores import available_cores
from affela_assets.warehouse.folder import DataFolder, write_atomically

STUDY_TAG = "affela/study"
FINGERPRINT_TAG = "affela/fingerprint"
PROCESS_TAG = "affela/process"
# On the runs of what finishes a whole study: `affela run`, or the asset `overview`.
WHOLE_STUDY_TAG = "affela/whole_study"

_LAUNCHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
UNFINISHED = [dg.DagsterRunStatus.QUEUED, *_LAUNCHED]
KILLED = "The process of this run was killed."
# How long a launched run may take to reach its first asset, where it names its process.
_START_SECONDS = 300


def home(folder: DataFolder) -> Path:
    """The instance's folder, created if need be. An existing dagster.yaml is the user's."""
    folder.prepare()
    folder.studies.mkdir(exist_ok=True)
    directory = folder.root / "dagster"
    with folder.lock("instance"):
        if not (directory / "dagster.yaml").exists():
            settings = (
                "telemetry:\n  enabled: false\nnux:\n  enabled: false\n"
                f"concurrency:\n  runs:\n    max_concurrent_runs: {available_cores()}\n"
            )
            write_atomically(directory / "dagster.yaml", settings.encode())
        if not (directory / "history").exists():
            _create_stores(directory)
    return directory


def _create_stores(directory: Path) -> None:
    """Aside, then moved in: Dagster cannot use stores that a kill or a full disk left half made."""
    draft = directory / "stores.draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    dg.DagsterInstance.local_temp(str(draft)).dispose()
    for name in ("schedules", "history"):
        if not (directory / name).exists():
            (draft / name).rename(directory / name)
    shutil.rmtree(draft)


def open_instance(folder: DataFolder) -> dg.DagsterInstance:
    """The instance, for runs from the command line, whose output stays on the terminal."""
    directory = home(folder)
    no_capture = {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
    with folder.lock("instance"):
        instance = dg.DagsterInstance.local_temp(str(directory), {"compute_logs": no_capture})
        # The stores make their tables on first use, which two processes must not do at once.
        instance.get_runs_count()
        instance.all_asset_keys()
        instance.all_instigator_state()
    return instance


def served_instance(folder: DataFolder) -> AbstractContextManager[dg.DagsterInstance | None]:
    """The deployment's instance or else the folder's, but none in a run, which loads them too."""
    own, given = folder.root / "dagster", os.environ.get("DAGSTER_HOME")
    if multiprocessing.parent_process() or not (given or (own / "history").exists()):
        return nullcontext()
    folder.prepare()
    return (
        dg.DagsterInstance.get()
        if given and Path(given).resolve() != own
        else open_instance(folder)
    )


@cache
def _held_for_life(folder: DataFolder, pid: int) -> tuple[str, BaseFileLock]:
    token = uuid.uuid4().hex
    lock = folder.lock(f"process-{token}")
    lock.acquire()
    return token, lock


def process_token(folder: DataFolder) -> str:
    """Names this process, by a lock that it holds until it ends, however it ends."""
    return _held_for_life(folder, os.getpid())[0]


def _is_alive(folder: DataFolder, token: str) -> bool:
    try:
        with folder.lock(f"process-{token}").acquire(blocking=False):
            return False
    except Timeout:
        return True


def is_at_rest(instance: dg.DagsterInstance) -> bool:
    """Whether its record lies in the data folder's files, and has no run that is yet to end."""
    settings = load_yaml(Path(instance.root_directory, "dagster.yaml").read_text()) or {}
    is_elsewhere = any(name.endswith("storage") for name in settings)
    return not is_elsewhere and not instance.get_runs_count(dg.RunsFilter(statuses=UNFINISHED))


def close_dead_runs(instance: dg.DagsterInstance, folder: DataFolder) -> None:
    """Mark as cancelled our runs whose process has gone, so that they block nothing."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=_LAUNCHED)):
        run = record.dagster_run
        if PROCESS_TAG in run.tags:
            dead = not _is_alive(folder, run.tags[PROCESS_TAG])
        else:
            silence = time.time() - record.update_timestamp.timestamp()
            dead = STUDY_TAG in run.tags and silence > _START_SECONDS
        if dead and (latest := instance.get_run_by_id(run.run_id)) and not latest.is_finished:
            instance.report_run_canceled(latest, KILLED)
