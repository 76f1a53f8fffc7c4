"""`affela minimize` and `affela design`."""

import json
import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from rich import progress

from affela_assets.cli.output import duration, notes, print_csv, print_table
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.places import at
from affela_assets.core.records import Floats
from affela_assets.core.sizes import parse_size, size_at

Box = list[tuple[float, float]]

_BAR_SECONDS, _LOG_SECONDS = 0.1, 10


def box(lower: Sequence[float], upper: Sequence[float], dim: int | None) -> Box:
    """A single number stands for every variable."""
    dim = dim or max(len(lower), len(upper), 1)
    for name, corner in (("--lower", lower), ("--upper", upper)):
        if len(corner) not in (1, dim):
            raise InputError(f"{name} needs one number, or {dim}, not {len(corner)}")
    return [(lower[i % len(lower)], upper[i % len(upper)]) for i in range(dim)]


def known_points(path: Path, objective: str | None, named: Sequence[str]) -> tuple[Floats, Floats]:
    from affela_assets.formats.samples import SampleColumns, samples_in
    from affela_assets.formats.sheets import read_sheet

    with at(str(path)):
        [sample], remarks = samples_in(read_sheet(path, None), SampleColumns(objective, named))
        sample.require_box()
    for remark in remarks:
        notes.print(remark)
    return sample.X, sample.y


def design(bounds: Box, points: str, kind: Any, seed: int) -> None:
    from affela_assets.solver.box_design import design

    with at("--points"):
        count = size_at(parse_size(points, 10**8), len(bounds))
    X = design(bounds, count, kind, seed)
    print_csv([f"x{i + 1}" for i in range(len(bounds))], (x.tolist() for x in X))


def minimize(function: str, bounds: Box, budget: str, form: str, **options: Any) -> None:
    """After an exception or Ctrl-C, the best point so far is still printed."""
    from affela_assets.core import registry
    from affela_assets.solver.api import minimize

    if ":" not in function:
        raise InputError("name the function as module:function, such as model:error for model.py")
    with at("--budget"):
        count = size_at(parse_size(budget, 10**9), len(bounds))
    try:
        with redirect_stdout(sys.stderr), _progress(count) as show:  # The function may print.
            f = registry.load(function.replace(".py:", ":"))
            result = minimize(f, bounds, count, callback=show, **options)
    except BaseException as error:
        if (partial := getattr(error, "result", None)) is not None and partial.fun < math.inf:
            _print(partial, form)
        if isinstance(error, SystemExit):
            raise AffelaError(f"the search was cut short by sys.exit({error.code!r})") from error
        raise
    if not result.success:
        raise AffelaError(result.message)
    _print(result, form)


@contextmanager
def _progress(budget: int) -> Iterator[Any]:
    """A callback that moves a bar on a terminal, and writes a line now and then to a log."""
    columns = progress.BarColumn(), progress.TextColumn("{task.description}", markup=False)
    bar = progress.Progress(
        *columns, console=notes, auto_refresh=False, transient=True, disable=not notes.is_terminal
    )
    task = bar.add_task("starting", total=budget)
    pause = _BAR_SECONDS if notes.is_terminal else _LOG_SECONDS
    first, due = None, 0.0

    def show(intermediate_result: Any) -> None:
        nonlocal first, due
        now, done = time.monotonic(), intermediate_result.nfev
        if now < due:
            return
        status = f"{done:,}/{budget:,} evaluations, best {intermediate_result.fun:.8g}"
        first, due = first or (now, done), now + pause
        if done > first[1]:
            left = (now - first[0]) / (done - first[1]) * (budget - done)
            status += f", about {duration(left)} left"
        bar.update(task, completed=done, description=status, refresh=True)
        if not notes.is_terminal:
            notes.print(status)

    with bar:
        yield show


def _print(result: Any, form: str) -> None:
    errors = result.get("stderr")
    errors = None if errors is None else [e if math.isfinite(e) else None for e in errors.tolist()]
    if form == "json":
        shown = {name: result[name] for name in ("fun", "nfev", "success", "message", "spent")}
        shown |= {"fun_stderr": result.fun_stderr, "stderr": errors}
        print(json.dumps({"x": result.x.tolist()} | shown, indent=2))
        return
    rows = [[f"x[{i}]", repr(x)] for i, x in enumerate(result.x.tolist())]
    for row, error in zip(rows, errors or (), strict=False):
        row[1] += f" ± {error:.2g}" if error is not None else ""
    print_table(["", "best"], [*rows, ["f(x)", repr(result.fun)]])
    print(f"\n{result.message}")
