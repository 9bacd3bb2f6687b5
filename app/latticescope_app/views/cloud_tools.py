"""The cloud view with a pointer: orbit, pan, zoom, probe, paint, outline and cut."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QImage, QMouseEvent, QPainter, QPen, QPixmap, QPolygonF, QWheelEvent

from latticescope_app.views.camera import Camera, focal_pixels
from latticescope_app.views.canvas import CLICK_SLACK_PX, INK, SHADE
from latticescope_app.views.cloud_view import CloudView
from latticescope_app.views.scene import Scene
from latticescope_app.views.section import Section

Button = Qt.MouseButton

LASSO, BOX, LINE = "lasso", "box", "line"
_PICK_PX = 6
_SECTION_PX = 10  # the thickness of a new one, in the view that it is drawn in
_DAB_DEPTH = 3  # brush radii in front of and behind the surface


class CloudTools(CloudView):
    """The left button orbits, or uses the brush or outline in hand. The right always orbits, and the middle pans."""

    brushed = Signal(object, object)  # points, and a token that is the same throughout one stroke
    outlined = Signal(object, bool)  # points, and whether Ctrl was held
    cut = Signal(object, float)  # a `Section`, and the length of its line
    gestures: ClassVar = {
        "Click": "Pin the probe; with a tool in hand, right-click",
        "Drag": "Orbit, or use the tool in hand",
        "Right-drag": "Orbit",
        "Middle-drag": "Pan, as does Shift-drag",
        "Scroll": "Zoom",
    }

    def __init__(self) -> None:
        super().__init__()
        self._brush: tuple[float, QColor] | None = None
        self._outline: tuple[str, QColor] | None = None
        self._trail: list[QPointF] = []
        self.reaches_through = False  # whether an outline also takes the points that others hide
        self._pressed_at = self._last_at = QPointF()
        self._gesture, self._stroke = "", object()
        self.setCursor(Qt.CursorShape.CrossCursor)

    def hold_brush(self, brush: tuple[float, QColor] | None) -> None:
        """Its radius in pixels and its colour, or None to put it down."""
        if brush != self._brush:
            self._brush = brush
            self.setCursor(Qt.CursorShape.CrossCursor if brush is None else _ring(*brush, self.devicePixelRatioF()))

    def hold_outline(self, outline: tuple[str, QColor] | None) -> None:
        """`LASSO`, `BOX` or `LINE` and its colour, or None to put it down."""
        if outline != self._outline:
            self._outline, self._trail = outline, []
            self.update()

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
        pixel = self.camera.apparent_distance(np.array(surface)) / focal_pixels(self.width(), self.height())
        return slots[np.abs(ahead - surface) <= _DAB_DEPTH * radius * pixel]

    def _paint(self, start: QPointF, end: QPointF) -> None:
        if self.scene and self._brush:
            radius = self._brush[0]
            count = int((end - start).manhattanLength() / radius * 1.5) + 1
            dabs = [self._dab(self.scene, end + (start - end) * (step / count), radius) for step in range(count)]
            self.brushed.emit(self.scene.shown[np.unique(np.concatenate(dabs))], self._stroke)

    @property
    def _polygon(self) -> QPolygonF:
        shape, ends = self._outline and self._outline[0], [self._trail[0], self._trail[-1]]
        return (
            QPolygonF(QRectF(*ends).normalized()) if shape == BOX else QPolygonF(ends if shape == LINE else self._trail)
        )

    def _slots_inside(self, scene: Scene, polygon: QPolygonF) -> np.ndarray:
        if self.reaches_through:
            slots = np.arange(len(scene.shown)) if self.only is None else self.only
            seen = self.camera.project_all(scene.positions[slots], self.width(), self.height())
            in_view = ((seen >= 0) & (seen < [self.width(), self.height(), np.inf])).all(axis=1) & (seen[:, 2] > 0)
            slots, pixels = slots[in_view], seen[in_view, :2]
        else:
            slots, pixels = self.slots_in(polygon.boundingRect())
        mask = QImage(self.size(), QImage.Format.Format_RGB32)
        mask.fill(Qt.GlobalColor.black)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(INK)
            painter.drawPolygon(polygon, Qt.FillRule.WindingFill)
        inside = np.frombuffer(mask.constBits(), np.uint8).reshape(self.height(), self.width(), 4)[..., 1] > 0
        x, y = pixels.astype(int).clip(0, [self.width() - 1, self.height() - 1]).T
        return np.unique(slots[inside[y, x]])

    def _cut(self, scene: Scene) -> None:
        def place_at(pixel: QPointF) -> np.ndarray:
            """From above, anywhere will do. From aslant, the line's end is on what it shows."""
            if self.camera.elevation < 90 and (point := self.point_at(pixel)) is not None:
                return scene.positions[scene.slots[point]]
            return self.camera.unproject(pixel.x(), pixel.y(), self.width(), self.height())

        first, last = place_at(self._trail[0])[:2], place_at(self._trail[-1])[:2]
        pixel = self.camera.distance / focal_pixels(self.width(), self.height())
        if (length := float(np.linalg.norm(last - first))) > CLICK_SLACK_PX * pixel:
            self.cut.emit(Section.along(first, last, _SECTION_PX * pixel), length)

    def annotate(self, painter: QPainter) -> None:
        super().annotate(painter)
        if self._outline and self._trail:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in QPen(SHADE, 4), QPen(self._outline[1], 2):
                painter.setPen(pen)
                painter.drawPolygon(self._polygon)

    def _move(self, camera: Camera) -> None:
        self.looked.emit({"orbit": camera.orbit})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position()
        self._gesture, self._stroke = "click", object()
        if event.button() == Button.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._gesture = "pan"
        elif event.button() == Button.LeftButton and self._brush:
            self._gesture = "paint"
            self._paint(event.position(), event.position())
        elif event.button() == Button.LeftButton and self._outline:
            self._gesture, self._trail = "outline", [event.position()]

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
        elif self._gesture == "outline":
            self._trail += [place] * bool(self._trail)
            self.update()
        elif self._gesture == "pan":
            self._move(self.camera.panned(moved.x(), moved.y(), focal_pixels(self.width(), self.height())))
        else:
            self._move(self.camera.orbited(moved.x(), moved.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture == "click":
            self.clicked.emit(self.point_at(event.position()))
        elif self._gesture == "outline" and self._trail and self._outline and self.scene:
            if self._outline[0] == LINE:
                self._cut(self.scene)
            else:
                points = self.scene.shown[self._slots_inside(self.scene, self._polygon)]
                self.outlined.emit(points, bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))
        self._trail = []
        self.update()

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
