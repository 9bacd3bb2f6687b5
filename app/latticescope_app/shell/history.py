"""The document through time: one undo stack for sliders, strokes and inputs."""

from collections.abc import Collection
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from latticescope_app.document.page import Document, Page
from latticescope_app.views.controls import in_menu


class History(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.stack = QUndoStack(self)
        self.edits = 0  # how many there have been, for one who must know whether any came meanwhile

    def set(self, document: Document) -> None:
        """A change that undo does not see, such as one of the camera."""
        self.document = document
        self.changed.emit()

    def restart(self, document: Document) -> None:
        self.stack.clear()
        self.set(document)

    def commit(
        self, name: str, workspace: str, page: Page, gesture: object = None, entries: Collection[str] = ()
    ) -> None:
        """Of the view, undo follows only these `entries`."""
        if page != (before := self.document.pages[workspace]):
            self.edits += 1
            self.stack.push(_Step(self, in_menu(name), workspace, before, page, gesture, entries))


class _Step(QUndoCommand):
    def __init__(
        self,
        history: History,
        name: str,
        workspace: str,
        before: Page,
        after: Page,
        gesture: object,
        entries: Collection[str],
    ) -> None:
        super().__init__(name)
        self._history, self._workspace, self._gesture = history, workspace, gesture
        self._before, self._after, self._entries = before, after, entries

    def id(self) -> int:
        return 1  # Qt offers `mergeWith` only steps that share an id

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Step) or self._gesture is None or other._gesture is not self._gesture:
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._show(self._after)

    def undo(self) -> None:
        self._show(self._before)

    def _show(self, page: Page) -> None:
        document = self._history.document
        if (current := document.pages[self._workspace]).source == page.source:
            view = {**current.view, **{key: page.view[key] for key in self._entries}}
            page = replace(page, view=view, probe=current.probe)
        self._history.set(replace(document.with_page(self._workspace, page), workspace=self._workspace))
