"""From the `transformations` section to suites such as `bbob_rotated`, beside their originals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from affela_assets.assets.problems.concept import MAX_PROBLEMS
from affela_assets.assets.transformations.jobs import TransformedJob
from affela_assets.assets.transformations.keys import SuiteChoice, TransformationKeys
from affela_assets.core import registry
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.engine.fingerprints import settings_of
from affela_assets.frame.concept import Concept
from affela_assets.frame.scopes import known
from affela_assets.problems.transformed import Transformation, TransformedSuite
from affela_assets.selection.families import family
from affela_assets.studies.grids import combinations
from affela_assets.studies.keys import distinct, taken_out, within_limit

# Their functions are defined outside the box too, and are no lower there.
_EVERYWHERE = ("affine", "bbob", "ma_bbob")


@dataclass(frozen=True)
class Copy:
    """The suite that the transformation `name` makes of the suite `original`."""

    name: str
    rules: Transformation
    original: str

    @property
    def suite(self) -> str:
        return f"{self.original}_{self.name}"


def copies(study: TransformationKeys) -> list[Copy]:
    found = []
    for entry, given in study.transformations.items():
        with at(f"transformations.{entry}"):
            if not study.problems:
                raise InputError("needs a suite under problems")
            for name, combination in combinations(entry, given).items():
                own, options = taken_out(SuiteChoice, combination)
                rules = registry.construct(Transformation, options)
                found += [Copy(name, rules, s) for s in known("suite", own.suites, study.problems)]
    with at("transformations"):
        distinct([*study.problems, *(copy.suite for copy in found)])
    return found


class Transformations(Concept[TransformationKeys]):
    keys = TransformationKeys

    def declare(self) -> None:
        self._copies, listed = copies(self.study), self.layout.listing.items()
        sizes = {
            s: sum(len(own) for (of, _), own in listed if of == s) for s in self.study.problems
        }
        with at("transformations"):
            count = sum(sizes.values()) + sum(sizes[copy.original] for copy in self._copies)
            within_limit("problems", count, MAX_PROBLEMS)
        for copy in self._copies:
            self._add(copy)

    def _add(self, copy: Copy) -> None:
        layout, originals = self.layout, dict[str, ProblemSpec]()
        for (suite, dim), specs in list(layout.listing.items()):
            if suite == copy.original:
                own = {f"{spec.problem_id}_{copy.name}": spec for spec in specs}
                originals |= own
                layout.listing[copy.suite, dim] = [
                    replace(spec, problem_id=name, family=family(spec))
                    for name, spec in own.items()
                ]
        source, rules = layout.sources[copy.original], copy.rules
        everywhere = source.kind in _EVERYWHERE
        settings = settings_of(rules) | {"version": rules.version, "seed": layout.seed}
        layout.sources[copy.suite] = replace(
            source,
            name=copy.suite,
            # It is no longer BBOB, say. An import path stays, since workers check its code by it.
            kind=source.kind if ":" in source.kind else f"transformed {source.kind}",
            instance=TransformedSuite(source.instance, originals, rules, everywhere, layout.seed),
            identity={**source.identity, "transformation": settings, "original": copy.original},
        )

    def jobs(self) -> Iterator[TransformedJob]:
        for copy in self._copies:
            for name in self.layout.partitions(suite=copy.suite):
                yield TransformedJob(self.layout.shards[name], copy.name)
