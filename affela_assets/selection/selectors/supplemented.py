"""A selector that learns from further problems, beside or in place of each training set."""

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
    extra_only: bool = False

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        extra = self.extra
        if self.extra_only:
            return self.selector.predict(extra.features, extra.targets, test, extra.problems, seed)
        train, losses = np.vstack([train, extra.features]), np.vstack([losses, extra.targets])
        return self.selector.predict(train, losses, test, [*problems, *extra.problems], seed)
