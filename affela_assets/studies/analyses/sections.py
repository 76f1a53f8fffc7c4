"""The keys under `selection` and `comparison` in a study file."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, PositiveInt, ValidationError

from affela_assets.core.errors import InputError
from affela_assets.core.registry import explain
from affela_assets.studies.schema import Count
from affela_assets.studies.sections import Entries, Name, Section, distinct

Names = Annotated[tuple[Name, ...], Field(min_length=1), AfterValidator(distinct)]
Repetitions = Literal["mean", "first"]
Target = Literal["normalized_precision", "mean_rank"]
FoldCount = Annotated[int, Field(ge=2, le=100)]
S = TypeVar("S", bound=Section)


def parse(section: type[S], given: dict[str, Any]) -> S:
    """The section that an entry's keys describe."""
    try:
        return section.model_validate(given)
    except ValidationError as error:
        raise InputError(explain(error)) from None


class FeatureChoice(Section):
    """An entry of `feature_sets`: computed `sets` side by side, cut to `columns` such as `ic.*`."""

    sets: Names | None = None
    columns: Names | None = None


class ForwardSelection(Section):
    search: Literal["quick", "light", "exhaustive"] = "quick"
    max_features: PositiveInt = 30
    patience: PositiveInt = 5
    nested: bool = False
    inner_folds: FoldCount = 5


class Only(Section):
    splits: Names | None = None
    feature_sets: Names | None = None


class SelectorKeys(Section):
    """What any entry of `selectors` may hold, beside its kind's options."""

    forward_selection: ForwardSelection | None = None
    only: Only = Only()
    also_train_on: Names | None = None


class SplitKeys(Section):
    """What any entry of `splits` may hold, beside its kind's options."""

    suites: Names | None = None
    evaluations: Count | None = None


class Ranking(Section):
    resamples: Annotated[int, Field(ge=100, le=1_000_000)] = 10_000
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05


class Choice(Section):
    folds: FoldCount = 4
    problems: PositiveInt = 4000


class Selection(Section):
    target: Target = "normalized_precision"
    repetitions: Repetitions = "mean"
    feature_sets: Entries = {}  # noqa: RUF012
    selectors: Entries = {"forest": {}}  # noqa: RUF012
    splits: Entries = {"grouped": {}}  # noqa: RUF012
    ranking: Ranking | None = None
    choice: Choice | None = None


class Prediction(Section):
    folds: FoldCount = 5
    solver: Literal["quick", "libsvm"] = "quick"


class Comparison(Section):
    feature_sets: Entries = {}  # noqa: RUF012
    suites: Names | None = None
    repetitions: Repetitions = "mean"
    prediction: Prediction | None = None
