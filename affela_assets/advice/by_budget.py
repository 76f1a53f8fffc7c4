"""A table of advice at several budgets, from the selector that a study names for it."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from affela_assets.advice.knowledge import Knowledge, Setting, closest, closest_budget
from affela_assets.core.records import ProblemSpec

BUNDLED = Path(__file__).with_name("by_budget.parquet")


def save(known: Sequence[Knowledge], path: Path) -> None:
    """A problem's rows lie side by side, so that its repeated features compress to nothing."""
    rows = [
        {name: getattr(spec, name) for name in ProblemSpec.__slots__}
        | {"setting": setting, "row": row, "features": k.features[row], "losses": k.losses[row]}
        for setting, k in enumerate(known)
        for row, spec in enumerate(k.problems)
    ]
    settings = {"settings": json.dumps([k.setting.model_dump(mode="json") for k in known])}
    table = pa.Table.from_pylist(rows, metadata=settings).sort_by("row")
    pq.write_table(table, path, compression="zstd", use_dictionary=False)


def load(dim: int, budget: int | str | None = None, path: Path = BUNDLED) -> Knowledge:
    """The advice at the dimension and budget closest to these; without a budget, at the first."""
    table = pq.read_table(path)
    every = [Setting(**one).at(dim) for one in json.loads(table.schema.metadata[b"settings"])]
    nearest = closest([setting.dim for setting in every], dim)
    fitting = [i for i, setting in enumerate(every) if setting.dim == nearest]
    chosen = fitting[closest_budget([every[i].evaluations for i in fitting], budget, dim)]
    rows = table.filter(pc.field("setting") == chosen).to_pydict()
    problems = list(map(ProblemSpec, *(rows[name] for name in ProblemSpec.__slots__)))
    return Knowledge(every[chosen], problems, np.array(rows["features"]), np.array(rows["losses"]))
