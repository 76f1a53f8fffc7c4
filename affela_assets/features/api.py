"""`ela`: the classical landscape features of one sample."""

from collections.abc import Iterable, Sequence
from numbers import Integral

from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.records import FeatureBatch
from affela_assets.features import engine, inputs
from affela_assets.features.names import Dialect, Scaling, flatten, select


class Features(dict[str, float]):
    """Feature name -> value. `reasons` has, for each value that is NaN, why it is undefined."""

    reasons: dict[str, str]

    @classmethod
    def of(cls, batch: FeatureBatch, names: Sequence[str]) -> "Features":
        """The first row of `batch`."""
        features = cls(zip(names, batch.values[0].tolist(), strict=True))
        features.reasons = {name: reason for (_, name), reason in batch.reasons.items()}
        return features


def ela(
    X: ArrayLike,
    y: ArrayLike,
    dialect: Dialect = "flacco",
    groups: str | Iterable[str] | None = None,
    lower: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    blocks: ArrayLike | None = None,
    seed: int = 0,
    *,
    scaling: Scaling = "none",
    progress: bool = True,
) -> Features:
    """Exploratory landscape analysis of the values `y[n]`, to be minimised, at points `X[n, d]`.

    Args:
        X, y: Lists, arrays or data frames, matched by position and never modified. Rows whose y
            is not finite are left out, with a warning.
        dialect: The tool whose names and definitions to follow, "flacco" or "pflacco".
        groups: Such as `["ela_meta", "nbc"]`. By default all but `fitness_distance`.
        lower, upper: The box, as one number or one per axis. By default the sample's extremes.
        blocks: Cells per axis, as one number or one per axis. By default what suits n and d.
        seed: For flacco's level sets, the only features that draw random numbers.
        scaling: "minmax" maps x and y to [0, 1]; "rank" replaces y by its ranks.
        progress: Whether a sample that takes more than a few seconds says so on standard error.

    Returns:
        A dict from name to value, NaN where undefined; its `reasons[name]` says why.

    Raises:
        ValueError: For a wrong shape or setting, or more than 50,000 points or 200 dimensions.
    """
    chosen = select(dialect, groups)
    inputs.check_scaling(scaling)
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    points = inputs.points(X)
    Y = inputs.values_at(points, y)
    inputs.warn_of_non_finite(Y)
    request = engine.Request(points, Y, scaling, lower, upper, blocks, int(seed))
    return Features.of(engine.compute(request, dialect, chosen, progress), flatten(chosen))
