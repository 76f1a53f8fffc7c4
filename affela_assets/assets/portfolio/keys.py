"""The keys `portfolio` and `against_peers`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, model_validator

from affela_assets.assets.performance.keys import MeasureKeys
from affela_assets.studies.keys import Count, Name, Names, Section, distinct


def _bare(given: Any) -> Any:
    return True if given is None or given == {} else given


class PortfolioKeys(MeasureKeys):
    portfolio: Annotated[bool | None, BeforeValidator(_bare)] = None


class PeerGroup(Section):
    """Suites that are judged together: at these `budgets`, or all, and by this `measure`."""

    suites: Names
    budgets: tuple[Count, ...] = ()
    measure: Name | None = None


class PeerRules(Section):
    """An algorithm's name alone, or as `algorithm` beside `groups`."""

    algorithm: Name
    groups: Annotated[dict[Name, PeerGroup], AfterValidator(distinct)] = {}  # noqa: RUF012

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"algorithm": given}


class PeerKeys(MeasureKeys):
    against_peers: PeerRules | None = None
