"""A Dask cluster as the workers. Inputs and results travel as messages, so no disk is shared."""

from concurrent.futures import Future
from importlib.metadata import version
from typing import Any

import dagster as dg

from affela_assets.core.errors import AffelaError
from affela_assets.defs.launch import Outcome, launch
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.remote import compute_remotely
from affela_assets.warehouse.partitions import Key


class ClusterWorkers:
    """Partitions are computed on the cluster, then checked, stored and recorded here."""

    def __init__(self, pipeline: Pipeline, instance: dg.DagsterInstance, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise AffelaError("--scheduler needs Dask: pip install distributed") from None
        try:
            self._client = Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AffelaError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._pipeline, self._instance = pipeline, instance

    def capacity(self) -> int:
        """Twice the cluster's threads, so that none idles while a result is stored here."""
        return max(2, 2 * sum(self._client.nthreads().values()))

    def submit(self, key: Key) -> Future[Any]:
        stage, settled = self._pipeline.stages[key.asset], Future[Any]()
        if stage.local or self._pipeline.receipt(key):
            settled.set_result(None)
            return settled
        try:
            work = self._pipeline.work(key).portable()
        except AffelaError as error:
            settled.set_exception(error)
            return settled
        return self._executor.submit(
            compute_remotely, stage.compute, stage.tables, work, version("affela")
        )

    def finish(self, key: Key, future: Future[Any]) -> Outcome:
        if future.cancelled():
            return Outcome(error="the Dask scheduler went away", fatal=True)
        if future.exception() is None and future.result() is None:
            return launch(self._pipeline, self._instance, key)
        return launch(self._pipeline, self._instance, key, lambda stage, work: future.result())

    def close(self) -> None:
        self._client.close()
