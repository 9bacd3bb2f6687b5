"""A view of a window at a size. It draws the same on every device: an image, an SVG or a PDF."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from latticescope_app.shell.snapshot import Tick, finish_drawing
from latticescope_app.shell.window import Window
from latticescope_app.views.canvas import Canvas
from latticescope_app.views.figures import SHEET_WIDTH, Sheet
from latticescope_app.views.tracing import Enlarger


def extent_of(window: Window, view: str) -> QSize:
    """In logical pixels."""
    canvas, sheet = window.desk.panel.canvas.size(), QSize(SHEET_WIDTH, window.desk.panel.sheet.full_height)
    both = QSize(canvas.width() + sheet.width(), max(canvas.height(), sheet.height()))
    return {"picture": canvas, "explanation": sheet, "both": both, "window": _whole(window).size()}[view]


def _whole(window: Window) -> QWidget:
    return window.content if window.presenter.is_presenting else window


def lay_out(window: Window, view: str, extent: QSize) -> None:
    """Give a view of a window that is not on screen this extent. An explanation has its own."""
    if view == "window":
        window.setFixedSize(extent)
    elif view != "explanation":
        window.desk.panel.canvas.setFixedSize(max(extent.width() - SHEET_WIDTH * (view == "both"), 1), extent.height())


@dataclass(frozen=True)
class Shot:
    window: Window
    view: str
    extent: QSize  # of the view. An explanation that grows during a clip shrinks to stay within it
    size: QSize  # of the file. The view lies in its middle, if their shapes differ

    @classmethod
    def of(cls, window: Window, view: str, width: int, height: int | None = None) -> Self:
        extent = extent_of(window, view)
        return cls(window, view, extent, QSize(width, height or round(width * extent.height() / extent.width())))

    @property
    def scale(self) -> float:
        return min(self.size.width() / self.extent.width(), self.size.height() / self.extent.height())

    @contextmanager
    def focused(self, ratio: float, tick: Tick = lambda: None) -> Iterator[None]:
        """With the canvases shading so many pixels for each logical one, and done with that."""
        with ExitStack() as stack:
            for canvas in self.window.desk.findChildren(Canvas) * (self.view != "explanation"):
                stack.enter_context(canvas.magnified(ratio))
            finish_drawing(self.window.desk.panel.canvas, tick)
            yield

    def blank(self) -> np.ndarray:
        """For `pixels`. A large one takes long to get from the system, and any thread may wait for it."""
        return np.ones((self.size.height(), self.size.width(), 4), np.uint8)

    def pixels(self, blank: np.ndarray | None = None) -> np.ndarray:
        """(height, width, 4) uint8, opaque."""
        pixels = self.blank() if blank is None else blank
        # With an alpha channel, text gets no coloured fringes for one screen's subpixels.
        image = QImage(pixels.data, *self.size.toTuple(), QImage.Format.Format_RGBA8888_Premultiplied)
        image.fill(self.window.theme["panel"])
        image.setDevicePixelRatio(ratio := max(self.scale, 1))  # which icons and cached layers follow
        with Enlarger(image) as painter:
            painter.scale(1 / ratio, 1 / ratio)
            self.draw(painter)
        return pixels

    def draw(self, painter: Enlarger) -> None:
        """Over `size`, from the painter's origin."""
        theme, panel = self.window.theme, self.window.desk.panel
        has_picture, (width, height) = self.view in ("picture", "both"), self.extent.toTuple()
        painter.setClipRect(QRect(QPoint(), self.size))
        painter.fillRect(QRect(QPoint(), self.size), theme["canvas" if has_picture else "panel"])
        painter.translate(*((np.array(self.size.toTuple()) - self.scale * np.array([width, height])) // 2))
        painter.scale(self.scale, self.scale)
        painter.pixel = painter.worldTransform().m11()
        if self.view == "window":
            _draw_widget(painter, _whole(self.window))
        if has_picture:
            _draw_widget(painter, panel.canvas, QPoint(0, (height - panel.canvas.height()) // 2), only_pictures=True)
        if self.view in ("explanation", "both"):
            column = QRectF(width - SHEET_WIDTH, 0, SHEET_WIDTH, height)
            painter.fillRect(column, theme["panel"])
            shrunk = min(height / panel.sheet.full_height, 1)
            painter.translate(column.center().x() - shrunk * SHEET_WIDTH / 2, 0)
            painter.scale(shrunk, shrunk)
            panel.sheet.draw_on(painter)


def _draw_widget(painter: Enlarger, widget: QWidget, corner: QPoint | None = None, only_pictures: bool = False) -> None:
    """With its children. Qt's own `render` would put a screen's worth of pixels where the canvas is."""
    painter.save()
    painter.translate(corner or QPoint())
    painter.setClipRect(widget.rect(), Qt.ClipOperation.IntersectClip)
    children = [each for each in widget.children() if isinstance(each, QWidget)]
    painter.save()
    if isinstance(widget, Canvas):
        widget.draw_on(painter)
    elif (holder := widget.parent()) and isinstance(sheet := holder.parent(), Sheet) and widget is sheet.widget():
        sheet.draw_on(painter)
        children = []
    else:
        flags = QWidget.RenderFlag.DrawWindowBackground if widget.isWindow() else QWidget.RenderFlag(0)
        painter.draw_widget(widget, flags)
    painter.restore()
    for child in children:
        is_seen = child.isVisible() and not child.isWindow() and painter.clipBoundingRect().intersects(child.geometry())
        if is_seen and (isinstance(child, Canvas) or not only_pictures):
            _draw_widget(painter, child, child.pos(), only_pictures)
    painter.restore()
