"""The demo from a cold compiler cache and again; one worker against two; ten times the problems."""

import os
import time

from affela_assets_tests.benchmarks.runs import bundled, watched_run, workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import Lab


def help_seconds(lab):
    start = time.monotonic()
    with lab.start("--help") as process:
        process.communicate()
    return time.monotonic() - start


def main(root):
    os.environ["NUMBA_CACHE_DIR"] = str(root / "compiled")
    demo, larger = bundled("demo"), bundled("demo")
    larger["problems"]["affine"]["instances"] = list(range(1, 11))
    cold, one, two = (Lab(root / name, demo, "demo") for name in ("cold", "one", "two"))
    results = {
        "First run, with compiling": watched_run(cold, "--workers", 2),
        "Repeat": watched_run(cold, "--workers", 2),
        "Compiled, one worker": watched_run(one, "--workers", 1),
        "Compiled, two workers": watched_run(two, "--workers", 2),
        "Ten times the problems": watched_run(Lab(root / "large", larger, "demo"), "--workers", 2),
    }
    assert one.tables() == two.tables() == cold.tables()
    show(
        f"The demo; `affela --help` takes {min(help_seconds(cold) for _ in range(3)):.2f} s",
        ("Run", "Seconds", "Main process, MB", "Largest worker, MB"),
        ((k, f"{r.seconds:.1f}", f"{r.main:.0f}", f"{r.worker:.0f}") for k, r in results.items()),
    )


if __name__ == "__main__":
    with workspace() as folder:
        main(folder)
