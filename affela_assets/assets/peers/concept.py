"""The `against_peers` key, and the job that it asks for."""

from collections.abc import Iterator

from affela_assets.assets.concept import Concept
from affela_assets.assets.measures import MeasureKeys, add_measure
from affela_assets.assets.peers.leads import LeadsJob
from affela_assets.assets.peers.shown import FIGURES, FINDINGS, GAPS, SCORES, TERMS
from affela_assets.assets.scopes import known
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.measures.measure import RunMeasure
from affela_assets.studies.keys import Name


class PeerKeys(MeasureKeys):
    against_peers: Name | None = None


class AgainstPeers(Concept[PeerKeys]):
    keys = PeerKeys
    findings = FINDINGS
    terms = TERMS
    figures = FIGURES
    summaries = (GAPS, SCORES)
    headline = GAPS

    def declare(self) -> None:
        """It judges by the study's first measure."""
        study, layout = self.study, self.layout
        self._measure = next(iter(study.measures), "scaled_log_precision")
        if study.against_peers is None:
            return
        with at("against_peers"):
            known("algorithm", [study.against_peers], study.algorithms)
            if len(layout.algorithms) < 2 or not layout.runs or len(layout.runs.seed_list) < 2:
                raise InputError("needs a peer, and two seeds or more")
            add_measure(self._measure, study, layout)
            if not isinstance(layout.measures[self._measure].instance, RunMeasure):
                raise InputError(f"needs a measure of single runs, which {self._measure} is not")

    def jobs(self) -> Iterator[LeadsJob]:
        if self.study.against_peers:
            yield LeadsJob(self.layout.partitions(), self.study.against_peers, self._measure)
