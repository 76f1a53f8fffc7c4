"""Reading a study's own files, and matching their problems to one another."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from affela_assets.assets.imports.aslib.jobs import rows as scenario
from affela_assets.assets.imports.aslib.jobs.rules import NAME, ScenarioRules
from affela_assets.assets.imports.keys import (
    MatrixFile,
    ProblemsFile,
    SamplesFile,
    TableFile,
    TableFiles,
)
from affela_assets.assets.problems.keys import MAX_DIMENSION
from affela_assets.assets.samples.concept import MAX_POINTS
from affela_assets.assets.samples.jobs import ProblemSample
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.formats import matrices
from affela_assets.formats.matrices import Matrix, MatrixColumns, some
from affela_assets.formats.numbers import is_missing
from affela_assets.formats.samples import OwnSample, SampleColumns, box, samples_in
from affela_assets.formats.sheets import Sheet, read_sheet
from affela_assets.studies.document import Document

Listing = dict[tuple[str, int], Sequence[ProblemSpec]]


@dataclass
class Imported:
    """What the files hold. `performance` is to be minimised, and `notes` say how each was read."""

    specs: dict[str, ProblemSpec] = field(default_factory=dict)
    columns: dict[str, dict[str, str | float]] = field(default_factory=dict)
    samples: dict[str, list[ProblemSample]] = field(default_factory=dict)
    features: dict[str, Matrix] = field(default_factory=dict)
    performance: Matrix | None = None
    scenario: ScenarioRules | None = None
    notes: list[str] = field(default_factory=list)

    def ids_by_source(self) -> dict[str, Collection[str]]:
        found: dict[str, Collection[str]] = {"problems": self.specs, "samples": self.samples}
        found |= {f"features.{name}": m.by_problem for name, m in self.features.items()}
        found["performance"] = self.performance.by_problem if self.performance else ()
        return {f"tables.{source}": ids for source, ids in found.items() if ids}

    @contextmanager
    def opened(
        self, place: str, entry: TableFile, document: Document
    ) -> Iterator[tuple[Sheet, list[str]]]:
        """The entry's table, and a list for notes on how it is read."""
        notes: list[str] = []
        with at(f"tables.{place}: {entry.file}"):
            sheet = read_sheet(document.find(entry.file), entry.sheet)
            yield sheet.without(entry.drop, entry.skip), notes
        for note in notes:
            if note.startswith("warning: "):
                warnings.warn(f"{entry.file}: {note.removeprefix('warning: ')}", stacklevel=1)
            else:
                self.notes.append(f"{entry.file}: {note}")


def read(tables: TableFiles, document: Document) -> Imported:
    own = Imported()
    if tables.aslib:
        if tables.performance or NAME in tables.features:
            raise InputError("tables.aslib gives the performance and the feature set `aslib`")
        with at(f"tables.aslib: {(folder := tables.aslib.folder)}"):
            rules = own.scenario = scenario.read(tables.aslib, document.find(folder))
            own.features[NAME], own.performance = rules.features.matrix, rules.runs.matrix()
            _require_two_algorithms(own.performance)
        own.notes += [f"{folder}: {note}" for note in scenario.notes(rules)]
    if tables.problems:
        with own.opened("problems", tables.problems, document) as (sheet, notes):
            own.specs, taken = _specs(sheet, tables.problems, notes)
            own.columns = _further_columns(sheet, taken, list(own.specs))
    if tables.samples:
        with own.opened("samples", tables.samples, document) as (sheet, notes):
            own.samples = _samples(sheet, tables.samples, notes)
    for name, entry in tables.features.items():
        with own.opened(f"features.{name}", entry, document) as (sheet, notes):
            own.features[name] = _matrix(sheet, "feature", entry.feature, entry)
            notes += own.features[name].notes
    if scores := tables.performance:
        with own.opened("performance", scores, document) as (sheet, notes):
            matrix = _matrix(sheet, "algorithm", scores.algorithm, scores)
            sign, better = (-1, "higher") if scores.maximize else (1, "lower")
            own.performance = _without_gaps(replace(matrix, values=sign * matrix.values))
            notes += *matrix.notes[:-1], f"{matrix.notes[-1]}; {better} is better"
    return own


def _matrix(sheet: Sheet, what: str, names: str | None, entry: MatrixFile) -> Matrix:
    chosen = MatrixColumns(entry.id, entry.repetition, names, entry.value, entry.columns)
    return matrices.matrix_in(sheet, what, chosen)


def _require_two_algorithms(performance: Matrix) -> None:
    if len(performance.names) < 2:
        raise InputError("needs at least two algorithms")


def _without_gaps(performance: Matrix) -> Matrix:
    _require_two_algorithms(performance)
    if len(gaps := np.argwhere(np.isnan(performance.values) | np.isneginf(performance.values))):
        row, column = gaps[0]
        raise InputError(
            f"{len(gaps)} values are missing, such as {performance.names[column]!r} on "
            f"{performance.rows[row][0]!r}; write a failed run as the worst value, such as inf"
        )
    counts = {problem: len(rows) for problem, rows in performance.by_problem.items()}
    most = max(counts.values())
    if short := [problem for problem, count in counts.items() if count < most]:
        raise InputError(f"rows are missing: fewer than {most} seeds for {some(short)}")
    return performance


