"""What a user waits for, beside the same in an earlier commit: first runs, repeats and a plan."""

import ctypes
import os
import resource
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress

import numpy as np

from affela_assets.core.yaml_text import dump_yaml
from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import ROOT

EARLIER, ROUNDS = "059ed06", 2  # The least time of the rounds counts.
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
# Where most of the two papers' hours go.
SLICES = """
import time
import numpy as np
from affela_assets import affine, optimize
from affela_assets.selection.selectors.forest import Forest, LightForest

def runs():
    for k in range(24):
        problem = affine(k + 1, 7 * k % 24 + 1, 0.4, 1, 5)
        for kind in ("ga", "de", "pso", "es", "cmaes"):
            optimize(problem, kind, evaluations=10_000, seeds=range(10), population=20)

X = np.random.default_rng(0).random((8000, 40))
losses = np.sin(5 * X[:, :5] + X[:, 5:10])
def forest(model):
    return lambda: model.predict(X[:6000], losses[:6000], X[6000:], [], 0)

for work in runs, forest(LightForest(400)), forest(Forest(50)):
    work()
    start = time.process_time()
    work()
    print(time.process_time() - start)
"""


def cpu_of_children():
    with suppress(ChildProcessError):
        while os.wait():
            pass
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Release:
    def __init__(self, source, root):
        self.root, self.source = root, source
        root.mkdir()
        (root / "tiny.yaml").write_text(dump_yaml(TINY))
        (root / "more.yaml").write_text(dump_yaml(EXTENSION))
        self.time("-m", "compileall", "-q", source / "affela_assets")

    def options(self, data="data", cache="compiled"):
        own = {"AFFELA_DATA": self.root / data, "NUMBA_CACHE_DIR": self.root / cache}
        env = os.environ | {name: str(path) for name, path in own.items()}
        return {"cwd": self.root, "env": env | {"PYTHONPATH": str(self.source)}, "text": True}

    def time(self, *arguments, **where):
        """Wall seconds, CPU seconds and the output."""
        start, before = time.monotonic(), cpu_of_children()
        command = [sys.executable, *arguments]
        run = subprocess.run(command, check=True, capture_output=True, **self.options(**where))
        return time.monotonic() - start, cpu_of_children() - before, run.stdout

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
        slices = "paper 2's runs", "forward selection's forests", "the predictions' forests"
        for work, seconds in zip(slices, self.time("-c", SLICES)[2].split(), strict=True):
            yield f"A slice of {work}, CPU", float(seconds)


def main(root, commit):
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1)
    (earlier := root / "source").mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "affela_assets"], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=earlier, check=True)
    seconds = defaultdict(list)
    for turn in range(ROUNDS):
        now, then = Release(ROOT, root / f"now{turn}"), Release(earlier, root / f"then{turn}")
        for (work, own), (_, other) in zip(now.figures(), then.figures(), strict=True):
            seconds[work].append((own, other))
    least = {work: np.min(pairs, axis=0) for work, pairs in seconds.items()}
    rows = [(work, f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}") for work, (a, b) in least.items()]
    show("Seconds", ("Work", "Now", f"At {commit}", "Ratio"), rows)


if __name__ == "__main__":
    with workspace() as folder:
        main(folder, sys.argv[1] if sys.argv[1:] else EARLIER)
