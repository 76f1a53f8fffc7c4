"""Paper 2 with all its problems, features, 9.5 million runs and 600 forests, but less work in each.

Short runs and few trees leave every table and partition at full size, so memory, publishing and
orchestration are those of the whole study. A folder named as the argument keeps the results.
"""

import subprocess
import sys
import time

from affela_assets_tests.benchmarks.bench_studies import measure
from affela_assets_tests.benchmarks.runs import bundled, workspace
from affela_assets_tests.platform.harness import Lab


def loading_seconds(lab):
    start = time.monotonic()
    command = [sys.executable, "-c", "import affela_assets.definitions"]
    subprocess.run(command, check=True, env=lab.environment())
    return time.monotonic() - start


if __name__ == "__main__":
    with workspace(*sys.argv[1:]) as folder:
        keys = bundled("group_generalization")
        keys["runs"]["evaluations"] = 300
        keys["selection"]["selectors"]["forest"]["trees"] = 10
        lab = Lab(folder, keys, "group_generalization")
        measure(lab)
        print(f"All definitions load in {min(loading_seconds(lab) for _ in range(3)):.1f} s.")
