"""Keeps what is shown up with the document: reads inputs, and asks the workers for results and explanations."""

import gc
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import psutil
from PySide6.QtCore import QObject, Signal

from latticescope.backend.devices import device_named
from latticescope.operators import Stages
from latticescope.operators.progress import pause
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.placement import Placement, current_placement, placing
from latticescope_app.document.workspace import Input, Outcome, Workspace
from latticescope_app.shell.compiling import Compilation
from latticescope_app.shell.history import History
from latticescope_app.shell.lane import Lane
from latticescope_app.workspaces import workspaces

_QUIET_SECONDS = 0.25  # before spending time on a result's quality
_FRAME_SECONDS = 0.015  # for a draft to be drawn before the cores are taken again


@cache
def _exempt_from_sweeps(workspace: str) -> None:
    """Once, all that it has loaded. A sweep over Numba's or Dask's objects would stop the window for 60 ms or more.

    What is exempt is still freed when its last reference goes, so inputs and outcomes must be in no cycle.
    """
    gc.collect()
    gc.freeze()


@dataclass
class Shown:
    """What one workspace has on screen."""

    given: Input | None = None
    outcome: Outcome | None = None
    explanation: object = None
    facts: tuple[str, ...] = ()


class Session(QObject):
    """The `Editor` of every panel. Each signal but `failed` is about the workspace in front."""

    input_changed = Signal()
    page_changed = Signal()
    outcome_changed = Signal()
    explanation_changed = Signal()
    facts_changed = Signal()
    failed = Signal(str)
    moved_on = Signal()  # so that the last failure is no longer news
    leaving = Signal()  # for another tab
    closed = Signal()

    def __init__(self, workspace: str, parent: QObject) -> None:
        super().__init__(parent)
        self.history = History(Document(workspace), self)
        self.stages = Stages(psutil.virtual_memory().total // 4)
        self.results, self.probes = Lane("result", self), Lane("probe", self)
        self.files = Lane("files", self, gives_way=True)
        self.lasting = Lane("lasting", self)  # for results that take long enough to look elsewhere meanwhile
        self.lanes = self.results, self.probes, self.files, self.lasting
        self.device_choice = current_placement().choice
        self.compilation = Compilation(workspaces())
        self.assesses = True  # each result's quality, which a clip does not wait for
        self._shown = {name: Shown() for name in workspaces()}
        self._own_inputs: dict[str, Input | None] = {}  # while the history is lent
        self._asked: dict[str, object] = {}
        self._lasting_for: object = None
        self._hovered: int | None = None
        self._announced: Input | None = None
        self._was_stranded = False
        self.history.changed.connect(self.catch_up)
        for lane in self.lanes:
            lane.failed.connect(self.failed)
            lane.drained.connect(self._tell_if_stranded)

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def workspace(self) -> Workspace:
        return workspaces()[self.document.workspace]

    @property
    def page(self) -> Page:
        return self.document.pages[self.document.workspace]

    @property
    def shown(self) -> Shown:
        return self._shown[self.document.workspace]

    @property
    def is_ready(self) -> bool:
        """Whether the workspace in front has a page, and has read its input."""
        page, given = self.document.pages.get(self.document.workspace), self.shown.given
        return page is not None and given is not None and page.source == given.source

    @property
    def is_stranded(self) -> bool:
        """Whether reading that input has failed, or was cancelled."""
        return not self.is_ready and not self.is_busy and "result" in self._asked

    @property
    def is_busy(self) -> bool:
        return any(lane.is_busy for lane in self.lanes)

    # Editing

    def edit(self, name: str, *, gesture: object = None, **changes: Any) -> None:
        if (page := replace(self.page, **changes)) != self.page:
            self.moved_on.emit()
            entries = [key for key, value in changes.get("view", {}).items() if value != self.page.view[key]]
            self.history.commit(name, self.document.workspace, page, gesture, entries)

    def look(self, **view: Any) -> None:
        self._set_page(replace(self.page, view={**self.page.view, **view}))

    def hover(self, index: int | None) -> None:
        self._hovered = index
        self._explain()

    def pin(self, index: int | None) -> None:
        self._set_page(replace(self.page, probe=index))

    def complain(self, message: str) -> None:
        self.failed.emit(message)

    def switch_to(self, workspace: str) -> None:
        self.leaving.emit()
        self.history.set(replace(self.document, workspace=workspace))

    def open_page(self, workspace: str, source: Source, change: Callable[[Page], Page]) -> None:
        target = workspaces()[workspace]

        def work() -> Iterator[tuple[Input, Page]]:
            given = self.read(target, source)
            yield given, target.reopened(change(target.new_page(given, None)), given)

        def receive(found: tuple[Input, Page]) -> None:
            self.adopt(workspace, found[0])
            if workspace in self.document.pages:
                self.history.commit(f"Open {source.label}", workspace, found[1])
            self.history.set(replace(self.document.with_page(workspace, found[1]), workspace=workspace))

        self.files.append(work, receive)

    def choose_device(self, choice: str) -> None:
        """A choice that this computer cannot meet gets a message, and changes nothing."""

        def work() -> Iterator[object]:
            yield choice == "auto" or device_named(choice)

        def receive(_: object) -> None:
            self.device_choice = choice
            self.retry()

        self.files.append(work, receive)

    def _set_page(self, page: Page) -> None:
        self.history.set(self.document.with_page(self.document.workspace, page))

    # Lessons

    def lend(self, workspace: str, page: Page, given: Input) -> None:
        """Show this page alone, and keep the user's own work aside until `take_back`."""
        self.leaving.emit()
        if not self.history.is_lent:
            self._own_inputs = {name: each.given for name, each in self._shown.items()}
        self._change_inputs({workspace: given})
        self.history.lend(Document(workspace, {workspace: page}))

    def take_back(self) -> None:
        if self.history.is_lent:
            self.leaving.emit()
            self._change_inputs(self._own_inputs)
            self._own_inputs = {}
            self.history.take_back()

    def _change_inputs(self, inputs: dict[str, Input | None]) -> None:
        self.moved_on.emit()
        self._asked.clear()
        for name, given in inputs.items():
            if given is not self.given_to(name):
                self.adopt(name, given)

    # Inputs

    def read(self, workspace: Workspace, source: Source) -> Input:
        """On a worker."""
        given = workspace.load(source)
        self.compilation.wait_for(workspace.name)
        workspace.prepare(given)
        return given

    def given_to(self, workspace: str) -> Input | None:
        return self._shown[workspace].given

    def adopt(self, workspace: str, given: Input | None) -> None:
        """Keep an input that has been read, for the page that is about to name it."""
        self._shown[workspace] = Shown(given)

    def _fetch_input(self) -> None:
        """For a workspace that is seen for the first time, or an input that undo has brought back."""
        workspace, page = self.workspace, self.document.pages.get(self.document.workspace)

        def work() -> Iterator[tuple[Input, Page]]:
            given = self.read(workspace, page.source if page else Source(sample=workspace.samples[0]))
            yield given, workspace.reopened(page, given) if page else workspace.new_page(given, None)

        def receive(found: tuple[Input, Page]) -> None:
            if self.document.pages.get(workspace.name) is page:
                self.adopt(workspace.name, found[0])
                self.history.set(self.document.with_page(workspace.name, found[1]))

        if self._is_new("result", (workspace.name, id(page))):
            self.results.replace(work, receive)

    def _tell_if_stranded(self) -> None:
        if self.is_stranded:
            self._was_stranded, self.shown.facts = True, ()
            self.facts_changed.emit()
            self.page_changed.emit()

    def retry(self) -> None:
        self._asked.clear()
        self.catch_up()

    # Results

    def catch_up(self) -> None:
        if not self.is_ready:
            self._fetch_input()
            return self.page_changed.emit()
        if self._was_stranded:
            self._was_stranded = False
            self._asked.clear()
            self.moved_on.emit()
        if self._announced is not self.shown.given:
            self._announced, self._hovered = self.shown.given, None
            self._asked.clear()
            self.shown.outcome = self.shown.explanation = None
            self.input_changed.emit()
        self.page_changed.emit()
        self._compute()
        return self._explain()

    def _is_new(self, lane: str, request: object) -> bool:
        before, self._asked[lane] = self._asked.get(lane), request
        return request != before

    def _compute(self) -> None:
        workspace, page, shown = self.workspace, self.page, self.shown
        given, placement, lasting = shown.given, Placement(self.device_choice), workspace.lasting(page)

        def work() -> Iterator[tuple[Outcome, tuple[str, ...]]]:
            with placing(placement):
                if draft := workspace.draft(page, given):
                    yield draft, (*draft.facts, *placement.facts)
                    pause(_FRAME_SECONDS)
                started = time.perf_counter()
                outcome = workspace.compute(page, given, self.stages)
                facts = (f"{(time.perf_counter() - started) * 1000:,.0f} ms", *outcome.facts)
                yield outcome, (*facts, *placement.facts)
                if completed := workspace.complete(outcome, given, self.stages):
                    yield (outcome := completed), (*facts, *placement.facts)
                if not self.assesses:
                    return
                pause(_QUIET_SECONDS)
                _exempt_from_sweeps(workspace.name)
                if quality := workspace.assess(outcome, given, self.stages):
                    yield outcome, (*facts, quality, *placement.facts)

        def receive(delivered: tuple[Outcome, tuple[str, ...]]) -> None:
            if shown is self.shown and self.is_ready and workspace.lasting(self.page) == lasting:
                is_new = delivered[0] is not shown.outcome
                shown.outcome, shown.facts = delivered
                self.facts_changed.emit()
                if is_new:
                    self.outcome_changed.emit()
                    self._record({**delivered[0].resolved, "device": placement.used.NAME})
                    self._explain()

        if not self._is_new("result", (workspace.name, workspace.wanted(page))):
            return
        if lasting is None:
            self.results.replace(work, receive)
            return
        self.results.cancel()
        before, self._lasting_for = self._lasting_for, (workspace.name, lasting)
        if shown.outcome and workspace.lasting(shown.outcome.page) != lasting:
            shown.facts = ()
            self.facts_changed.emit()
        self.lasting.replace(work, receive, is_patient=before == self._lasting_for)

    def _record(self, resolved: dict[str, str]) -> None:
        if not resolved.items() <= self.page.resolved.items():
            self._set_page(replace(self.page, resolved={**self.page.resolved, **resolved}))

    def _explain(self) -> None:
        workspace, shown = self.workspace, self.shown
        if not self.is_ready or (outcome := shown.outcome) is None:
            return
        index = self._hovered if self.page.probe is None else self.page.probe

        def work() -> Iterator[object]:
            with placing(Placement(self.device_choice)):
                explanation = None if index is None else workspace.explain(outcome, shown.given, index, self.stages)
            yield explanation

        def receive(explanation: object) -> None:
            if shown is self.shown and self.is_ready:
                shown.explanation = explanation
                self.explanation_changed.emit()

        if self._is_new("probe", (workspace.name, workspace.wanted(outcome.page), index, self.page.probe)):
            self.probes.replace(work, receive)

    def cancel(self) -> None:
        for lane in self.lanes:
            lane.cancel()

    def close(self) -> None:
        self.compilation.stop()
        for lane in self.lanes:
            lane.close()
        self.closed.emit()
