"""Telling, without importing Dagster, that a study is complete and its record needs no change."""

from contextlib import suppress
from pathlib import Path

from affela_assets.assembly.study import StudyPipeline
from affela_assets.engine.fingerprints import digest
from affela_assets.warehouse.folder import write_atomically


def _mark(pipeline: StudyPipeline) -> Path:
    return pipeline.folder.of_study(pipeline.name) / "recorded"


def _state(pipeline: StudyPipeline) -> bytes:
    """It changes with the study, and with any write to Dagster's runs or assets."""
    home = pipeline.folder.root / "dagster"
    stores = [*home.glob("history/runs.db*"), *home.glob("history/runs/index.db*")]
    files = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(stores)]
    receipts = [r and r.checks_fingerprint for r in map(pipeline.receipt, pipeline.jobs)]
    study = pipeline.document.text_hash, list(pipeline.fingerprints.values()), receipts
    return digest([study, files]).encode()


def mark_settled(pipeline: StudyPipeline) -> None:
    with suppress(FileNotFoundError):  # Another process has just closed a store.
        write_atomically(_mark(pipeline), _state(pipeline))


def is_settled(pipeline: StudyPipeline) -> bool:
    with suppress(FileNotFoundError):
        return _mark(pipeline).read_bytes() == _state(pipeline) and not pipeline.unfinished()
    return False
