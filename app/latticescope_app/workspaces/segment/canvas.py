"""The photo with its labels, and a brush."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.image_view import ImageView
from latticescope_app.views.legend import Legend
from latticescope_app.views.picture import Picture
from latticescope_app.views.theme import PADDING

Button = Qt.MouseButton

_STRIP_PX = 34


class SegmentView(ImageView):
    """With a brush, the left button paints, and the right one pans or pins the probe."""

    stroked = Signal(object, float)  # (k, 2) places in the image, and the radius there
    margins = PADDING, PADDING + _STRIP_PX
    least_width = 520
    gestures: ClassVar = {
        "Click": "Pin the probe; with a brush, right-click",
        "Drag": "Paint, or with the probe in hand, pan",
        "Right-drag": "Pan",
        "Scroll": "Zoom",
        "Hold Space": "Flip to the original",
    }

    def __init__(self) -> None:
        super().__init__("Labels")
        self.legend: Legend | None = None
        self.hint = ""
        self._brush: tuple[float, QColor] | None = None  # its radius on the screen
        self._pointer: QPointF | None = None
        self._line: list[QPointF] = []  # in the image. It shows until the result does
        self._is_painting = False

    def show_brush(self, radius: float, colour: QColor | None) -> None:
        """None puts it away."""
        self._brush = None if colour is None else (radius, colour)
        self.update()

    def show_labels(self, picture: Picture, legend: Legend | None, hint: str) -> None:
        self.legend, self.hint, self._is_draft = legend, hint, picture.step > 1
        self._layers["result"].show(picture)
        if not self._is_painting:
            self._line = []
        self.redraw()

    def forget_line(self) -> None:
        self._line = []
        self.update()

    def annotate(self, painter: QPainter) -> None:
        self.mark_probe(painter)
        between = QRectF(self.rect()).adjusted(0, _STRIP_PX, 0, 0)
        if self._brush:
            self._draw_brush(painter, *self._brush)
        if self.legend and not self._flipped:
            self.legend.draw(painter, QRectF(self.rect()))
        if note := "Original" if self._flipped else "Draft" if self._is_draft else self.hint or self._note:
            self.tag(painter, note, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter, between)

    def _draw_brush(self, painter: QPainter, radius: float, colour: QColor) -> None:
        if self._line:
            line = QPolygonF([self.image_area.topLeft() + each * self.scale for each in self._line])
            painter.setPen(QPen(colour, 2 * radius, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawPoint(line.first())
            painter.drawPolyline(line)
        if self._pointer is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in QPen(SHADE, 3), QPen(INK, 1):
                painter.setPen(pen)
                painter.drawEllipse(self._pointer, radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._brush and event.button() == Button.LeftButton:
            self._line, self._is_painting = [], True
            self.mouseMoveEvent(event)
        elif not self._is_painting:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._is_painting:
            self._line.append((event.position() - self.image_area.topLeft()) / self.scale)
        elif event.buttons() or not self._brush:
            super().mouseMoveEvent(event)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_painting and event.button() == Button.LeftButton:
            self._is_painting = False
            if self._brush:
                self.stroked.emit(np.array([each.toTuple() for each in self._line]), self._brush[0] / self.scale)
        elif not self._is_painting and self._gesture == "click":
            self.clicked.emit(self.pixel_at(event.position()))

    def leaveEvent(self, event: object) -> None:
        self._pointer = None
        self.update()
        super().leaveEvent(event)
