"""What can be predicted: a measure of each algorithm, or a column or property of the problems."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from typing import Literal

import numpy as np

from affela_assets.assets.imports.tables.jobs import OWN_SUITE
from affela_assets.assets.performance.jobs.measures import RELATIVE, MeasureAt, measure_at
from affela_assets.assets.prediction.keys import PredictionKeys, PredictionSettings, TargetKeys
from affela_assets.core import registry
from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats
from affela_assets.engine.fingerprints import digest
from affela_assets.engine.job import Work
from affela_assets.frame.layout import Layout
from affela_assets.frame.scopes import Scope, positions, score_matrix
from affela_assets.problems.properties import BBOB_PROPERTIES, TRAITS, has_trait
from affela_assets.selection.families import parents
from affela_assets.selection.splits import SuiteProblem
from affela_assets.studies.keys import parse, within_limit

MAX_CLASSES = 100
_SCORES = (*RELATIVE, "mean_best")
_LABELS = ("suite", "dim", "function_1", "function_2", "instance", "family")
_OPTIMA = ("f_opt", "f_at_x_opt")
_MADE_OF_BBOB = ("affine", "bbob", "ioh")
# A user's column of whole numbers is a label if it has at most this many values.
_FEW = 10

Value = str | float | None


@dataclass(frozen=True)
class KnownTarget:
    """Known before any work: each problem's number, or its class's position; NaN if it has none."""

    name: str
    classes: tuple[str, ...]
    values: tuple[float, ...]

    algorithms = ()
    asset = "problems"

    def settings(self) -> object:
        return {"name": self.name, "classes": self.classes, "values": self._digest}

    @cached_property
    def _digest(self) -> str:
        return digest(self.values)

    def matrix(self) -> Floats:
        values = np.array(self.values)[:, None]
        if not self.classes:
            return values
        return np.where(np.isnan(values), np.nan, values == np.arange(len(self.classes)))

    def read(self, work: Work, ids: Sequence[str]) -> Floats:
        return self.matrix()


@dataclass(frozen=True)
class StoredTarget:
    """The column `name` of an asset, or a measure; with `algorithms`, one number for each."""

    name: str
    asset: str
    algorithms: tuple[str, ...] = ()
    measured: MeasureAt | None = None

    classes = ()

    def read(self, work: Work, ids: Sequence[str]) -> Floats:
        table, column = work.read(self.asset), self.name
        if not self.algorithms:
            order = positions(table["problem_id"], ids).argsort()
            return np.asarray(table[column].to_numpy()[order, None])
        if self.measured:
            table, column = self.measured.rows(table), "value"
        values = score_matrix(table, column, ids, self.algorithms)
        if (lacking := np.argwhere(~np.isfinite(values))).size:
            problem, algorithm = ids[lacking[0, 0]], self.algorithms[lacking[0, 1]]
            raise InputError(
                f"{len(lacking)} values of {self.name} are missing or infinite, such as that of "
                f"{algorithm!r} on {problem!r}; predict a score such as mean_rank"
            )
        return values


Target = KnownTarget | StoredTarget


def heavier_function(problem: SuiteProblem) -> int | None:
    """A mixture stands for its heavier parent, and for neither at equal weights."""
    made_of = parents(problem)
    tied = len(made_of) == 2 and problem.alpha in (None, 0.5)
    return made_of[0] if made_of and not tied else None


def _function(problem: SuiteProblem) -> str | None:
    if not parents(problem):
        return None if problem.family == problem.problem_id else problem.family
    return None if (number := heavier_function(problem)) is None else f"f{number}"


def _text(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def in_natural_order(label: str) -> list[object]:
    """A key that sorts f2 before f10."""
    parts = re.split(r"(\d{1,18})", label)
    return [[int(part) if i % 2 else part for i, part in enumerate(parts)], label]


@dataclass(frozen=True)
class Targets:
    """The section's targets. A user's own column goes before a built-in target of its name."""

    study: PredictionKeys
    section: PredictionSettings
    layout: Layout

    def measures(self) -> Iterator[str]:
        """Those that the asset `measures` must hold."""
        scored = len(self.layout.algorithms) > 1 and not self.section.budget
        for name in self.section.targets:
            if name in self._measures and not (self._own(name) or (scored and name in RELATIVE)):
                yield name

    def at(self, name: str, scope: Scope, problems: Sequence[SuiteProblem]) -> Target:
        kind, layout = parse(TargetKeys, self.section.targets[name]).kind, self.layout
        if own := self._own(name):
            column = layout.columns[own]
            kind = kind or _kind_of(set(column.values()))
            return _known(name, [column.get(p.problem_id) for p in problems], kind)
        if value_of := self._properties.get(name):
            kind = kind or ("number" if name == "alpha" else "label")
            return _known(name, list(map(value_of, problems)), kind)
        if name not in (stored := dict.fromkeys((*self._measures, *_SCORES, *_OPTIMA))):
            raise unknown("target", name, [*layout.columns, *stored, *self._properties])
        if kind == "label":
            raise InputError("kind: it is a number, and cannot be a label")
        if name in _OPTIMA:
            return StoredTarget(name, "problems")
        algorithms = layout.sorted_portfolio(scope.partitions, budget := self.section.budget)
        if name in self.measures():
            shards = map(layout.shards.__getitem__, scope.partitions)
            measured = measure_at(name, budget, self.study.performance, layout, shards)
            return StoredTarget(name, "measures", algorithms, measured)
        if budget or len(algorithms) < 2:
            raise InputError("needs two or more algorithms, and takes no `budget`")
        return StoredTarget(name, "performance", algorithms)

    def _own(self, name: str) -> str | None:
        found = (c for c in (name, *self.layout.columns) if c.casefold() == name.casefold())
        return next((column for column in found if column in self.layout.columns), None)

    @cached_property
    def _measures(self) -> list[str]:
        return [*self.study.measures, *registry.built_in("measure")]

    @cached_property
    def _properties(self) -> dict[str, Callable[[SuiteProblem], Value]]:
        return {
            "function": _function,
            **{name: partial(self._bbob_property, name) for name in BBOB_PROPERTIES},
            **{name: partial(self._trait, name) for name in TRAITS},
            **{name: attrgetter(name) for name in (*_LABELS, "alpha")},
            "sealed": lambda problem: _yes(problem.problem_id in self.layout.sealed),
        }

    def _kind(self, problem: SuiteProblem) -> str | None:
        source = self.layout.sources.get(str(problem.suite))
        return source.kind if source else problem.suite

    def _bbob_property(self, name: str, problem: SuiteProblem) -> str | None:
        """The functions 1 to 24 of a user's own table are taken for BBOB's."""
        if self._kind(problem) not in (*_MADE_OF_BBOB, OWN_SUITE):
            return None
        return BBOB_PROPERTIES[name].get(heavier_function(problem) or 0)

    def _trait(self, name: str, problem: SuiteProblem) -> str | None:
        applied = self._kind(problem) == "applied"
        return _yes(has_trait(str(problem.family), name)) if applied else None


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def _kind_of(values: set[str | float]) -> Literal["number", "label"]:
    texts = any(isinstance(value, str) for value in values)
    few = not texts and len(values) <= _FEW and all(float(value).is_integer() for value in values)
    return "label" if texts or few else "number"


def _known(name: str, values: Sequence[Value], kind: str) -> KnownTarget:
    given = [value for value in values if value is not None]
    if kind == "number":
        if odd := [v for v in given if isinstance(v, str) or not np.isfinite(v)]:
            raise InputError(f"{odd[0]!r} is not a finite number")
        return KnownTarget(name, (), tuple(np.array(values, float).tolist()))
    classes = sorted(set(map(_text, given)), key=in_natural_order)
    within_limit("classes", len(classes), MAX_CLASSES)
    place = {label: float(position) for position, label in enumerate(classes)}
    codes = (np.nan if value is None else place[_text(value)] for value in values)
    return KnownTarget(name, tuple(classes), tuple(codes))
