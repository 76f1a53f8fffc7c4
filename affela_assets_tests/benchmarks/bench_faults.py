"""kill -9 at random moments, and a disk that really fills. Each must end as if undisturbed."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import cycle

from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import WHOLE, Lab

KILLS = 50
STUDY = WHOLE | {"problems_per_partition": 2}


def wait_for(phase, lab, run, rng):
    """Return once the run is in this phase; False if it ended first."""
    receipts = len(list(lab.folder.partitions.glob("*/*/*.json")))
    signs = {
        "compute": lambda: len(list(lab.folder.partitions.glob("*/*/*.json"))) > receipts,
        "commit": lambda: any(lab.folder.partitions.glob("*/*/*.draft")),
        "publish": lab.folder.database.with_suffix(".duckdb.draft").exists,
    }
    while not signs[phase]():
        if run.poll() is not None:
            return False
    time.sleep(rng.uniform(0, {"compute": 0.6, "commit": 0.001, "publish": 0.1}[phase]))
    return run.poll() is None


def check_recovery(lab, expected, copy):
    """What was published is whole, and a copy finishes by computing only what has no receipt."""
    if lab.folder.database.exists() and lab.sql("FROM lineage WHERE asset = 'problems'"):
        listed = lab.sql("SELECT sum(rows) FROM lineage WHERE asset = 'problems'")
        assert listed == lab.sql("SELECT count(*) FROM problems")
    shutil.rmtree(copy, ignore_errors=True)
    again = Lab(shutil.copytree(lab.folder.root, copy), STUDY)
    missing = len(again.open().fingerprints) - len(again.receipts())
    assert again.finish().total() == missing
    assert again.tables() == expected


def kills(root, expected):
    rng, landed, drafts = random.Random(0), Counter(), Counter()
    lab = Lab(root / "killed", STUDY)
    for phase in cycle(("compute", "commit", "publish")):
        before, stale = lab.receipts(), list(lab.folder.root.rglob("*.draft"))
        if stale and phase != "compute":
            # A draft is the sign of a phase. Recovery with them in place was checked on the copy.
            for draft in stale:
                draft.unlink()
        with lab.start("run", lab.name, "--workers", 2, stderr=subprocess.DEVNULL) as run:
            if hit := wait_for(phase, lab, run, rng):
                os.killpg(run.pid, signal.SIGKILL)
            assert run.wait() in (0, -signal.SIGKILL)
        assert before.items() <= lab.receipts().items()
        landed[phase] += hit
        drafts[phase] += any(set(lab.folder.root.rglob("*.draft")) - set(stale))
        check_recovery(lab, expected, root / "copy")
        if landed.total() == KILLS:
            break
        if len(lab.receipts()) == len(lab.open().fingerprints):
            lab.run()
            assert lab.tables() == expected
            shutil.rmtree(lab.folder.root)
            lab = Lab(lab.folder.root, STUDY)
    lab.run()
    assert lab.tables() == expected
    header = ("Aimed at", "Kills", "Left a half-written file")
    show("kill -9: all recovered", header, ((p, n, drafts[p]) for p, n in landed.items()))


@contextmanager
def small_disk(path):
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "none", path], check=True)
    try:
        yield path
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)


def full_disk(disk, expected):
    lab, rows = Lab(disk / "data", STUDY), []
    for megabytes in (0.3, 1, 2, 3, 4, 6, 8, 200):
        size = f"remount,size={max(int(megabytes * 2**20), shutil.disk_usage(disk).used)}"
        subprocess.run(["mount", "-o", size, disk], check=True)
        before = lab.receipts()
        with lab.start("run", lab.name) as run:
            err = run.communicate()[1]
        assert before.items() <= lab.receipts().items()
        assert "Traceback" not in err, err
        said = next((line for line in err.splitlines() if line.startswith("error")), "finished")
        rows.append((megabytes, len(lab.receipts()), said.replace(str(disk), "")[:110]))
    assert lab.tables() == expected
    show("A full disk", ("Disk, MB", "Partitions stored", "Outcome"), rows)


def main(root, part="kills"):
    undisturbed = Lab(root / "undisturbed", STUDY)
    undisturbed.finish()
    if part == "disk":
        with small_disk(root / "disk") as disk:
            full_disk(disk, undisturbed.tables())
    else:
        kills(root, undisturbed.tables())
        # A mount namespace makes the small disk that process's alone, and needs no root.
        subprocess.run(["unshare", "-rm", sys.executable, "-m", __spec__.name, "disk"], check=True)


if __name__ == "__main__":
    with workspace() as folder:
        main(folder, *sys.argv[1:])
