"""A sketch that knows the lens, and draws vertices."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from latticescope.lattice.basis import remainder_of
from latticescope_app.views import sketch
from latticescope_app.views.lettering import draw_ball, draw_digit
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens


class Sketch(sketch.Sketch):
    def __init__(self, painter: QPainter, theme: Theme, lens: Lens) -> None:
        super().__init__(painter, theme, lens.area)
        self.lens = lens
        self.vertices: list[tuple[np.ndarray, np.ndarray]] = []  # the place and coordinates of each one drawn

    def hue(self, remainder: int | np.ndarray) -> QColor:
        return self.theme.nth("remainders", int(remainder))

    def vertex(self, vertex: np.ndarray, radius: float = 11, place: np.ndarray | None = None) -> None:
        """In its remainder's colour, with its digit if there is room."""
        place = self.lens.at(vertex) if place is None else place
        if self.lens.shows(place, 200) and self.painter.opacity():
            self.vertices.append((place, vertex))
            self.labels.avoid(place, radius)
            self.circle(place, radius + 1.2, "canvas")
            draw_ball(self.painter, QPointF(*place), radius, self.hue(remainder_of(vertex)))
            if radius >= 7:
                draw_digit(self.painter, QPointF(*place), int(remainder_of(vertex)))
