"""Runs the real pflacco under another interpreter: it pins a NumPy that affela cannot use."""

import json
import math
import os
import subprocess
from pathlib import Path
from typing import Any

from affela_assets.core.errors import AffelaError
from affela_assets.core.records import FeatureBatch
from affela_assets.features.engine import Request, collect
from affela_assets.features.inputs import grid_too_large
from affela_assets.features.names import CELL_GROUPS, flatten
from affela_assets.features.sample import Design
from affela_assets.features.values import Value

_HERE = Path(__file__).parent
_VARIABLE = "AFFELA_PFLACCO_PYTHON"
_HOW = (
    "Build its environment with Python 3.11:\n"
    "  python3.11 -m venv .venv-pflacco\n"
    f"  .venv-pflacco/bin/pip install -r {_HERE / 'pflacco_requirements.txt'}\n"
    f"or name an interpreter that has it, in the option `python` or in ${_VARIABLE}."
)
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def interpreter(python: str | None = None) -> str:
    """`python`, else the variable's, else `.venv-pflacco` here or beside the package."""
    if named := python or os.environ.get(_VARIABLE):
        return str(Path(named).expanduser())
    for folder in (Path.cwd(), _HERE.parents[1]):
        if (found := folder / ".venv-pflacco" / "bin" / "python").exists():
            return str(found)
    raise AffelaError(f"pflacco is not set up. {_HOW}")


def run(
    request: Request,
    groups: dict[str, tuple[str, ...]],
    python: str | None = None,
    timeout: float = 300.0,
) -> tuple[FeatureBatch, list[dict[str, float]]]:
    """pflacco's features, and for each sample that it worked on, each group's CPU seconds."""
    rows, jobs = [], []
    for design, values in request.designs():
        refused = {group: why for group in groups if (why := _refusal(design, group))}
        rows += [(row, refused) for row in values]
        job = {name: getattr(design, name).tolist() for name in ("X", "lower", "upper", "blocks")}
        job["Y"] = [y.tolist() for y in values.values()]
        jobs.append(job | {"groups": [group for group in groups if group not in refused]})
    answers = _ask(interpreter(python), {"jobs": jobs, "seed": request.seed, "timeout": timeout})
    found = (
        (row, _values(refused | answer["groups"], groups))
        for (row, refused), answer in zip(rows, answers, strict=True)
    )
    return collect(found, len(request.Y), flatten(groups)), [a["seconds"] for a in answers]


def _refusal(design: Design, group: str) -> str | None:
    """Why a group is not even tried: pflacco would loop for ever or fill the memory."""
    if group not in CELL_GROUPS:
        return None
    if design.X.shape[1] == 1:
        return "pflacco's cell groups never return in one dimension"
    return grid_too_large(design.blocks, len(design.X))


def _ask(python: str, question: dict[str, Any]) -> list[dict[str, Any]]:
    # Isolated, so that neither this folder nor $PYTHONPATH shadows the pinned libraries.
    command = [python, "-I", str(_HERE / "pflacco_worker.py")]
    try:
        done = subprocess.run(
            command,
            input=json.dumps(question),
            capture_output=True,
            text=True,
            env=os.environ | _ONE_THREAD,
        )
    except OSError as error:
        raise AffelaError(f"cannot start {python}: {error.strerror}. {_HOW}") from error
    if done.returncode or not done.stdout:
        last = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise AffelaError(f"pflacco did not run under {python}: {last}. {_HOW}")
    return json.loads(done.stdout)


def _values(answer: dict[str, Any], groups: dict[str, tuple[str, ...]]) -> list[Value]:
    values: list[Value] = []
    for group, names in groups.items():
        for name in names:
            value = answer[group] if isinstance(answer[group], str) else answer[group][name]
            usable = isinstance(value, str) or (value is not None and math.isfinite(value))
            values.append(value if usable else f"pflacco returned {value}")
    return values
