"""Asset checks that catch a network that has collapsed, overflowed or learned nothing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from affela_assets.encoders.feature_sets import OVERFLOW
from affela_assets.studies.layout import FeatureColumns
from affela_assets.studies.stage import Check, Tables, Verdict, Work
from affela_assets.studies.stages import samples
from affela_assets.studies.training.tables import EVALUATIONS

# Samples differ if some point's z-score does by the first; their embeddings must by the second.
DIFFERENT_SAMPLES = 0.5
DIFFERENT_EMBEDDINGS = 1e-6
LEAST_RANK = 2.0


def embeddings_finite(columns: FeatureColumns, work: Work, tables: Tables) -> Verdict:
    """Samples that the model refuses are NULL for a stated reason, and do not count."""
    count = tables["feature_gaps"]["reason"].to_pylist().count(OVERFLOW)
    return Verdict(count == 0, f"{count} values from finite samples are not finite")


def embeddings_vary(columns: FeatureColumns, work: Work, tables: Tables) -> Verdict:
    """Compared within a design, which catches a network that sees x but ignores y."""
    from affela_assets.encoders.tokens import standardised

    values = np.column_stack([tables[columns.table][name].to_numpy() for name in columns.names])
    spreads = []
    for shared in samples.read(work):
        embeddings = values[shared.rows]
        kept = np.isfinite(embeddings).all(axis=1)
        if kept.any() and np.ptp(standardised(shared.Y[kept]), axis=0).max() > DIFFERENT_SAMPLES:
            spreads.append(np.ptp(embeddings[kept], axis=0).max())
    if not spreads:
        return Verdict(True, "no design has two different samples to compare")
    return Verdict(
        min(spreads) > DIFFERENT_EMBEDDINGS,
        f"on the design where they vary least, the embeddings span {min(spreads):.2g}",
    )


def embedding_checks(columns: FeatureColumns) -> tuple[Check, ...]:
    return (
        Check(
            "embeddings_finite",
            "A finite sample gives a finite embedding.",
            partial(embeddings_finite, columns),
        ),
        Check(
            "embeddings_vary",
            "Different landscapes do not all get one embedding.",
            partial(embeddings_vary, columns),
        ),
    )


def _figures(tables: Tables, metric: str) -> dict[str, float]:
    rows = tables[EVALUATIONS.name].to_pylist()
    return {
        row["predictor"]: np.nan if row["value"] is None else row["value"]
        for row in rows
        if row["metric"] == metric
    }


def not_collapsed(work: Work, tables: Tables) -> Verdict:
    rank = _figures(tables, "effective_rank")["trained"]
    return Verdict(rank >= LEAST_RANK, f"effective rank {rank:.1f}; at least {LEAST_RANK:g} needed")


def beats(
    metric: str, baseline: str, better: Callable[..., float], work: Work, tables: Tables
) -> Verdict:
    figures = _figures(tables, metric)
    trained, other = figures["trained"], figures[baseline]
    return Verdict(
        better(other, trained) != other, f"{metric} {trained:.3f}; {baseline}: {other:.3f}"
    )


def evaluation_checks(
    metric: str, baseline: str, better: Callable[..., float]
) -> tuple[Check, ...]:
    """They do not block: the figures are what a poor model is diagnosed by."""
    return (
        Check(
            "not_collapsed",
            "Held-out embeddings are finite, and vary in more than one direction.",
            not_collapsed,
            blocking=False,
        ),
        Check(
            f"beats_{baseline}",
            f"The held-out {metric} is better than the {baseline} predictor's.",
            partial(beats, metric, baseline, better),
            blocking=False,
        ),
    )
