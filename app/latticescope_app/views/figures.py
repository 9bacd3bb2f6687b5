"""The sheet beside the canvas: figures one above another, as graphics items so that they stay vectors."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsWidget, QScrollArea

from latticescope_app.views.theme import PADDING, Theme, font

Align = Qt.AlignmentFlag

SHEET_WIDTH = 348
LINE = 18  # the height of a line of small text
BADGE = 16
_GAP = 10

shared_font = cache(font)  # copy it to change it. Making one for each word would take longer than writing the word


class Figure(QGraphicsWidget):
    """Subclasses keep their numbers, call `redraw` with their height, and fill in `draw`."""

    def __init__(self) -> None:
        super().__init__()
        self.theme = Theme("dark")
        self._painter: QPainter

    def draw(self, painter: QPainter, width: float) -> None:
        raise NotImplementedError

    def redraw(self, height: float) -> None:
        self.resize(self.size().width(), height)
        self.update()

    def show_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.update()

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        if self.size().height():
            self._painter = painter
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, self.size().width())

    def write(
        self,
        area: QRectF,
        text: str,
        colour: str | QColor = "text",
        align: Align = Align.AlignLeft,
        *,
        small: bool = True,
        bold: bool = False,
    ) -> None:
        """Plain text, made smaller if it would not fit. Numbers must never be cut."""
        chosen, painter = shared_font(small=small, bold=bold), self._painter
        painter.setFont(chosen)
        if (needed := painter.fontMetrics().horizontalAdvance(text)) > area.width():
            chosen = QFont(chosen)
            chosen.setPixelSize(max(int(chosen.pixelSize() * area.width() / needed), 7))
            painter.setFont(chosen)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 2)
        painter.setPen(self.theme[colour] if isinstance(colour, str) else colour)
        painter.drawText(area, align | Align.AlignVCenter | Qt.TextFlag.TextDontClip, text)

    def caption(self, top: float, title: str, remark: str = "") -> None:
        line = QRectF(0, top, self.size().width(), LINE)
        self.write(line, title, bold=True)
        self.write(line, remark, "muted", Align.AlignRight)

    @staticmethod
    def divide(line: QRectF, count: int) -> list[QRectF]:
        """Equal cells, side by side."""
        pitch = (line.width() + 2) / count
        return [QRectF(line.left() + place * pitch, line.top(), pitch - 2, line.height()) for place in range(count)]

    def fill(self, area: QRectF, colour: str | QColor, radius: float = 3) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(self.theme[colour] if isinstance(colour, str) else colour)
        self._painter.drawRoundedRect(area, radius, radius)

    def badge(self, line: QRectF, remainder: int) -> None:
        """A remainder's colour and digit, at the left of `line`."""
        area = QRectF(line.left(), line.center().y() - BADGE / 2, BADGE, BADGE)
        self.fill(area, self.theme.nth("remainders", remainder), BADGE / 2)
        self.write(area, str(remainder), QColor("black"), Align.AlignHCenter, bold=True)

    def bar(self, area: QRectF, share: float, colour: QColor) -> None:
        """A share of 1, and its value to the right."""
        track = QRectF(area.left(), area.center().y() - 4, area.width() - 38, 8)
        self.fill(track, "raised", 2)
        self.fill(QRectF(track.left(), track.top(), track.width() * share, 8), colour, 2)
        self.write(area, f"{share:.3f}", align=Align.AlignRight)


class Heading(Figure):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.place, self.hint = title, "", ""

    def show_probe(self, place: str | None, *, pinned: bool, click: str = "Click") -> None:
        """`click` names the button that pins."""
        self.place = place or ""
        self.hint = (
            f"Pinned. {click} to move it, or Esc to release it."
            if pinned
            else f"{click} to pin it."
            if place
            else "Point at the picture to see what made it."
        )
        self.redraw(20 + LINE)

    def draw(self, painter: QPainter, width: float) -> None:
        self.write(QRectF(0, 0, width, 20), self.title, small=False, bold=True)
        self.write(QRectF(0, 0, width, 20), self.place, align=Align.AlignRight, small=False)
        self.write(QRectF(0, 20, width, LINE), self.hint, "muted")


class Sheet(QScrollArea):
    """A heading, and under it figures that show only while there is a probe."""

    def __init__(self, heading: Heading, figures: Sequence[Any]) -> None:
        super().__init__()
        self._heading, self._figures = heading, figures
        self.full_height = 0  # of all that it holds, however much of that is scrolled out of sight
        self._view = pg.GraphicsView(background=None)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for figure in heading, *figures:
            self._view.addItem(figure)
        self.setWidget(self._view)
        self.setFixedWidth(SHEET_WIDTH)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.show_probe(None, pinned=False)

    def show_probe(self, place: str | None, *, pinned: bool) -> None:
        """Call after the figures have their numbers."""
        self._heading.show_probe(place, pinned=pinned)
        for figure in self._figures:
            figure.setVisible(place is not None)
        self._arrange()

    def show_heading(self, title: str, place: str, hint: str) -> None:
        """In place of `show_probe`, for figures that always show."""
        self._heading.title, self._heading.place, self._heading.hint = title, place, hint
        self._heading.update()
        for figure in self._figures:
            figure.setVisible(True)
        self._arrange()

    def show_theme(self, theme: Theme) -> None:
        self._view.setBackground(theme["panel"])
        for figure in self._heading, *self._figures:
            figure.show_theme(theme)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        top = float(PADDING)
        for figure in self._heading, *self._figures:
            if figure.isVisible():
                figure.setGeometry(PADDING, top, SHEET_WIDTH - 2 * PADDING - 4, figure.size().height())
                top += figure.size().height() + _GAP
        self.full_height = round(top)
        self._view.resize(SHEET_WIDTH, max(self.full_height, self.viewport().height()))

    def draw_on(self, painter: QPainter) -> None:
        """All of it, for an export."""
        area = QRectF(0, 0, SHEET_WIDTH, self.full_height)
        self._view.scene().prepareForPaint()
        self._view.scene().render(painter, area, area)


def signed(number: float, pattern: str) -> str:
    """With a true minus sign, and none on what rounds to zero."""
    return format(number, f"z{pattern}" if pattern.endswith("f") else pattern).replace("-", "−")
