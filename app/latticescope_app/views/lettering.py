"""Numbers, formulas and badges, as the canvas and the sheet both write them."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QRadialGradient, QStaticText, QTextOption, QTransform, qGray

from latticescope_app.views.figures import shared_font, signed

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def numbers(values: ArrayLike, decimals: int = 2) -> list[str]:
    """Whole numbers stay whole, and large ones give up their decimals."""
    return [
        signed(each, "d" if isinstance(each, int) else f".{decimals if abs(each) < 1000 else 0}f")
        for each in np.ravel(values).tolist()
    ]


def number(value: float | np.number, decimals: int = 2) -> str:
    return numbers(value, decimals)[0]


def vector(values: ArrayLike) -> str:
    return f"({', '.join(numbers(values))})"


def indexed(symbol: str, index: int | np.integer) -> str:
    return symbol + str(index).translate(_SUBSCRIPTS)


@lru_cache(256)
def typeset(markup: str, width: float | None = None, *, small: bool = True) -> tuple[QStaticText, QFont]:
    """A paragraph, or without `width` one line, with HTML's <i>, <b>, <sub> and <sup>; and the font to draw it in."""
    text = QStaticText(markup)
    text.setTextFormat(Qt.TextFormat.RichText)
    if width is None:
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        text.setTextOption(option)
    else:
        text.setTextWidth(width)
    text.prepare(QTransform(), shared_font(small=small))
    return text, shared_font(small=small)


def draw_typeset(painter: QPainter, corner: QPointF, paragraph: tuple[QStaticText, QFont], colour: QColor) -> None:
    painter.setFont(paragraph[1])
    painter.setPen(colour)
    painter.drawStaticText(corner, paragraph[0])


def draw_ball(painter: QPainter, centre: QPointF, radius: float, hue: QColor) -> None:
    """Lit from the top left, like those of the tiling."""
    light = QRadialGradient(centre - QPointF(0.35, 0.45) * radius, 1.6 * radius)
    light.setStops([(0, hue.lighter(118)), (0.55, hue), (1, hue.darker(160))])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(light)
    painter.drawEllipse(centre, radius, radius)


def draw_digit(painter: QPainter, centre: QPointF, remainder: int) -> None:
    painter.setPen(Qt.GlobalColor.black)
    painter.setFont(shared_font(small=True, bold=True))
    painter.drawText(QRectF(centre.x() - 12, centre.y() - 12, 24, 24), Qt.AlignmentFlag.AlignCenter, str(remainder))


def ink_on(colour: QColor) -> QColor:
    return QColor("black" if qGray(colour.rgb()) > 125 else "white")


def translucent(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))
