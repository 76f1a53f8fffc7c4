"""`load_encoder`: a trained network that turns a sample into features."""

import os
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, SampleBatch
from affela_assets.encoders.devices import Device, resolve
from affela_assets.encoders.folders import open_folder
from affela_assets.encoders.shapes import (
    MOST_PERMUTATIONS,
    Shape,
    TransOptShape,
    size_fault,
)


class Encoder:
    """A Deep-ELA or TransOpt model, ready to embed."""

    def __init__(self, name_or_folder: str | os.PathLike[str], device: Device) -> None:
        model = open_folder(name_or_folder)

        from affela_assets.encoders.weights_io import load_network

        self._shape = model.shape
        self._network = load_network(model, resolve(device))

    def embed(
        self,
        X: ArrayLike,
        y: ArrayLike,
        permutations: int = 0,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
    ) -> Floats:
        """The features of the sample `X[n, d]`, `y[n]`, in a box that defaults to its extremes.

        For Deep-ELA, `permutations=0` is one pass (v1.0), and 10 is the mean over ten seeded
        permutations of the slots (v1.1).
        """
        from affela_assets.encoders.inference import embed_all
        from affela_assets.features.inputs import box_or_extremes

        if not isinstance(permutations, Integral) or not 0 <= permutations <= MOST_PERMUTATIONS:
            raise InputError(
                f"permutations must be a whole number from 0 to {MOST_PERMUTATIONS}, "
                f"not {permutations!r}"
            )
        if permutations and isinstance(self._shape, TransOptShape):
            raise InputError("permutations are Deep-ELA's; TransOpt takes one pass")
        points, values = _sample(X, y, self._shape)
        batch = SampleBatch(points, values[None], *box_or_extremes(points, lower, upper))
        return embed_all(self._network, self._shape, batch, permutations)[0]


def load_encoder(name_or_folder: str | os.PathLike[str], device: Device = "auto") -> Encoder:
    """The bundled `deep_ela`, `transopt`, `deep_ela_long` or `transopt_large`, or a folder's.

    A folder holds `hparams.yaml` and a `*.safetensors` file or a `*.ckpt` state dict, as the
    Deep-ELA authors publish theirs.
    """
    return Encoder(name_or_folder, device)


def _sample(X: ArrayLike, y: ArrayLike, shape: Shape) -> tuple[Floats, Floats]:
    try:
        points, values = np.asarray(X, float), np.asarray(y, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X and y must be arrays of numbers: {error}") from None
    if points.ndim != 2 or values.shape not in ((len(points),), (len(points), 1)):
        raise InputError(f"X must be [n, d] and y [n], not {points.shape} and {values.shape}")
    shape.check_dimension(points.shape[1])
    if fault := size_fault(shape, len(points)):
        raise InputError(fault)
    finite = np.isfinite(points).all(axis=1) & np.isfinite(values.ravel())
    if not finite.all():
        raise InputError(f"X and y must be finite, but row {finite.argmin()} is not")
    return points, values.ravel()
