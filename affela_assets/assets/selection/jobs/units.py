"""The independent units that an interval is taken over, as arrays for jobs and as SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from affela_assets.assets.selection.keys import SelectionSettings, Units
from affela_assets.core.names import literal
from affela_assets.core.records import Fold, ProblemSpec
from affela_assets.engine.job import Work
from affela_assets.frame.scopes import positions, read_problems
from affela_assets.selection.families import family

# Of a row `p` of the predictions, and its row `q` of the problems.
_OTHER_PARENT = """coalesce(
      coalesce(nullif(q.function_1::TEXT, p.fold), q.function_2::TEXT) || concat('/', q.instance),
      p.fold)"""
_SQL = {
    "folds": ("p.fold", "p.fold"),
    "families": ("q.family", "q.family"),
    "functions": ("p.fold", _OTHER_PARENT),
}


def unit_labels(units: Units, problems: Sequence[ProblemSpec], folds: Sequence[str]) -> Any:
    """`[problem, label]`, for problems that are tested in these folds.

    Under `functions` a fold holds one function out. Mixtures of different folds still depend on
    each other if their other parent is the same instance of a known function.
    """
    if units == "families":
        return np.array([[family(problem)] for problem in problems], object)
    if units == "folds":
        return np.array(folds, object)[:, None]
    pairs = []
    for problem, fold in zip(problems, folds, strict=True):
        other = problem.function_2 if str(problem.function_1) == fold else problem.function_1
        pairs.append((fold, fold if other is None else f"{other}/{problem.instance}"))
    return np.array(pairs, object)


def tested_units(units: Units, problems: Sequence[ProblemSpec], folds: Sequence[Fold]) -> Any:
    """The labels of the test problems of one fold after another."""
    tested = [problems[row] for fold in folds for row in fold.test]
    return unit_labels(units, tested, [fold.name for fold in folds for _ in fold.test])


def units_of(units: Units, work: Work, predictions: pa.Table) -> Any:
    """The labels of these predictions, whose problems are among the inputs."""
    problems = read_problems(work)
    rows = positions(predictions["problem_id"], [problem.problem_id for problem in problems])
    return unit_labels(units, [problems[row] for row in rows], predictions["fold"].to_pylist())


@dataclass(frozen=True)
class StudyUnits:
    """Those of each split of a study."""

    by_split: Mapping[str, Units]

    def __str__(self) -> str:
        return " or ".join(dict.fromkeys(self.by_split.values()))

    @property
    def columns(self) -> str:
        """`unit` and `second_unit`, which are the same but under `functions`."""

        def column(side: int) -> str:
            each = {split: _SQL[units][side] for split, units in self.by_split.items()}
            if len(set(each.values())) == 1:
                return next(iter(each.values()))
            cases = " ".join(f"WHEN {literal(split)} THEN {sql}" for split, sql in each.items())
            return f"CASE p.split {cases} END"

        return f"{column(0)} AS unit, {column(1)} AS second_unit"

    @property
    def counts(self) -> str:
        """A subquery: how many `units` each dimension and split has."""
        return f"""(
  SELECT dim, split, count(DISTINCT unit) AS units FROM (
    SELECT p.dim, split, {self.columns}
    FROM {{study}}.selector_predictions p JOIN {{study}}.problems q USING (problem_id)
    WHERE selector = 'vbs')
  GROUP BY ALL
)"""


def study_units(section: SelectionSettings) -> StudyUnits:
    return StudyUnits({split: section.units(split) for split in section.splits})
