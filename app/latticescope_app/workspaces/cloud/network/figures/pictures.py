"""SPLATNet 2D-3D's image, and the labels of its pixels."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.figures import LINE, Figure
from latticescope_app.workspaces.cloud.network.figures.prose import WIDTH

_TALLEST = 244


class PictureFigure(Figure):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.pixel: tuple[int, int] | None = None  # the probe's row and column
        self.remark, self._title = "", title
        self._pixels = np.zeros((1, 1), np.uint8)
        self._image = QImage()

    def show_picture(self, pixels: np.ndarray, palette: list[int] | None = None) -> None:
        """(H, W, 3) uint8, or (H, W) places in `palette`."""
        if pixels is not self._pixels:
            self._pixels = pixels  # the image borrows them
            kind = QImage.Format.Format_RGB888 if palette is None else QImage.Format.Format_Indexed8
            self._image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
            self._image.setColorTable(palette or [])
            self.redraw(self.area.bottom())

    def show_pixel(self, pixel: tuple[int, int] | None, remark: str) -> None:
        self.pixel, self.remark = pixel, remark
        self.update()

    @property
    def area(self) -> QRectF:
        height, width = self._pixels.shape[:2]
        scale = min(WIDTH / width, _TALLEST / height)
        return QRectF((WIDTH - width * scale) / 2, LINE + 2, width * scale, height * scale)

    def pixel_at(self, place: QPointF) -> tuple[int, int] | None:
        area, (height, width) = self.area, self._pixels.shape[:2]
        row, column = ((each * width / area.width()) // 1 for each in (place.y() - area.top(), place.x() - area.left()))
        return (int(row), int(column)) if 0 <= row < height and 0 <= column < width else None

    def draw(self, painter: QPainter, width: float) -> None:
        area = self.area
        self.caption(0, self._title, self.remark)
        painter.drawImage(area, self._image)
        if self.pixel is not None:
            middle = QPointF(self.pixel[1] + 0.5, self.pixel[0] + 0.5)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in QPen(SHADE, 4), QPen(INK, 2):
                painter.setPen(pen)
                painter.drawEllipse(area.topLeft() + middle * (area.width() / self._image.width()), 5, 5)
