"""What the network made of the point."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope_app.views.figures import LINE, Align, Figure
from latticescope_app.workspaces.cloud.network.explanations import Explained
from latticescope_app.workspaces.cloud.network.palette import colours_by_code


class VerdictFigure(Figure):
    """The label, the file's own, and every class's probability end to end."""

    def __init__(self) -> None:
        super().__init__()
        self.explained: Explained

    def show_point(self, explained: Explained) -> None:
        self.explained = explained
        self.redraw(LINE + 9)

    def draw(self, painter: QPainter, width: float) -> None:
        shown, classes = self.explained, self.explained.outcome.classes
        won = classes[int(shown.beliefs.argmax())]
        self.write(QRectF(0, 0, width / 2, LINE), f"{won.name}  {shown.beliefs.max():.3f}", bold=True)
        if truth := next((each for each in classes if each.code == shown.truth), None):
            line = QRectF(width / 2, 0, width / 2, LINE)
            self.write(line, f"truth: {truth.name}", "muted" if truth is won else "leak", Align.AlignRight)
        left = 0.0
        for colour, share in zip(colours_by_code(classes).values(), shown.beliefs.tolist(), strict=True):
            self.fill(QRectF(left, LINE + 1, width * share, 8), colour, 2)
            left += width * share
