"""Text on plates. Labels are written last, each on the side of its place where it covers least."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from latticescope_app.views.figures import shared_font
from latticescope_app.views.lettering import translucent

_LINE_PX, _INSET_PX = 15, 4
# Where to try, in order: turns from the direction asked for, and then the same further out.
_TURNS = np.tile(np.radians([0, 35, -35, 70, -70, 110, -110, 145, -145, 180]), 2)
_FURTHER_PX = np.repeat([0, 18], len(_TURNS) // 2)
_RELUCTANCE = 6 * np.arange(len(_TURNS))  # the square pixels that a label covers rather than move that far


class Label(NamedTuple):
    place: np.ndarray
    text: str
    colour: QColor
    away: np.ndarray
    gap: float
    opacity: float


class Labels:
    def __init__(self, area: QRectF) -> None:
        self._low, self._high = np.array(area.topLeft().toTuple()), np.array(area.bottomRight().toTuple())
        self._waiting: list[Label] = []
        self._taken = [np.empty((0, 4))]  # middles and half sizes

    def add(self, label: Label) -> None:
        self._waiting.append(label)

    def avoid(self, middles: np.ndarray, half_size: ArrayLike) -> None:
        """Keep clear of boxes around (..., 2) places."""
        boxes = np.empty((middles.size // 2, 4))
        boxes[:, :2], boxes[:, 2:] = middles.reshape(-1, 2), half_size
        self._taken.append(boxes)

    def avoid_area(self, area: QRectF) -> None:
        self.avoid(np.array(area.center().toTuple()), [area.width() / 2, area.height() / 2])

    def write(self, painter: QPainter, plate: QColor) -> None:
        painter.setFont(shared_font(small=True))
        for label in self._waiting:
            lines = label.text.splitlines()
            width = max(map(painter.fontMetrics().horizontalAdvance, lines))
            half = np.array([width + 10, _LINE_PX * len(lines) + 3]) / 2
            middle = self._clearest(label, half)
            self.avoid(middle, half + 1)
            area = QRectF(*(middle - half), *(2 * half))
            painter.setOpacity(label.opacity)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(plate, 0.85))
            painter.drawRoundedRect(area, 4, 4)
            painter.setPen(label.colour)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, label.text)
        painter.setOpacity(1)

    def _clearest(self, label: Label, half: np.ndarray) -> np.ndarray:
        angles = _TURNS + (np.arctan2(*label.away[::-1]) if np.abs(label.away).max() > 1e-6 else -np.pi / 2)
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        middles = label.place + directions * (label.gap + _FURTHER_PX)[:, None] + (1.6 * directions).clip(-1, 1) * half
        middles = middles.clip(self._low + half + _INSET_PX, self._high - half - _INSET_PX)
        taken = np.vstack(self._taken)
        shared = (half + taken[:, 2:] - np.abs(middles[:, None] - taken[:, :2])).clip(0, 2 * half)
        return middles[(4 * shared.prod(-1).sum(-1) + _RELUCTANCE).argmin()]
