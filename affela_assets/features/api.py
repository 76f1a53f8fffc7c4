"""`ela`: the classical landscape features of one sample."""

from collections.abc import Iterable
from numbers import Integral

from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.features import engine, inputs
from affela_assets.features.names import Dialect, Scaling, flatten, select


class Features(dict[str, float]):
    """Feature name -> value. `reasons` has, for each value that is NaN, why it is undefined."""

    reasons: dict[str, str]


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
) -> Features:
    """Exploratory landscape analysis of the values `y[n]`, to be minimised, at points `X[n, d]`.

    Args:
        X, y: Lists, arrays or data frames, matched by position and never modified. Rows whose y
            is not finite are left out, with a warning.
        dialect: The tool whose names and definitions to follow, "flacco" or "pflacco".
        groups: Such as `["ela_meta", "nbc"]`. By default every group of the dialect.
        lower, upper: The box, as one number or one per axis. By default the sample's extremes.
        blocks: Cells per axis, as one number or one per axis. By default what suits n and d.
        seed: For flacco's level sets, the only features that draw random numbers.
        scaling: "minmax" maps x and y to [0, 1]; "rank" replaces y by its ranks.

    Returns:
        A dict from name to value, NaN where undefined; its `reasons[name]` says why.

    Raises:
        ValueError: For a wrong shape or setting, or more than 50,000 points or 200 dimensions.
    """
    chosen = select(dialect, groups)
    inputs.check_scaling(scaling)
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    points, values = inputs.points(X), inputs.numbers("y", y)
    if values.shape not in ((len(points),), (len(points), 1)):
        raise InputError(
            f"y must hold one value for each of the {len(points)} points, "
            f"but has shape {values.shape}"
        )
    Y = values.reshape(1, -1)
    inputs.warn_of_non_finite(Y)
    request = engine.Request(points, Y, scaling, lower, upper, blocks, int(seed))
    batch = engine.compute(request, dialect, chosen)
    features = Features(zip(flatten(chosen), batch.values[0].tolist(), strict=True))
    features.reasons = {name: reason for (_, name), reason in batch.reasons.items()}
    return features
