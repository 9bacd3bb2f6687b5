"""The canvas: it draws the topic in view, and hands the pointer to the spots that the topic offers."""

from collections.abc import Hashable
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QImage, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QToolTip

from latticescope_app.views.stepped_canvas import SteppedCanvas
from latticescope_app.workspaces.coding.drawing import Drawing, Spot
from latticescope_app.workspaces.coding.topics.topic import Topic


class Stage(SteppedCanvas):
    least_width = 600
    gestures: ClassVar = {"Click or drag": "Move the probe, or choose", "Right-drag": "Turn or pan", "Scroll": "Zoom"}

    def __init__(self) -> None:
        super().__init__("backdrop.frag")
        self.topic: Topic | None = None
        self.notice = ""  # why the topic is missing or out of date
        self.spots: list[Spot] = []
        self._layers: dict[Hashable, QImage] = {}
        self._held: Spot | None = None
        self._last = QPointF()

    def show_topic(self, topic: Topic | None, notice: str = "") -> None:
        if type(topic) is not type(self.topic):
            self._held, self.spots = None, []
        self.topic, self.notice = topic, notice
        self.update()

    def prepare(self) -> bool:
        return True

    def annotate(self, painter: QPainter) -> None:
        drawing = Drawing(painter, self.theme, self.area, self._layers)
        if self.topic:
            self.write_caption(painter, self.topic.caption)
            self.topic.draw(drawing)
            drawing.labels.write(painter, self.theme["canvas"])
        if self.notice:
            drawing.box(self.area.adjusted(-4, -4, 4, 4), drawing.colour("canvas", 0.85))
            drawing.text(np.array(self.area.center().toTuple()), self.notice, bold=True)
        self.spots, self._layers = [] if self.notice else drawing.spots, drawing.layers

    def spot_at(self, place: QPointF) -> Spot | None:
        return next((each for each in reversed(self.spots) if each.area.contains(place)), None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            spot = self.spot_at(place := QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), spot.tip_at(place) if spot else "", self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()
        self._held = self.spot_at(self._last) if event.button() == Qt.MouseButton.LeftButton else None
        if self._held:
            self._held.press(self._last)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, moved, self._last = event.position(), event.position() - self._last, event.position()
        if not event.buttons():
            spot = self.spot_at(place)
            self.setCursor(Qt.CursorShape.PointingHandCursor if spot else Qt.CursorShape.ArrowCursor)
            self.hovered.emit(spot.pixel(place) if spot and spot.pixel else None)
        elif self._held:
            self._held.press(place)
        elif self.topic and not event.buttons() & Qt.MouseButton.LeftButton:
            self.topic.swing(moved, self.area)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.topic:
            self.topic.zoom(event.position(), self.area, 2 ** (event.angleDelta().y() / 360))
