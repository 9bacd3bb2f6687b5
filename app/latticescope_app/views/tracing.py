"""The painter of an SVG or a PDF. Whatever is drawn through it stays paths and text."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

_MOST_CELLS = 72 * 72


class Tracer(QPainter):
    """On screen, a matrix or a colour scale is quickest drawn as a small image. Here its cells become rectangles."""

    def drawImage(self, *arguments: Any) -> None:
        area, image = arguments[:2]
        is_smooth = self.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform) and image.height() > 1
        if len(arguments) > 2 or not isinstance(area, QRectF) or is_smooth or _cells_in(image) > _MOST_CELLS:
            return super().drawImage(*arguments)
        return self._draw_cells(area, image.convertToFormat(QImage.Format.Format_ARGB32))

    def _draw_cells(self, area: QRectF, image: QImage) -> None:
        words = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
        across, down = area.width() / image.width(), area.height() / image.height()
        # Cells that only touched would show seams, so opaque ones reach under those that follow.
        lap = min(across, down, 1) * bool((words >> 24 == 255).all() and self.opacity() == 1)
        self.save()
        self.setPen(Qt.PenStyle.NoPen)
        for y, row in enumerate(words):
            starts = np.flatnonzero(np.r_[True, row[1:] != row[:-1]]).tolist()
            for start, stop in zip(starts, [*starts[1:], len(row)], strict=True):
                if row[start] >> 24:
                    run = QRectF(start * across, y * down, (stop - start) * across + lap, down + lap)
                    self.setBrush(QColor.fromRgba(int(row[start])))
                    self.drawRect(run.translated(area.topLeft()) & area)
        self.restore()


def _cells_in(image: QImage) -> int:
    return image.width() * image.height()
