"""The stages of a workspace's picture, as the arrow keys go through them."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from latticescope_app.views.canvas import Canvas
from latticescope_app.views.stepped_canvas import SteppedCanvas


def stage_key(canvas: Canvas, by: int) -> Callable[[], object] | None:
    """What → does, or for −1 what ← does."""
    if isinstance(canvas, SteppedCanvas):
        return lambda: canvas.stepped.emit(by)
    key = QKeySequence(Qt.Key.Key_Right if by > 0 else Qt.Key.Key_Left)
    shortcuts = (each for each in canvas.findChildren(QShortcut) if each.key() == key and each.isEnabled())
    return next((each.activated.emit for each in shortcuts), None)
