"""Bundled studies from start to end, beside their plans.

The arguments are a folder to keep the results in and the studies; by default the two small ones.
"""

import sys

from affela_assets.engine.planning import plan
from affela_assets_tests.benchmarks.runs import bundled, computing_seconds, watched_run, workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import Lab

SMALL = ("group_generalization_small", "learned_vs_classical_small")


def measure(lab):
    planned = {line.asset: line.left for line in plan(lab.open()) if line.left and not line.done}
    run = watched_run(lab, "--workers", 2)
    spent = lab.sql("SELECT asset, sum(seconds), sum(bytes) FROM lineage GROUP BY ALL ORDER BY 1")
    rows = [(asset, seconds, size, *planned.get(asset, (0, 0))) for asset, seconds, size in spent]
    rows.append(("all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])))
    show(
        f"{lab.name}: {run.seconds / 60:.1f} minutes on two workers, "
        f"{1 - computing_seconds(lab) / 2 / run.seconds:.1%} of it not computing; "
        f"at most {run.main:.0f} MB in the main process and {run.worker:.0f} MB in a worker",
        ("Asset", "Seconds", "Planned", "MB", "Planned"),
        ((a, f"{s:.0f}", f"{t:.0f}", f"{b / 1e6:.1f}", f"{c / 1e6:.1f}") for a, s, b, t, c in rows),
    )


def main(kept=None, *studies):
    with workspace(kept) as root:
        for study in studies or SMALL:
            measure(Lab(root, bundled(study), study))


if __name__ == "__main__":
    main(*sys.argv[1:])
