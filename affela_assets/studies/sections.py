"""The building blocks of a study file: strict sections, and named components."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import to_jsonable_python

from affela_assets.core import registry
from affela_assets.core.errors import AffelaError, InputError, unknown


class Section(BaseModel):
    """Part of a study file. A key that it does not know is refused, with the alternatives."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return {} if given is None else given


def _as_mapping(given: Any) -> Any:
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        return dict.fromkeys(distinct(given), {})  # noqa: RUF024
    if isinstance(given, dict):
        return {name: {} if options is None else options for name, options in given.items()}
    return given


def distinct(values: Any) -> Any:
    """Refuse repeats. Names that differ only in case repeat too, since SQL ignores case."""
    seen = set()
    for value in values:
        if str(value).lower() in seen:
            raise InputError(f"{value!r} appears twice")
        seen.add(str(value).lower())
    return values


Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]

Entries = Annotated[
    dict[Name, dict[str, Any]], BeforeValidator(_as_mapping), AfterValidator(distinct)
]
"""`name: {kind: ..., option: value}`, where the kind defaults to the name; or a list of names."""


@dataclass(frozen=True)
class Component:
    """An entry of a study file, built. `settings` is what a fingerprint records of it."""

    name: str
    kind: str
    options: Mapping[str, Any]
    instance: Any
    settings: Mapping[str, Any]


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` before the message of whatever goes wrong in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except AffelaError as error:
        raise AffelaError(f"{place}: {error}") from error
    except Exception as error:
        raise AffelaError(f"{place}: {type(error).__name__}: {error}") from error


def components(
    role: registry.Role,
    place: str,
    entries: Mapping[str, Mapping[str, Any]],
    build: Callable[[str, dict[str, Any]], Any] | None = None,
) -> dict[str, Component]:
    """Build each entry of the section at `place`, through the registry unless `build` is given."""
    built = {}
    for name, entry in entries.items():
        options = dict(entry)
        kind = str(options.pop("kind", name))
        with at(f"{place}.{name}"):
            cls = registry.find(role, kind)
            instance = build(kind, dict(options)) if build else registry.construct(cls, options)
            settings = {"kind": kind, "code": registry.code_version(cls)}
            built[name] = Component(
                name, kind, options, instance, settings | {"options": _telling(cls, options)}
            )
    return built


def _telling(cls: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that can change a partition: not defaults, nor those a suite only lists by."""
    defaults = {name: p.default for name, p in inspect.signature(cls).parameters.items()}
    return {
        name: value
        for name, value in options.items()
        if name not in getattr(cls, "listing", ())
        and (name not in defaults or value != to_jsonable_python(defaults[name], fallback=repr))
    }
