"""The `samples` asset: each problem's values on designs that all feature sets share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa

from affela_assets.assets.problems.jobs import PROBLEM_ID
from affela_assets.assets.problems.kinds_table import read_kinds
from affela_assets.core.places import at
from affela_assets.core.records import (
    ConstraintValues,
    Floats,
    SampleBatch,
    VariableKind,
)
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.frame.layout import samples_asset
from affela_assets.frame.shard_job import ShardJob
from affela_assets.problems.kinds import discrete, from_cube, kinds_of, outputs_at, variable_kinds
from affela_assets.problems.sampling import DesignKind, design
from affela_assets.warehouse.tables import BOOLEAN, INTEGER, TEXT, VECTOR, Column, Table, View

REPETITION = Column("repetition", INTEGER, "Which of the problem's samples, from 0.")
SAMPLING = Column("sampling", TEXT, "The combination of `samples.grid`.")
_DESIGN_ID = Column("design_id", TEXT, "A hash of the design's points and box.")
_POINT = Column("point", INTEGER, "The point's row in its design, from 0.")
_X = Column("x", VECTOR, "The point's coordinates.")

SAMPLE_VALUES = Table(
    "sample_values",
    "Each sample's objective values. The view `samples` joins them to their points.",
    (PROBLEM_ID, REPETITION, _DESIGN_ID, Column("y", VECTOR, "The value at each point, in order.")),
    bulky=True,
)
SWEPT_VALUES = replace(SAMPLE_VALUES, columns=(*SAMPLE_VALUES.columns, SAMPLING))
DESIGNS = Table(
    "designs",
    "The points of each design, stored once however many problems share it.",
    (_DESIGN_ID, _POINT, _X),
    distinct=True,
    bulky=True,
)
SAMPLE_CONSTRAINTS = Table(
    "sample_constraints",
    "Each constraint's values in each sample, for the problems that have any.",
    (
        PROBLEM_ID,
        REPETITION,
        _DESIGN_ID,
        Column("is_equality", BOOLEAN, "An equality is met at 0; an inequality at 0 and below."),
        Column("number", INTEGER, "Which of the inequalities, or of the equalities, from 0."),
        Column("value", VECTOR, "Its value at each point, in order."),
    ),
    bulky=True,
    optional=True,
)
SAMPLES = View(
    "samples",
    "One row per evaluated point.",
    "SELECT v.* EXCLUDE (design_id, y), d.point, d.x, v.y[d.point + 1] AS y "
    "FROM {schema}.sample_values v JOIN {schema}.designs d ON v.design_id = d.design_id",
    ("sample_values", "designs"),
    {c.name: c.description for c in (PROBLEM_ID, REPETITION, _POINT, _X)}
    | {"y": "The objective at x."},
)


@dataclass(frozen=True)
class ProblemSample:
    problem_id: str
    repetition: int
    X: Floats
    y: Floats
    lower: Floats
    upper: Floats
    constraints: ConstraintValues | None = None
    variable_kinds: tuple[VariableKind, ...] = ()


@dataclass(frozen=True)
class SharedDesign:
    """The samples at one design; `rows` are their positions in `sample_values`."""

    rows: list[int]
    problem_ids: list[str]
    repetition: int
    X: Floats
    Y: Floats
    lower: Floats
    upper: Floats
    variable_kinds: tuple[VariableKind, ...]
    constraints: list[ConstraintValues | None]

    def batch(self, seed: int) -> SampleBatch:
        constraints = self.constraints if any(self.constraints) else ()
        box = self.lower, self.upper
        return SampleBatch(self.X, self.Y, *box, seed, self.variable_kinds, constraints)


def unit_design(
    kind: DesignKind, points: int, dim: int, seed: int, repetition: int, *owner: str
) -> Floats:
    """A study's design in the unit cube. One that is not shared has its problem as `owner`."""
    return design(kind, points, dim, derive_seed(seed, "design", dim, repetition, *owner))


def _vectors(rows: Sequence[Floats]) -> pa.Array:
    offsets = np.cumsum([0, *map(len, rows)])
    return pa.ListArray.from_arrays(offsets, np.concatenate(rows))


