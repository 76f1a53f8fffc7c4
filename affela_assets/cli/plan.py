"""`affela plan`."""

from rich.filesize import decimal

from affela_assets.assembly import shipped
from affela_assets.assembly.study import StudyPipeline
from affela_assets.cli.output import RUN_OVERHEAD_SECONDS, duration, notes, print_table
from affela_assets.defs.cores import available_cores
from affela_assets.engine import planning
from affela_assets.engine.costs import Cost
from affela_assets.frame import figures
from affela_assets.frame.wording import listing


def _cells(cost: Cost | None) -> list[str]:
    return [duration(cost.seconds), decimal(round(cost.size))] if cost else ["not timed", ""]


def _first_answer(pipeline: StudyPipeline, left: list[str]) -> None:
    """What can be said before anything is timed. `left` has the asset of each partition."""
    notes.print(f"{pipeline.name}: {len(left)} of {len(pipeline.jobs)} partitions to compute.")
    study, seconds = shipped.seconds_a_partition(pipeline)
    if known := [seconds[asset] for asset in left if asset in seconds]:
        others = dict.fromkeys(a for a in left if a not in seconds and a != figures.ASSET)
        notes.print(
            f"At the pace of the shipped run of {study}, with its settings and on its machine, "
            f"they take about {duration(sum(known))} on one core"
            + f", without {listing([*others])}" * bool(others)
            + "."
        )
    notes.print("Timing a slice of them here, which can take minutes.")


def plan(pipeline: StudyPipeline, workers: int | None) -> None:
    pipeline.outdate_known_errors(store=False)
    if left := [key.asset for key in pipeline.jobs if not pipeline.reusable(key)]:
        _first_answer(pipeline, left)
    lines = planning.plan(pipeline)
    print_table(
        ["asset", "done", "of", "time spent", "disk used", "time left", "disk left"],
        ([x.asset, x.done, x.partitions, *_cells(x.spent), *_cells(x.left)] for x in lines),
    )
    if not (pending := sum(line.partitions - line.done for line in lines)):
        print(f"\n{pipeline.name} is complete.")
        return
    costs, workers = [line.left for line in lines if line.left], workers or available_cores()
    seconds = sum(cost.seconds for cost in costs) + pending * RUN_OVERHEAD_SECONDS
    size = round(sum(cost.size for cost in costs))
    print(
        f"\n{pending} partitions are left: about {duration(seconds)} on one core, or "
        f"{duration(seconds / workers)} with --workers {workers}.\n"
        f"Their files take about {decimal(size)}, and their tables in DuckDB as much again."
    )
    if reusable := sum(line.reusable for line in lines):
        print(f"{reusable} of them are reused from another study or an earlier release.")
    if len(costs) < len(lines):
        print("Assets that are not timed take seconds a partition, unless they train an encoder.")
    if any(line.asset == "selection_paths" and line.done < line.partitions for line in lines):
        print("Forward selection is timed up to max_features, and may stop earlier.")
