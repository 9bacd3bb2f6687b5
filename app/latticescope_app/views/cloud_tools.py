"""The cloud view with a pointer: orbit, pan, zoom, probe and paint."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPen, QPixmap, QWheelEvent

from latticescope_app.views.camera import Camera, focal_pixels
from latticescope_app.views.canvas import CLICK_SLACK_PX, SHADE
from latticescope_app.views.cloud_view import CloudView
from latticescope_app.views.scene import Scene

Button = Qt.MouseButton

_PICK_PX = 6
_DAB_DEPTH = 3  # brush radii in front of and behind the surface


class CloudTools(CloudView):
    """The left button orbits, or paints while there is a brush. The right always orbits, and the middle pans."""

    brushed = Signal(object, object)  # points, and a token that is the same throughout one stroke

    def __init__(self) -> None:
        super().__init__()
        self._brush: tuple[float, QColor] | None = None
        self._pressed_at = self._last_at = QPointF()
        self._gesture, self._stroke = "", object()
        self.setCursor(Qt.CursorShape.CrossCursor)

    def hold_brush(self, brush: tuple[float, QColor] | None) -> None:
        """Its radius in pixels and its colour, or None to put it down."""
        if brush != self._brush:
            self._brush = brush
            self.setCursor(Qt.CursorShape.CrossCursor if brush is None else _ring(*brush, self.devicePixelRatioF()))

    def point_at(self, place: QPointF) -> int | None:
        slots, distances = self._near(place, _PICK_PX)
        return int(self.scene.shown[slots[distances.argmin()]]) if self.scene and len(slots) else None

    def _near(self, place: QPointF, radius: float) -> tuple[np.ndarray, np.ndarray]:
        """The visible points within `radius` pixels, once for each pixel that they fill, and how far off they are."""
        slots, pixels = self.slots_in(QRectF(place, place).adjusted(-radius, -radius, radius, radius))
        distances = np.hypot(pixels[:, 0] - place.x(), pixels[:, 1] - place.y())
        return slots[distances <= radius], distances[distances <= radius]

    def _dab(self, scene: Scene, place: QPointF, radius: float) -> np.ndarray:
        """The surface under the brush, without what shows through its gaps or past its edge."""
        slots, distances = self._near(place, radius)
        if not len(slots):
            return slots
        ahead = self.camera.distance + ((scene.positions[slots] - self.camera.target) * self.camera.axes[2]).sum(1)
        central = distances <= distances.min() + radius / 2
        surface = np.quantile(ahead[central], 0.3, method="lower")
        thickness = _DAB_DEPTH * radius * surface / focal_pixels(self.width(), self.height())
        return slots[np.abs(ahead - surface) <= thickness]

    def _paint(self, start: QPointF, end: QPointF) -> None:
        if self.scene and self._brush:
            radius = self._brush[0]
            count = int((end - start).manhattanLength() / radius * 1.5) + 1
            dabs = [self._dab(self.scene, end + (start - end) * (step / count), radius) for step in range(count)]
            self.brushed.emit(self.scene.shown[np.unique(np.concatenate(dabs))], self._stroke)

    def _move(self, camera: Camera) -> None:
        self.looked.emit({"orbit": list(camera)})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position()
        self._gesture, self._stroke = "click", object()
        if event.button() == Button.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._gesture = "pan"
        elif event.button() == Button.LeftButton and self._brush:
            self._gesture = "paint"
            self._paint(event.position(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if not event.buttons():
            self.hovered.emit(self.point_at(place))
            return
        if self._gesture == "click":
            if (place - self._pressed_at).manhattanLength() <= CLICK_SLACK_PX:
                return
            self._gesture = "orbit"
        start, moved, self._last_at = self._last_at, place - self._last_at, place
        if self._gesture == "paint":
            self._paint(start, place)
        elif self._gesture == "pan":
            self._move(self.camera.panned(moved.x(), moved.y(), focal_pixels(self.width(), self.height())))
        else:
            self._move(self.camera.orbited(moved.x(), moved.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture == "click":
            self.clicked.emit(self.point_at(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        point = self.point_at(event.position())
        toward = (
            self.scene.positions[self.scene.slots[point]] if self.scene and point is not None else self.camera.target
        )
        self._move(self.camera.zoomed(2 ** (event.angleDelta().y() / 480), toward))


def _ring(radius: float, colour: QColor, device_ratio: float) -> QCursor:
    side = round(2 * radius + 6)
    pixmap = QPixmap(round(side * device_ratio), round(side * device_ratio))
    pixmap.setDevicePixelRatio(device_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in QPen(SHADE, 4), QPen(colour, 2):
            painter.setPen(pen)
            painter.drawEllipse(QPointF(side / 2, side / 2), radius, radius)
    return QCursor(pixmap)