def _matrix(column: pa.ChunkedArray) -> Floats:
    return np.array(column.combine_chunks().flatten()).reshape(len(column), -1)


def sample_rows(samples: Sequence[ProblemSample]) -> Tables:
    designs, ids = {}, []
    for s in samples:
        ids.append(sha256(s.X.tobytes() + s.lower.tobytes() + s.upper.tobytes()).hexdigest()[:16])
        designs[ids[-1]] = s.X
    values = {
        "problem_id": [s.problem_id for s in samples],
        "repetition": [s.repetition for s in samples],
        "design_id": ids,
        "y": _vectors([s.y for s in samples]),
    }
    points = {
        "design_id": [name for name, X in designs.items() for _ in X],
        "point": np.concatenate([np.arange(len(X)) for X in designs.values()]),
        "x": _vectors([x for X in designs.values() for x in X]),
    }
    tables = {"sample_values": SAMPLE_VALUES.conform(values), "designs": DESIGNS.conform(points)}
    constraints = [
        row for s, name in zip(samples, ids, strict=True) for row in _constraint_rows(s, name)
    ]
    if constraints:
        tables[SAMPLE_CONSTRAINTS.name] = SAMPLE_CONSTRAINTS.from_rows(constraints)
    return tables


def _constraint_rows(sample: ProblemSample, design_id: str) -> Iterator[dict[str, object]]:
    if not (given := sample.constraints):
        return
    key = {"problem_id": sample.problem_id, "repetition": sample.repetition, "design_id": design_id}
    for is_equality, columns in ((False, given.inequalities), (True, given.equalities)):
        for number, value in enumerate(columns.T.tolist()):
            yield key | {"is_equality": is_equality, "number": number, "value": value}


def _stored_constraints(work: Work, kinds: Mapping[str, Any]) -> dict[Any, ConstraintValues]:
    """By problem and repetition."""
    rows: dict[tuple[str, int], list[dict[str, Any]]] = {}
    for row in work.rows(SAMPLE_CONSTRAINTS.name):
        rows.setdefault((row["problem_id"], row["repetition"]), []).append(row)
    found = {}
    for key, own in rows.items():
        values = np.array([row["value"] for row in own], float).T
        equal = np.array([row["is_equality"] for row in own])
        tolerance = kinds[key[0]]["equality_tolerance"]
        found[key] = ConstraintValues(values[:, ~equal], values[:, equal], tolerance)
    return found


def _by_design(work: Work, values: pa.Table, designs: pa.Table) -> Iterator[SharedDesign]:
    """The rows of `sample_values`, gathered by design, repetition and kinds of variable."""
    problems, kinds = work.read("problems"), read_kinds(work)
    constraints = _stored_constraints(work, kinds)
    boxes = {
        row["problem_id"]: (np.array(row["lower"]), np.array(row["upper"]))
        for row in problems.select(["problem_id", "lower", "upper"]).to_pylist()
    }
    points: dict[str, dict[int, int]] = {}
    for row, (name, point) in enumerate(_pairs(designs, "design_id", "point")):
        points.setdefault(name, {})[point] = row
    groups: dict[tuple[str, int, tuple[VariableKind, ...]], list[int]] = {}
    variables = (
        kinds.get(i, {}).get("variable_kinds", ()) for i in values["problem_id"].to_pylist()
    )
    for row, group in enumerate(_pairs(values, "design_id", "repetition")):
        groups.setdefault((*group, tuple(next(variables))), []).append(row)
    for (name, repetition, own), rows in groups.items():
        ids = values["problem_id"].take(rows).to_pylist()
        X = _matrix(designs["x"].take(list(points[name].values())))
        Y, theirs = _matrix(values["y"].take(rows)), [constraints.get((i, repetition)) for i in ids]
        yield SharedDesign(rows, ids, repetition, X, Y, *boxes[ids[0]], own, theirs)


def _pairs(table: pa.Table, text: str, number: str) -> Iterator[tuple[str, int]]:
    return zip(table[text].to_pylist(), table[number].to_pylist(), strict=True)


