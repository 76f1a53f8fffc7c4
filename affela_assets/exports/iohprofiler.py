"""A study's runs in IOHprofiler's format, which iohinspector and IOHanalyzer load.

A trace is whole where the study has `improvements`, and otherwise holds the checkpoints.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from affela_assets.assembly.study import StudyPipeline
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.runs.jobs.tables import IMPROVEMENTS
from affela_assets.core.errors import InputError
from affela_assets.core.names import slug
from affela_assets.core.records import ProblemSpec
from affela_assets.formats import iohprofiler
from affela_assets.formats.logs import LoggedProblem, LoggedRun
from affela_assets.frame.layout import Layout, Shard
from affela_assets.selection.families import family
from affela_assets.warehouse.partitions import Key

Function = tuple[str, str]
"""Its suite and its name."""


def write(pipeline: StudyPipeline, directory: Path) -> None:
    layout = pipeline.layout
    if layout.runs is None:
        raise InputError(f"{pipeline.name} runs no algorithms, so it has no traces")
    pipeline.require(*map(runs_asset, layout.algorithms))
    problems = _logged_problems(layout)
    for algorithm in layout.algorithms:
        (home := directory / slug(algorithm)).mkdir(exist_ok=True)
        shards = (s for s in layout.shards.values() if algorithm in layout.portfolio([s]))
        found = [r for s in shards for r in _runs(pipeline, algorithm, s, problems)]
        found.sort(key=lambda run: (run.problem.function, run.problem.dim, run.problem.instance))
        iohprofiler.write(home, found, f"affela study {pipeline.name}")


def _logged_problems(layout: Layout) -> dict[str, LoggedProblem]:
    """Problems that differ only in instance and dimension are one function.

    A function keeps its number, and BBOB's have the first claim. The others get those left over.
    """
    listed = [(shard, spec) for shard in layout.shards.values() for spec in shard.specs]
    alike = Counter((shard.suite, family(spec), spec.instance, spec.dim) for shard, spec in listed)
    functions = [
        _function(shard, spec, alike[shard.suite, family(spec), spec.instance, spec.dim] == 1)
        for shard, spec in listed
    ]
    specs = dict(zip(functions, (spec for _, spec in listed), strict=True))
    owners: dict[int, Function] = {}
    for function in sorted(specs, key=lambda function: function[0] != "bbob"):
        if (spec := specs[function]).function_1 is not None and spec.function_2 is None:
            owners.setdefault(spec.function_1, function)
    numbers, free = {f: n for n, f in owners.items()}, (n for n in count(1) if n not in owners)
    numbers |= {function: next(free) for function in specs if function not in numbers}
    problems = {}
    for (_, spec), (suite, name) in zip(listed, functions, strict=True):
        instance = 1 if spec.instance is None else spec.instance
        problems[spec.problem_id] = LoggedProblem(
            suite, numbers[suite, name], name, instance, spec.dim, precision=False
        )
    return problems


def _function(shard: Shard, spec: ProblemSpec, alone_in_family: bool) -> Function:
    """Readers take `bbob` for BBOB itself, so the suite goes by its kind there, not its name."""
    kind, suite = shard.source.kind if shard.source else None, shard.suite
    if kind == "ma_bbob" and not spec.problem_id.startswith("ma_w"):  # ioh's own weights.
        return kind, "ManyAffine"
    if kind == "bbob":
        suite = kind
    elif suite.lower() in ("bbob", "ma_bbob") or (kind and suite.lower() == "sbox"):
        suite = f"not_{suite}"
    if spec.function_1 is None:
        return suite, family(spec) if alone_in_family else spec.problem_id
    parts = {"f": spec.function_1, "_f": spec.function_2, "_a": spec.alpha}
    return suite, "".join(f"{mark}{value}" for mark, value in parts.items() if value is not None)


def _runs(
    pipeline: StudyPipeline, algorithm: str, shard: Shard, problems: Mapping[str, LoggedProblem]
) -> Iterator[LoggedRun]:
    """Where an algorithm ran anew for each budget, those to the largest."""
    key = Key(runs_asset(algorithm), shard.name)
    work, ends = pipeline.gather([key]), getattr(pipeline.jobs[key], "ends", None) or (0, 0)

    def last(table: str, column: str) -> dict[tuple[str, int], Any]:
        if table not in work.tables():
            return {}
        rows = work.read(table).to_pandas().sort_values("checkpoint")
        return dict(zip(zip(rows.problem_id, rows.seed, strict=True), rows[column], strict=True))

    marks = work.read("runs").to_pandas().sort_values("checkpoint")
    marks = marks[marks.checkpoint > ends[-2]]
    points, whole = last("best_points", "x"), IMPROVEMENTS.name in work.tables()
    times, values = last(IMPROVEMENTS.name, "evaluations"), last(IMPROVEMENTS.name, "best")
    spent, best = marks.evaluations.to_numpy(), marks.best.to_numpy()
    for run, rows in sorted(marks.groupby(["problem_id", "seed"]).indices.items()):
        when, value = (times[run], values[run]) if whole else (spent[rows], best[rows])
        yield LoggedRun(
            algorithm, problems[run[0]], when, value, int(spent[rows[-1]]), points.get(run)
        )
