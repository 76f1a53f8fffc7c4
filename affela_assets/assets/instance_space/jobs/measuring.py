"""The features of problems that the study does not list, measured as those of its own are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from affela_assets.assets.features.jobs.features import probe_seed
from affela_assets.assets.samples.jobs import unit_design
from affela_assets.core.places import at
from affela_assets.core.records import Floats, SampleBatch
from affela_assets.core.seeds import derive_seed
from affela_assets.core.sizes import size_at
from affela_assets.frame.layout import GridSampling
from affela_assets.studies.components import Component
from affela_assets.studies.contracts import describe, probed


@dataclass(frozen=True)
class Measuring:
    """The `columns` of one feature set, on MA-BBOB problems, which all have one box."""

    feature_set: Component
    columns: tuple[str, ...]
    probes: bool
    sampling: GridSampling

    def means(self, problems: Sequence[Any], seed: int) -> Floats:
        """Each problem's row, as a study with this `seed` would have it."""
        names, repetitions = list(self.feature_set.instance.names()), self.sampling.repetitions
        values = np.empty((repetitions, len(problems), len(names)))
        together: dict[tuple[object, ...], list[int]] = {}
        for row, problem in enumerate(problems):
            shared = self.sampling.shared and not self.probes
            together.setdefault((problem.dim, shared or row), []).append(row)
        with at(f"feature set {self.feature_set.name!r} on new problems"):
            for repetition in range(repetitions):
                for rows in together.values():
                    alike = [problems[row] for row in rows]
                    values[repetition, rows] = self._once(alike, seed, repetition)
        values = values[:, :, [names.index(column) for column in self.columns]]
        finite = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return np.asarray(values.sum(axis=0, where=finite) / finite.sum(axis=0))

    def _once(self, problems: Sequence[Any], seed: int, repetition: int) -> Floats:
        feature_set, sampling, first = self.feature_set.instance, self.sampling, problems[0]
        if self.probes:
            return probed(feature_set, first, probe_seed(seed, first.name, repetition)).values
        owner = () if sampling.shared else (first.name,)
        points = size_at(sampling.points, first.dim)
        unit = unit_design(sampling.design, points, first.dim, seed, repetition, *owner)
        X = first.lower + unit * (first.upper - first.lower)
        Y = np.array([problem(X) for problem in problems])
        batch = SampleBatch(X, Y, first.lower, first.upper, derive_seed(seed, repetition))
        return describe(feature_set, batch).values