def read_shared_designs(work: Work) -> Iterator[SharedDesign]:
    """The samples among the inputs of a job that reads `problems` and `samples`."""
    return _by_design(work, work.read("sample_values"), work.read("designs"))


def _designs(work: Work, tables: Tables) -> Iterator[SharedDesign]:
    return _by_design(work, tables["sample_values"], tables["designs"])


def points_in_bounds(work: Work, tables: Tables) -> Verdict:
    outside = sum(
        int((~((d.lower <= d.X) & (d.upper >= d.X))).any(axis=1).sum())
        for d in _designs(work, tables)
    )
    return Verdict(outside == 0, f"{outside} points outside their box")


def points_stratified(work: Work, tables: Tables) -> Verdict:
    for shared in _designs(work, tables):
        n = len(shared.X)
        ordered = np.sort((shared.X - shared.lower) / (shared.upper - shared.lower), axis=0) * n
        ordered = ordered[:, ~discrete(shared.variable_kinds)] if shared.variable_kinds else ordered
        # The slack is for rounding in the scaling to the box and back.
        if (np.abs(ordered - np.arange(n)[:, None] - 0.5) > 0.5 + 1e-6).any():
            return Verdict(False, f"{shared.problem_ids[0]}: a stratum holds no point")
    return Verdict(True, "one point in each stratum of each real coordinate")


def sample_checks(kind: DesignKind | None) -> tuple[Check, ...]:
    bounds = Check("points_in_bounds", "Every point lies in its problem's box.", points_in_bounds)
    latin = Check("points_stratified", "Each design is a Latin hypercube.", points_stratified)
    return (bounds, latin) if kind == "lhs" else (bounds,)


@dataclass(frozen=True)
class SamplesJob(ShardJob):
    """`sampling` names a combination of the grid, which has an asset of its own."""

    design: DesignKind
    points: int
    repetitions: int
    seed: int
    libraries: Mapping[str, str | None] | None
    own_designs: bool | None = None
    sampling: str | None = None

    version = 1

    @property
    def asset(self) -> str:
        return samples_asset(self.sampling)

    def description(self) -> str:
        return "Each problem's values on seeded designs, shared by all feature sets."

    def tables(self) -> list[Table]:
        return [SWEPT_VALUES if self.sampling else SAMPLE_VALUES, DESIGNS, SAMPLE_CONSTRAINTS]

    def numbers(self) -> int:
        problems = len(self.shard.specs)
        coordinates = self.shard.dim * (problems if self.own_designs else 1)
        return (problems + coordinates) * self.repetitions * self.points

    def _designs(self, *owner: str) -> list[Floats]:
        shape = self.design, self.points, self.shard.dim
        return [unit_design(*shape, self.seed, i, *owner) for i in range(self.repetitions)]

    def compute(self, work: Work) -> Output:
        samples = list(self._samples())
        tables = dict(sample_rows(samples))
        if self.sampling:
            names = pa.repeat(self.sampling, len(samples))
            tables["sample_values"] = tables["sample_values"].append_column(SAMPLING.name, names)
        return tables

    def _samples(self) -> Iterator[ProblemSample]:
        """Problems with the same box and variables share their arrays of points."""
        shard, units = self.shard, self._designs()
        scaled: dict[object, list[Floats]] = {}
        for spec in shard.specs:
            if self.own_designs:
                units, scaled = self._designs(shard.original_id(spec)), {}
            problem = shard.build(spec, any_kind=True)
            lower, upper = np.asarray(problem.lower, float), np.asarray(problem.upper, float)
            if (space := (lower.tobytes(), upper.tobytes(), variable_kinds(problem))) not in scaled:
                scaled[space] = [from_cube(problem, unit) for unit in units]
            is_noisy = "noise" in kinds_of(problem)
            for repetition, X in enumerate(scaled[space]):
                draw = self.seed, spec.problem_id, repetition
                rng = np.random.default_rng(derive_seed(*draw)) if is_noisy else None
                with at(shard.place(spec)):
                    y, constraints, _ = outputs_at(problem, X, rng)
                yield ProblemSample(spec.problem_id, repetition, X, y, lower, upper, constraints)

    def checks(self) -> Sequence[Check]:
        return sample_checks(self.design)
