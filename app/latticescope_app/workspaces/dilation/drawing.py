"""A sketch with what this workspace's diagrams are made of: boxes, grids of numbers, images and keys."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics

from latticescope_app.views.colours import by_sign, by_value, image_of
from latticescope_app.views.figures import Align, shared_font
from latticescope_app.views.lettering import draw_typeset, ink_on, typeset
from latticescope_app.views.sketch import Colour, Sketch
from latticescope_app.workspaces.dilation.panes import HOLE

_SCALE_PX = 64


class Drawing(Sketch):
    def write(
        self, area: QRectF, text: str, colour: Colour = "text", align: Align = Align.AlignLeft, *, bold: bool = False
    ) -> float:
        """One line of small text, in the middle of `area`'s height. Returns its width."""
        self.painter.setFont(shared_font(small=True, bold=bold))
        self.painter.setPen(self.colour(colour))
        self.painter.drawText(area, align | Align.AlignVCenter | Qt.TextFlag.TextDontClip, text)
        return self.painter.fontMetrics().horizontalAdvance(text)

    def plated(self, line: QRectF, text: str, colour: Colour) -> None:
        """At the left of `line`, clear of whatever lies under it."""
        width = QFontMetrics(shared_font(small=True)).horizontalAdvance(text)
        self.box(QRectF(line.left(), line.top(), width + 3, line.height()), self.colour("canvas", 0.85))
        self.write(line, text, colour)

    def paragraph(self, corner: QPointF, width: float, markup: str, colour: Colour = "muted") -> None:
        draw_typeset(self.painter, corner, typeset(markup, width), self.colour(colour))

    def image(self, area: QRectF, colours: np.ndarray, opacity: np.ndarray | float = 1) -> None:
        """(h, w, 3) from 0 to 1, with square pixels."""
        self.painter.drawImage(area, image_of(colours.clip(0, 1), opacity))

    def key(self, line: QRectF, ends: Sequence[str], holes: str = "") -> None:
        """The scale of counts between its two `ends`, and at the right the mark of a hole."""
        self.scale(line, ends, by_value(np.linspace(0, 1, _SCALE_PX)))
        if holes:
            left = line.right() - self.write(line, holes, "muted", Align.AlignRight) - 9
            self.cross(np.array([left, line.center().y()]), 3)

    def signed_key(self, line: QRectF, ends: Sequence[str]) -> None:
        self.scale(line, ends, by_sign(np.linspace(-1, 1, _SCALE_PX), self.theme))

    def scale(self, line: QRectF, ends: Sequence[str], colours: np.ndarray) -> None:
        left = line.left() + self.write(line, ends[0], "muted") + 5
        self.image(QRectF(left, line.center().y() - 4, _SCALE_PX, 8), colours[None])
        self.write(line.adjusted(left + _SCALE_PX + 5 - line.left(), 0, 0, 0), ends[1], "muted")

    def numbers(self, xs: np.ndarray, ys: np.ndarray, counts: np.ndarray, most: int, side: float) -> None:
        """Those of (rows, columns) `counts` that are not 0, on cells coloured by their share of `most`."""
        chosen = QFont(shared_font(small=True))
        for count in set(counts.ravel().tolist()) - {0}:
            text, (rows, columns) = brief(count), np.nonzero(counts == count)
            chosen.setPixelSize(round(min(0.72 * side, 1.4 * side / len(text), 13)))
            self.painter.setFont(chosen)
            metrics = self.painter.fontMetrics()
            self.painter.setPen(ink_on(QColor.fromRgbF(*by_value(count / most))))
            lefts, bases = xs[columns] - metrics.horizontalAdvance(text) / 2, ys[rows] + metrics.capHeight() / 2
            for left, base in zip(lefts.tolist(), bases.tolist(), strict=True):
                self.painter.drawText(QPointF(left, base), text)

    def cross(self, place: np.ndarray, radius: float) -> None:
        arms = radius * np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])
        self.lines(place[..., None, None, :] + arms, QColor(HOLE), 1.3)


def brief(count: int) -> str:
    """In full up to 99,999, and then to three figures."""
    if count < 100_000:
        return f"{count:,}"
    rounded = float(f"{count:.3g}")
    power = (len(f"{rounded:.0f}") - 1) // 3
    return f"{rounded / 1000**power:.3g} {' kMGT'[power]}" if power < 5 else f"{rounded:.3g}".replace("+", "")


def counted(count: int, noun: str) -> str:
    return f"{brief(count)} {noun}{'s' * (count != 1)}"
