"""What the colours of a view mean."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.figures import LINE, signed
from latticescope_app.views.theme import PADDING

Align = Qt.AlignmentFlag

_WIDTH = 168
_MOST_NAMES = 12


@dataclass(frozen=True, eq=False)
class Legend:
    """Either `names`, one for each colour, or the `ends` of a scale."""

    title: str
    colours: np.ndarray  # (k, 3) uint8, at most 255
    names: tuple[str, ...] = ()
    ends: tuple[float, float] | None = None

    def draw(self, painter: QPainter, view: QRectF) -> None:
        """In the bottom right corner of `view`."""
        more = len(self.names) - _MOST_NAMES
        names = (*self.names[:_MOST_NAMES], *[f"and {more} more"] * (more > 0))
        height = LINE * (1 + (2 if self.ends else len(names)))
        width = (
            _WIDTH
            if self.ends
            else min(20 + max(map(painter.fontMetrics().horizontalAdvance, [self.title, *names])), _WIDTH)
        )
        line = QRectF(view.right() - PADDING - 8 - width, view.bottom() - PADDING - 4 - height, width, LINE)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(SHADE)
        painter.drawRoundedRect(line.adjusted(-8, -4, 8, height - LINE + 4), 5, 5)
        painter.setPen(INK)
        _write(painter, line, self.title)
        for place, (name, colour) in enumerate(zip(names, self.colours.tolist(), strict=False)):
            line.translate(0, LINE)
            if place < _MOST_NAMES:
                painter.fillRect(QRectF(line.left(), line.top() + 4, 10, 10), QColor(*colour))
            _write(painter, line.adjusted(16, 0, 0, 0), name)
        if self.ends:
            strip = np.ascontiguousarray(self.colours)
            image = QImage(strip.data, len(strip), 1, strip.nbytes, QImage.Format.Format_RGB888)
            painter.drawImage(line.adjusted(0, LINE + 4, 0, LINE - 4), image)
            for end, side in zip(self.ends, (Align.AlignLeft, Align.AlignRight), strict=True):
                painter.drawText(line.translated(0, 2 * LINE), side, signed(end, ".4g" if abs(end) < 1e4 else ",.0f"))


def _write(painter: QPainter, line: QRectF, text: str) -> None:
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
    painter.drawText(line, Align.AlignVCenter, fitted)
