"""`affela recommend`."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, astuple
from functools import cache
from pathlib import Path

from affela_assets.advice import knowledge, selector_files
from affela_assets.advice.recommend import Recommendation, checked_budget
from affela_assets.advice.recommend import recommend as rank
from affela_assets.advice.study_advice import study_knowledge
from affela_assets.assembly.study import open_results
from affela_assets.cli.output import notes, print_table
from affela_assets.cli.samples import SampleFile
from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats.samples import OwnSample

_LOSSES = {
    "normalized_precision": (
        "normalised precision: 0 for a problem's best algorithm, 1 for its worst"
    ),
    "mean_rank": "the mean rank among the algorithms, where 1 is best",
    "scaled_log_precision": (
        "0 for a run that reaches the best known value, and 1 for one that ends where random "
        "sampling would"
    ),
}


def recommend(
    file: SampleFile,
    study: str | None,
    feature_sets: Sequence[str],
    form: str,
    selector: str | None,
    budget: int | str | None,
    exported: Path | None,
    trust: bool,
) -> None:
    budget = checked_budget(budget)
    if exported and study:
        raise InputError("give --exported or --study, not both")
    if feature_sets and not study:
        raise InputError("--feature-set chooses among a study's sets; give --study too")
    if selector and not study:
        raise InputError("--selector chooses among a study's selectors; give --study too")
    pipeline = open_results(study) if study else None

    @cache
    def known(dim: int) -> knowledge.Knowledge:
        if pipeline:
            return study_knowledge(pipeline, dim, selector, feature_sets, budget)
        return selector_files.load(dim, budget, exported or selector_files.BUNDLED, trust)

    def advise(sample: OwnSample, lower: Floats, upper: Floats) -> Recommendation:
        sample.require_box()
        return rank(known(sample.X.shape[1]), sample.X, sample.y, lower, upper, budget)

    with pipeline.active() if pipeline else nullcontext():
        found = file.each(advise)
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
        _show(advice)


def _show(advice: Recommendation) -> None:
    rows = (
        [c.algorithm, round(c.expected_loss, 3), round(c.baseline_loss, 3)] for c in advice.ranking
    )
    print_table(["algorithm", "expected loss", "baseline loss"], rows)
    loss = _LOSSES.get(advice.loss, f"that of the measure {advice.loss}; lower is better")
    shrunk = f"; shrunk {advice.shrinkage:.0%} toward the baseline" * (advice.shrinkage > 0)
    print(
        f"\nLoss is {loss}.\n"
        f"The advice is for dimension {advice.dim} and {advice.budget} "
        f"(study {advice.study}, selector {advice.selector}).\n"
        f"Distance from the known problems: {advice.distance:.2f}, where 1 is typical of a "
        f"familiar one{shrunk}."
    )
    print("", *advice.evidence, sep="\n")
    if not any(evidence.sealed for evidence in advice.evidence):
        print("It has not been tested on sealed problems.")
    print()
    print_table(["similar problem", "its best algorithm"], map(astuple, advice.similar))
