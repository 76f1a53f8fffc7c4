"""Asset checks that catch a learned feature set that has overflowed or ignores its input."""

from functools import partial

import numpy as np

from affela_assets.assets.samples.jobs import read_shared_designs
from affela_assets.encoders.feature_sets import OVERFLOW
from affela_assets.engine.job import Check, Tables, Verdict, Work
from affela_assets.frame.layout import FeatureColumns

# Samples differ if some point's z-score does by the first; their embeddings must by the second.
DIFFERENT_SAMPLES = 0.5
DIFFERENT_EMBEDDINGS = 1e-6


def embeddings_finite(work: Work, tables: Tables) -> Verdict:
    """Samples that the model refuses are NULL for a stated reason, and do not count."""
    count = tables["feature_gaps"]["reason"].to_pylist().count(OVERFLOW)
    return Verdict(count == 0, f"{count} values from finite samples are not finite")


def embeddings_vary(columns: FeatureColumns, work: Work, tables: Tables) -> Verdict:
    """Compared within a design, which catches a network that sees x but ignores y."""
    from affela_assets.encoders.tokens import standardised

    values = np.column_stack([tables[columns.table][name].to_numpy() for name in columns.names])
    spreads = []
    for shared in read_shared_designs(work):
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
        Check("embeddings_finite", "A finite sample gives a finite embedding.", embeddings_finite),
        Check(
            "embeddings_vary",
            "Different landscapes do not all get one embedding.",
            partial(embeddings_vary, columns),
        ),
    )
