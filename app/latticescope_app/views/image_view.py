"""An original and a result, with pan, zoom, a wipe and the probe's weights."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from latticescope.backend.devices import to_host
from latticescope_app.views.canvas import CLICK_SLACK_PX, INK, SHADE, Canvas
from latticescope_app.views.image_layer import ImageLayer
from latticescope_app.views.picture import Picture
from latticescope_app.views.theme import PADDING

Align = Qt.AlignmentFlag

_DIFFERENCE_GAIN = 4
_GRIP_PX = 8
_CRISP_FROM_PX = 3  # the size of a pixel from which it is drawn as a square
_VALUES_FROM_PX = 60  # the size of a pixel at which its values fit inside it
_LARGEST_PIXEL_PX = 160


class ImageView(Canvas):
    """The page's view gives `compare`, `wipe`, `zoom` (1 fits) and `centre` (as fractions of the image)."""

    margins = PADDING, PADDING  # beside a picture that fits, and above and below it
    gestures: ClassVar[Mapping[str, str]] = {
        "Click": "Pin the probe",
        "Drag": "Pan, or move the wipe",
        "Scroll": "Zoom",
        "Hold Space": "Flip to the original",
    }

    def __init__(self, result_name: str) -> None:
        super().__init__("image.frag")
        self._result_name = result_name
        channels = {"original": 4, "result": 4, "glow": 1}
        self._layers = {name: ImageLayer(self.screen_pass, name, count) for name, count in channels.items()}
        self._original: np.ndarray | None = None
        self._result: np.ndarray | None = None
        self._view: Mapping[str, Any] = {}
        self._probe: tuple[QPointF, float] | None = None  # in image pixels
        self._note, self._is_draft, self._flipped = "", False, False
        self._pressed_at = self._last_at = QPointF()
        self._gesture = ""

    def show_original(self, image: np.ndarray, picture: Picture, note: str) -> None:
        self._original, self._result, self._note = image, None, note
        self._layers["original"].show(picture)
        self._layers["result"].show(picture)
        self.show_probe(None)

    def show_result(self, image: np.ndarray, picture: Picture) -> None:
        self._is_draft = picture.step > 1
        self._result = None if self._is_draft else image
        self._layers["result"].show(picture)
        self.redraw()

    def show_view(self, view: Mapping[str, Any]) -> None:
        if view != self._view:
            self._view = view
            self.redraw()

    def show_probe(
        self,
        pixel: tuple[int, int] | None,
        radius: float = 0,
        glow: Picture | None = None,
        corner: tuple[int, int] = (0, 0),
    ) -> None:
        self._probe = None if pixel is None else (QPointF(*pixel) + QPointF(0.5, 0.5), radius)
        if glow is not None:
            self._layers["glow"].show(glow, corner)
        self.redraw()

    # Geometry

    @property
    def _image_size(self) -> QSizeF:
        return QSizeF(1, 1) if self._original is None else QSizeF(*self._original.shape[1::-1])

    @property
    def _fitting_scale(self) -> float:
        size, (beside, above) = self._image_size, self.margins
        return min((self.width() - 2 * beside) / size.width(), (self.height() - 2 * above) / size.height())

    @property
    def scale(self) -> float:
        """Logical pixels of the screen to one of the image."""
        return self._fitting_scale * self._limited(self._view["zoom"])

    def _limited(self, zoom: float) -> float:
        return min(max(zoom, 0.25), max(_LARGEST_PIXEL_PX / self._fitting_scale, 1))

    @property
    def image_area(self) -> QRectF:
        size, (across, down) = self._image_size * self.scale, (min(max(each, 0), 1) for each in self._view["centre"])
        left, top = self.width() / 2 - across * size.width(), self.height() / 2 - down * size.height()
        return QRectF(QPointF(round(left), round(top)), size)

    @property
    def wipe_x(self) -> float:
        if self._flipped or self._view["compare"] != "Wipe":
            return self.width() if self._flipped else 0
        seen = self.image_area & QRectF(self.rect())
        return round(seen.left() + self._view["wipe"] * seen.width())

    def pixel_at(self, place: QPointF) -> int | None:
        inside = (place - self.image_area.topLeft()) / self.scale
        x, y, size = math.floor(inside.x()), math.floor(inside.y()), self._image_size.toSize()
        return y * size.width() + x if 0 <= x < size.width() and 0 <= y < size.height() else None

    def probe_circle(self) -> tuple[QPointF, float] | None:
        return self._probe and (
            self.image_area.topLeft() + self._probe[0] * self.scale,
            self._probe[1] * self.scale,
        )

    # Drawing

    def prepare(self) -> bool:
        if not self._view:
            return False
        area = self.image_area
        for layer in self._layers.values():
            layer.place(area.topLeft(), self.scale, QSizeF(self.size()), self.devicePixelRatioF())
        self.screen_pass["u_image_area"] = area.getRect()
        self.screen_pass["u_crisp_size"] = self.scale if self.scale >= _CRISP_FROM_PX else 0
        self.screen_pass["u_wipe"] = self.wipe_x
        self.screen_pass["u_difference_gain"] = _DIFFERENCE_GAIN * (self._view["compare"] == "Difference")
        return True

    def names(self) -> tuple[str, str]:
        """Of the original and of the result."""
        return "Original", self._result_name

    def annotate(self, painter: QPainter) -> None:
        if self.scale >= _VALUES_FROM_PX:
            self._write_values(painter)
        self.mark_probe(painter)
        seen, wipe = self.image_area & QRectF(self.rect()), self.wipe_x
        original, name = self.names()
        if self._view["compare"] == "Difference":
            name = f"{original} − {name.lower()}, ×{_DIFFERENCE_GAIN}; grey is 0"
        left, right = QRectF(seen), QRectF(seen)
        left.setRight(max(min(wipe, seen.right()), seen.left()))
        right.setLeft(left.right())
        self.tag(painter, original, Align.AlignTop | Align.AlignLeft, left)
        self.tag(painter, name + ", draft" * self._is_draft, Align.AlignTop | Align.AlignRight, right)
        if self._note:
            self.tag(painter, self._note, Align.AlignBottom | Align.AlignLeft)
        if self._has_wipe:
            painter.fillRect(QRectF(wipe - 1, seen.top(), 2, seen.height()), INK)
            painter.setPen(QPen(INK, 2))
            painter.setBrush(SHADE)
            painter.drawRoundedRect(QRectF(wipe - 5, seen.center().y() - 16, 10, 32), 5, 5)

    def _write_values(self, painter: QPainter) -> None:
        if self._original is None or self._result is None:
            return
        origin, scale, wipe = self.image_area.topLeft(), self.scale, self.wipe_x
        seen = (self.image_area & QRectF(self.rect())).translated(-origin)
        rows = range(int(seen.top() / scale), math.ceil(seen.bottom() / scale - 1e-6))
        columns = range(int(seen.left() / scale), math.ceil(seen.right() / scale - 1e-6))
        results = to_host(self._result[rows.start : rows.stop, columns.start : columns.stop, :3])
        for y in rows:
            for x in columns:
                cell = QRectF(origin + QPointF(x, y) * scale, QSizeF(scale, scale))
                is_original = cell.center().x() < wipe
                values = self._original[y, x, :3] if is_original else results[y - rows.start, x - columns.start]
                is_light = values.mean() > 0.45
                if not is_original and self._view["compare"] == "Difference":
                    values, is_light = self._original[y, x, :3] - values, True
                painter.setPen(Qt.GlobalColor.black if is_light else INK)
                painter.drawText(cell, Align.AlignCenter, "\n".join(f"{each:.3f}" for each in values))

    # The pointer and the keys

    @property
    def _has_wipe(self) -> bool:
        return self._view["compare"] == "Wipe" and not self._flipped

    def _on_wipe(self, place: QPointF) -> bool:
        return self._has_wipe and abs(place.x() - self.wipe_x) <= _GRIP_PX

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position()
        self._gesture = "wipe" if self._on_wipe(event.position()) else "click"

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if not event.buttons():
            self.setCursor(Qt.CursorShape.SplitHCursor if self._on_wipe(place) else Qt.CursorShape.CrossCursor)
            self.hovered.emit(self.pixel_at(place))
        elif self._gesture == "wipe":
            seen = self.image_area & QRectF(self.rect())
            self.looked.emit({"wipe": min(max((place.x() - seen.left()) / max(seen.width(), 1), 0), 1)})
        elif self._gesture == "pan" or (place - self._pressed_at).manhattanLength() > CLICK_SLACK_PX:
            self._gesture, moved, self._last_at = "pan", place - self._last_at, place
            self._shift(moved, self._view["zoom"])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture == "click" and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.pixel_at(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        before = self._limited(self._view["zoom"])
        zoom = self._limited(before * 2 ** (event.angleDelta().y() / 360))
        # What is under the pointer stays there.
        self._shift((event.position() - QRectF(self.rect()).center()) * (before / zoom - 1), zoom)

    def _shift(self, moved: QPointF, zoom: float) -> None:
        area, (across, down) = self.image_area, self._view["centre"]
        centre = across - moved.x() / area.width(), down - moved.y() / area.height()
        self.looked.emit({"zoom": zoom, "centre": [min(max(each, 0.0), 1.0) for each in centre]})

    def event(self, event: QEvent) -> bool:
        """Holding Space flips to the original."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._flipped = event.type() != QEvent.Type.KeyRelease
            self.redraw()
        elif event.type() == QEvent.Type.FocusOut:
            self._flipped = False
        return super().event(event)
