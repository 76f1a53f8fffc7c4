"""Asset checks that catch a network that has collapsed or learned nothing."""

from collections.abc import Callable

import numpy as np

from affela_assets.assets.encoders.jobs.tables import EVALUATIONS
from affela_assets.engine.job import Check, Tables, Verdict, Work

LEAST_RANK = 2.0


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


def evaluation_checks(
    metric: str, baseline: str, better: Callable[..., float]
) -> tuple[Check, ...]:
    """They do not block: the figures are what a poor model is diagnosed by."""

    def beats(work: Work, tables: Tables) -> Verdict:
        figures = _figures(tables, metric)
        trained, other = figures["trained"], figures[baseline]
        detail = f"{metric} {trained:.3f}; {baseline}: {other:.3f}"
        return Verdict(better(other, trained) != other, detail)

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
            beats,
            blocking=False,
        ),
    )
