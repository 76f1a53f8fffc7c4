"""Finds components by name, entry point or import path, and builds them from checked options."""

import inspect
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

from affela_assets.core.errors import InputError, unknown

Role = Literal["suite", "feature_set", "optimizer", "selector", "split", "encoder", "measure"]

# Each of these packages has a `catalog` module: `{role: {name: "module:Class"}}`, as text, so
# that looking one name up imports nothing else.
_CATALOGS: dict[Role, tuple[str, ...]] = {
    "suite": ("problems",),
    "feature_set": ("features", "encoders", "probes"),
    "optimizer": ("optimizers", "optimizers.libraries", "solver"),
    "selector": ("selection",),
    "split": ("selection",),
    "encoder": ("encoders",),
    "measure": ("measures",),
}


def built_in(role: Role) -> dict[str, str]:
    """The bundled components of a role: name -> import path."""
    catalogs = (import_module(f"affela_assets.{p}.catalog").CATALOG for p in _CATALOGS[role])
    return {name: path for catalog in catalogs for name, path in catalog.get(role, {}).items()}


def find(role: Role, kind: str) -> Any:
    """The class behind a bundled name, an `affela.<role>` entry point, or `module:Name`."""
    if ":" in kind:
        return load(kind)
    known = built_in(role)
    if kind not in known:
        known |= {point.name: point.value for point in entry_points(group=f"affela.{role}")}
    if kind not in known:
        raise unknown(role.replace("_", " "), kind, [*known, "or an import path module:Name"])
    return load(known[kind])


def load(path: str) -> Any:
    """Import `module:Name`, looking in the working directory too."""
    if (here := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.append(here)
    try:
        return resolve_name(path)
    except SystemExit as error:
        raise InputError(f"cannot import {path!r}: it calls sys.exit({error.code!r})") from error
    except Exception as error:
        raise InputError(f"cannot import {path!r}: {type(error).__name__}: {error}") from error


def construct(cls: Any, options: Mapping[str, Any]) -> Any:
    """Call `cls(**options)`, after checking the options against its annotated parameters."""
    parameters = inspect.signature(cls).parameters.values()
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    if not any(p.kind is p.VAR_KEYWORD for p in parameters):
        for key in options:
            if key not in named:
                raise unknown("option", key, named)
    is_record = hasattr(cls, "__dataclass_fields__") or hasattr(cls, "model_fields")
    source = cls if is_record or inspect.isfunction(cls) else cls.__init__
    hints = get_type_hints(source, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints.get(name, Any), ...)
        for name, parameter in named.items()
        if name in options or parameter.default is parameter.empty
    }
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, protected_namespaces=())
    try:
        checked = create_model("Options", __config__=config, **fields)(**options)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    return cls(**{**options, **dict(checked)})


def build(role: Role, kind: str, options: Mapping[str, Any] | None = None) -> Any:
    """The component that `kind` and `options` describe."""
    return construct(find(role, kind), options or {})


def explain(error: ValidationError) -> str:
    """Each of pydantic's complaints as `place: what is wrong`."""
    lines = []
    for item in error.errors():
        place = ".".join(str(part) for part in item["loc"])
        message = item["msg"].removeprefix("Value error, ")
        if item["type"] not in ("missing", "value_error"):
            message += f", not {item['input']!r}"
        lines.append(f"{place}: {message}" if place else message)
    return "; ".join(lines)
