"""A pipeline's plan: for each asset, what is done and what the rest will cost."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from rich.filesize import decimal
from threadpoolctl import threadpool_limits

from affela_assets.core.errors import AffelaError
from affela_assets.engine.costs import Cost, Planner
from affela_assets.engine.job import Job
from affela_assets.engine.pipeline import Pipeline, Stage
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import Receipt

BYTES_A_NUMBER = 8
# Fewer finished partitions say little: the first may have included compiling.
_ENOUGH = 3


@dataclass(frozen=True)
class Line:
    """`spent` on the finished partitions; `left` is None if the rest could not be timed."""

    asset: str
    partitions: int
    done: int
    reusable: int
    spent: Cost
    left: Cost | None


def plan(pipeline: Pipeline) -> list[Line]:
    """Nothing is written to the data folder."""
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1), pipeline.active():
        planner = Planner(pipeline, DataFolder(Path(temporary)))
        return [_line(planner, stage) for stage in pipeline.stages.values()]


def cost_of(receipt: Receipt) -> Cost:
    return Cost(receipt.seconds, sum(table.size for table in receipt.tables))


def _total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), sum(cost.size for cost in costs))


def _line(planner: Planner, stage: Stage) -> Line:
    done, copied, todo = [], [], []
    for job in stage.jobs:
        if receipt := planner.pipeline.receipt(job.key):
            done.append((job, cost_of(receipt)))
        elif receipt := planner.pipeline.reusable(job.key):
            copied.append(Cost(0, cost_of(receipt).size))
        else:
            todo.append(job)
    left = _left(planner, done, todo) if todo else Cost(0, 0)
    spent = _total([cost for _, cost in done])
    left = left and _total([left, *copied])
    return Line(stage.name, len(stage.jobs), len(done), len(copied), spent, left)


def _left(planner: Planner, done: list[tuple[Job, Cost]], todo: list[Job]) -> Cost | None:
    """The jobs' estimates, corrected by how the finished partitions compare with theirs."""
    estimates = [job.cost(planner) for job in todo]
    if not all(estimates):
        return _total([cost for _, cost in done]).scaled(len(todo) / len(done)) if done else None
    total = _total([cost for cost in estimates if cost])
    checked = ((real, job.cost(planner)) for job, real in done)
    ratios = [real.seconds / e.seconds for real, e in checked if e and e.seconds]
    return Cost(total.seconds * (median(ratios) if len(ratios) >= _ENOUGH else 1), total.size)


def require_disk(pipeline: Pipeline) -> None:
    """Refuse a run that cannot fit: its files, as much again in DuckDB, and a copy to publish."""
    folder = pipeline.folder
    missing = [job for key, job in pipeline.jobs.items() if not pipeline.reusable(key)]
    numbers = sum(job.numbers() for job in missing)
    copy = folder.database.stat().st_size if folder.database.exists() and missing else 0
    existing = next(path for path in (folder.root, *folder.root.parents) if path.exists())
    needed, free = 2 * BYTES_A_NUMBER * numbers + copy, shutil.disk_usage(existing).free
    if needed > free:
        raise AffelaError(
            f"{pipeline.name} needs about {decimal(needed)} more, and the disk of {folder.root} "
            f"has {decimal(free)} free. Make room, shrink the study, or set AFFELA_DATA to a "
            "folder on another disk"
        )
