"""Measures of what a network has learned. None needs torch."""

import numpy as np

from affela_assets.core.records import Bools, Floats


def retrieved(first: Floats, second: Floats) -> Bools:
    """Per function, whether its first view's nearest second view is its own."""
    spread = np.vstack([first, second]).std(axis=0)
    spread[spread == 0] = 1.0
    first, second = first / spread, second / spread
    nearest = [((second - view) ** 2).sum(axis=1).argmin() for view in first]
    return np.array(nearest) == np.arange(len(first))


def effective_rank(embeddings: Floats) -> float:
    """How many directions the embeddings vary in (Roy and Vetterli, 2007); 0 if in none.

    It is the exponential of the entropy of the singular values, and NaN for non-finite input.
    """
    if not np.isfinite(embeddings).all():
        return float("nan")
    singular = np.linalg.svd(embeddings - embeddings.mean(axis=0), compute_uv=False)
    singular = singular[singular > 1e-6 * len(embeddings) ** 0.5]  # float32's noise.
    shares = singular / singular.sum()
    return float(np.exp(-(shares * np.log(shares)).sum())) if len(shares) else 0.0
