"""Best-so-far traces in IOHprofiler's format, which iohinspector and IOHanalyzer load.

Problems that differ only in instance and dimension are one function. Values are the study's
checkpoints. The format starts each run at evaluation 1: without a checkpoint there, that is `inf`.
"""

import json
from collections.abc import Iterable
from importlib.metadata import version
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from affela_assets.assets import runs
from affela_assets.assets.study import StudyPipeline
from affela_assets.core.errors import InputError
from affela_assets.core.names import identifier, slug
from affela_assets.warehouse.database import Connection

_TRACES = """
WITH named AS (
    SELECT problem_id, dim, suite, coalesce(instance, 1) AS instance,
           if(function_1 IS NULL, problem_id,
              concat('f', function_1, '_f' || function_2, '_a' || alpha)) AS name,
           dense_rank() OVER (ORDER BY suite, function_1, function_2, alpha, name) AS number
    FROM {study}.problems)
SELECT number, name, suite, dim, problem_id, seed, instance, evaluations, best
FROM {study}.runs JOIN named USING (problem_id)
WHERE algorithm = ?
ORDER BY number, dim, instance, problem_id, seed, checkpoint
"""


def _scenario(path: Path, rows: Iterable[tuple[Any, ...]]) -> list[dict[str, Any]]:
    """Write one dimension's runs, and return their summaries."""
    summaries = []
    with path.open("w") as file:
        for (_, _, instance), run in groupby(rows, itemgetter(4, 5, 6)):
            trace = {1: float("inf")} | dict(map(itemgetter(7, 8), run))
            file.write("evaluations raw_y\n")
            file.writelines(f"{spent} {best!r}\n" for spent, best in trace.items())
            reached = min(trace, key=trace.__getitem__)
            best: dict[str, Any] = {"evals": reached, "y": trace[reached], "x": []}
            summaries.append({"instance": instance, "evals": max(trace), "best": best})
    return summaries


def write(pipeline: StudyPipeline, connection: Connection, directory: Path) -> None:
    if not pipeline.study.algorithms:
        raise InputError(f"{pipeline.name} runs no algorithms, so it has no traces")
    pipeline.require(*map(runs.asset, pipeline.study.algorithms))
    release = version("affela")
    for algorithm in pipeline.study.algorithms:
        (home := directory / slug(algorithm)).mkdir(exist_ok=True)
        result = connection.execute(_TRACES.format(study=identifier(pipeline.name)), [algorithm])
        for (number, name, suite), rows in groupby(
            iter(result.fetchone, None), itemgetter(0, 1, 2)
        ):
            scenarios = []
            for dim, own in groupby(rows, itemgetter(3)):
                file = f"IOHprofiler_f{number}_DIM{dim}.dat"
                scenarios.append(
                    {"dimension": dim, "path": file, "runs": _scenario(home / file, own)}
                )
            index = {
                "version": release,
                "suite": suite,
                "function_id": number,
                "function_name": name,
                "maximization": False,
                "algorithm": {"name": algorithm, "info": f"affela study {pipeline.name}"},
                "attributes": ["evaluations", "raw_y"],
                "scenarios": scenarios,
            }
            (home / f"IOHprofiler_f{number}.json").write_text(json.dumps(index))
