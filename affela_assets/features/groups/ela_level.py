"""Level sets (Mersmann et al., 2011): how well classifiers tell the best points from the rest."""

from itertools import combinations

import numpy as np

from affela_assets.core.records import Floats, Ints
from affela_assets.core.seeds import derive_seed
from affela_assets.features import codebooks, mixture
from affela_assets.features.discriminants import FOLDS, errors, stratified_folds
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Undefined, Value, explained, ratio

SHARES = (0.10, 0.25, 0.50)


def compute(sample: Sample) -> list[Value]:
    if sample.constant:
        raise Undefined(CONSTANT_Y)
    if len(sample.y) < FOLDS:
        raise Undefined(f"{FOLDS}-fold cross-validation needs at least {FOLDS} points")
    if not _whitened(sample.design).size:
        raise Undefined("there are no two distinct points")
    values: list[Value] = []
    for share in SHARES:
        rates = _error_rates(sample, share)
        values += rates
        values += [ratio(*pair, "the divisor's error is zero") for pair in combinations(rates, 2)]
    return values


def _error_rates(sample: Sample, share: float) -> list[Value]:
    design, flacco = sample.design, sample.flacco
    label = (sample.y < sample.quantile(share)).astype(np.int64)
    fold = _random_folds(design) if flacco else stratified_folds(label)
    below = np.bincount(fold, label)
    if np.count_nonzero(below) < 2:
        reason = f"too few points ({below.sum():.0f}) lie below this quantile to cross-validate"
        return [reason] * (3 if flacco else 2)
    rates = explained(
        errors(_whitened(design), label, fold, flacco),
        "a class's covariance is singular: it has too few points, or they lie in a plane",
    )
    if flacco:
        mixed = mixture.error(*_for_mixture(design), label)
        rates += explained([mixed], "the covariance within subclasses is singular")
    return rates


@per_design
def _for_mixture(design: Design) -> tuple[codebooks.Plan, Floats, Floats]:
    fold = _random_folds(design)
    return codebooks.make_plan(design, fold), *mixture.prepare(_whitened(design), fold)


@per_design
def _whitened(design: Design) -> Floats:
    """`[n, rank]`: uncorrelated variables. No linear map of x changes a discriminant's classes."""
    variances, axes = np.linalg.eigh(design.standard @ design.standard.T / len(design.X))
    # scikit-learn's LDA drops the same directions.
    kept = variances > 1e-8
    return design.standard.T @ (axes[:, kept] / np.sqrt(variances[kept]))


@per_design
def _random_folds(design: Design) -> Ints:
    generator = np.random.default_rng(derive_seed("ela_level", design.seed))
    return generator.permutation(len(design.X)) % FOLDS
