"""What a user waits for, beside the same in an earlier commit: first runs, repeats and a plan."""

import ctypes
import subprocess
import sys
import time
from collections import defaultdict

import numpy as np

from affela_assets.core.yaml_text import dump_yaml
from affela_assets_tests.benchmarks.releases import EARLIER, Release, earlier_source
from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import ROOT

ROUNDS = 2  # The least time of the rounds counts.
ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER, so that every process's time is counted.
TINY = {
    "dimensions": [2],
    "problems": {"bbob": {"instances": [1]}},
    "problems_per_partition": 6,
    "samples": {"points": 20},
    "features": {"ela": {"groups": ["ela_distr"]}},
    "algorithms": {"de": {"population": 8}, "pso": {"population": 8}},
    "runs": {"evaluations": 80, "seeds": 2},
    "selection": {"selectors": {"knn": {"k": 2}}, "splits": {"random": {"k": 3}}},
}
EXTENSION = {"extends": "learned_vs_classical", "algorithms": {"cmaes": {"population": "10d"}}}
MINIMIZE = """
import time
from affela_assets import minimize
from scipy.optimize import rosen
times = []
minimize(lambda x: times.append(time.process_time()) or rosen(x), [(-2, 3)] * 6, budget=2000)
print(times[0])
"""


class Starts(Release):
    def run(self, study, data):
        return self.time("-m", "affela_assets", "run", study, "--workers", "2", data=data)

    def first_answer(self, patience=30):
        """Seconds until `affela plan` first names a time, or infinity."""
        start = time.monotonic()
        command = "timeout", str(patience), sys.executable, "-m", "affela_assets", "plan"
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen([*command, "more.yaml"], **streams, **self.options()) as plan:
            is_answered = any("on one core" in line for line in plan.stdout)
            plan.terminate()
        return time.monotonic() - start if is_answered else float("inf")

    def figures(self):
        (self.root / "tiny.yaml").write_text(dump_yaml(TINY))
        (self.root / "more.yaml").write_text(dump_yaml(EXTENSION))
        yield "`affela run demo`, the first time", self.run("demo", "cold")[0]
        yield "The same in a new folder, once compiled", self.run("demo", "warm")[0]
        self.run("tiny.yaml", "compiling")
        tiny = [self.run("tiny.yaml", f"tiny{k}")[1] for k in range(2)]
        yield "A study of tiny partitions, CPU", min(tiny)
        yield "That study again, CPU", min(self.run("tiny.yaml", "tiny0")[1] for _ in range(3))
        _, cpu, first = self.time("-c", MINIMIZE, cache="empty")
        yield "The README's `minimize`, the first time, CPU", cpu
        yield "Its first evaluation, CPU", float(first)
        yield "A first answer of `affela plan` on an extension of paper 1", self.first_answer()


def main(root, commit):
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1)
    earlier = earlier_source(root, commit)
    seconds = defaultdict(list)
    for turn in range(ROUNDS):
        now, then = Starts(ROOT, root / f"now{turn}"), Starts(earlier, root / f"then{turn}")
        for (work, own), (_, other) in zip(now.figures(), then.figures(), strict=True):
            seconds[work].append((own, other))
    least = {work: np.min(pairs, axis=0) for work, pairs in seconds.items()}
    rows = [(work, f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}") for work, (a, b) in least.items()]
    show("Seconds", ("Work", "Now", f"At {commit}", "Ratio"), rows)


if __name__ == "__main__":
    with workspace() as folder:
        main(folder, sys.argv[1] if sys.argv[1:] else EARLIER)
