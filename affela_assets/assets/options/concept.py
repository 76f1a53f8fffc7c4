"""From the entries of `algorithms` to the table of their options, and the analysis of each grid."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from affela_assets.assets.options import presentation
from affela_assets.assets.options.jobs import Grid, OptionImportancesJob, OptionsJob
from affela_assets.assets.performance.jobs.measures import add_measure
from affela_assets.assets.performance.keys import MeasureKeys
from affela_assets.assets.portfolio.presentation.figures import with_bbob_names
from affela_assets.assets.runs.concept import built_algorithms
from affela_assets.engine.job import Job
from affela_assets.frame.concept import Concept, Presentation
from affela_assets.optimizers.libraries.restarted import Library
from affela_assets.studies.components import Component
from affela_assets.studies.grids import as_text
from affela_assets.studies.variants import Variant, grids_of


class Options(Concept[MeasureKeys]):
    keys = MeasureKeys
    findings, terms = presentation.FINDINGS, presentation.TERMS

    def declare(self) -> None:
        """It judges by the study's first measure."""
        grids = grids_of(self.study.algorithms).items()
        self._grids = [(_grid(name, own), next(iter(own))) for name, own in grids if len(own) > 1]
        self._measure = next(iter(self.study.measures), "log_precision")
        if self._grids:
            add_measure(self._measure, self.study, self.layout)

    def jobs(self) -> Iterator[Job]:
        study, layout = self.study, self.layout
        if not (study.algorithms and layout.runs):
            return
        built = built_algorithms(study, layout)
        yield OptionsJob(
            tuple(r for n in sorted(built) for r in _rows(built[n], study.algorithms[n]))
        )
        for suite in layout.sources:
            sizes = *layout.runs.sizes(suite), study.performance.checkpoint
            partitions = layout.partitions(suite=suite)
            for grid, first in self._grids:
                reached = (
                    s for s in sizes if s and first in layout.sorted_portfolio(partitions, s)
                )
                if budgets := tuple(sorted(set(map(str, reached)))):
                    yield OptionImportancesJob(grid, suite, partitions, self._measure, budgets)

    def presentation(self) -> Presentation:
        bbob = [name for name, suite in self.layout.sources.items() if suite.kind == "bbob"]
        named = (replace(f, derive=partial(with_bbob_names, bbob)) for f in presentation.FIGURES)
        return replace(super().presentation(), figures=tuple(named))


def _grid(name: str, variants: Mapping[str, Variant]) -> Grid:
    chosen = [variant.chosen for variant in variants.values()]
    values = {
        option: tuple(dict.fromkeys(as_text(c[option]) for c in chosen)) for option in chosen[0]
    }
    varied = {option: own for option, own in values.items() if len(own) > 1}
    return Grid(name, tuple(varied), tuple(varied.values()), tuple(variants))


def _rows(algorithm: Component, entry: Any) -> Iterator[tuple[str, str, str, str | None]]:
    options = {"kind": algorithm.kind} | _defaults(algorithm) | dict(algorithm.options)
    for option, value in sorted(options.items()):
        chosen = isinstance(entry, Variant) and option in entry.chosen
        yield algorithm.name, option, as_text(value), entry.grid if chosen else None


def _defaults(algorithm: Component) -> dict[str, Any]:
    """Those of a bundled algorithm. Anyone else's may be objects, or not for sharing."""
    if isinstance(library := algorithm.instance, Library):
        return {"method": library.method} | library.options
    if not algorithm.cls.__module__.startswith("affela_assets."):
        return {}
    parameters = inspect.signature(algorithm.cls).parameters.values()
    return {p.name: p.default for p in parameters if isinstance(p.default, int | float | str)}
