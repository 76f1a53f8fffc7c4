"""The two papers' hours today: those of an earlier commit, times the ratios of paired slices."""

import json
import subprocess
from io import BytesIO

import pandas as pd

from affela_assets_tests.benchmarks.releases import EARLIER, Release, earlier_source
from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import ROOT

ROUNDS = 4  # The least time of the rounds counts.
SLICES = ROOT / "affela_assets_tests/benchmarks/paper_slices.py"


def hours_by_asset(study):
    path = f"{EARLIER}:data/results/{study}/lineage.parquet"
    lineage = pd.read_parquet(BytesIO(subprocess.check_output(["git", "show", path], cwd=ROOT)))
    return lineage.groupby("asset").seconds.sum() / 3600


def main(root):
    releases = Release(ROOT, root / "now"), Release(earlier_source(root), root / "then")
    lines = [
        (release is releases[0], *json.loads(line))
        for _ in range(ROUNDS)
        for release in releases
        for line in release.time("-P", SLICES)[2].splitlines()
    ]
    slices = pd.DataFrame(lines, columns=["is_now", "study", "asset", "seconds"])
    least = slices.groupby(["is_now", "study", "asset"]).seconds.min()
    ratios = least.loc[True] / least.loc[False]
    hours = pd.concat({study: hours_by_asset(study) for study in slices.study.unique()})
    saved = sum(hours[stage] * (1 - ratio) for stage, ratio in ratios.items())
    rows = [(*stage, f"{hours[stage]:.2f}", f"{ratio:.2f}") for stage, ratio in ratios.items()]
    show("Stages", ("Study", "Asset", f"Core-hours at {EARLIER}", "Its slice now, ratio"), rows)
    print(f"{hours.sum():.1f} core-hours then, and {hours.sum() - saved:.1f} now.")


if __name__ == "__main__":
    with workspace() as folder:
        main(folder)
