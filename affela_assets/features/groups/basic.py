"""flacco's summary of the sample, its box and its grid."""

import numpy as np

from affela_assets.features.cells import positions
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import Value


def compute(sample: Sample) -> list[Value]:
    before, after = _of_design(sample.design)
    return [*before, sample.ascending[0], sample.ascending[-1], *after]


@per_design
def _of_design(design: Design) -> tuple[list[float], list[float]]:
    (n, dim), lower, upper, blocks = design.X.shape, design.lower, design.upper, design.blocks
    filled = len({cell.tobytes() for cell in positions(design).T})
    minimised = 1
    return (
        [dim, n, lower.min(), lower.max(), upper.min(), upper.max()],
        [blocks.min(), blocks.max(), blocks.prod(dtype=np.float64), filled, minimised],
    )
