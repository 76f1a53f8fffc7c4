"""A script for pflacco's own interpreter: samples in and features out, as JSON.

It imports nothing of affela. A group that raises or runs out of time is answered with a sentence.
"""

import json
import signal
import sys
import time
import warnings
from contextlib import redirect_stdout
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numpy as np

VERSION = "1.2.2"
FUNCTIONS = {
    "disp": "dispersion",
    "ela_distr": "ela_distribution",
    "ic": "information_content",
    "fitness_distance": "fitness_distance_correlation",
}
CELL_GROUPS = ("cm_angle", "cm_conv", "cm_grad", "limo")


class OutOfTime(BaseException):
    """Not an `Exception`, so that no library catches it on the way out."""


def interrupt(*_: Any) -> None:
    raise OutOfTime


def calculate(tool: Any, group: str, job: dict[str, Any], y: list[float]) -> dict[str, Any]:
    options: dict[str, Any] = {"ic_nn_start": 0} if group == "ic" else {}
    if group in CELL_GROUPS:
        box = {"lower_bound": job["lower"], "upper_bound": job["upper"]}
        options = {**box, "blocks": job["blocks"], "force": True}
    if group == "fitness_distance":
        tool = import_module("pflacco.misc_features")
    function = getattr(tool, f"calculate_{FUNCTIONS.get(group, group)}")
    features = function(np.array(job["X"]), np.array(y), **options)
    return {name: None if value is None else float(value) for name, value in features.items()}


def answer(tool: Any, job: dict[str, Any], y: list[float], seed: int, timeout: float) -> Any:
    groups: dict[str, Any] = {}
    seconds = {}
    for group in job["groups"]:
        np.random.seed(seed % 2**32)  # noqa: NPY002 - pflacco breaks ties with the global state
        start = time.process_time()
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, timeout)
                groups[group] = calculate(tool, group, job, y)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except OutOfTime:
            groups[group] = f"pflacco did not finish within {timeout:g} s"
        except Exception as error:
            groups[group] = f"pflacco raised {type(error).__name__}: {error}".partition("\n")[0]
        seconds[group] = time.process_time() - start
    return {"groups": groups, "seconds": seconds}


def main() -> None:
    from pflacco import classical_ela_features as tool

    if version("pflacco") != VERSION:
        sys.exit(f"it has pflacco {version('pflacco')}, not {VERSION}")
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, interrupt)
    question = json.load(sys.stdin)
    with redirect_stdout(sys.stderr):
        answers = [
            answer(tool, job, y, question["seed"], question["timeout"])
            for job in question["jobs"]
            for y in job["Y"]
        ]
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
