"""A selector that learns from further problems, beside those of each training set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.selection.validation import Task


@dataclass(frozen=True)
class Supplemented:
    selector: Selector
    extra: Task

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        extra = self.extra
        train, losses = np.vstack([train, extra.features]), np.vstack([losses, extra.targets])
        return self.selector.predict(train, losses, test, [*problems, *extra.problems], seed)
