"""`affela recommend`."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, astuple
from functools import cache, partial

from affela_assets.advice import knowledge
from affela_assets.advice.recommend import Recommendation
from affela_assets.advice.recommend import recommend as rank
from affela_assets.advice.study_advice import study_knowledge
from affela_assets.assets.study import open_results
from affela_assets.cli.output import notes, print_table
from affela_assets.cli.samples import SampleFile
from affela_assets.core.errors import InputError

_LOSSES = {
    "normalized_precision": (
        "normalised precision: 0 for a problem's best algorithm, 1 for its worst"
    ),
    "mean_rank": "the mean rank among the algorithms, where 1 is best",
}


def recommend(
    file: SampleFile,
    study: str | None,
    feature_sets: Sequence[str],
    form: str,
    selector: str | None = None,
) -> None:
    if feature_sets and not study:
        raise InputError("--feature-set chooses among a study's sets; give --study too")
    if selector and not study:
        raise InputError("--selector chooses among a study's selectors; give --study too")
    source: Callable[[int], knowledge.Knowledge] = knowledge.load
    with ExitStack() as stack:
        if study:
            stack.enter_context((pipeline := open_results(study)).active())
            source = partial(
                study_knowledge, pipeline, selector=selector, feature_sets=feature_sets
            )
        known = cache(source)
        found = file.each(lambda s, *bounds: rank(known(s.X.shape[1]), s.X, s.y, *bounds))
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
    print(
        f"\nLoss is {loss}.\n"
        f"The advice holds at dimension {advice.dim} and {advice.budget} "
        f"(study {advice.study}, selector {advice.selector}).\n"
        f"Distance from the known problems: {advice.distance:.2f}, where 1 is typical of a "
        f"familiar one; shrunk {advice.shrinkage:.0%} toward the baseline."
    )
    print(*advice.evidence, "", sep="\n")
    print_table(["similar problem", "its best algorithm"], map(astuple, advice.similar))
