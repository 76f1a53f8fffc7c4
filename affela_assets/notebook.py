"""`open_study`: running, querying and applying a study from Python, with data frames."""

import os
import subprocess
import sys
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike
from typing import Any

import duckdb
import pandas as pd
from numpy.typing import ArrayLike

from affela_assets.assembly import graph, shipped
from affela_assets.assembly.study import StudyPipeline, open_file, open_named
from affela_assets.core.errors import AffelaError, InputError, unknown
from affela_assets.core.names import identifier
from affela_assets.warehouse import queries

_FAILURE = "error: "


class OpenStudy:
    """A study file, and its results in the data folder that was current when it was opened."""

    def __init__(self, pipeline: StudyPipeline) -> None:
        self._pipeline = pipeline

    def __repr__(self) -> str:
        return f"open_study({str(self._pipeline.path)!r})"

    def run(
        self, workers: int | None = None, *, force: Sequence[str] = (), replace: bool = False
    ) -> pd.DataFrame:
        """Do what `affela run` does with the file as it is now, and return its main results.

        The work is done in other processes, so a script needs no `__main__` guard, and an
        interrupt keeps every finished partition.
        """
        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= 1024):
            raise InputError(f"workers must be a whole number from 1 to 1024, not {workers!r}")
        path, folder = self._pipeline.path, self._pipeline.folder
        flags = [f"--force={asset}" for asset in ([force] if isinstance(force, str) else force)]
        flags += [f"--workers={workers}"] * bool(workers) + ["--replace"] * replace
        _command(["run", str(path), *flags], str(folder.root))
        self._pipeline = open_file(path, folder)
        headline = graph.headline(set(self._table_names()))
        return self.sql(headline.query(self._pipeline.name)).dropna(axis=1, how="all")

    def sql(self, query: str) -> pd.DataFrame:
        """The rows of a read-only query. This study's tables need no prefix."""
        pipeline = self._pipeline
        pipeline.refuse_taken_name()
        missing = AffelaError(f"{pipeline.name} has no results yet; call its run() first")
        if not (pipeline.folder.database.exists() or shipped.directory(pipeline)):
            raise missing
        standing_in = shipped.standing_in(pipeline.folder, f"{pipeline.name} {query}")
        exports = {study: path for study, (path, _) in standing_in.items()}
        with queries.reading(pipeline.folder, exports) as connection:
            try:
                queries.use(connection, pipeline.name)
            except duckdb.CatalogException:
                raise missing from None
            with queries.result_of(query, connection) as result:
                return result.df()

    def table(self, name: str) -> pd.DataFrame:
        """One of the study's tables, whole."""
        names = self._table_names()
        if name.lower() not in map(str.lower, names):
            raise unknown("table", name, names)
        return self.sql(f"FROM {identifier(name)}")

    def _table_names(self) -> list[str]:
        query = """SELECT table_name FROM information_schema.tables
            WHERE table_catalog = current_database() AND table_schema = current_schema()"""
        return sorted(self.sql(query)["table_name"])

    def selector(
        self,
        selector: str,
        feature_set: str | None = None,
        *,
        split: str | None = None,
        dim: int | None = None,
    ) -> Any:
        """A selector that the study evaluated, as a fitted scikit-learn estimator.

        It has learnt from every problem that a fold of the `split`, or of its first, trained on.
        `predict` takes the columns `feature_names_in_`, and gives the losses of `algorithms_`.
        """
        from affela_assets.advice.estimator import fitted
        from affela_assets.advice.evaluated import as_evaluated

        (pipeline := self._pipeline).upgrade(redo=True)
        with pipeline.active():
            return fitted(as_evaluated(pipeline, selector, feature_set, split, dim))

    def recommend(
        self,
        X: ArrayLike,
        y: ArrayLike,
        selector: str | None = None,
        *,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        feature_sets: Sequence[str] = (),
        budget: int | str | None = None,
    ) -> pd.DataFrame:
        """The study's algorithms, best first, for a new problem with the values `y` at `X`.

        `selector` names one of the study's, which is then trained on all its problems. The rest
        of the advice, such as the most similar problems, is in the frame's `attrs`.
        """
        from affela_assets.advice.study_advice import recommend_from_study

        pipeline = self._pipeline
        pipeline.upgrade(redo=True)
        sets = [feature_sets] if isinstance(feature_sets, str) else feature_sets
        advice = asdict(
            recommend_from_study(
                pipeline, X, y, lower, upper, selector=selector, feature_sets=sets, budget=budget
            )
        )
        for warning in advice["warnings"]:
            warnings.warn(warning, stacklevel=2)
        ranking = pd.DataFrame(advice.pop("ranking"))
        ranking.attrs = advice
        return ranking


def _command(arguments: Sequence[str], data: str) -> None:
    """Run `affela`, passing its progress on to `sys.stderr`, which is what a notebook shows."""
    environment = {"AFFELA_DATA": data, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        [sys.executable, "-m", "affela_assets", *arguments],
        env=os.environ | environment | {"PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        failure = ""
        try:
            for line in process.stderr or ():
                if failure or line.startswith(_FAILURE):
                    failure += line
                else:
                    sys.stderr.write(line)
        except BaseException:
            process.terminate()
            process.communicate()
            raise
    if process.returncode:
        message = failure.removeprefix(_FAILURE).strip()
        raise AffelaError(message or f"the run ended with status {process.returncode}")


def open_study(study: str | PathLike[str]) -> OpenStudy:
    """A study by its name, or by the path of its YAML file. Opening checks the file.

    Its results lie in the data folder, which is `$AFFELA_DATA` or else `./data`.
    """
    return OpenStudy(open_named(os.fspath(study)))
