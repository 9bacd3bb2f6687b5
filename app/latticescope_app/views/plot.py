"""A small plot, as a row of the notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from latticescope_app.views.figures import LINE, Align, shared_font, signed
from latticescope_app.views.lettering import translucent
from latticescope_app.views.notes import Notes

_TICK_WIDTH = 34


class Curve(NamedTuple):
    name: str
    x: np.ndarray
    y: np.ndarray
    colour: str
    style: Literal["solid", "dashed", "filled"] = "solid"
    marked: int | None = None  # the point that gets a dot


@dataclass
class Plot:
    """Ticks are by place, with their text. The plot covers them and the curves."""

    curves: Sequence[Curve]
    x_ticks: Mapping[float, str]
    y_ticks: Mapping[float, str]

    def add_to(self, notes: Notes, height: float) -> None:
        notes.add(height, lambda painter, area: self._draw(notes, painter, area))

    def _draw(self, notes: Notes, painter: QPainter, area: QRectF) -> None:
        self._draw_key(notes, painter, area)
        frame = area.adjusted(_TICK_WIDTH, LINE + 4, -8, -LINE + 2)
        across = _scale([list(self.x_ticks), *(each.x for each in self.curves)], frame.left(), frame.right())
        down = _scale([list(self.y_ticks), *(each.y for each in self.curves)], frame.bottom(), frame.top())
        for tick, text in self.y_ticks.items():
            notes.write(QRectF(0, down(tick) - 8, _TICK_WIDTH - 5, 16), text, "muted", Align.AlignRight)
            painter.fillRect(QRectF(frame.left(), round(down(tick)), frame.width(), 1), notes.theme["line"])
        for tick, text in self.x_ticks.items():
            notes.write(QRectF(across(tick) - 30, frame.bottom() + 2, 60, 14), text, "muted", Align.AlignHCenter)
        for curve in self.curves:
            x, y, colour = across(curve.x), down(curve.y), notes.theme[curve.colour]
            if curve.style == "filled":
                outline = pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[down(0), y, down(0)])
                painter.fillPath(outline, translucent(colour, 0.35))
            # Qt draws hairlines many times as fast as wider ones, which only short curves can afford.
            pen = QPen(colour, 1.6 if len(x) < 50 else 1)
            pen.setStyle(Qt.PenStyle.DashLine if curve.style == "dashed" else Qt.PenStyle.SolidLine)
            painter.strokePath(pg.arrayToQPath(x, y), pen)
            if curve.marked is not None:
                painter.setPen(QPen(notes.theme["panel"], 1.5))
                painter.setBrush(colour)
                painter.drawEllipse(QPointF(x[curve.marked], y[curve.marked]), 4, 4)

    def _draw_key(self, notes: Notes, painter: QPainter, area: QRectF) -> None:
        left, middle = area.left() + _TICK_WIDTH, area.top() + LINE / 2 - 1
        for curve in self.curves:
            style = Qt.PenStyle.DotLine if curve.style == "dashed" else Qt.PenStyle.SolidLine
            painter.setPen(QPen(notes.theme[curve.colour], 2, style))
            painter.drawLine(QLineF(left, middle, left + 10, middle))
            painter.setFont(shared_font(small=True))
            width = painter.fontMetrics().horizontalAdvance(curve.name) + 2
            notes.write(QRectF(left + 15, middle - 8, width, 16), curve.name, "muted")
            left += width + 26


def ticks_over(low: float, high: float) -> dict[float, str]:
    """Three to five round values that span the range."""
    power = 10.0 ** np.floor(np.log10((high - low) / 4))
    step = next(each * power for each in (1, 2, 5, 10, 20) if 3 * each * power >= high - low)
    places = step * np.arange(np.floor(low / step + 0.1), np.ceil(high / step - 0.1) + 1)
    return {each: signed(each / 1000, "g") + "k" if abs(each) >= 1000 else signed(each, "zg") for each in places}


def _scale(values: Sequence, start: float, end: float) -> np.poly1d:
    """The straight line that takes the least of all `values` to `start`, and the greatest to `end`."""
    every = np.concatenate(values)
    slope = (end - start) / (np.ptp(every) or 1)
    return np.poly1d([slope, start - slope * every.min()])
