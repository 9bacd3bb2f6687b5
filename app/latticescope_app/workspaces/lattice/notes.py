"""Notes with rows for vertices and their weights."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope.lattice.basis import remainder_of
from latticescope.lattice.steps import Steps
from latticescope_app.views import notes
from latticescope_app.views.figures import BADGE, LINE
from latticescope_app.views.lettering import (
    numbers,
    vector,
)
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.sketch import Sketch

_BAR = 104  # the width of its column


class Notes(notes.Notes):
    def drawing(self, height: float, draw: Callable[[Sketch, QRectF], object]) -> None:
        self.add(height, lambda painter, area: draw(Sketch(painter, self.theme, Lens(Pose(), area)), area))

    def vertex(self, remainder: int, texts: Sequence[str], share: float | None = None) -> None:
        """A remainder's badge, some numbers, and perhaps a bar."""
        self.add(LINE, partial(self._draw_vertex, remainder, texts, share), 1)

    def place(self, vertex: np.ndarray) -> None:
        """The vertex that the rows below are about."""

        def row(painter: QPainter, area: QRectF) -> None:
            self.badge(area, int(remainder_of(vertex)))
            self.write(area.adjusted(BADGE + 6, 0, 0, 0), vector(vertex))

        self.add(LINE, row)

    def simplex(self, steps: Steps) -> None:
        for remainder, (vertex, weight) in enumerate(zip(steps.vertices, steps.weights.tolist(), strict=True)):
            self.vertex(remainder, numbers(vertex), weight)

    def shares(self, steps: Steps) -> None:
        """The weights, end to end."""
        texts = numbers(steps.weights, 3)
        self.stack([(weight, texts[remainder], remainder) for remainder, weight in enumerate(steps.weights.tolist())])

    def _draw_vertex(
        self, remainder: int, texts: Sequence[str], share: float | None, painter: QPainter, area: QRectF
    ) -> None:
        self.badge(area, remainder)
        if share is None:
            self.spread(area.adjusted(notes.NAME_WIDTH, 0, 0, 0), texts, "text", False)
        else:
            self.spread(area.adjusted(BADGE + 4, 0, -_BAR - 8, 0), texts, "text", False)
            self.bar(area.adjusted(area.width() - _BAR, 0, 0, 0), share, self.theme.nth("remainders", remainder))
