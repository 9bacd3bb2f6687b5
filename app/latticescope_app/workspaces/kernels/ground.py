"""What lies under the weights: the site as an image or as points, through a pane's camera."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from latticescope_app.views.colours import image_of
from latticescope_app.workspaces.kernels.site import Site

_CRISP_FROM_PX = 6  # the size of a pixel from which it is drawn as a square
_DOT_PIXELS = 0.55  # a point's radius, in the image's pixels
_LARGEST_DOT_PX = 3
_FINEST = 2000  # pixels along a picture of points


class Lens(NamedTuple):
    area: QRectF
    centre: tuple[float, float]  # on the image
    scale: float  # logical pixels of the screen to one of the image

    def to_screen(self, places: np.ndarray) -> np.ndarray:
        return (places - self.centre) * self.scale + self.area.center().toTuple()

    def to_image(self, place: QPointF) -> np.ndarray:
        return np.array((place - self.area.center()).toTuple()) / self.scale + self.centre

    def within(self, area: QRectF) -> "Lens":
        """The same view, of a part of its area."""
        part = area & self.area
        return Lens(part, tuple(self.to_image(part.center())), self.scale)

    def paint(self, painter: QPainter, image: QImage, corner: np.ndarray) -> None:
        """Some of the image's pixels, of which the first is at `corner`."""
        ends = np.array([self.to_image(self.area.topLeft()) - 1, self.to_image(self.area.bottomRight()) + 2]) - corner
        low, high = ends.clip(0, image.size().toTuple()).astype(int)
        if (low < high).all():
            # It is cut here and clipped, as an SVG would ignore `drawImage`'s source rectangle.
            part = image.copy(*low.tolist(), *(high - low).tolist())
            painter.save()
            painter.setClipRect(self.area, Qt.ClipOperation.IntersectClip)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(self.scale < _CRISP_FROM_PX))
            painter.drawImage(QRectF(*self.to_screen(corner + low), *(high - low) * self.scale), part)
            painter.restore()


class Ground:
    def __init__(self, site: Site) -> None:
        self.site, self._image = site, image_of(site.overhead.image)
        words = np.frombuffer(image_of(site.top_points[1][None].clip(0, 1)).constBits(), np.uint32).copy()
        self._dots = lru_cache(1)(partial(_dotted, site.top_points[0], words))

    def paint_image(self, painter: QPainter, lens: Lens) -> None:
        lens.paint(painter, self._image, np.zeros(2))

    def paint_points(self, painter: QPainter, lens: Lens) -> None:
        """A pen would take far longer for so many. They are set at twice the screen's fineness, to smooth them."""
        size = lens.area.size()
        fineness = min(max(painter.deviceTransform().m11(), 2), _FINEST / max(size.toTuple()))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            lens.area, self._dots((size * fineness).toSize().toTuple(), lens.centre, lens.scale, fineness)
        )


def _dotted(
    spots: np.ndarray,
    colours: np.ndarray,
    size: tuple[int, int],
    centre: tuple[float, float],
    scale: float,
    fineness: float,
) -> QImage:
    radius = max(min(_DOT_PIXELS * scale, _LARGEST_DOT_PX) * fineness, 1)
    rim = int(radius) + 1
    width, height = (each + 4 * rim for each in size)
    places = spots - np.array(centre, np.float32)
    x, y = (places * np.float32(scale * fineness) + np.array([width, height], np.float32) / 2).astype(np.int32).T
    seen = np.flatnonzero((x >= rim) & (x < width - rim) & (y >= rim) & (y < height - rim))
    down, across = np.mgrid[-rim : rim + 1, -rim : rim + 1]
    disc = (down * width + across)[np.hypot(down, across) <= radius]
    words = np.zeros(height * width, np.uint32)
    words[(y[seen] * width + x[seen])[:, None] + disc] = colours[seen, None]
    return QImage(words.data, width, height, QImage.Format.Format_ARGB32_Premultiplied).copy(2 * rim, 2 * rim, *size)
