"""The demo from one click in the UI, beside `affela run demo`. Both find their code compiled."""

import sys
import time

import psutil

from affela_assets.defs.instance import open_instance
from affela_assets_tests.benchmarks.runs import bundled, watched_run, workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.browser import browser_page, running_ui
from affela_assets_tests.platform.harness import Lab, until


def cpu_seconds():
    """Of all this process's descendants, living or ended."""
    own = psutil.Process()
    return sum(own.cpu_times()[2:4]) + sum(
        sum(p.cpu_times()[:4]) for p in own.children(recursive=True)
    )


def command(lab):
    before = cpu_seconds()
    return watched_run(lab).seconds, cpu_seconds() - before


def click(lab):
    """From the click to the end of the run, with the page closed once it has launched it."""
    with running_ui(lab) as url, open_instance(lab.folder) as instance:
        with browser_page(url) as page:
            page.goto("/assets/demo/overview")
            page.get_by_text("Every ordered pair").first.wait_for()
            page.get_by_role("button", name="Materialize").first.click()
            start = time.monotonic()
            [run] = until(instance.get_runs)
        before = cpu_seconds()
        until(lambda: time.sleep(0.4) or instance.get_run_by_id(run.run_id).is_finished, 3600)
        assert instance.get_run_by_id(run.run_id).is_success
        return time.monotonic() - start, cpu_seconds() - before


def main(root, compiled):
    first, typed, clicked = (Lab(root / name, bundled("demo"), "demo") for name in "abc")
    if not compiled:
        command(first)
    times = {"`affela run demo`": command(typed), "One click": click(clicked)}
    assert typed.tables() == clicked.tables()
    rows = ((way, f"{wall:.1f}", f"{cpu:.1f}") for way, (wall, cpu) in times.items())
    show("The demo", ("Started by", "Seconds", "CPU seconds"), rows)


if __name__ == "__main__":
    with workspace(next(iter(sys.argv[1:]), None)) as folder:
        main(folder, "--compiled" in sys.argv)
