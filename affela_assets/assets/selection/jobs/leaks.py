"""Refusing a selector that descends from what its split holds out.

A fold's own training problems are checked with the folds. These are the others that a prediction
can learn from: the suites of `train_on` or `also_train_on`, and those whose scores taught its
features' encoder, in this study or before it was bundled.
"""

from collections.abc import Sequence
from typing import Any

from affela_assets.assets.encoders.jobs.entries import training_study
from affela_assets.assets.selection.jobs.splits import PlannedSplit, refuse_sealed
from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Separating
from affela_assets.core.records import ProblemSpec
from affela_assets.encoders.folders import is_bundled
from affela_assets.frame.layout import Layout
from affela_assets.frame.scopes import POOLED, Scope
from affela_assets.problems.random_functions.suite import RandomSuite
from affela_assets.selection.families import family
from affela_assets.studies.keys import Entries


def encoder_corpus(
    name: str, dim: int, features: Entries, layout: Layout
) -> tuple[str, Sequence[ProblemSpec]] | None:
    """What to call the problems whose scores taught this feature set's model, and those."""
    if suite := layout.learns_from.get(name):
        taught = Scope(dim, layout.partitions(None if dim == POOLED else dim, suite))
        return f"the encoder of {name!r} trains on {suite!r}, which", taught.problems(layout)
    corpus = _bundled_corpus(name, features, layout)
    return (f"the corpus of the bundled model of {name!r}", corpus) if corpus else None


def _bundled_corpus(name: str, features: Entries, layout: Layout) -> list[ProblemSpec]:
    """The study's problems whose scores taught the set's model, if that is a bundled TransOpt."""
    name = layout.feature_sets[name].entry or name
    entry = features.get(name, {"kind": None})
    kind, model = entry.get("kind", name), entry.get("model", "transopt")
    if name in layout.learns_from or kind != "transopt" or not is_bundled(model):
        return []
    training = training_study(model)
    suite = RandomSuite(**training["problems"]["random"])
    ids = {spec.problem_id for dim in training["dimensions"] for spec in suite.specs(dim)}
    return [spec for spec in layout.specs() if spec.problem_id in ids]


def refuse_leak(
    what: str, others: Sequence[ProblemSpec], planned: PlannedSplit[Any], layout: Layout
) -> None:
    """`others` are learnt from too, so none may be sealed, or what a fold holds out.

    A split that does not say what it keeps apart is taken to do so with families, if it does.
    """
    split, problems, folds = planned.job.split.instance, planned.problems, planned.folds
    sides = [([problems[i] for i in f.train], [problems[i] for i in f.test]) for f in folds]
    by_family = not isinstance(split, Separating) and all(
        set(map(family, train)).isdisjoint(map(family, test)) for train, test in sides
    )
    for fold, (_, tested) in zip(folds, sides, strict=True):
        ids, families = {p.problem_id for p in tested}, set(map(family, tested))
        leaks = [p.problem_id in ids or (by_family and family(p) in families) for p in others]
        if isinstance(split, Separating):
            leaks = list(leaks | split.relatives(tested, others))
        if any(leaks):
            raise InputError(
                f"{what} has {others[leaks.index(True)].problem_id!r}, and the fold "
                f"{fold.name} tests on it or its relatives; that would leak. Train on other "
                "problems, or keep the selector from this split with `only` or `suites`"
            )
    refuse_sealed(what, others, layout)
