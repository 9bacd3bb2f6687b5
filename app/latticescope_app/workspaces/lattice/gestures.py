"""The canvas under the pointer and the keys: move the point, pick a sample, orbit, pan and zoom."""

from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from latticescope_app.views.canvas import CLICK_SLACK_PX
from latticescope_app.workspaces.lattice.settings import FURTHEST_SIGMAS
from latticescope_app.workspaces.lattice.stage import Stage
from latticescope_app.workspaces.lattice.topics.topic import Topic, limited_zoom
from latticescope_app.workspaces.lattice.topics.whole_signal import WholeSignal

_GRIP_PX = 16
_DEGREES_PER_PX = 0.35


class LatticeCanvas(Stage):
    point_moved = Signal(object, object)  # its first d coordinates, and a token that is the same throughout one drag
    gestures: ClassVar = {
        "Click": "Place the point, or pick a sample",
        "Drag": "Move the point; elsewhere, orbit or pan",
        "Right-drag": "Pan",
        "Scroll": "Zoom",
    }

    def __init__(self) -> None:
        super().__init__()
        self._pressed_at = self._last_at = QPointF()
        self._grip = QPointF()  # from the pointer to the point that it holds, which must not jump
        self._gesture, self._drag = "", object()

    @property
    def can_release(self) -> bool:
        return isinstance(self.topic, WholeSignal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position()
        self.pointer, self._drag = None, object()
        self._gesture = "point" if self._on_point(event.position()) and _is_plain(event) else "click"
        if self.topic and self._gesture == "point":
            self._grip = QPointF(*self.lens.place(self.topic.position)) - event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, topic = event.position(), self.topic
        if topic is None:
            return
        if not event.buttons():
            self.pointer = place
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._on_point(place) else Qt.CursorShape.ArrowCursor)
            self.hovered.emit(topic.sample_at(place, self.lens))
            self.update()
        elif self._gesture == "point":
            self._move_point(topic, place + self._grip)
        elif self._gesture == "camera" or (place - self._pressed_at).manhattanLength() > CLICK_SLACK_PX:
            self._gesture, moved, self._last_at = "camera", place - self._last_at, place
            if topic.orbits and _is_plain(event):
                azimuth, elevation = topic.orbit + np.array([-moved.x(), moved.y()]) * _DEGREES_PER_PX
                self.looked.emit({"orbit": [float((azimuth + 180) % 360 - 180), float(np.clip(elevation, 25, 90))]})
            else:
                self._pan(topic, moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.topic and self._gesture == "click" and event.button() == Qt.MouseButton.LeftButton:
            if self.topic.moves_point:
                self._move_point(self.topic, event.position())
            elif (sample := self.topic.sample_at(event.position(), self.lens)) is not None:
                self.clicked.emit(sample)
        self._gesture = ""

    def wheelEvent(self, event: QWheelEvent) -> None:
        if topic := self.topic:
            zoom = limited_zoom(topic.zoom * 2 ** (event.angleDelta().y() / 360))
            # What is under the pointer stays there.
            moved = (event.position() - QPointF(*self.lens.middle)) * (topic.zoom / zoom - 1)
            self._pan(topic, moved, **{f"{topic.camera}zoom": zoom})

    def _on_point(self, place: QPointF) -> bool:
        if not (self.topic and self.topic.moves_point):
            return False
        return bool(np.linalg.norm(self.lens.place(self.topic.position) - place.toTuple()) <= _GRIP_PX)

    def _move_point(self, topic: Topic, place: QPointF) -> None:
        place = QPointF(*np.clip(place.toTuple(), self.area.topLeft().toTuple(), self.area.bottomRight().toTuple()))
        if topic.view["follow"]:
            self._pan(topic, QPointF())  # or the camera would run after it
        self.point_moved.emit(self.lens.position_at(place, topic.position), self._drag)

    def _pan(self, topic: Topic, moved: QPointF, **more: Any) -> None:
        if topic.camera is not None:
            centre, shift = topic.centre.copy(), self.lens.shift(moved.toTuple(), topic.dimensions)
            centre[: len(shift)] -= shift
            view = {f"{topic.camera}centre": centre.clip(-FURTHEST_SIGMAS, FURTHEST_SIGMAS).tolist(), **more}
            self.looked.emit(view | {"follow": 0} if topic.moves_point else view)


def _is_plain(event: QMouseEvent) -> bool:
    return event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
