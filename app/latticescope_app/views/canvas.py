"""A picture drawn by a shader, with text and outlines painted over it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from latticescope_app.views.opengl import Frame, largest_side, make_current, program
from latticescope_app.views.theme import PADDING, Theme, as_bytes, font
from latticescope_app.views.tracing import Tracer

CLICK_SLACK_PX = 4  # a press that moves no further is a click
INK = QColor(255, 255, 255)  # on the picture, in either theme
SHADE = QColor(12, 13, 16, 215)


class Canvas(QWidget):
    """Subclasses fill in `prepare`, `annotate` and `probe_circle`, and handle this widget's own mouse events."""

    hovered = Signal(object)  # the pixel or point under the pointer, or None
    clicked = Signal(object)
    looked = Signal(object)  # changed entries of the page's view
    failed = Signal(str)
    painted = Signal()
    least_width = 240  # that it can be read at. In a narrower window the sheet gives way

    def __init__(self, fragment_shader: str) -> None:
        super().__init__()
        self.theme = Theme("dark")
        self.screen_pass = program("screen.vert", fragment_shader)
        self.screen_pass["a_corner"] = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.float32)
        self._frame = Frame((1, 1))
        self._pixels: np.ndarray | None = None  # the last frame, until it is out of date
        self._magnification: float | None = None  # while it is being exported
        self.trouble = ""  # why the last frame could not be drawn
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 200)

    def prepare(self) -> bool:
        """Set the shader's uniforms. Returns whether there is anything to draw."""
        raise NotImplementedError

    def annotate(self, painter: QPainter) -> None:
        raise NotImplementedError

    def probe_circle(self) -> tuple[QPointF, float] | None:
        """The probe's centre and reach in the view."""
        raise NotImplementedError

    @property
    def is_settled(self) -> bool:
        """Whether the next frame will be final, and not a quick sketch."""
        return True

    @property
    def can_release(self) -> bool:
        """Whether the probe, if it were not pinned, could follow the pointer."""
        return True

    def hold(self, share: float) -> bool:
        """Stay this far into each glide between stages, and leave the clock. Returns whether the last step had one."""
        return False

    def redraw(self) -> None:
        self._pixels = None
        self.update()

    def show_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.redraw()

    def devicePixelRatioF(self) -> float:
        """An export's, while there is one, as far as OpenGL can follow."""
        if self._magnification is None:
            return super().devicePixelRatioF()
        return min(self._magnification, largest_side() / max(self.width(), self.height()))

    @property
    def device_size(self) -> tuple[int, int]:
        return round(self.width() * self.devicePixelRatioF()), round(self.height() * self.devicePixelRatioF())

    def leaveEvent(self, event: object) -> None:
        self.hovered.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.catch_up()
        with QPainter(self) as painter:
            if self._pixels is None:
                painter.fillRect(self.rect(), self.theme["canvas"])
                painter.setPen(self.theme["muted"])
                inner = self.rect().adjusted(PADDING, 0, -PADDING, 0)
                painter.drawText(inner, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.trouble)
            else:
                painter.drawImage(self.rect(), _image_of(self._pixels))
                self._annotate(painter)
        self.painted.emit()

    def catch_up(self) -> None:
        """Shade the frame, if it is out of date."""
        if self._pixels is None or self._frame.size != self.device_size:
            self._renew()

    def _annotate(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(small=True))
        self.annotate(painter)

    @contextmanager
    def magnified(self, ratio: float) -> Iterator[None]:
        """Shade so many pixels for each logical one."""
        before, self._magnification = self._magnification, ratio
        try:
            yield
        finally:
            self._magnification = before
            self.update()

    def draw_on(self, painter: QPainter) -> None:
        """For an export, without the widgets that lie on it."""
        painter.fillRect(self.rect(), self.theme["canvas"])
        if any(each.isVisible() for each in self.findChildren(Canvas)):
            return  # they cover it
        self.catch_up()
        if self.trouble:
            raise OSError(self.trouble)
        if self._pixels is not None:
            if isinstance(painter, Tracer) or self.outgrows_opengl:
                self.trace(painter)
            else:
                painter.drawImage(self.rect(), _image_of(self._pixels))
            self._annotate(painter)

    @property
    def outgrows_opengl(self) -> bool:
        return self.devicePixelRatioF() < (self._magnification or 0)

    def trace(self, painter: QPainter) -> None:
        """What the shaders drew on the plain ground. It is a picture, unless a subclass can draw it as paths."""
        assert self._pixels is not None
        is_drawn = (self._pixels[..., :3] != as_bytes([self.theme["canvas"]])).any(2)
        rows, columns = np.flatnonzero(is_drawn.any(1)), np.flatnonzero(is_drawn.any(0))
        if len(rows):
            pixel = np.divide(self.size().toTuple(), self._frame.size)
            corners = pixel * [[columns[0], rows[0]], [columns[-1] + 1, rows[-1] + 1]]
            self.embed(painter, QRectF(QPointF(*corners[0]), QPointF(*corners[1])))

    def embed(self, painter: QPainter, area: QRectF) -> None:
        """This part of what the shaders drew."""
        assert self._pixels is not None
        to_pixels = QTransform.fromScale(*np.divide(self._frame.size, self.size().toTuple()))
        seen = area & QRectF(self.rect())
        part = _image_of(self._pixels).copy(to_pixels.mapRect(seen).toRect())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(seen, part.convertToFormat(QImage.Format.Format_RGB32))
        painter.restore()

    def _renew(self) -> None:
        """A failure is reported once, since putting its message away repaints the canvas."""
        known, self._pixels, self.trouble = self.trouble, None, ""
        try:
            make_current()
            self._pixels = self._shade() if self.prepare() else None
        except (RuntimeError, OSError, MemoryError) as error:
            self.trouble = f"Cannot draw: {' '.join(str(error).split())}"
            if self.trouble != known:
                self.failed.emit(self.trouble)

    def _shade(self) -> np.ndarray:
        if self._frame.size != self.device_size:
            self._frame = Frame(self.device_size)
        if "u_probe" in self.screen_pass:
            centre, radius = self.probe_circle() or (QPointF(), 0)
            self.screen_pass["u_probe"] = centre.x(), centre.y(), radius
            self.screen_pass["u_glow_colour"] = self.theme.rgb("glow")
        self.screen_pass["u_background"] = self.theme.rgb("canvas")
        self.screen_pass["u_view_size"] = self.width(), self.height()
        with self._frame:
            self.draw_passes()
        return self._frame.read()

    def draw_passes(self) -> None:
        self.screen_pass.draw("triangle_strip")

    def mark_probe(self, painter: QPainter) -> None:
        if circle := self.probe_circle():
            centre, radius = circle
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(self.theme["glow"], 1.2))
            painter.drawEllipse(centre, radius, radius)
            for pen in QPen(SHADE, 3.5), QPen(INK, 1.5):
                painter.setPen(pen)
                painter.drawEllipse(centre, 4, 4)

    def tag(self, painter: QPainter, text: str, corner: Qt.AlignmentFlag, area: QRectF | None = None) -> None:
        """A caption in one corner of `area`, or of the view."""
        inner = (area or QRectF(self.rect())).adjusted(PADDING + 8, PADDING + 4, -PADDING - 8, -PADDING - 4)
        bounds = painter.boundingRect(inner, corner, text)
        if bounds.width() <= inner.width():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(SHADE)
            painter.drawRoundedRect(bounds.adjusted(-8, -4, 8, 4), 5, 5)
            painter.setPen(INK)
            painter.drawText(inner, corner, text)


def _image_of(pixels: np.ndarray) -> QImage:
    return QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGBX8888)
