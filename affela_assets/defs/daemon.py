"""Dagster's daemon, kept from undoing a switch of a schedule: `python -m` this module with `run`.

At the end of some ticks the scheduler notes the time, by writing back the schedule's whole state
as it was before the tick. That turns on again a schedule that was switched off meanwhile.
"""

from importlib.metadata import entry_points
from typing import Any

import dagster as dg

_update = dg.DagsterInstance.update_instigator_state


def _update_unless_switched(instance: dg.DagsterInstance, state: Any) -> Any:
    stored = instance.get_instigator_state(state.instigator_origin_id, state.selector_id)
    return stored if stored and stored.status != state.status else _update(instance, state)


if __name__ == "__main__":
    dg.DagsterInstance.update_instigator_state = _update_unless_switched  # type: ignore[method-assign,assignment]
    [command] = entry_points(group="console_scripts", name="dagster-daemon")
    command.load()()
