"""The `portfolio` key, and the jobs that it asks for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from affela_assets.assets.concept import Concept, Presentation
from affela_assets.assets.measures import MEASURES, RELATIVE, MeasureKeys, add_measure
from affela_assets.assets.portfolio.comparisons import PortfolioJob
from affela_assets.assets.portfolio.curves import CurvesJob
from affela_assets.assets.portfolio.figures import FIGURES, with_bbob_names
from affela_assets.assets.portfolio.findings import FINDINGS, TERMS
from affela_assets.assets.portfolio.summaries import HEADLINE, SUMMARIES
from affela_assets.assets.scopes import scopes
from affela_assets.core.errors import InputError
from affela_assets.engine.job import Job


def _bare(given: Any) -> Any:
    return True if given is None or given == {} else given


class PortfolioKeys(MeasureKeys):
    portfolio: Annotated[bool | None, BeforeValidator(_bare)] = None


class PortfolioAnalysis(Concept[PortfolioKeys]):
    keys = PortfolioKeys
    findings = FINDINGS
    terms = TERMS
    summaries = SUMMARIES
    headline = HEADLINE

    def declare(self) -> None:
        """Unasked, it joins a study that benchmarks: one with targets, or without features."""
        study, layout = self.study, self.layout
        if study.portfolio and len(layout.algorithms) < 2:
            raise InputError("portfolio: comparing needs two algorithms or more")
        benchmarks = bool(layout.runs and (layout.runs.targets or not layout.feature_sets))
        self._wanted = benchmarks if study.portfolio is None else study.portfolio
        layout.has_standings = self._wanted and len(layout.algorithms) > 1
        self._reported = next(iter(study.measures), "log_precision" if layout.runs else RELATIVE[0])
        if layout.has_standings and layout.runs:
            add_measure(self._reported, study, layout)

    def jobs(self) -> Iterator[Job]:
        layout, settings = self.layout, self.layout.runs
        algorithms = tuple(sorted(layout.algorithms))
        source = MEASURES.name if settings else "performance"
        for suite in layout.suites:
            if layout.has_standings:
                partitions, labels = layout.partitions(suite=suite), self._budgets(suite)
                yield PortfolioJob(suite, partitions, algorithms, source, self._reported, labels)
            if self._wanted and settings and settings.targets and not settings.generations:
                own = tuple(scopes(layout, [suite]))
                budgets = tuple(settings.ends(scope.dim, suite)[-1] for scope in own)
                yield CurvesJob(suite, own, budgets, algorithms, settings.targets)

    def presentation(self) -> Presentation:
        bbob = [name for name, suite in self.layout.sources.items() if suite.kind == "bbob"]
        named = tuple(replace(f, derive=partial(with_bbob_names, bbob)) for f in FIGURES)
        return replace(super().presentation(), figures=named)

    def _budgets(self, suite: str) -> tuple[str, ...]:
        """Logs without a stated budget are compared only as far as all of them go."""
        if (settings := self.layout.runs) is None:
            return ()
        stated = self.study.runs and self.study.runs.sizes()
        sizes = *settings.sizes(suite if stated else None), self.study.performance.checkpoint
        return tuple(sorted({str(size) for size in sizes if size}))
