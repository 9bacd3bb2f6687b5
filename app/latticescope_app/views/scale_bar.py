"""A bar of a round length."""

import math

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.theme import PADDING

_LONGEST_PX = 120


def round_length(pixels_per_unit: float) -> float:
    """The longest of 1, 2 or 5 times a power of ten that fits."""
    room = _LONGEST_PX / pixels_per_unit
    power = 10.0 ** math.floor(math.log10(room))
    return power * max(each for each in (0.5, 1, 2, 5) if each * power <= room)


def draw_scale_bar(painter: QPainter, view: QRectF, pixels_per_unit: float, unit: str, *, is_exact: bool) -> None:
    """In the bottom left corner. In perspective it holds only at the distance of the view's centre, and says so."""
    length, metrics = round_length(pixels_per_unit), painter.fontMetrics()
    text = f"{length:,g} {unit}" + " at the centre" * (not is_exact)
    bar = QRectF(view.left() + PADDING + 8, view.bottom() - PADDING - 4, length * pixels_per_unit, -metrics.height())
    bar = bar.normalized()
    words = QRectF(bar.right() + 8, bar.top(), metrics.horizontalAdvance(text) + 1, bar.height())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(SHADE)
    painter.drawRoundedRect(bar.united(words).adjusted(-8, -4, 8, 4), 5, 5)
    painter.setPen(QPen(INK, 1.2))
    middle = bar.center().y()
    ticks = [QLineF(x, middle - 4, x, middle + 4) for x in (bar.left(), bar.right())]
    painter.drawLines([QLineF(bar.left(), middle, bar.right(), middle), *ticks])
    painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
