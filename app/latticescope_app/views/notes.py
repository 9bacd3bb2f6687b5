"""A sheet's one figure: rows of arithmetic that a topic writes from the top down."""

from collections.abc import Callable, Sequence
from typing import Self

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from latticescope_app.views.figures import LINE, SHEET_WIDTH, Align, Figure
from latticescope_app.views.lettering import (
    draw_typeset,
    ink_on,
    translucent,
    typeset,
)
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.theme import PADDING

Colours = str | Sequence[int]  # a token of the theme, or for each cell the place of the slider whose hue it takes
Row = Callable[[QPainter, QRectF], object]

_WIDTH = SHEET_WIDTH - 2 * PADDING - 4
NAME_WIDTH = 62


class Notes(Figure):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[QRectF, float, Row]] = []
        self._top, self._opacity = 0.0, 1.0
        self._marked: list[float] = []  # the top and the bottom of the section that stands out

    def rewrite(self, write: Callable[[Self], None]) -> None:
        self._rows, self._top, self._opacity, self._marked = [], 0, 1, []
        write(self)
        self._end_section()
        self.redraw(self._top)

    def boundingRect(self) -> QRectF:
        return super().boundingRect().adjusted(-6, -4, 6, 4)

    def draw(self, painter: QPainter, width: float) -> None:
        if self._marked:
            top, bottom = self._marked
            self.fill(QRectF(-6, top - 4, width + 12, bottom - top + 6), translucent(self.theme["accent"], 0.14), 6)
        for area, opacity, row in self._rows:
            painter.setOpacity(opacity)
            row(painter, area)

    def add(self, height: float, row: Row, gap: float = 2) -> None:
        self._rows.append((QRectF(0, self._top, _WIDTH, height), self._opacity, row))
        self._top += height + gap

    def section(self, title: str, formula: str = "", *, ahead: int | None = None) -> None:
        """`ahead` counts the steps until this one: the current step stands out, and those to come are dim."""
        self._end_section()
        self._top += 9 * bool(self._rows)
        self._opacity = 0.4 if ahead is not None and ahead > 0 else 1
        if ahead == 0:
            self._marked = [self._top]
        typed = typeset(formula)

        def row(painter: QPainter, area: QRectF) -> None:
            self.write(area, title, bold=True)
            draw_typeset(painter, area.topRight() - QPointF(typed[0].size().width(), -1), typed, self.theme["muted"])

        self.add(LINE - 1, row)

    def text(self, markup: str, colour: str = "muted") -> None:
        typed = typeset(markup, _WIDTH)
        height = typed[0].size().height()
        self._top += 2
        self.add(height, lambda painter, area: draw_typeset(painter, area.topLeft(), typed, self.theme[colour]), 4)

    def drawing(self, height: float, draw: Callable[[Sketch, QRectF], object]) -> None:
        self.add(height, lambda painter, area: draw(Sketch(painter, self.theme, area), area))

    def cells(self, name: str, texts: Sequence[str], colour: Colours = "text", *, boxed: bool = True) -> None:
        def row(painter: QPainter, area: QRectF) -> None:
            self.write(QRectF(area.topLeft(), area.bottomLeft() + QPointF(NAME_WIDTH - 4, 0)), name, "muted")
            self.spread(area.adjusted(NAME_WIDTH, 0, 0, 0), texts, colour, boxed)

        self.add(LINE if boxed else LINE - 3, row)

    def header(self, *texts: str) -> None:
        self.cells("", texts, "muted", boxed=False)

    def stack(self, parts: Sequence[tuple[float, str, str | int]]) -> None:
        """One bar of (size, text, colour) parts. A colour is a token of the theme, or a remainder."""

        def row(painter: QPainter, area: QRectF) -> None:
            left, total = area.left(), sum(size for size, _, _ in parts)
            for size, text, colour in parts:
                part = QRectF(left, area.top(), area.width() * size / total, area.height())
                hue = self.theme[colour] if isinstance(colour, str) else self.theme.nth("remainders", colour)
                self.fill(part.adjusted(0, 0, -min(1, part.width()), 0), hue, 2)
                if part.width() > 6 * len(text):
                    self.write(part, text, ink_on(hue), Align.AlignHCenter)
                left = part.right()

        self.add(LINE, row, 4)

    def spread(self, line: QRectF, texts: Sequence[str], colour: Colours, boxed: bool) -> None:
        for place, (cell, text) in enumerate(zip(self.divide(line, len(texts)), texts, strict=True)):
            if boxed:
                self.fill(cell, "raised")
            hue = self.theme[colour] if isinstance(colour, str) else self.theme.nth("parameters", colour[place])
            self.write(cell, text, hue, Align.AlignHCenter)

    def _end_section(self) -> None:
        if len(self._marked) == 1:
            self._marked.append(self._top)
