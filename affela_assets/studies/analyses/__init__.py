"""The sections of a study file that ask for analyses, and their stages."""

from typing import Annotated, cast

from pydantic import BeforeValidator

from affela_assets.studies.analyses import comparison as comparing
from affela_assets.studies.analyses import selection as selecting
from affela_assets.studies.analyses.sections import Comparison, Selection
from affela_assets.studies.layout import Layout
from affela_assets.studies.schema import Study
from affela_assets.studies.sections import Section
from affela_assets.studies.stage import Stage

# A key with nothing under it asks for the analysis with its defaults.
_Bare = BeforeValidator(lambda given: {} if given is None else given)


class AnalysisSections(Section):
    """Top-level keys of a study file."""

    selection: Annotated[Selection | None, _Bare] = None
    comparison: Annotated[Comparison | None, _Bare] = None


def stages(sections: AnalysisSections, layout: Layout) -> list[Stage]:
    """The analyses' stages, inputs first. What does not fit the layout raises InputError."""
    found = []
    if sections.selection:
        found += selecting.stages(sections.selection, cast(Study, sections), layout)
    if sections.comparison:
        found += comparing.stages(sections.comparison, layout)
    return found
