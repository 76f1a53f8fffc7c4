"""From the `problems` section to the problems that each suite lists, and their jobs."""

import inspect
from bisect import bisect
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any

from affela_assets.assets.problems import presentation
from affela_assets.assets.problems.jobs import ProblemsJob, PublishedOptimaJob
from affela_assets.assets.problems.keys import DimensionKeys, IdKeys, ProblemKeys
from affela_assets.core import protocols, registry
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.frame.concept import Concept
from affela_assets.frame.layout import Layout
from affela_assets.frame.shard_job import ShardJob
from affela_assets.studies.components import Component
from affela_assets.studies.keys import Section, taken_out, within_limit

MAX_PROBLEMS = 500_000
_MOST_COMPARED = 2_000


class Problems(Concept[ProblemKeys]):
    keys = ProblemKeys
    summaries, headline = (presentation.PROBLEMS,), presentation.ASSETS
    terms = presentation.TERMS

    def declare(self) -> None:
        self.layout.shard_size = self.study.problems_per_partition
        _list_problems(self.study, self.layout)

    def jobs(self) -> Iterator[ShardJob]:
        shards = self.layout.buildable()
        yield from (ProblemsJob(shard, self.layout.runs is not None) for shard in shards)
        yield from (PublishedOptimaJob(shard) for shard in shards if shard.published_optima)


def _list_problems(study: ProblemKeys, layout: Layout) -> None:
    """Fill the layout's `sources` and `listing`, dimension by dimension."""
    wanted: dict[str, Sequence[int]] = {}
    ids: dict[str, Sequence[str]] = {}
    for name, entry in study.problems.items():
        with at(f"problems.{name}"):
            options, dimensions = without_dimensions("suite", name, entry)
            options, ids[name] = without_shared(IdKeys, "suite", name, options)
        suite = layout.sources[name] = layout.components("suite", "problems", {name: options})[name]
        with at(f"problems.{name}"):
            suite.require(protocols.Suite, "specs(dim) and build(spec)")
            wanted[name] = _dimensions(suite, dimensions, study.dimensions)
        if not wanted[name]:
            raise InputError("dimensions: list at least one, such as [5]")
    others = sorted({dim for dims in wanted.values() for dim in dims} - set(study.dimensions))
    places = [(n, dim) for dim in (*study.dimensions, *others) for n in wanted if dim in wanted[n]]
    count = 0
    for name, dim in places:
        with at(f"problems.{name}"):
            count += _stated_size(layout.sources[name], dim)
            within_limit("problems", count, MAX_PROBLEMS)
    room = MAX_PROBLEMS
    for name, dim in places:
        with at(f"problems.{name}"):
            if specs := _specs(layout.sources[name], dim, room):
                layout.listing[name, dim], room = specs, room - len(specs)
    for name in wanted.keys() - set(layout.suites):
        dims = " or ".join(map(str, wanted[name]))
        raise InputError(f"problems.{name}: specs(dim) lists no problem of dimension {dims}")
    for name in filter(ids.get, ids):
        with at(f"problems.{name}.ids"):
            _keep(ids[name], name, layout)


def without_dimensions(
    role: registry.Role, name: str, entry: dict[str, Any]
) -> tuple[dict[str, Any], Sequence[int]]:
    return without_shared(DimensionKeys, role, name, entry)


def without_shared(
    shared: type[Section], role: registry.Role, name: str, entry: dict[str, Any]
) -> tuple[dict[str, Any], Any]:
    """The component's own options, and the `shared` key's value, unless it takes that itself."""
    [key], kind = shared.model_fields, str(entry.get("kind", name))
    if key not in entry or key in inspect.signature(registry.find(role, kind)).parameters:
        return entry, ()
    keys, options = taken_out(shared, entry)
    return options, getattr(keys, key)


def _keep(ids: Sequence[str], suite: str, layout: Layout) -> None:
    """Cut the suite to these problems. They stay in its order, so theirs changes nothing."""
    places, kept = [place for place in layout.listing if place[0] == suite], set(ids)
    listed = [spec.problem_id for place in places for spec in layout.listing[place]]
    if lacking := sorted(kept.difference(listed)):
        # Comparing is slow, so of a large suite only the ids that sort near it are compared.
        ordered = sorted(listed)
        middle = bisect(ordered, lacking[0])
        around = ordered[max(middle - _MOST_COMPARED, 0) : middle + _MOST_COMPARED]
        near = get_close_matches(lacking[0], around, n=3, cutoff=0)
        more = f" and {len(lacking) - 1} more" if len(lacking) > 1 else ""
        raise InputError(
            f"unknown problem {lacking[0]!r}{more}. The nearest ids are "
            f"{', '.join(map(repr, near))}. The choice is among the {len(listed):,} problems "
            "that `dimensions` and the entry's other options give"
        )
    for place in places:
        layout.listing[place] = [s for s in layout.listing[place] if s.problem_id in kept]
        if not layout.listing[place]:
            del layout.listing[place]


def _dimensions(suite: Component, own: Sequence[int], shared: Sequence[int]) -> Sequence[int]:
    """The entry's, which the suite must have; else those of the study's that it has; else its."""
    hook = getattr(suite.instance, "dimensions", None)
    if not callable(hook):
        return own or shared
    natural = [int(dim) for dim in hook()]
    chosen = own or [dim for dim in shared or natural if dim in natural]
    if lacking := [dim for dim in chosen or shared if dim not in natural]:
        raise InputError(
            f"has no problems in {lacking[0]} dimensions, only in {', '.join(map(str, natural))}"
        )
    return chosen


def _stated_size(suite: Component, dim: int) -> int:
    size = getattr(suite.instance, "size", None)
    return int(size(dim)) if callable(size) else 0


def _specs(suite: Component, dim: int, room: int) -> list[ProblemSpec]:
    specs = list(islice(suite.instance.specs(dim), room + 1))
    if len(specs) > room:
        raise InputError(f"the study's problems pass the limit of {MAX_PROBLEMS:,}")
    return [spec for spec in specs if spec.dim == dim]
