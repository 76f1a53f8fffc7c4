"""Digests of settings."""

import json
from dataclasses import fields, is_dataclass
from hashlib import sha256
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def settings_of(record: Any) -> dict[str, object]:
    """A dataclass's fields, less those that its `not_fingerprinted` names.

    Those that are None are left out too, so adding an optional setting recomputes nothing.
    """
    excluded = getattr(record, "not_fingerprinted", ())
    given = ((f.name, getattr(record, f.name)) for f in fields(record) if f.name not in excluded)
    return {name: value for name, value in given if value is not None}


def _plain(value: Any) -> Any:
    if callable(getattr(value, "settings", None)):
        return value.settings()
    if is_dataclass(value):
        return settings_of(value)
    if isinstance(value, BaseModel):
        return {name: setting for name, setting in value if setting is not None}
    return sorted(value) if isinstance(value, set | frozenset) else to_jsonable_python(value)


def canonical(settings: object) -> str:
    """JSON with sorted keys. An object with a method `settings` says what stands for it."""
    return json.dumps(settings, sort_keys=True, separators=(",", ":"), default=_plain)


def digest(settings: object) -> str:
    return sha256(canonical(settings).encode()).hexdigest()[:20]
