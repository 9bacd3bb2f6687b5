"""Open, save and export: the dialogs, the questions and the list of recent files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QWidget

from latticescope.io import ASK_COLUMNS, TABLE_SUFFIXES, AmbiguousColumns, is_cloud, noticing
from latticescope.operators import report, resolve
from latticescope_app.document.files import SUFFIX, load_document, save_document
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.placement import Placement, placing
from latticescope_app.document.workspace import Input, Workspace
from latticescope_app.shell.session import Session
from latticescope_app.views.columns_dialog import ask_columns
from latticescope_app.workspaces import check_known, workspace_for, workspaces

Button = QMessageBox.StandardButton

_MOST_RECENT = 10


class Filing(QObject):
    said = Signal(str)  # such as "Saved town.lscope"
    path_changed = Signal()

    def __init__(self, window: QWidget, session: Session, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._session, self._settings = window, session, settings
        self.path: Path | None = None  # of the document
        self._stored: Mapping[str, Page] = {}  # the pages in that file

    @property
    def recent(self) -> list[Path]:
        stored = self._settings.value("recent", [], list)
        return [Path(each) for each in stored] if isinstance(stored, list) else []

    # Opening

    def choose_file(self) -> None:
        suffixes = [SUFFIX, *(suffix for each in workspaces().values() for suffix in each.suffixes)]
        kinds = f"{_kind('Photos, clouds and documents', suffixes)};;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Open", str(self._folder), kinds)[0]:
            self.open(Path(chosen), may_attach=False)

    def open(self, path: Path, *, may_attach: bool = True) -> None:
        """Nothing changes until the file has been read whole."""
        if path.suffix.lower() == SUFFIX:
            if self.may_discard():
                self._session.files.append(
                    lambda: self._read_document(path), lambda found: self._show_document(path, *found)
                )
            return
        if (
            may_attach
            and path not in self.recent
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
        if not self._has_unsaved_strokes(workspace) or self._settle("Save your strokes first?"):
            self._read_input(workspace, source)

    def assign_columns(self) -> None:
        """Of the table in front. Strokes stay if the coordinates do."""
        if not self._session.is_ready or not self._session.page.source.path:
            return self._session.complain("Open a table of points first, such as a CSV or an XYZ file.")
        source = replace(self._session.page.source, columns=(*self._session.page.source.columns, *ASK_COLUMNS))
        if Path(source.path).suffix.lower() not in TABLE_SUFFIXES or not is_cloud(source.path):
            return self._session.complain(f"{source.label} is not a table of points, so it has no columns to assign.")
        return self.open_input(self._session.workspace, source)

    def _read_input(self, workspace: Workspace, source: Source) -> None:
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
                self._show_input(workspace, found)
            elif columns := ask_columns(source.label, found, self._window):
                self._read_input(workspace, replace(source, columns=columns))

        self._session.files.append(work, receive)

    def choose_attachment(self, role: str) -> None:
        wanted = self._session.workspace.roles[role]
        kinds = f"{_kind(wanted.label, wanted.suffixes)};;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, wanted.label, str(self._folder), kinds)[0]:
            self.attach(role, Source.of_file(chosen))

    def attach(self, role: str, source: Source | None) -> None:
        """To the page in front, once it has been read whole. None takes the role's attachment away."""
        session, workspace = self._session, self._session.workspace
        if source is None:
            name = f"Remove {workspace.roles[role].label.lower()}"
            return session.history.commit(name, workspace.name, session.page.with_attachment(role, None))

        def attached() -> Page:
            page, given = session.document.pages[workspace.name], session.given_to(workspace.name)
            return workspace.attach(page, given, role, source, session.stages)

        def work() -> Iterator[tuple[Page, Page]]:
            report(f"Reading {source.label}", 0)
            yield session.document.pages[workspace.name], attached()

        def receive(pages: tuple[Page, Page]) -> None:
            before, after = pages
            if before is not session.document.pages.get(workspace.name):  # it was edited meanwhile
                return session.files.append(work, receive)
            session.moved_on.emit()
            entries = [key for key, value in after.view.items() if value != before.view[key]]
            return session.history.commit(f"Open {source.label}", workspace.name, after, entries=entries)

        return session.files.append(work, receive)

    def _has_unsaved_strokes(self, workspace: Workspace) -> bool:
        page, given = self._session.document.pages.get(workspace.name), self._session.given_to(workspace.name)
        if page is None or not page.strokes:
            return False
        kept = self._stored.get(workspace.name), given and workspace.new_page(given, None)
        return not any(each and each.strokes == page.strokes for each in kept)

    def _show_input(self, workspace: Workspace, given: Input) -> None:
        session = self._session
        previous = session.document.pages.get(workspace.name)
        known = previous, self._stored.get(workspace.name)
        own = next((each for each in known if each and each.source.holds_the_same_as(given.source)), None)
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
            self._remember(Path(given.source.path))
        return None

    def _read_document(self, path: Path) -> Iterator[tuple[Document, dict[str, Input | None]]]:
        report(f"Reading {path.name}", 0)
        document, inputs = load_document(path), {}
        try:
            check_known(document)
            for name, page in document.pages.items():
                inputs[name], checked = self._read_page(workspaces()[name], page)
                document = document.with_page(name, checked)
        except (OSError, ValueError) as error:
            raise OSError(f"Cannot open {path.name}. {error}") from None
        yield document, inputs

    def _read_page(self, workspace: Workspace, page: Page) -> tuple[Input | None, Page]:
        """A page whose input has gone or changed is kept as it is. Its tab says so, and takes the right file."""
        given = None
        with suppress(OSError, ValueError):
            given = self._session.read(workspace, page.source)
        if given is None or (page.strokes and not page.source.holds_the_same_as(given.source)):
            return None, replace(page, parameters=resolve(workspace.operator.parameters, page.parameters))
        return given, workspace.reopened(page, given)

    def _show_document(self, path: Path, document: Document, inputs: dict[str, Input | None]) -> None:
        for name, given in inputs.items():
            self._session.adopt(name, given)
        self._session.history.restart(document)
        self._name_document(path)

    # Saving

    def may_discard(self) -> bool:
        """Whether the document may go, having asked what to do with unsaved changes."""
        self._finish_typing()
        return self._session.history.stack.isClean() or self._settle("Save your changes first?")

    def _settle(self, question: str) -> bool:
        answer = self._ask(question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def may_close(self) -> bool:
        if self._session.files.is_busy:
            question = "A file is still being read or exported. Stop that and quit?"
            if self._ask(question, Button.Yes | Button.No, Button.No) != Button.Yes:
                return False
        return self.may_discard()

    def save(self) -> bool:
        return self._save_to(self.path) if self.path and not self._would_lose_strokes else self.save_as()

    @property
    def _would_lose_strokes(self) -> bool:
        """Whether the document's file holds strokes on an input that has since been replaced."""
        pages = self._session.document.pages
        return any(
            page.strokes and not page.source.holds_the_same_as(pages[name].source)
            for name, page in self._stored.items()
        )

    def save_as(self) -> bool:
        title, suggestion = "Save as", self.path or self._unused_name
        if self.path and self._would_lose_strokes:
            title, suggestion = f"Save as, since {self.path.name} holds strokes on other points", self._unused_name
        path = self._choose_target(title, suggestion, {"LatticeScope documents": [SUFFIX]})
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        self._finish_typing()
        try:
            save_document(path, self._session.document, overwrite=True)
        except OSError as error:
            self._session.complain(str(error))
            return False
        self._session.history.stack.setClean()
        self._name_document(path)
        self.said.emit(f"Saved {path.name}")
        return True

    def export(self) -> None:
        session, workspace = self._session, self._session.workspace
        if not session.is_ready:
            return
        self._finish_typing()
        page, given = session.page, session.shown.given
        tag, suffix = workspace.usual_export_tag(page), workspace.usual_export_suffix(page)
        suggestion = self._folder / f"{self._stem}-{tag}{suffix}"
        if (path := self._choose_target("Export", suggestion, {"Results": workspace.export_suffixes})) is None:
            return
        confirmed = path.exists()

        def work() -> Iterator[str]:
            report(f"Exporting {path.name}", 0)
            with placing(Placement(session.device_choice)) as placement, noticing() as notices:
                workspace.export(page, given, session.stages, path, overwrite=confirmed)
            yield ". ".join([f"Exported {path.name}" + f" ({placement.note})" * bool(placement.note), *notices])

        session.files.append(work, self.said.emit)

    def _choose_target(self, title: str, suggestion: Path, kinds: dict[str, Sequence[str]]) -> Path | None:
        """A path that is free, or that the user has agreed to replace."""
        ((name, suffixes),) = kinds.items()
        chosen = QFileDialog.getSaveFileName(self._window, title, str(suggestion), _kind(name, suffixes))[0]
        if not chosen or Path(chosen).suffix.lower() in suffixes:
            return Path(chosen) if chosen else None
        if any(Path(chosen).suffix.lower() in each.suffixes for each in workspaces().values()):
            self._session.complain(f"Cannot write {Path(chosen).name}. End its name in one of {', '.join(suffixes)}.")
            return None
        # The dialog has confirmed another name than this one.
        path = Path(chosen + suggestion.suffix)
        question = f"{path.name} already exists. Replace it?"
        return (
            path if not path.exists() or self._ask(question, Button.Yes | Button.No, Button.No) == Button.Yes else None
        )

    def _finish_typing(self) -> None:
        """A field hands in its text when it loses the focus."""
        if isinstance(field := self._window.focusWidget(), QLineEdit):
            field.clearFocus()

    def _ask(self, question: str, buttons: Button, default: Button) -> Button:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "LatticeScope", question, buttons, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(default)
        answer = Button(box.exec())
        box.deleteLater()
        return answer

    @property
    def _folder(self) -> Path:
        return next((each.parent for each in self.recent if each.parent.is_dir()), Path.cwd())

    @property
    def _stem(self) -> str:
        return Path(self._session.page.source.label).stem if self._session.is_ready else "untitled"

    @property
    def _unused_name(self) -> Path:
        paths = (self._folder / f"{self._stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in count(1))
        return next(path for path in paths if not path.exists())

    def _name_document(self, path: Path) -> None:
        self.path, self._stored = path.absolute(), self._session.document.pages
        self._remember(self.path)
        self.path_changed.emit()

    def _remember(self, path: Path) -> None:
        paths = [path, *(each for each in self.recent if each != path)][:_MOST_RECENT]
        self._settings.setValue("recent", [str(each) for each in paths])


def _kind(name: str, suffixes: Sequence[str]) -> str:
    return f"{name} ({' '.join(f'*{each}' for each in suffixes)})"
