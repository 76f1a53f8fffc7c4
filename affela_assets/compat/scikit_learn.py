"""Landscape features as a scikit-learn transformer."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import Floats
from affela_assets.features import engine, inputs
from affela_assets.features.names import Dialect, Scaling, flatten, select


class ElaTransformer(TransformerMixin, BaseEstimator):
    """Turns each sample of a batch into a row of features, with NaN where one is undefined.

    A sample is a pair `(X, y)`, or one table whose last column is y. Samples may differ in size
    and dimension. If they all have the same points, give those as `design`: the batch is then the
    matrix of their values, one row for each sample. The other arguments are those of `ela`.
    """

    def __init__(
        self,
        dialect: Dialect = "flacco",
        groups: str | Sequence[str] | None = None,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        blocks: ArrayLike | None = None,
        seed: int = 0,
        scaling: Scaling = "none",
        design: ArrayLike | None = None,
    ) -> None:
        self.dialect, self.groups, self.seed, self.scaling = dialect, groups, seed, scaling
        self.lower, self.upper, self.blocks, self.design = lower, upper, blocks, design

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.three_d_array = False, True
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Checks the settings. Nothing is learnt: a sample's features depend on it alone."""
        select(self.dialect, self.groups)
        inputs.check_scaling(self.scaling)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(flatten(select(self.dialect, self.groups)), dtype=object)

    def transform(self, X: Iterable[Any]) -> Floats:
        """What depends only on the points is computed once for the samples that share them."""
        chosen = select(self.dialect, self.groups)
        inputs.check_scaling(self.scaling)
        shared: dict[tuple[int, bytes], tuple[Floats, dict[int, Floats]]] = {}
        samples = self._samples(X)
        for row, (points, values) in enumerate(samples):
            shared.setdefault((len(points), points.tobytes()), (points, {}))[1][row] = values
        found = np.empty((len(samples), len(flatten(chosen))))
        for points, rows in shared.values():
            inputs.warn_of_non_finite(Y := np.vstack(list(rows.values())))
            settings = self.scaling, self.lower, self.upper, self.blocks, self.seed
            with at(f"sample {next(iter(rows))}"):
                batch = engine.compute(engine.Request(points, Y, *settings), self.dialect, chosen)
            found[list(rows)] = batch.values
        return found

    def _samples(self, batch: Any) -> list[tuple[Floats, Floats]]:
        design = None if self.design is None else inputs.points(self.design)
        samples = []
        for row, sample in enumerate(batch.to_numpy() if hasattr(batch, "to_numpy") else batch):
            with at(f"sample {row}"):
                if design is not None:
                    points, values = design, sample
                elif _is_pair(sample):
                    points, values = inputs.points(sample[0]), sample[1]
                elif (table := inputs.numbers("a sample", sample)).ndim == 2:
                    points, values = inputs.points(table[:, :-1]), table[:, -1]
                else:
                    raise InputError(
                        "must be a pair (X, y), or a table whose last column is y; "
                        "for rows of values at shared points, set `design`"
                    )
                samples.append((points, inputs.values_at(points, values)))
        return samples


def _is_pair(sample: Any) -> bool:
    listed = isinstance(sample, tuple | list) or getattr(sample, "shape", None) == (2,)
    return listed and len(sample) == 2 and np.ndim(sample[0]) == 2
