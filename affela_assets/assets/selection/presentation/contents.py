"""Which findings, figures and tables a study's `selection` section calls for, main ones first."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from affela_assets.assets.encoders.jobs.entries import networks
from affela_assets.assets.selection.jobs.splits import with_splits
from affela_assets.assets.selection.jobs.units import StudyUnits, study_units
from affela_assets.assets.selection.keys import SelectionKeys, SelectionSettings
from affela_assets.assets.selection.presentation import (
    answer,
    controls,
    criteria,
    difference_figures,
    findings,
    generalization_figures,
    optional_figures,
    optional_findings,
    paired_differences,
    score_figures,
    search_figures,
    summaries,
    terms,
)
from affela_assets.assets.selection.presentation.criteria import RANKING_ERROR, Criterion
from affela_assets.core.errors import InputError
from affela_assets.frame.concept import Presentation, Summary
from affela_assets.frame.feature_views import feature_views
from affela_assets.frame.layout import Layout

# More splits than this, one under another, would not be legible on a page.
_MOST_STACKED = 6


def presentation(study: SelectionKeys, layout: Layout) -> Presentation:
    if study.selection is None:
        if study.headline:
            raise InputError("headline: it compares selectors, so it needs `selection`")
        return Presentation()
    section = with_splits(study.selection, layout)
    units, asked = study_units(section), answer.comparisons(study.headline, section, layout)
    picks = criteria.of_picks(section, layout)
    judge = None if section.stated_measure(layout) else picks
    opening = Presentation(answer=tuple(answer.sentence(one, judge, units) for one in asked))
    details = _details(study, section, picks, units, layout)
    has_curves = generalization_figures.CURVES in details.figures and section.target == "mean_rank"
    if asked and not has_curves:
        opening += Presentation(figures=(answer.figure(asked),))
    return opening + details


def _details(
    study: SelectionKeys,
    section: SelectionSettings,
    picks: Criterion,
    units: StudyUnits,
    layout: Layout,
) -> Presentation:
    sets = tuple(feature_views("selection.feature_sets", section.feature_sets, layout))
    criterion = RANKING_ERROR if section.target == "mean_rank" else picks
    weighted = [entry.get("kind", name) == "unseen_class" for name, entry in section.splits.items()]
    bbob = [name for name, suite in layout.sources.items() if suite.kind in ("affine", "bbob")]
    paired, ranked = _against_baseline(criterion, units), _against_baseline(RANKING_ERROR, units)
    by_function = Summary(
        "The leading selector, by function",
        f"Its {criterion.words} and that of {criterion.rival}, with a paired 95% interval.",
        paired_differences.sums_by_function(criterion, bbob),
        derive=paired_differences.by_function,
    )

    scores = (score_figures.scores(units),) * (not all(weighted))
    picking = Presentation((findings.gaps(picks, units), findings.REACHABLE_GAP), scores)
    robust = (score_figures.ranking(section.ranking.alpha),) if section.ranking else ()
    named = {
        "split": tuple(section.splits),
        "feature_set": (*sets, *["chosen"] * bool(section.choice)),
    }
    clear_pairs, charged, important = optional_findings.findings(units)
    asked = Presentation(
        (clear_pairs, charged), (optional_figures.CLEAR_PAIRS, optional_figures.CHARGED)
    )
    rest = Presentation(
        (important,),
        (
            optional_figures.IMPORTANCE,
            score_figures.PICKS,
            search_figures.PATHS,
            search_figures.CHOSEN,
        ),
        (summaries.SCORES, summaries.VIRTUAL_BEST),
        terms.TERMS | terms.of_splits(section.splits),
        names=named,
    )
    if section.stated_measure(layout):  # Its losses include costs, which only the gaps have.
        return asked + Presentation(figures=(*scores, *robust)) + rest
    curves = generalization_figures.CURVES, generalization_figures.bands(ranked, units)
    ranking = Presentation((findings.rankings(ranked, units),), curves * any(weighted))
    differences = _pairs(paired, "paired_differences", criterion, criterion.rival)
    if criterion is RANKING_ERROR:
        shown = ranking + differences + picking
    else:
        shown = (picking + ranking if any(weighted) else picking) + differences
    learned = {name: shape for name, shape in networks(study, layout).items() if name in sets}
    if pairs := controls.untrained_controls({n: study.features[n] for n in learned}, learned):
        shown = Presentation((controls.against_untrained(pairs, criterion, units),)) + shown
    if len(sets) > 1:
        between = _between_sets(section, sets, paired, criterion, units)
        shown = between + shown if section.compare else shown + between
    figures = (
        *robust,
        difference_figures.by_function(by_function, criterion),
        difference_figures.every_selector(by_function, criterion),
    )
    failures = findings.failures(by_function, criterion)
    shown += Presentation((failures,), figures, (_as_table(by_function),))
    if len(section.splits) > _MOST_STACKED:
        apart = (
            replace(f, per=("dim", "split")) if f.per == ("dim",) else f for f in shown.figures
        )
        shown = replace(shown, figures=tuple(apart))
    return asked + (_at_the_unseen_end(shown) if any(weighted) else shown) + rest


def _between_sets(
    section: SelectionSettings,
    sets: Sequence[str],
    paired: Summary,
    criterion: Criterion,
    units: StudyUnits,
) -> Presentation:
    """The pairs that the study names, or else each set against its first."""
    pairs = section.compare or [(name, sets[0]) for name in sets[1:]]
    rivals = {other for _, other in pairs}
    rival = rivals.pop() if len(rivals) == 1 else "the one that it is paired with"
    between = Summary(
        "Paired differences between feature sets",
        f"The {criterion.words} less that of the same selector on {rival}, with a paired 95% "
        f"interval over {units}.",
        paired.sql,
        derive=partial(paired_differences.against_sets, pairs),
    )
    finding = findings.feature_sets(between, rival, len(section.compare), criterion, units)
    return Presentation((finding,)) + _pairs(between, "feature_set_differences", criterion, rival)


def _at_the_unseen_end(shown: Presentation) -> Presentation:
    """With a word on the figures of differences, which leave out the lower weights."""
    note = " Under a split with weights, this is at the highest weight of the unseen class."
    figures = (
        replace(f, caption=f.caption + note) if f.name.endswith(("differences", "function")) else f
        for f in shown.figures
    )
    return replace(shown, figures=tuple(figures))


def _against_baseline(criterion: Criterion, units: StudyUnits) -> Summary:
    return Summary(
        "Paired differences from the baseline",
        f"Each selector's {criterion.words} less that of {criterion.rival} on the same problems, "
        f"with a paired 95% interval over {units}.",
        paired_differences.sums_by_unit(criterion, units),
        derive=paired_differences.against_baseline,
    )


def _pairs(summary: Summary, name: str, criterion: Criterion, rival: str) -> Presentation:
    figure = difference_figures.paired(summary, name, criterion, rival)
    return Presentation(figures=(figure,), summaries=(_as_table(summary),))


def _as_table(summary: Summary) -> Summary:
    return replace(summary, derive=partial(_for_reading, summary))


def _for_reading(summary: Summary, sums: Any) -> Any:
    rows = summary.derive(sums) if summary.derive else sums
    if "leads" in rows:
        rows = rows[rows.leads].drop(columns=["leads", "place", "unseen_weight"])
    weights = rows.get("unseen_weight")
    if weights is not None:
        rows = rows[weights.isna() | weights.isin([weights.min(), weights.max()])]
    rows = paired_differences.with_marks(rows)
    rows = rows.drop(columns=["selector", "feature_set", "optimistic", "units"])
    return rows.rename(columns={"contender": "selector", "baseline": "against"})
