"""The `portfolio` key, and the jobs that it asks for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from affela_assets.assets.performance.jobs.measures import MEASURES, RELATIVE, add_measure
from affela_assets.assets.portfolio.jobs.comparisons import PortfolioJob
from affela_assets.assets.portfolio.jobs.curves import CurvesJob
from affela_assets.assets.portfolio.jobs.peers import ALL_GROUPS, ALL_SEALED, PeerGapsJob
from affela_assets.assets.portfolio.keys import PeerKeys, PortfolioKeys
from affela_assets.assets.portfolio.presentation import peer_groups, peers
from affela_assets.assets.portfolio.presentation.figures import FIGURES, with_bbob_names
from affela_assets.assets.portfolio.presentation.findings import ANSWER, FINDINGS, TERMS
from affela_assets.assets.portfolio.presentation.summaries import HEADLINE, SUMMARIES
from affela_assets.assets.problems.jobs import published_keys
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.engine.job import Job
from affela_assets.frame.concept import Concept, Presentation
from affela_assets.frame.scopes import known, scopes
from affela_assets.measures.measure import RunMeasure


class PortfolioAnalysis(Concept[PortfolioKeys]):
    keys = PortfolioKeys
    answer = ANSWER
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
        source = MEASURES.name if settings else "performance"
        for suite in layout.suites:
            partitions, labels = layout.partitions(suite=suite), self._budgets(suite)
            if layout.has_standings and len(algorithms := layout.sorted_portfolio(partitions)) > 1:
                yield PortfolioJob(suite, partitions, algorithms, source, self._reported, labels)
            if self._wanted and settings and settings.targets and not settings.generations:
                own = tuple(scopes(layout, [suite]))
                budgets = tuple(settings.ends(scope.dim, suite)[-1] for scope in own)
                published = published_keys(layout.shards[p] for p in partitions)
                algorithms = layout.sorted_portfolio(own[0].partitions, budgets[0])
                yield CurvesJob(suite, own, budgets, algorithms, settings.targets, (*published,))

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


class AgainstPeers(Concept[PeerKeys]):
    keys = PeerKeys
    answer = peers.ANSWER
    findings = peers.FINDINGS
    terms = peers.TERMS
    figures = peers.FIGURES
    summaries = (peers.GAPS, peers.SCORES)
    headline = peers.GAPS

    def declare(self) -> None:
        """It judges by the study's first measure."""
        study, layout = self.study, self.layout
        self._measure = next(iter(study.measures), "scaled_log_precision")
        if (rules := study.against_peers) is None:
            return
        with at("against_peers"):
            known("algorithm", [rules.algorithm], study.algorithms)
            if len(layout.algorithms) < 2 or not layout.runs or len(layout.runs.seed_list) < 2:
                raise InputError("needs a peer, and two seeds or more")
            for name in {self._measure, *(g.measure for g in rules.groups.values() if g.measure)}:
                add_measure(name, study, layout)
                if not isinstance(layout.measures[name].instance, RunMeasure):
                    raise InputError(f"needs a measure of single runs, which {name} is not")
        for name, group in rules.groups.items():
            with at(f"against_peers.groups.{name}"):
                if name in (*layout.suites, ALL_SEALED, ALL_GROUPS):
                    raise InputError("that name stands for a suite, or for all of them")
                offered = (
                    layout.runs.sizes(s) for s in known("suite", group.suites, layout.suites)
                )
                known("budget", map(str, group.budgets), {str(b) for own in offered for b in own})

    def jobs(self) -> Iterator[PeerGapsJob]:
        if rules := self.study.against_peers:
            partitions, groups = self.layout.partitions(), rules.groups or None
            yield PeerGapsJob(partitions, rules.algorithm, self._measure, groups)

    def presentation(self) -> Presentation:
        rules = self.study.against_peers
        return (
            peer_groups.presentation(rules.groups)
            if rules and rules.groups
            else super().presentation()
        )
