"""The document through time: one undo stack for sliders, strokes and inputs."""

from collections.abc import Collection
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoGroup, QUndoStack

from latticescope_app.document.page import Document, Page
from latticescope_app.views.controls import in_menu


class History(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.own_stack, self._loan_stack = QUndoStack(self), QUndoStack(self)
        self.stacks = QUndoGroup(self)  # for Undo and Redo, which follow the one in use
        for each in self.own_stack, self._loan_stack:
            self.stacks.addStack(each)
        self.stacks.setActiveStack(self.own_stack)
        self._aside: Document | None = None
        self.edits = 0  # how many there have been, for one who must know whether any came meanwhile

    @property
    def is_lent(self) -> bool:
        """Whether a step of a lesson is in front, and the user's own work aside."""
        return self._aside is not None

    @property
    def own_document(self) -> Document:
        return self._aside or self.document

    @property
    def stack(self) -> QUndoStack:
        return self._loan_stack if self.is_lent else self.own_stack

    def lend(self, document: Document) -> None:
        """Show this in place of the user's own document, which keeps its steps of undo."""
        self._aside = self.own_document
        self.stacks.setActiveStack(self._loan_stack)
        self.restart(document)

    def take_back(self) -> None:
        own, self._aside = self.own_document, None
        self._loan_stack.clear()
        self.stacks.setActiveStack(self.own_stack)
        self.set(own)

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
