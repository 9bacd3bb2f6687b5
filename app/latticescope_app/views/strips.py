"""Rows of buttons that lie on a canvas, and so stay when the panels are hidden."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from latticescope_app.views.controls import button, column, holding, row
from latticescope_app.views.theme import icon

STEP_KEYS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_PageUp: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageDown: 1}


def lay_strips(canvas: QWidget, top: QLayout, bottom: QLayout) -> None:
    upper, lower = (row(None, holding(each, "strip"), None) for each in (top, bottom))
    layout = column(upper, None, lower)
    layout.setContentsMargins(0, 11, 0, 11)
    layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
    canvas.setLayout(layout)


def icon_button(name: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = button("", action)
    made.setIcon(icon(name))
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.setFixedWidth(28)
    return made
