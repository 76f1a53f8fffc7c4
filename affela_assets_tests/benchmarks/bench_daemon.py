"""The real daemon: a backfill beside two runs and a reader, then the schedule left to itself."""

import time

import duckdb

from affela_assets.defs.instance import UNFINISHED, open_instance
from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.browser import browser_page, materialize, running_ui
from affela_assets_tests.platform.harness import FEATURES_ONLY, OWN, WHOLE, Lab, until

EDITED = WHOLE | {"features": {"moments": {"kind": f"{OWN}:Moments", "labels": ["a", "b"]}}}


def finished(root, keys):
    lab = Lab(root, keys)
    lab.finish()
    return lab


def statuses(instance):
    return [run.status for run in instance.get_runs()]


def settled(lab, instance):
    complete = len(lab.receipts()) == len(lab.open().fingerprints)
    return complete and not set(statuses(instance)) & set(UNFINISHED)


def crowd(lab, page, instance):
    """The trap holds the backfill and both runs inside one partition until all are under way."""
    for receipt in lab.folder.partitions.glob("tiny/features_moments/*.json"):
        receipt.unlink()
    lab.trap.write_text("wait")
    with duckdb.connect(lab.folder.database, read_only=True) as reader:
        materialize(page, "features_moments")
        until(lab.trap.with_suffix(".sprung").exists)
        with (
            lab.start("run", "tiny", "--workers", 1) as first,
            lab.start("run", "tiny", "--workers", 1) as second,
        ):
            until(lambda: len(statuses(instance)) > 8)
            lab.trap.unlink()
            logs = [run.communicate()[1] for run in (first, second)]
            assert (first.returncode, second.returncode) == (0, 0), logs
        until(lambda: settled(lab, instance))
        assert reader.execute("SELECT count(*) FROM tiny.features_moments").fetchall() == [(12,)]


def schedule(lab, page, instance):
    """One asset's partitions are missing, and an edit has outdated the features."""
    for receipt in lab.folder.partitions.glob("tiny/runs_bold/*.json"):
        receipt.unlink()
    lab.write(EDITED)
    before, pending = len(statuses(instance)), len(lab.open().fingerprints) - len(lab.receipts())
    page.goto("/locations/affela_assets.definitions/schedules/tiny_backfill")
    page.locator("label:has(input[type=checkbox])").first.click()
    until(lambda: settled(lab, instance), 1200)
    time.sleep(130)
    assert len(statuses(instance)) == before + pending
    return pending


def main(root):
    lab = finished(root / "data", FEATURES_ONLY)
    lab.write(WHOLE)
    with running_ui(lab) as url, browser_page(url) as page, open_instance(lab.folder) as instance:
        crowd(lab, page, instance)
        assert lab.tables() == finished(root / "whole", WHOLE).tables()
        launched = schedule(lab, page, instance)
        assert lab.tables() == finished(root / "edited", EDITED).tables()
        outcomes = {status.value for status in statuses(instance)}
    assert outcomes == {"SUCCESS"}
    rows = [
        ("A UI backfill, two runs and a reader at once", "tables as undisturbed"),
        ("The schedule", f"{launched} runs, then two quiet minutes; tables as undisturbed"),
    ]
    show("With the real daemon", ("Case", "Outcome"), rows)


if __name__ == "__main__":
    with workspace() as folder:
        main(folder)
