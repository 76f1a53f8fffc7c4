"""Errors whose message is written for the user; the command line prints them without a trace."""

from collections.abc import Iterable
from difflib import get_close_matches


class AffelaError(Exception):
    """Something the user can put right."""


class InputError(AffelaError, ValueError):
    """An argument, setting or file that cannot be used."""


def unknown(what: str, given: object, choices: Iterable[object]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one suggested."""
    names = [str(choice) for choice in choices]
    by_case = {name.lower(): name for name in names}
    near = get_close_matches(str(given).lower(), by_case, n=1)
    hint = f" Did you mean {by_case[near[0]]!r}?" if near else ""
    return InputError(f"unknown {what} {given!r}.{hint} Choose from: {', '.join(names) or 'none'}")


def disk_fault(error: BaseException) -> str | None:
    """What to tell the user, if the system, SQLite or DuckDB could not write."""
    signs = ("No space left on device", "disk is full", "quota exceeded", "disk I/O error")
    if sign := next((sign for sign in signs if sign in str(error)), None):
        return f"cannot write to the data folder ({sign}); make room on its disk"
    return None
