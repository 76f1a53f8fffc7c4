"""The keys under `tables` in a study file."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from affela_assets.assets.features.keys import FeatureKeys
from affela_assets.assets.performance.keys import PerformanceKeys
from affela_assets.studies.keys import Name, Names, Section, distinct

ColumnName = Annotated[
    str, BeforeValidator(lambda given: str(given) if type(given) is int else given)
]
"""A column's name, or its number from 1."""
ColumnNames = Annotated[
    tuple[ColumnName, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given),
]


class PathEntry(Section):
    """An entry that may be written as its first key's value alone: a path."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, given: Any) -> Any:
        return {next(iter(cls.model_fields)): given} if isinstance(given, str) else given


class TableFile(PathEntry):
    """A file's path from the study file's folder: alone, or as `file` beside other keys."""

    file: str
    sheet: str | None = None
    id: ColumnNames = ()
    drop: ColumnNames = ()
    skip: ColumnNames | None = None


class ProblemsFile(TableFile):
    """The column that holds each property, where it is not the one of that name."""

    dim: ColumnName | None = None
    family: ColumnName | None = None
    function_1: ColumnName | None = None
    function_2: ColumnName | None = None
    instance: ColumnName | None = None
    alpha: ColumnName | None = None


class SamplesFile(TableFile):
    repetition: ColumnName | None = None
    objective: ColumnName | None = None
    coordinates: ColumnNames = ()
    categories: ColumnNames = ()
    inequalities: ColumnNames = ()
    equalities: ColumnNames = ()
    lower: float | tuple[float, ...] = ()
    upper: float | tuple[float, ...] = ()
    maximize: bool = False


class MatrixFile(TableFile):
    repetition: ColumnName | None = None
    value: ColumnName | None = None
    columns: ColumnNames = ()


class FeaturesFile(MatrixFile):
    feature: ColumnName | None = None


class PerformanceFile(MatrixFile):
    algorithm: ColumnName | None = None
    maximize: bool = False


class ScenarioFolder(PathEntry):
    """An ASlib scenario's path: alone, or as `folder` beside other keys."""

    folder: str
    measure: str | None = None
    steps: Names | None = None
    feature_costs: bool = True


class LogFolder(PathEntry):
    """A folder or archive of logs: its path alone, or as `folder` beside its algorithm's `name`."""

    folder: str
    name: Name | None = None


class JournalFile(PathEntry):
    """A journal of `minimize`: its path alone, or as `file` beside a `name`."""

    file: str
    name: Name | None = None


_ONE_OR_MORE = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
LogFolders = Annotated[tuple[LogFolder, ...], _ONE_OR_MORE]
JournalFiles = Annotated[tuple[JournalFile, ...], _ONE_OR_MORE]


class TableFiles(Section):
    problems: ProblemsFile | None = None
    samples: SamplesFile | None = None
    features: Annotated[dict[Name, FeaturesFile], AfterValidator(distinct)] = {}  # noqa: RUF012
    performance: PerformanceFile | None = None
    results: str | None = None
    aslib: ScenarioFolder | None = None
    iohprofiler: LogFolders = ()
    coco: LogFolders = ()
    journals: JournalFiles = ()
    unmatched: Literal["refuse", "drop"] = "refuse"


class OwnTableKeys(FeatureKeys, PerformanceKeys):
    tables: TableFiles = TableFiles()
