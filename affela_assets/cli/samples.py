"""`affela features`, and reading the file of a user's own sample."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Any

from affela_assets.cli.output import notes, print_csv, print_table
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import Floats, SampleBatch
from affela_assets.features.api import ela
from affela_assets.features.categories import encoded_batches
from affela_assets.features.constraints import Constraints
from affela_assets.features.inputs import points
from affela_assets.formats.samples import OwnSample, SampleColumns, box, samples_in
from affela_assets.formats.sheets import read_sheet


@dataclass(frozen=True)
class SampleFile:
    path: Path
    sheet: str | None
    columns: SampleColumns
    lower: Sequence[float]
    upper: Sequence[float]

    def each(self, work: Callable[[OwnSample, Floats, Floats], Any]) -> dict[str, Any]:
        """`work(sample, lower, upper)` by the sample's id, which is "" if the file has no ids."""
        with at(str(self.path)):
            samples, remarks = samples_in(read_sheet(self.path, self.sheet), self.columns)
            for remark in remarks:
                notes.print(remark)
            for sample in samples:
                points(sample.X)
            boxes = [
                box(sample.X, self.lower, self.upper, sample.variable_kinds) for sample in samples
            ]
            return {"/".join(s.key): work(s, *b) for s, b in zip(samples, boxes, strict=True)}


def _learned_sets(dim: int) -> list[Any]:
    from affela_assets.encoders.feature_sets import DeepElaFeatures, TransOptFeatures

    covering = []
    for feature_set in (DeepElaFeatures(), TransOptFeatures()):
        try:
            feature_set.check_dimension(dim)
            covering.append(feature_set)
        except InputError as error:
            notes.print(f"no {feature_set.architecture} features: {error}")
    return covering


def features(file: SampleFile, dialect: Any, scaling: Any, learned: bool, form: str) -> None:
    learned_sets = cache(_learned_sets)
    reasons: dict[str, set[str]] = {}

    def describe(sample: OwnSample, lower: Floats, upper: Floats) -> dict[str, float | None]:
        kinds, given = sample.variable_kinds, [sample.constraints]
        [batch] = encoded_batches(
            SampleBatch(sample.X, sample.y[None], lower, upper, 0, kinds, given)
        )
        bounds = (lower if file.lower else None, upper if file.upper else None)
        values = ela(batch.X, sample.y, dialect, None, *bounds, scaling=scaling)
        more = learned_sets(len(lower)) if learned else []
        for feature_set in [Constraints()] * bool(sample.constraints) + more:
            values.add(feature_set.compute(batch), feature_set.names())
        for name, why in values.reasons.items():
            reasons.setdefault(why, set()).add(name)
        return {name: value if isfinite(value) else None for name, value in values.items()}

    found = file.each(describe)
    for why, names in reasons.items():
        notes.print(f"{len(names)} features are undefined, such as {min(names)}: {why}")
    columns = list(next(iter(found.values())))
    if form == "json":
        print(json.dumps(found.get("", found), indent=2))
    elif form == "csv" and "" in found:
        print_csv(columns, [found[""].values()])
    elif form == "csv":
        print_csv(["id", *columns], ([key, *values.values()] for key, values in found.items()))
    else:
        rows = ([name, *(values[name] for values in found.values())] for name in columns)
        print_table(["feature", *(key or "value" for key in found)], rows)
