"""Saying where something went wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from affela_assets.core.errors import AffelaError, InputError


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` before the message of whatever goes wrong in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except AffelaError as error:
        raise AffelaError(f"{place}: {error}") from error
    except SystemExit as error:
        raise AffelaError(f"{place}: it calls sys.exit({error.code!r})") from error
    except Exception as error:
        raise AffelaError(f"{place}: {type(error).__name__}: {error}") from error
