"""A formula, or a few sentences."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from latticescope_app.views.figures import SHEET_WIDTH, Figure
from latticescope_app.views.lettering import draw_typeset, typeset
from latticescope_app.views.theme import PADDING

WIDTH = SHEET_WIDTH - 2 * PADDING - 4  # of every figure


class Prose(Figure):
    def __init__(self, colour: str = "muted") -> None:
        super().__init__()
        self.markup, self._colour = "", colour

    def show_markup(self, markup: str) -> None:
        """Never a user's text."""
        self.markup = markup
        self.redraw(typeset(markup, WIDTH)[0].size().height())

    def draw(self, painter: QPainter, width: float) -> None:
        draw_typeset(painter, QPointF(), typeset(self.markup, WIDTH), self.theme[self._colour])
