"""The keys `algorithms` and `runs`."""

from typing import Literal

from affela_assets.assets.problems.keys import ProblemKeys
from affela_assets.frame.check_keys import CheckKeys
from affela_assets.frame.run_settings import Reach, RunSettings
from affela_assets.studies.keys import Entries, Section


class OnlyKeys(Section):
    """What any entry of `algorithms` may hold, beside its kind's options."""

    only: Reach = Reach()


class WorkaroundKeys(Section):
    """And the kinds of problem that it is to run on, though it does not handle them."""

    workarounds: tuple[Literal["integers", "categories", "noise"], ...] = ()


class RunKeys(ProblemKeys):
    algorithms: Entries = {}  # noqa: RUF012
    runs: RunSettings | None = None


class AgreementKeys(CheckKeys, RunKeys):
    pass
