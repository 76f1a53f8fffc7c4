"""Reading a study's own files, and matching their problems to one another."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from affela_assets.assets.own_tables.keys import SamplesFile, TableFile, TableFiles
from affela_assets.assets.samples import MAX_POINTS, ProblemSample
from affela_assets.assets.suites import MAX_DIMENSION
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.formats import matrices
from affela_assets.formats.aslib import read_scenario
from affela_assets.formats.matrices import Matrix, some
from affela_assets.formats.samples import OwnSample, SampleColumns, box, samples_in
from affela_assets.formats.sheets import Sheet, read_sheet
from affela_assets.studies.document import Document


@dataclass
class Imported:
    """What the files hold. `performance` is to be minimised."""

    specs: dict[str, ProblemSpec] = field(default_factory=dict)
    samples: dict[str, list[ProblemSample]] = field(default_factory=dict)
    features: dict[str, Matrix] = field(default_factory=dict)
    performance: Matrix | None = None

    def ids_by_source(self) -> dict[str, Collection[str]]:
        found: dict[str, Collection[str]] = {"problems": self.specs, "samples": self.samples}
        found |= {f"features.{name}": m.by_problem() for name, m in self.features.items()}
        found["performance"] = self.performance.by_problem() if self.performance else ()
        return {f"tables.{source}": ids for source, ids in found.items() if ids}


@contextmanager
def _opened(place: str, entry: TableFile, document: Document) -> Iterator[Sheet]:
    with at(f"tables.{place}: {entry.file}"):
        yield read_sheet(document.find(entry.file), entry.sheet)


def read(tables: TableFiles, document: Document) -> Imported:
    own = Imported()
    if tables.aslib:
        if tables.performance or "aslib" in tables.features:
            raise InputError("tables.aslib gives the performance and the feature set `aslib`")
        with at(f"tables.aslib: {tables.aslib}"):
            scenario = read_scenario(document.find(tables.aslib))
            own.features["aslib"], own.performance = scenario.features, _whole(scenario.performance)
    if tables.problems:
        with _opened("problems", tables.problems, document) as sheet:
            own.specs = _specs(sheet)
    if tables.samples:
        with _opened("samples", tables.samples, document) as sheet:
            own.samples = _samples(sheet, tables.samples)
    for name, entry in tables.features.items():
        with _opened(f"features.{name}", entry, document) as sheet:
            own.features[name] = matrices.matrix_in(sheet, "feature", entry.value)
    if tables.performance:
        with _opened("performance", tables.performance, document) as sheet:
            matrix = matrices.matrix_in(sheet, "algorithm", tables.performance.value)
            sign = -1 if tables.performance.maximize else 1
            own.performance = _whole(replace(matrix, values=sign * matrix.values))
    return own


def _whole(performance: Matrix) -> Matrix:
    if len(performance.names) < 2:
        raise InputError("needs at least two algorithms")
    if len(gaps := np.argwhere(np.isnan(performance.values) | np.isneginf(performance.values))):
        row, column = gaps[0]
        raise InputError(
            f"{len(gaps)} values are missing, such as {performance.names[column]!r} on "
            f"{performance.rows[row][0]!r}; write a failed run as the worst value, such as inf"
        )
    counts = {problem: len(rows) for problem, rows in performance.by_problem().items()}
    most = max(counts.values())
    if short := [problem for problem, count in counts.items() if count < most]:
        raise InputError(f"rows are missing: fewer than {most} seeds for {some(short)}")
    return performance


def _specs(sheet: Sheet) -> dict[str, ProblemSpec]:
    ids = matrices.filled(sheet, key := matrices.id_column(sheet))
    matrices.refuse_repeats([(problem,) for problem in ids], sheet.lines)
    specs = {problem: ProblemSpec(problem, 0) for problem in ids}
    if (column := sheet.find("family")) is not None and column != key:
        for problem, family in zip(ids, matrices.filled(sheet, column), strict=True):
            specs[problem] = replace(specs[problem], family=family)
    for name in ("dim", "function_1", "function_2", "instance", "alpha"):
        if (column := sheet.find(name)) is None or column == key:
            continue
        for problem, line, value in zip(ids, sheet.lines, sheet.numbers(column), strict=True):
            if np.isnan(value):
                continue
            if name != "alpha" and not (value.is_integer() and 0 <= value < 2**31):
                raise InputError(f"line {line}: {name} must be a whole number, not {value}")
            given: dict[str, Any] = {name: float(value) if name == "alpha" else int(value)}
            specs[problem] = replace(specs[problem], **given)
    return specs


def _samples(sheet: Sheet, entry: SamplesFile) -> dict[str, list[ProblemSample]]:
    keys = [matrices.id_column(sheet), sheet.find("repetition")]
    ids = [sheet.names[key] or str(key + 1) for key in keys if key is not None]
    found, notes = samples_in(
        sheet, SampleColumns(entry.objective, entry.coordinates, ids, entry.maximize)
    )
    for note in notes:
        if note.startswith("warning: "):
            warnings.warn(f"{entry.file}: {note.removeprefix('warning: ')}", stacklevel=1)
    by_problem: dict[str, list[OwnSample]] = {}
    for sample in sorted(found, key=lambda sample: matrices.repeat_order("".join(sample.key[1:]))):
        if len(sample.X) > MAX_POINTS or sample.X.shape[1] > MAX_DIMENSION:
            raise InputError(f"a sample has at most {MAX_POINTS:,} points and {MAX_DIMENSION} axes")
        by_problem.setdefault(sample.key[0], []).append(sample)
    samples = {}
    for problem, own in by_problem.items():
        with at(f"problem {problem!r}"):
            bounds = (np.atleast_1d(side).tolist() for side in (entry.lower, entry.upper))
            corners = box(np.vstack([sample.X for sample in own]), *bounds)
        samples[problem] = [
            ProblemSample(problem, i, s.X, s.y, *corners) for i, s in enumerate(own)
        ]
    return samples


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
