"""What the network made of the point."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope.points.classes import PointClass
from latticescope_app.views.figures import LINE, Align, Figure
from latticescope_app.workspaces.cloud.network.explanations import Explained
from latticescope_app.workspaces.cloud.network.palette import colours_by_code


class VerdictFigure(Figure):
    """The label, the file's own, and every class's probability end to end."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[tuple[PointClass, ...], np.ndarray, int | None]

    def show_point(self, explained: Explained) -> None:
        """It keeps no outcome, whose layers would then outlive their cloud while the figure is hidden."""
        self._shown = explained.outcome.classes, explained.beliefs.copy(), explained.truth
        self.redraw(LINE + 9)

    def draw(self, painter: QPainter, width: float) -> None:
        classes, beliefs, code = self._shown
        won = classes[int(beliefs.argmax())]
        self.write(QRectF(0, 0, width / 2, LINE), f"{won.name}  {beliefs.max():.3f}", bold=True)
        if truth := next((each for each in classes if each.code == code), None):
            line = QRectF(width / 2, 0, width / 2, LINE)
            self.write(line, f"truth: {truth.name}", "muted" if truth is won else "leak", Align.AlignRight)
        left = 0.0
        for colour, share in zip(colours_by_code(classes).values(), beliefs.tolist(), strict=True):
            self.fill(QRectF(left, LINE + 1, width * share, 8), colour, 2)
            left += width * share
