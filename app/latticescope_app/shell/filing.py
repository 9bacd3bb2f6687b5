"""Open, save and export, asking first wherever work could be lost."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from latticescope.io import ASK_COLUMNS, TABLE_SUFFIXES, AmbiguousColumns, is_cloud, noticing
from latticescope.operators import report
from latticescope_app.document import lectures, lessons
from latticescope_app.document.files import SUFFIX, load_document, load_origin, save_document
from latticescope_app.document.gathering import gathered
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.placement import Placement, placing
from latticescope_app.document.workspace import Input, Workspace, hashed_if_there
from latticescope_app.shell.further_inputs import further_suffixes, open_further
from latticescope_app.shell.places import Places
from latticescope_app.shell.player import Player
from latticescope_app.shell.questions import Button, ask
from latticescope_app.shell.reopening import Reopened, reopen
from latticescope_app.shell.session import Session
from latticescope_app.views.columns_dialog import ask_columns
from latticescope_app.workspaces import workspace_for, workspaces

_DOCUMENTS: dict[str, Sequence[str]] = {"LatticeScope documents": [SUFFIX]}


class Filing(QObject):
    said = Signal(str)  # such as "Saved town.lscope"
    noticed = Signal(str)  # what has become of the inputs of a document that has opened
    path_changed = Signal()
    teaching_chosen = Signal(object)  # the path of a lesson or a lecture to open

    def __init__(self, window: QWidget, session: Session, player: Player, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._session, self._player = window, session, player
        self.places = Places(window, settings, session.complain)
        self.origin: Source | None = None  # the document's file, as this window last read or wrote it
        self._stored: Mapping[str, Page] = {}  # the pages in that file
        self._lent: Mapping[str, Page] = {}  # those of the step in front that can be had again
        self.save_lecture_instead: Callable[[], bool] = lambda: False  # returns whether it was a lecture's turn
        session.leaving.connect(self._finish_typing)
        player.arrived.connect(self.note_step_kept)

    @property
    def path(self) -> Path | None:
        return Path(self.origin.path) if self.origin else None

    # Opening

    def choose_file(self) -> None:
        suffixes = [SUFFIX, lectures.SUFFIX, *(suffix for each in workspaces().values() for suffix in each.suffixes)]
        suffixes += further_suffixes()
        if path := self.places.choose_file("Open", "Photos, clouds, documents and lectures", suffixes):
            self.open(path, may_attach=False)

    def open(self, path: Path, *, may_attach: bool = True) -> None:
        """Nothing changes until the file has been read whole."""
        if path.suffix.lower() in (lectures.SUFFIX, lessons.SUFFIX):
            self.teaching_chosen.emit(path)
            return
        if path.suffix.lower() == SUFFIX:
            if self.may_discard():
                self._open_document(path)
            return
        if open_further(self._session, self.attach, path):
            return
        if (
            may_attach
            and path not in self.places.recent
            and self._session.is_ready
            and (role := self._session.workspace.role_of(path))
        ):
            # After any input that was dropped along with it.
            QTimer.singleShot(0, self, lambda: self.attach(role, Source.of_file(path)))
            return
        try:
            self.open_input(workspace_for(path, self._session.document.workspace), Source.of_file(path))
        except OSError as error:
            self._session.complain(str(error))

    def open_input(self, workspace: Workspace, source: Source) -> None:
        self._finish_typing()
        if not self._has_unsaved_strokes(workspace) or self._settle("Save your strokes first?", self._save_front):
            self._read_input(workspace, source)

    def assign_columns(self) -> None:
        """Of the table in front. Strokes stay if the coordinates do."""
        if not self._session.is_ready or not self._session.page.source.path:
            return self._session.complain("Open a table of points first, such as a CSV or an XYZ file.")
        source = replace(self._session.page.source, columns=(*self._session.page.source.columns, *ASK_COLUMNS))
        if Path(source.path).suffix.lower() not in TABLE_SUFFIXES or not is_cloud(source.path):
            return self._session.complain(f"{source.label} is not a table of points, so it has no columns to assign.")
        return self.open_input(self._session.workspace, source)

    def find_input(self) -> None:
        """Of the page in front, which keeps its settings and strokes."""
        workspace, page = self._session.workspace, self._session.page
        if path := self.places.choose_file(f"Find {page.source.label}", workspace.title, workspace.suffixes):
            self._read_input(workspace, replace(Source.of_file(path), columns=page.source.columns), is_found=True)

    def _read_input(self, workspace: Workspace, source: Source, *, is_found: bool = False) -> None:
        def work() -> Iterator[Input | AmbiguousColumns]:
            report(f"Reading {source.label}", 0)
            try:
                yield self._session.read(workspace, source)
            except OSError as error:
                if (doubt := AmbiguousColumns.behind(error)) is None:
                    raise
                yield doubt

        def receive(found: Input | AmbiguousColumns) -> None:
            if isinstance(found, Input):
                self._show_input(workspace, found, is_found)
            elif columns := ask_columns(source.label, found, self._window):
                self._read_input(workspace, replace(source, columns=columns), is_found=is_found)

        self._session.files.append(work, receive)

    def choose_attachment(self, role: str) -> None:
        wanted = self._session.workspace.roles[role]
        if path := self.places.choose_file(wanted.label, wanted.label, wanted.suffixes):
            self.attach(role, Source.of_file(path))

    def attach(self, role: str, source: Source | None) -> None:
        """To the page in front, once it has been read whole. None takes the role's attachment away."""
        session, workspace = self._session, self._session.workspace
        if source is None:
            name = f"Remove {workspace.roles[role].label.lower()}"
            return session.history.commit(name, workspace.name, session.page.with_attachment(role, None))

        def work() -> Iterator[tuple[Page, Page]]:
            report(f"Reading {source.label}", 0)
            page, given = session.document.pages.get(workspace.name), session.given_to(workspace.name)
            if page is None or given is None:
                raise ValueError(f"{source.label} was not opened, since the input that it was for has been closed.")
            yield page, workspace.attach(page, given, role, source, session.stages)

        def receive(pages: tuple[Page, Page]) -> None:
            before, after = pages
            if before is not session.document.pages.get(workspace.name):  # it was edited meanwhile
                return session.files.prepend(work, receive)  # what a dropped folder is may depend on those before it
            session.moved_on.emit()
            if source.path:
                self.places.attached = Path(source.path)
            entries = [key for key, value in after.view.items() if value != before.view[key]]
            return session.history.commit(f"Open {source.label}", workspace.name, after, entries=entries)

        return session.files.append(work, receive)

    @property
    def _kept(self) -> Mapping[str, Page]:
        return self._lent if self._session.history.is_lent else self._stored

    def _has_unsaved_strokes(self, workspace: Workspace) -> bool:
        page, given = self._session.document.pages.get(workspace.name), self._session.given_to(workspace.name)
        if page is None or not page.strokes:
            return False
        kept = self._kept.get(workspace.name), given and workspace.new_page(given, None)
        return not any(each and each.strokes == page.strokes for each in kept)

    def _show_input(self, workspace: Workspace, given: Input, is_found: bool) -> None:
        session = self._session
        previous = session.document.pages.get(workspace.name)
        known = previous, self._kept.get(workspace.name)
        own = next((each for each in known if each and each.source.holds_the_same_as(given.source)), None)
        own = previous if is_found else own
        try:
            page = workspace.reopened(own, given) if own else workspace.new_page(given, previous)
        except ValueError as error:
            return session.complain(str(error))
        session.adopt(workspace.name, given)
        if previous and page != previous:
            session.history.commit(f"Open {given.source.label}", workspace.name, page)
        else:
            session.history.set(replace(session.document.with_page(workspace.name, page), workspace=workspace.name))
        if given.source.path:
            self.places.remember(Path(given.source.path))
        return None

    def _open_document(self, path: Path) -> None:
        def work() -> Iterator[tuple[Source, Reopened]]:
            origin = _as_it_is(path)  # first, so that a change while the inputs are read counts as one
            yield origin, reopen(path, self._session.read)

        def receive(found: tuple[Source, Reopened]) -> None:
            if edits == self._session.history.edits or self.may_discard():
                self._show_document(found[1], found[0], found[1].document.pages)

        edits = self._session.history.edits
        self._session.files.append(work, receive)

    def restore(self, copy: Path, shown: Callable[[], object]) -> None:
        """Open a copy of unsaved work, which stays unsaved, under the name that it had."""

        def work() -> Iterator[tuple[Reopened, Source | None, Mapping[str, Page]]]:
            origin, stored = load_origin(copy), Document("")
            with suppress(OSError):
                stored = load_document(Path(origin.path)) if origin else stored
            yield reopen(copy, self._session.read), origin, stored.pages

        def receive(found: tuple[Reopened, Source | None, Mapping[str, Page]]) -> None:
            if edits == self._session.history.edits or self.may_discard():
                self.said.emit("Restored your unsaved work")
                self._show_document(*found)
                self._session.history.stack.resetClean()
                shown()

        edits = self._session.history.edits
        self._session.files.append(work, receive)

    def _show_document(self, found: Reopened, origin: Source | None, stored: Mapping[str, Page]) -> None:
        self._player.leave(at_once=True)
        for name, given in found.inputs.items():
            self._session.adopt(name, given)
        self._session.history.restart(found.document)
        self._name_document(origin, stored)
        if found.notices:
            self.noticed.emit(" ".join(dict.fromkeys(found.notices)))

    # Saving

    def may_discard(self) -> bool:
        """Whether the document may go, having asked what to do with unsaved changes."""
        self._finish_typing()
        is_saved = self._session.history.own_stack.isClean()
        question = f"Save {self.path.name if self.path else 'your settings and strokes as a document'} first?"
        return self.may_leave_step() and (is_saved or self._settle(question, self._save_own))

    def may_leave_step(self, *, is_work: bool = False) -> bool:
        """Strokes on a step's own input are play, unless the step `is_work`. Those on a file opened there never are."""
        if not self._session.history.is_lent:
            return True
        pages, step = self._session.document.pages, self._player.shown
        own = step.page.source if step and step.page else None
        precious = (name for name, page in pages.items() if is_work or (page.source.path and page.source != own))
        if any(self._has_unsaved_strokes(workspaces()[name]) for name in precious):
            if not self._settle("Your strokes go when this step does. Save them first?", self._save_copy):
                return False
            self.note_step_kept()
        return True

    def note_step_kept(self) -> None:
        self._lent = self._session.document.pages

    def _settle(self, question: str, save: Callable[[], bool]) -> bool:
        answer = ask(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        return answer == Button.Discard or (answer == Button.Save and save())

    def may_close(self) -> bool:
        if self._session.files.is_busy:
            question = "A file is still being read or exported. Stop that and quit?"
            if ask(self._window, question, Button.Yes | Button.No, Button.No) != Button.Yes:
                return False
        return self.may_discard()

    def save(self) -> bool:
        return self.save_lecture_instead() or self._save_front()

    def _save_front(self) -> bool:
        return self._save_copy() if self._session.history.is_lent else self._save_own()

    def _save_own(self) -> bool:
        return self._save_to(self.path) if self.path and not self._objection else self._save_own_as()

    @property
    def _objection(self) -> str:
        """What the document's file holds that saving over it would lose."""
        if self.origin is None or self.origin.is_missing:
            return ""
        if not self.origin.holds_the_same_as(_as_it_is(Path(self.origin.path))):
            return f"{self.origin.label} has been changed elsewhere"
        pages = self._session.history.own_document.pages
        is_replaced = (
            page.strokes and not (name in pages and page.source.holds_the_same_as(pages[name].source))
            for name, page in self._stored.items()
        )
        return f"{self.origin.label} holds strokes on other points" * any(is_replaced)

    def save_as(self) -> bool:
        return self._save_copy() if self._session.history.is_lent else self._save_own_as()

    def _save_copy(self) -> bool:
        """Of a step as it stands. A lecture's data go beside it, since they last only while the lecture is open."""
        if (path := self.places.choose_target("Save this step as a document", self._unused_name, _DOCUMENTS)) is None:
            return False
        self._finish_typing()
        document, step = self._session.document, self._player.shown
        try:
            if step and step.page and step.page.paths:
                folder, page = path.absolute().with_name(f"{path.stem}-data"), document.pages[step.workspace]
                document = document.with_page(step.workspace, gathered(workspaces()[step.workspace], page, folder))
            save_document(path, document, overwrite=True)
        except (OSError, ValueError) as error:
            self._session.complain(str(error))
            return False
        self.note_step_kept()
        self.places.remember(path)
        self.said.emit(f"Saved {path.name}")
        return True

    def _save_own_as(self) -> bool:
        title, suggestion = "Save as", self.path or self._unused_name
        if objection := self._objection:
            title, suggestion = f"Save as, since {objection}", self._unused_name
        path = self.places.choose_target(title, suggestion, _DOCUMENTS)
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        self._finish_typing()
        try:
            save_document(path, self._session.history.own_document, overwrite=True)
        except (OSError, ValueError) as error:
            self._session.complain(str(error))
            return False
        self._session.history.own_stack.setClean()
        self._name_document(_as_it_is(path), self._session.history.own_document.pages)
        self.said.emit(f"Saved {path.name}")
        return True

    def export(self) -> None:
        session, workspace = self._session, self._session.workspace
        if not session.is_ready:
            return
        self._finish_typing()
        page, given = session.page, session.shown.given
        tag, suffix = workspace.usual_export_tag(page), workspace.usual_export_suffix(page)
        suggestion = self.places.folder / f"{self._stem}-{tag}{suffix}"
        if (path := self.places.choose_target("Export", suggestion, {"Results": workspace.export_suffixes})) is None:
            return
        confirmed = path.exists()

        def work() -> Iterator[str]:
            report(f"Exporting {path.name}", 0)
            with placing(Placement(session.device_choice)) as placement, noticing() as notices:
                workspace.export(page, given, session.stages, path, overwrite=confirmed)
            yield ". ".join([f"Exported {path.name}" + f" ({placement.note})" * bool(placement.note), *notices])

        session.files.append(work, self.said.emit)

    def _finish_typing(self) -> None:
        """A field hands in its text when it loses the focus."""
        if isinstance(field := self._window.focusWidget(), QLineEdit):
            field.clearFocus()

    @property
    def _stem(self) -> str:
        return Path(self._session.page.source.label).stem if self._session.is_ready else "untitled"

    @property
    def _unused_name(self) -> Path:
        paths = (self.places.folder / f"{self._stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in count(1))
        return next(path for path in paths if not path.exists())

    def _name_document(self, origin: Source | None, stored: Mapping[str, Page]) -> None:
        self.origin, self._stored = origin, stored
        if origin:
            self.places.remember(Path(origin.path))
        self.path_changed.emit()


def _as_it_is(path: Path) -> Source:
    return hashed_if_there(Source.of_file(path))
