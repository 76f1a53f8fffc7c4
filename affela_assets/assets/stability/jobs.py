"""The `feature_stability` and `feature_invariance` assets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from affela_assets.assets.transformations.jobs import TRANSFORMATION, TRANSFORMED
from affela_assets.comparison.stability import Percentiles
from affela_assets.core.records import Floats, Ints
from affela_assets.engine.job import Check, Job, Output, Tables, Verdict, Work
from affela_assets.frame.feature_views import FeatureView, read_samples
from affela_assets.frame.scopes import DIM, Scope, partition_name, positions, read_problems
from affela_assets.selection.families import family
from affela_assets.selection.intervals import differ_from_zero, ratio_intervals
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table, labelled

INVARIANT, BELOW, OPEN, ABOVE = "invariant", "below noise", "not shown", "above noise"

_WHICH = (
    DIM,
    Column("feature_set", TEXT, "The study's name for the features."),
    Column("sampling", TEXT, "Its combination of `samples.grid`, if it has one.", True),
    Column("feature", TEXT, "One of its columns; NULL for all of them together.", True),
)
_PROBLEMS = Column("problems", INTEGER, "How many problems it is measured on.")


def _estimate(name: str, description: str, prefix: str = "") -> tuple[Column, ...]:
    return (
        Column(name, DOUBLE, description, True),
        Column(f"{prefix}low", DOUBLE, "Lower end of its 95% t interval over families.", True),
        Column(f"{prefix}high", DOUBLE, "Upper end of that interval.", True),
    )


STABILITY = Table(
    "feature_stability",
    "How well repeated samples of a problem agree on each feature's percentile.",
    (
        *_WHICH,
        *_estimate("stability", "1 − (noise / spread)²: 0 is all noise. NULL if it is constant."),
        Column("noise", DOUBLE, "The percentile's standard deviation within a problem.", True),
        Column("spread", DOUBLE, "Its standard deviation over all problems and samples.", True),
        _PROBLEMS,
    ),
)
INVARIANCE = Table(
    "feature_invariance",
    "How far each transformation moves each feature's percentile, on the same design.",
    (
        *_WHICH,
        TRANSFORMATION,
        Column("changed", DOUBLE, "The share of samples whose value is not the same.", True),
        *_estimate("against_noise", "1 is as far as a new sample moves it.", "noise_"),
        *_estimate("against_spread", "1 is as far as another problem moves it.", "spread_"),
        Column(
            "verdict",
            TEXT,
            "`invariant`; else `below noise`, `above noise` or `not shown`, after Holm's "
            "correction over the set. NULL for a feature without values.",
            True,
        ),
        _PROBLEMS,
    ),
)


def _columns(view: FeatureView, work: Work, ids: Sequence[str]) -> Iterator[Floats]:
    """Each feature's values `[problem, repetition]`."""
    for part in view.parts:
        rows, values = read_samples(work, part, ids)
        repetitions = np.arange(len(rows)) - np.searchsorted(rows, rows)
        for column in values.T:
            spread_out = np.full((len(ids), repetitions.max() + 1), np.nan)
            spread_out[rows, repetitions] = np.where(np.isfinite(column), column, np.nan)
            yield spread_out


def _and_together(*distances: Any) -> Floats:
    """`[kind, feature, problem]`, NaN where any kind is. A last feature is the mean of them all."""
    found = np.array(distances)
    found[:, np.isnan(found).any(axis=0)] = np.nan
    return np.concatenate([found, _means(found)[:, None]], axis=1)


def _ratios(numerators: Floats, denominators: Floats, families: Ints) -> Floats:
    """The value, both ends and the number of families, each by feature."""
    found = np.full((4, len(numerators)), np.nan)
    for feature, (above, below) in enumerate(zip(numerators, denominators, strict=True)):
        if (known := np.isfinite(above)).any():
            found[:, feature] = np.ravel(
                ratio_intervals(above[known], below[known], families[known])
            )
    return found


def _means(values: Floats) -> Floats:
    count = np.isfinite(values).sum(axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(count > 0, count, np.nan))


