"""What a cluster's worker runs. It needs affela installed, but no data folder and no Dagster."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_limits

from affela_assets.core.errors import AffelaError
from affela_assets.studies.stage import Result, Work, timed
from affela_assets.warehouse.tables import Columns, Table


def compute_remotely(
    compute: Callable[[Work], Mapping[str, Columns]],
    tables: Sequence[Table],
    work: Work,
    release: str,
) -> Result:
    if version("affela") != release:
        raise AffelaError(f"a worker has affela {version('affela')}, but the client has {release}")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        return timed(compute, tables, replace(work, scratch=Path(scratch, "scratch")))
