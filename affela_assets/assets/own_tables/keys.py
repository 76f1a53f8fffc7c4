"""The keys under `tables` in a study file."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, model_validator

from affela_assets.assets.features import FeatureKeys
from affela_assets.assets.performance import PerformanceKeys
from affela_assets.studies.keys import Name, Section, distinct


class TableFile(Section):
    """A file's path from the study file's folder: alone, or as `file` beside other keys."""

    file: str
    sheet: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str) else given


class SamplesFile(TableFile):
    objective: str | None = None
    coordinates: tuple[str, ...] = ()
    lower: float | tuple[float, ...] = ()
    upper: float | tuple[float, ...] = ()
    maximize: bool = False


class FeaturesFile(TableFile):
    value: str | None = None


class PerformanceFile(FeaturesFile):
    maximize: bool = False


class TableFiles(Section):
    problems: TableFile | None = None
    samples: SamplesFile | None = None
    features: Annotated[dict[Name, FeaturesFile], AfterValidator(distinct)] = {}  # noqa: RUF012
    performance: PerformanceFile | None = None
    aslib: str | None = None
    unmatched: Literal["refuse", "drop"] = "refuse"


class OwnTableKeys(FeatureKeys, PerformanceKeys):
    tables: TableFiles = TableFiles()
