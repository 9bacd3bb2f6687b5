"""The Cloud workspace's sheet, whose figures come and go."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from latticescope_app.views.figures import Figure, Heading, Sheet, signed

_TITLE = "Why this point"


class CloudSheet(Sheet):
    pointed = Signal(object, QPointF, bool)  # a figure, the place in it, and whether a button is down

    def __init__(self) -> None:
        super().__init__(Heading(_TITLE), [])
        self.viewport().setMouseTracking(True)
        self.is_in_degrees = False

    def use(self, figures: Sequence[Figure]) -> None:
        """These figures in place of the last. Follow it with `show_point` or `show_heading`."""
        for figure in self._figures:
            figure.setVisible(figure in figures)
        for figure in figures:
            if figure.scene() is None:
                self._view.addItem(figure)
            figure.show_theme(self._heading.theme)
        self._figures = figures

    def show_point(self, xyz: np.ndarray | None, *, pinned: bool, click: str = "Click") -> None:
        patterns = [*[".6f" if self.is_in_degrees else ".2f"] * 2, ".2f"]
        place = None if xyz is None else f"({', '.join(map(signed, xyz, patterns))})"
        self._heading.show_probe(place, pinned=pinned, click=click)
        self.show_heading(_TITLE, self._heading.place, self._heading.hint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position() - QPointF(self._view.pos())
        for figure in self._figures:
            if figure.geometry().contains(place):
                self.pointed.emit(figure, place - figure.pos(), bool(event.buttons()))
