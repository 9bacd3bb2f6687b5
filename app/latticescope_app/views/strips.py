"""Rows of buttons that lie on a canvas, and so stay when the panels are hidden."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from latticescope_app.views.controls import button, column, holding, row
from latticescope_app.views.theme import icon


class Player:
    """A button that calls `advance` at intervals, for as long as that says there is more to come."""

    def __init__(self, canvas: QWidget, interval_ms: int, advance: Callable[[], bool]) -> None:
        self._canvas, self._advance = canvas, advance
        self.button = icon_button("play", "Play or pause (Space)", self.toggle)
        self.timer = QTimer(canvas, interval=interval_ms)
        self.timer.timeout.connect(self._play_on)

    def toggle(self) -> None:
        if self.timer.isActive():
            self.pause()
        else:
            self.timer.start()
            self.button.setIcon(icon("pause"))
            self.button.setProperty("is_playing", True)  # for the shell, which pauses it when the page goes
            self._play_on()

    def pause(self) -> None:
        self.timer.stop()
        self.button.setIcon(icon("play"))
        self.button.setProperty("is_playing", False)

    def _play_on(self) -> None:
        """Another tab's page is not ours to step."""
        if not (self._canvas.isVisible() and self._canvas.isEnabled() and self._advance()):
            self.pause()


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
