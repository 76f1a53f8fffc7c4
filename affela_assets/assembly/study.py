"""A study, opened over a data folder. Nothing here imports Dagster."""

import shlex
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from affela_assets.assembly import graph
from affela_assets.assembly.borrowed_problems import with_borrowed
from affela_assets.assembly.format_1.carry_over import CarryOver
from affela_assets.assembly.format_1.known_errors import wrong_partitions
from affela_assets.assembly.redone_jobs import new_since_last_run
from affela_assets.assets.catalog import CONCEPTS
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.places import at
from affela_assets.engine.job import Work
from affela_assets.engine.pipeline import Pipeline
from affela_assets.studies import document, edits, names
from affela_assets.studies.document import Document
from affela_assets.studies.plugins import Plugins
from affela_assets.warehouse import publish
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import Manifest
from affela_assets.warehouse.partitions import Key, Receipt


class StudyPipeline(Pipeline):
    """`study` has the file's checked keys, and `layout` its problems, features and algorithms."""

    def __init__(
        self, source: Document, folder: DataFolder, concepts: graph.Concepts = CONCEPTS
    ) -> None:
        self.document, self.path, self.concepts = source, source.path, concepts
        self._plugins = Plugins(source.directories, source.files.watch_code)
        with self.active():
            self.study, self.layout, self.presentation, jobs = graph.build(source, concepts)
            super().__init__(source.path.stem, jobs, folder)

    def active(self) -> AbstractContextManager[object]:
        return self._plugins.active()

    def require_unedited(self, key: Key) -> None:
        edits.require_unedited(self.document.files, self.jobs[key])

    def work(self, key: Key) -> Work:
        """Progress that a user's component had part in does not outlive an edit, even undone."""
        work = super().work(key)
        if any("code" in c.identity for c in edits.components_in(self.jobs[key])):
            return replace(work, scratch=work.scratch / self.document.files.stamp())
        return work

    @cached_property
    def _carry_over(self) -> CarryOver:
        with self.active():
            return CarryOver(self, self.layout)

    def reusable(self, key: Key) -> Receipt | None:
        return super().reusable(key) or self._carry_over.receipt(key)

    def take_over(self, key: Key) -> Receipt | None:
        return self._carry_over.take(key) or super().take_over(key)

    def use_forced(self, forced: dict[str, int]) -> None:
        super().use_forced(forced)
        vars(self).pop("_carry_over", None)

    def outdate_known_errors(self, store: bool = True) -> None:
        """Outdate what format 1 got wrong, and what follows; without `store`, only in here."""
        if self.folder.had_format_1():
            with self.active():
                wrong = [self.fingerprints[key] for key in wrong_partitions(self, store)]
            if wrong and store:
                self.store.force(wrong)
            if wrong:
                self.use_forced(self.forced | dict.fromkeys(wrong, 1))

    def referenced(self) -> set[str]:
        """The fingerprints of the stored partitions that the study has, or can take over."""
        waiting = (self._carry_over.receipt(key) for key in self.jobs if not self.receipt(key))
        return {*self.fingerprints.values(), *(r.fingerprint for r in waiting if r)}

    def upgrade(self, redo: bool = False) -> None:
        """Take over what format 1 stored. With `redo`, redo an earlier release's summaries."""
        again = new_since_last_run(self, self.document.text_hash) if redo else set()
        for key in self.jobs:
            wanted = key in again or self._carry_over.receipt(key)
            if wanted and not self.receipt(key) and all(map(self.receipt, self.inputs[key])):
                self.folder.prepare()
                with suppress(AffelaError):  # A run tries it again, and tells what is wrong.
                    self.materialize(key)

    def refuse_taken_name(self) -> None:
        """Refuse a file whose name stands for another study here, unless both compute the same."""
        for rival in names.rivals(self.folder, self.path):
            if rival.stem == self.name:
                with suppress(AffelaError):
                    if open_file(rival, self.folder).fingerprints == self.fingerprints:
                        continue
            elif self.name in publish.inventory(self.folder):
                continue
            case = "" if rival.stem == self.name else ", and SQL ignores letter case"
            raise InputError(
                f"the name {rival.stem!r} stands for {rival} in this data folder{case}. Rename "
                f"{self.path} to keep both studies, or replace that one's tables with "
                f"`affela run {shlex.quote(str(self.path))} --replace`"
            )

    def manifest(self) -> Manifest:
        source, relative_source = names.outside_source(self.folder, self.path)
        return Manifest(
            study=self.name,
            source=source,
            relative_source=relative_source,
            fingerprints=[(*key, fingerprint) for key, fingerprint in self.fingerprints.items()],
            views=[view for concept in self.concepts for view in concept.views],
            text_hash=self.document.text_hash,
        )

    def publish(self) -> str | None:
        """Bring its tables in DuckDB up to its finished partitions, or return why they wait."""
        if publish.publish(self.folder, self.manifest()):
            return None
        return (
            f"{self.folder.database} is open for writing in another connection, so the new tables "
            f"of {self.name} wait. `affela sql`, `affela report` and `open_study` show them "
            "already. Once it is closed, the next run, query or report puts them in the file."
        )


def open_file(path: Path, folder: DataFolder, borrowers: tuple[Path, ...] = ()) -> StudyPipeline:
    """`borrowers` are the studies that are being opened, and take problems from this one."""
    folder.check_format()
    extended: tuple[Path, ...] = ()
    try:
        with at(path.name):
            if path.resolve() in borrowers:
                raise InputError("the study takes its problems from itself")
            lender = partial(open_file, folder=folder, borrowers=(*borrowers, path.resolve()))
            extended = (source := document.read(path, folder)).extended
            return StudyPipeline(with_borrowed(source, folder, lender), folder)
    except InputError as error:
        if extended and (inherited := _same_fault(error, extended[0], folder, borrowers)):
            raise InputError(f"{inherited} ({path.name} extends {extended[0]})") from error
        raise


def _same_fault(error: InputError, parent: Path, folder: DataFolder, borrowers: Any) -> str | None:
    """The parent's own error, if it has the same. It may be incomplete without being at fault."""
    try:
        open_file(parent, folder, borrowers)
    except InputError as own:
        return str(own) if str(error).partition(": ")[2] in str(own) else None
    return None


def reopened(pipeline: StudyPipeline) -> StudyPipeline:
    """The study as its files now state it: the same object, unless they have been edited."""
    with at(pipeline.path.name):
        is_same = document.read(pipeline.path, pipeline.folder).text == pipeline.document.text
    return pipeline if is_same else open_file(pipeline.path, pipeline.folder)


def open_named(study: str, replace: bool = False) -> StudyPipeline:
    """The study that a name or path stands for, in the default data folder."""
    folder = DataFolder.default()
    folder.check_format()
    return open_file(names.locate(folder, study, replace), folder)


def open_results(study: str) -> StudyPipeline:
    """The same, for a command that reads its results."""
    pipeline = open_named(study)
    pipeline.refuse_taken_name()
    pipeline.upgrade(redo=True)
    publish.publish_waiting(pipeline.folder)
    return pipeline