@dataclass(frozen=True)
class StabilityJob(Job):
    """`scope` has the original problems."""

    scope: Scope
    view: FeatureView

    version = 1

    @property
    def key(self) -> Key:
        return Key(STABILITY.name, partition_name(self.scope.dim, self.view.name))

    def inputs(self) -> list[Key]:
        return self.scope.keys("problems", *self.view.assets)

    def tables(self) -> list[Table]:
        return [STABILITY]

    def _originals(self, work: Work) -> tuple[list[str], Ints, Iterator[Floats]]:
        problems = read_problems(own := self.scope.within(work))
        ids = [problem.problem_id for problem in problems]
        families = np.unique(list(map(family, problems)), return_inverse=True)[1]
        return ids, families, _columns(self.view, own, ids)

    def _labels(self, **more: str) -> dict[str, Any]:
        samplings = {part.sampling.name for part in self.view.parts if part.sampling}
        sampling = samplings.pop() if len(samplings) == 1 else None
        same = {"dim": self.scope.dim, "feature_set": self.view.name, "sampling": sampling, **more}
        return labelled(same, feature=[*self.view.labels, None])

    def compute(self, work: Work) -> Output:
        _, families, columns = self._originals(work)
        found = (Percentiles(values).distances(values) for values in columns)
        noise, spread = _and_together(*zip(*found, strict=True))
        share, least, most, _ = _ratios(noise, spread, families)
        measured = {
            "stability": 1 - share,
            "low": 1 - most,
            "high": 1 - least.clip(0),
            "noise": np.sqrt(_means(noise)),
            "spread": np.sqrt(_means(spread)),
            "problems": np.isfinite(noise).sum(axis=1),
        }
        return {STABILITY.name: self._labels() | measured}

    def checks(self) -> list[Check]:
        repeated = "Some problems have two samples with features."
        return [Check("samples_repeated", repeated, samples_repeated, blocking=False)]


def samples_repeated(work: Work, tables: Tables) -> Verdict:
    count = tables[STABILITY.name]["problems"][-1].as_py()
    return Verdict(count > 1, f"noise is measured on {count} problems")


@dataclass(frozen=True)
class InvarianceJob(StabilityJob):
    """`copies` has what the `transformation` makes of some or all of the scope's problems."""

    transformation: str
    copies: Scope

    @property
    def key(self) -> Key:
        name = partition_name(self.scope.dim, self.view.name, self.transformation)
        return Key(INVARIANCE.name, name)

    def inputs(self) -> list[Key]:
        return [*super().inputs(), *self.copies.keys(TRANSFORMED.name, *self.view.assets)]

    def tables(self) -> list[Table]:
        return [INVARIANCE]

    def compute(self, work: Work) -> Output:
        ids, families, columns = self._originals(work)
        pairs = work.read(TRANSFORMED.name).sort_by("original_id")
        rows, found = positions(pairs["original_id"], ids), []
        copies = _columns(self.view, self.copies.within(work), pairs["problem_id"].to_pylist())
        for before, after in zip(columns, copies, strict=True):
            scale = Percentiles(before)
            noise, spread = scale.distances(before)
            found.append((*scale.changes(before[rows], after), noise[rows], spread[rows]))
        distances, shares, *others = zip(*found, strict=True)
        change, noise, spread = _and_together(distances, *others)
        changed, families = _means(np.array(shares)), families[rows]
        changed = np.append(changed, _means(changed[None]))
        measured: dict[str, Any] = {
            "changed": changed,
            "verdict": _verdicts(changed, _ratios(change - noise, np.ones_like(noise), families)),
            "problems": np.isfinite(change).sum(axis=1),
        }
        for name, other in (("noise", noise), ("spread", spread)):
            estimate = np.sqrt(_ratios(change, other, families)[:3].clip(0))
            names = f"against_{name}", f"{name}_low", f"{name}_high"
            measured |= dict(zip(names, estimate, strict=True))
        return {INVARIANCE.name: self._labels(transformation=self.transformation) | measured}

    def checks(self) -> list[Check]:
        defined = "The features are defined on the transformed problems."
        return [Check("copies_described", defined, copies_described, blocking=False)]


def _verdicts(changed: Floats, excess: Floats) -> list[str | None]:
    """`excess` has the intervals of the change less the noise."""
    value, low, high, families = excess
    shown, tested = np.zeros(len(changed), bool), np.flatnonzero(changed > 0)
    shown[tested] = differ_from_zero(low[tested], high[tested], families[tested])
    found = np.select([changed == 0, ~shown, value > 0], [INVARIANT, OPEN, ABOVE], BELOW)
    return [None if np.isnan(c) else str(one) for c, one in zip(changed, found, strict=True)]


def copies_described(work: Work, tables: Tables) -> Verdict:
    count = tables[INVARIANCE.name]["problems"][-1].as_py()
    copies = len(work.read(TRANSFORMED.name))
    return Verdict(count == copies, f"{count} of {copies} problems can be compared")
