"""A study with its grids written out, and with the keys that name such an entry following suit."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.studies.grids import combinations, variant_name
from affela_assets.studies.keys import S, Section, distinct

# The keys whose entries may have a grid, each before those that follow its grids.
_ROLES: dict[str, registry.Role | None] = {
    "problems": "suite",
    "algorithms": "optimizer",
    "measures": "measure",
    "encoders": "encoder",
    "features": "feature_set",
    "feature_sets": None,
    "splits": "split",
    "selectors": "selector",
    "models": None,
}
# The keys that list such entries, and those that name one, each with the key that has them.
_LISTS = {key: key for key in _ROLES} | {
    **dict.fromkeys(("suites", "train_on", "also_train_on"), "problems"),
    "by_problem": "splits",
}
_NAMES = {
    "algorithm": "algorithms",
    "measure": "measures",
    "target": "measures",
    "selector": "selectors",
    "feature_set": "feature_sets",
    "reference": "problems",
}
_IN_AN_ENTRY = {
    "algorithms": ("only",),
    "selectors": ("only", "train_on", "also_train_on"),
    "splits": ("suites", "feature_sets"),
    "models": ("only",),
}


class Variant(dict[str, Any]):
    """An entry that comes from the one named `grid`, by the `chosen` values."""

    def __init__(self, options: Mapping[str, Any], grid: str, chosen: Mapping[str, Any]) -> None:
        super().__init__(options)
        self.grid, self.chosen = grid, chosen


Grids = dict[str, dict[str, Variant]]


def grids_of(entries: Mapping[str, Any]) -> Grids:
    """The variants of each entry that had a grid."""
    found: Grids = {}
    for name, entry in entries.items():
        if isinstance(entry, Variant):
            found.setdefault(entry.grid, {})[name] = entry
    return found


def written_out(section: S, outer: Mapping[str, Grids] | None = None, place: str = "") -> S:
    """It imports users' classes, to see whether `grid` is an option of their own."""
    values, grids = dict(section), dict(outer or {})
    own = [key for key in _ROLES if _are_entries(values.get(key))]
    for key in own:
        named: list[tuple[str, dict[str, Any]]] = []
        for name, entry in values[key].items():
            with at(f"{place}{key}.{name}"):
                named += _variants(key, name, entry, grids)
        with at(f"{place}{key}"):
            distinct(name for name, _ in named)
        values[key] = dict(named)
        grids[key] = grids_of(values[key])
        if key == "features":
            grids["feature_sets"] = grids[key]
    for key, value in values.items():
        if key not in own:
            values[key] = _following(key, value, grids, f"{place}{key}")
        for entry in value.values() if key in own else ():
            for shared in entry.keys() & _IN_AN_ENTRY.get(key, ()):
                entry[shared] = _following(shared, entry[shared], grids, f"{place}{key}")
    changed = {key: value for key, value in values.items() if value != getattr(section, key)}
    return section.model_copy(update=changed)


def _are_entries(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(entry, dict) for entry in value.values())


def _variants(
    key: str, name: str, entry: dict[str, Any], grids: Mapping[str, Grids]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """One for each combination, and for each variant of a set or an encoder that it builds on."""
    gridded = "grid" in entry and not _has_own_grid(key, name, entry)
    default = {"sets": [name]} if key == "feature_sets" else {"kind": name}
    for options in combinations(name, entry).values() if gridded else [entry]:
        chosen = {option: options[option] for option in entry["grid"]} if gridded else {}
        for full, inherited in _built_on(key, default | options, grids):
            if choices := {**inherited, **chosen}:
                yield variant_name(name, choices), Variant(full, name, choices)
            else:
                yield name, dict(options)


def _built_on(
    key: str, options: dict[str, Any], grids: Mapping[str, Grids]
) -> list[tuple[dict[str, Any], Mapping[str, Any]]]:
    if key == "features" and options["kind"] in ("deep_ela", "transopt"):
        if models := grids.get("encoders", {}).get(str(options.get("model", options["kind"]))):
            return [(options | {"model": name}, one.chosen) for name, one in models.items()]
    elif key == "feature_sets" and isinstance(sets := options["sets"], list):
        match [name for name in map(str, sets) if name in grids.get("features", {})]:
            case [varied]:
                return [
                    (options | {"sets": [name if s == varied else s for s in sets]}, one.chosen)
                    for name, one in grids["features"][varied].items()
                ]
            case [_, second, *_]:
                with at("sets: only one may stand for all its variants"):
                    raise _name_one(second, grids["features"])
    return [(options, {})]


def _has_own_grid(key: str, name: str, entry: Mapping[str, Any]) -> bool:
    """Whether the class names `grid`, or is a user's that takes any option and gets no lists."""
    kind, role, grid = str(entry.get("kind", name)), _ROLES[key], entry["grid"]
    lists = isinstance(grid, dict) and all(isinstance(values, list) for values in grid.values())
    if ":" in kind:
        cls = registry.load(kind)
    elif role and kind not in registry.built_in(role) and not (lists and "kind" in grid):
        cls = registry.find(role, kind)
    else:
        return False
    parameters = inspect.signature(cls).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return "grid" in parameters or (takes_any and not lists)


def _following(key: str, value: Any, grids: Mapping[str, Grids], place: str) -> Any:
    """In a list, an entry's name stands for all its variants. Alone, it is refused."""
    if isinstance(value, Section):
        return written_out(value, grids, f"{place}.")
    if isinstance(value, dict) and key == "targets":
        return {name: value[k] for k in value for name in grids.get("measures", {}).get(k, [k])}
    if isinstance(value, dict):
        return {k: _following(k, item, grids, f"{place}.{k}") for k, item in value.items()}
    if type(value) in (list, tuple):
        listed, items = grids.get(_LISTS.get(key, ""), {}), list[Any]()
        for item in value:
            if isinstance(item, str) and item in listed:
                items += [name for name in listed[item] if name not in value]
            else:
                items.append(_following("", item, grids, place))
        return type(value)(items)
    if isinstance(value, str) and value in (named := grids.get(_NAMES.get(key, ""), {})):
        with at(place):
            raise _name_one(value, named)
    return value


def _name_one(name: str, grids: Grids) -> InputError:
    first = next(iter(grids[name]))
    return InputError(f"{name!r} has a grid, so name one of its variants, such as {first!r}")