def _specs(
    sheet: Sheet, entry: ProblemsFile, notes: list[str]
) -> tuple[dict[str, ProblemSpec], list[int]]:
    """The problems, and the columns that gave their properties of the same name."""
    keys, ids = matrices.row_ids(sheet, entry.id)
    matrices.refuse_repeats([(problem,) for problem in ids], sheet.lines)
    specs = {problem: ProblemSpec(problem, 0) for problem in ids}
    roles, taken = [f"{len(ids):,} problems, by {sheet.labels(keys)}"], list[int]()
    for name in ("family", "dim", "function_1", "function_2", "instance", "alpha"):
        chosen = getattr(entry, name)
        column = sheet.choose(chosen) if chosen else sheet.find(name)
        if column is None or ([column] == keys and not chosen):
            continue
        roles.append(f"{name}: {sheet.label(column)}")
        taken += [column] * (sheet.names[column].casefold() == name)
        for problem, value in zip(ids, _property(sheet, column, name), strict=True):
            if value is not None:
                specs[problem] = replace(specs[problem], **{name: value})
    notes += *sheet.notes, "; ".join(roles)
    return specs, taken


def _further_columns(
    sheet: Sheet, taken: Sequence[int], ids: Sequence[str]
) -> dict[str, dict[str, str | float]]:
    """The other columns that have a name of their own: numbers, or else text.

    Among words, `none` is a word like any other.
    """
    found = {}
    for column in sheet.usable:
        if (name := sheet.names[column]) and sheet.names.count(name) == 1 and column not in taken:
            cells: list[Any]
            try:
                cells = [None if np.isnan(v) else v for v in sheet.numbers(column).tolist()]
            except InputError:
                texts = sheet.texts(column)
                cells = [None if is_missing(t) and t.lower() != "none" else t for t in texts]
            found[name] = {i: cell for i, cell in zip(ids, cells, strict=True) if cell is not None}
    return found


def _property(sheet: Sheet, column: int, name: str) -> Iterator[Any]:
    if name == "family":
        yield from sheet.filled(column)
        return
    for line, value in zip(sheet.lines, sheet.numbers(column).tolist(), strict=True):
        if np.isnan(value) or name == "alpha":
            yield None if np.isnan(value) else value
        elif value.is_integer() and 0 <= value < 2**31:
            yield int(value)
        else:
            raise InputError(f"line {line}: {name} must be a whole number, not {value}")


def _samples(sheet: Sheet, entry: SamplesFile, notes: list[str]) -> dict[str, list[ProblemSample]]:
    keys = matrices.row_ids(sheet, entry.id)[0]
    repeat = sheet.choose(entry.repetition) if entry.repetition else sheet.find("repetition")
    ids = [sheet.names[key] or str(key + 1) for key in (*keys, repeat) if key is not None]
    kinds = entry.categories, entry.inequalities, entry.equalities
    chosen = SampleColumns(entry.objective, entry.coordinates, ids, entry.maximize, (), (), *kinds)
    found, said = samples_in(sheet, chosen)
    notes += said
    by_problem: dict[str, list[OwnSample]] = {}
    for sample in sorted(found, key=lambda s: matrices.repeat_order("".join(s.key[len(keys) :]))):
        if len(sample.X) > MAX_POINTS or sample.X.shape[1] > MAX_DIMENSION:
            raise InputError(f"a sample has at most {MAX_POINTS:,} points and {MAX_DIMENSION} axes")
        by_problem.setdefault("/".join(sample.key[: len(keys)]), []).append(sample)
    notes.append(f"{len(found):,} samples of {len(by_problem):,} problems, by {', '.join(ids)}")
    lower, upper = (np.atleast_1d(side).tolist() for side in (entry.lower, entry.upper))
    samples = {}
    for problem, own in by_problem.items():
        with at(f"problem {problem!r}"):
            points = np.vstack([sample.X for sample in own])
            corners = box(points, lower, upper, own[0].variable_kinds)
        samples[problem] = [
            ProblemSample(problem, i, s.X, s.y, *corners, s.constraints, s.variable_kinds)
            for i, s in enumerate(own)
        ]
    return samples


def narrowed(listing: Listing, ids: Collection[str]) -> Listing:
    """The listed problems that are among `ids`."""
    kept = set(ids)
    found = {key: [s for s in specs if s.problem_id in kept] for key, specs in listing.items()}
    return {key: specs for key, specs in found.items() if specs}


def matched(sources: Mapping[str, Collection[str]], drop: bool) -> list[str]:
    """The ids that every source has. Others are refused or, if `drop`, left out with a warning."""
    everywhere = set.intersection(*map(set, sources.values()))
    anywhere = set.union(*map(set, sources.values()))
    lacking: Sequence[str] = [
        f"{source} lacks {some(sorted(absent))}"
        for source, ids in sources.items()
        if (absent := anywhere - set(ids))
    ]
    if lacking:
        report = f"{len(anywhere - everywhere)} problem ids are unmatched: {'; '.join(lacking)}"
        if not (drop and everywhere):
            raise InputError(f"{report}. With `tables.unmatched: drop`, the matched ones are used")
        warnings.warn(f"{report}. They are left out.", stacklevel=1)
    return sorted(everywhere)
