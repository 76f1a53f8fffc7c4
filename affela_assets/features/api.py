"""`ela`: the classical landscape features of one sample."""

from collections.abc import Iterable, Sequence
from numbers import Integral

from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.records import FeatureBatch, SampleBatch
from affela_assets.features import engine, inputs
from affela_assets.features.categories import encoded
from affela_assets.features.constraints import Constraints
from affela_assets.features.names import Dialect, Scaling, flatten, select


class Features(dict[str, float]):
    """Feature name -> value. `reasons` has, for each value that is NaN, why it is undefined."""

    reasons: dict[str, str]

    @classmethod
    def of(cls, batch: FeatureBatch, names: Sequence[str]) -> "Features":
        """The first row of `batch`."""
        features = cls()
        features.reasons = {}
        features.add(batch, names)
        return features

    def add(self, batch: FeatureBatch, names: Sequence[str]) -> None:
        self.update(zip(names, batch.values[0].tolist(), strict=True))
        self.reasons.update({name: reason for (_, name), reason in batch.reasons.items()})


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
    categories: Iterable[int] = (),
    inequalities: ArrayLike | None = None,
    equalities: ArrayLike | None = None,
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
        categories: The columns of X, from 0, whose numbers stand for categories. Each category is
            replaced by the mean y of its points, scaled to the column's range.
        inequalities, equalities: The constraints' values `[n, m]`, met at 0 and below, or at 0.
            With either, the group `constraints` is added.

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
    if columns := inputs.columns_of(points, categories):
        points = encoded(points, Y[0], columns, *inputs.box_or_extremes(points, lower, upper))
    constraints = inputs.constraints_at(points, inequalities, equalities)
    request = engine.Request(points, Y, scaling, lower, upper, blocks, int(seed))
    found = Features.of(engine.compute(request, dialect, chosen, progress), flatten(chosen))
    if constraints:
        box = inputs.box_or_extremes(points, lower, upper)
        batch = SampleBatch(points, Y, *box, constraints=[constraints])
        found.add(Constraints().compute(batch), Constraints().names())
    return found
