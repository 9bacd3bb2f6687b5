"""A canvas that a lecturer steps through, by the arrow keys or a clicker."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from latticescope_app.views.canvas import Canvas
from latticescope_app.views.lettering import draw_typeset, typeset

_CAPTION_TOP = 46
_STEP_KEYS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_PageUp: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageDown: 1}


class SteppedCanvas(Canvas):
    stepped = Signal(int)
    play_pressed = Signal()
    pointer: QPointF | None = None  # while it hovers
    header, footer, margin = 90, 50, 16  # the room for the caption and the buttons, and at each side
    smallest = 480, 360  # what topics lay out in. A smaller canvas cuts them off

    @property
    def area(self) -> QRectF:
        """What the caption, the buttons and the margins leave free."""
        width, height = self.width() - 2 * self.margin, self.height() - self.header - self.footer
        return QRectF(self.margin, self.header, max(width, self.smallest[0]), max(height, self.smallest[1]))

    def write_caption(self, painter: QPainter, caption: str) -> None:
        typed = typeset(caption, self.area.width(), small=False)
        draw_typeset(painter, QPointF(self.margin, _CAPTION_TOP), typed, self.theme["text"])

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
