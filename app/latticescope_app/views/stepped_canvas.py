"""A canvas that a lecturer steps through, by the arrow keys or a clicker."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from latticescope_app.views.canvas import Canvas

_STEP_KEYS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_PageUp: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageDown: 1}


class SteppedCanvas(Canvas):
    stepped = Signal(int)
    play_pressed = Signal()
    pointer: QPointF | None = None  # while it hovers

    def leaveEvent(self, event: object) -> None:
        self.pointer = None
        self.update()
        super().leaveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEP_KEYS:
            self.stepped.emit(_STEP_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Space:
            self.play_pressed.emit()
        else:
            super().keyPressEvent(event)
