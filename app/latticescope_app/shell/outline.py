"""A lecture's steps as they are edited, with an undo of their own."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from latticescope_app.document.lectures import MOST_CHARACTERS
from latticescope_app.document.lessons import Step

Steps = tuple[Step, ...]


class Outline(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._restart(())

    def _restart(self, steps: Steps) -> None:
        self.steps = steps
        self.index = 0  # of the step that is being edited
        self._earlier: list[tuple[Steps, int]] = []
        self._gesture: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def select(self, index: int) -> None:
        self.index, self._gesture = index, None
        self.changed.emit()

    def caption(self, field: str, text: str) -> None:
        """Typing in one field is one step of undo."""
        steps = list(self.steps)
        steps[self.index] = replace(steps[self.index], **{field: text[:MOST_CHARACTERS]})  # type: ignore[arg-type]
        self._edit(tuple(steps), self.index, field)

    def move(self, index: int, to: int) -> None:
        if index != to and 0 <= to < len(steps := list(self.steps)):
            steps.insert(to, steps.pop(index))
            self._edit(tuple(steps), to)

    def delete(self) -> None:
        steps = self.steps[: self.index] + self.steps[self.index + 1 :]
        self._edit(steps, max(min(self.index, len(steps) - 1), 0))

    def undo(self) -> None:
        self._gesture = None
        self._show(*self._earlier.pop())

    def _edit(self, steps: Steps, index: int, gesture: object = None) -> None:
        if gesture is None or gesture != self._gesture:
            self._earlier.append((self.steps, self.index))
        self._gesture = gesture
        self._show(steps, index)

    def _show(self, steps: Steps, index: int) -> None:
        self.steps, self.index = steps, index
        self.changed.emit()
