"""`affela features` and `affela recommend`: what can be said of a user's own sample."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, astuple, dataclass
from functools import cache, partial
from math import isfinite
from pathlib import Path
from typing import Any

from affela_assets.cli.output import notes, print_csv, print_table
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import Floats, SampleBatch
from affela_assets.features.api import ela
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
            boxes = [box(sample.X, self.lower, self.upper) for sample in samples]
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
        bounds = (lower if file.lower else None, upper if file.upper else None)
        values = ela(sample.X, sample.y, dialect, None, *bounds, scaling=scaling)
        for feature_set in learned_sets(len(lower)) if learned else ():
            batch = feature_set.compute(SampleBatch(sample.X, sample.y[None], lower, upper))
            values.update(zip(feature_set.names(), batch.values[0].tolist(), strict=True))
            values.reasons.update({name: why for (_, name), why in batch.reasons.items()})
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


def recommend(file: SampleFile, study: str | None, feature_sets: Sequence[str], form: str) -> None:
    from affela_assets.advice import knowledge
    from affela_assets.advice.recommend import recommend
    from affela_assets.assets.study import open_results

    if feature_sets and not study:
        raise InputError("--feature-set chooses among a study's sets; give --study too")
    source: Callable[[int], knowledge.Knowledge] = knowledge.load
    with ExitStack() as stack:
        if study:
            stack.enter_context((pipeline := open_results(study)).active())
            source = partial(knowledge.from_study, pipeline, feature_sets=feature_sets)
        known = cache(source)
        found = file.each(lambda s, *bounds: recommend(known(s.X.shape[1]), s.X, s.y, *bounds))
    for key, advice in found.items():
        for warning in advice.warnings:
            notes.print(f"warning: {key + ': ' if key else ''}{warning}")
    if form == "json":
        plain = {key: asdict(advice) for key, advice in found.items()}
        print(json.dumps(plain.get("", plain), indent=2))
        return
    for key, advice in found.items():
        if key:
            print(f"\n{key}")
        rows = (
            [c.algorithm, round(c.expected_loss, 3), round(c.baseline_loss, 3)]
            for c in advice.ranking
        )
        print_table(["algorithm", "expected loss", "baseline loss"], rows)
        print(
            "\nLoss is normalised precision: 0 for a problem's best algorithm, 1 for its worst.\n"
            f"The advice holds at dimension {advice.dim} and {advice.budget} "
            f"(study {advice.study}).\n"
            f"Distance from the known problems: {advice.distance:.2f}, where 1 is typical of a "
            f"familiar one; shrunk {advice.shrinkage:.0%} toward the baseline.\n"
        )
        print_table(["similar problem", "its best algorithm"], map(astuple, advice.similar))
