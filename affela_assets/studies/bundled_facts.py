"""What is known of the bundled studies beside their files: their cost, and where results ship."""

import json
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from affela_assets.studies.names import BUNDLED
from affela_assets.warehouse.folder import DataFolder

_IN_THE_SOURCE = Path(__file__).parents[2] / "data" / "results"


class Facts(BaseModel, frozen=True):
    """`core_minutes` is the sum of `seconds` in the `lineage` of a whole run, rounded.

    A training that was resumed has only its last stretch there, so its `cpu_seconds` count.
    """

    core_minutes: float | None = None
    shipped: bool = False


@cache
def facts() -> dict[str, Facts]:
    listed = json.loads((BUNDLED / "facts.json").read_bytes())
    return {study: Facts(**given) for study, given in listed.items()}


def where_to_get(folder: DataFolder, study: str) -> str:
    """Nothing, unless the study's results ship and this data folder lacks them."""
    if not facts().get(study, Facts()).shipped or (folder.results / study).exists():
        return ""
    if (here := _IN_THE_SOURCE / study).is_dir():
        return f"To read the shipped results of {study}, copy {here} into {folder.results}/."
    return (
        f"pip does not install the shipped results of {study}. They are the folder "
        f"data/results/{study} of affela's git repository: copy it into {folder.results}/."
    )
