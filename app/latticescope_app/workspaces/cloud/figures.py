"""The figures that only the Cloud workspace has."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from latticescope_app.views.figures import LINE, Align, Figure
from latticescope_app.workspaces.cloud.explanation import Opinion, PointExplanation

_TILE_HEIGHT = 112
_DOT_SIZES = 5
_MOST_OPINIONS = 4
_STEPS = ("Classifier", "Neighbours", "Belief")


class NeighboursFigure(Figure):
    """The neighbours from above and from the side, in their labels' colours and sized by weight."""

    def __init__(self) -> None:
        super().__init__()
        self.explanation: PointExplanation
        self._colours: Mapping[int, QColor] = {}

    def show_point(self, explanation: PointExplanation, colours: Mapping[int, QColor]) -> None:
        self.explanation, self._colours = explanation, colours
        self.redraw(LINE + 2 + _TILE_HEIGHT)

    def draw(self, painter: QPainter, width: float) -> None:
        shown = self.explanation
        self.caption(0, f"{len(shown.probe.sources):,} neighbours", f"sized by weight; ring radius {shown.radius:.3g}")
        for place, (name, vertical) in enumerate([("x, y", 1), ("x, z", 2)]):
            tile = QRectF(place * (width + 6) / 2, LINE + 2, (width - 6) / 2, _TILE_HEIGHT)
            reach = _TILE_HEIGHT / 2 - 5
            self.fill(tile, "canvas", 5)
            self.write(QRectF(tile.left() + 6, tile.top() + 2, 40, LINE), name, "muted")
            self._scatter(
                painter,
                tile.center(),
                shown.offsets[:, [0, vertical]] * [reach, -reach] / (shown.radius or 1),
            )
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for radius, colour in (reach, "weight"), (4, "text"):
                painter.setPen(QPen(self.theme[colour], 1))
                painter.drawEllipse(tile.center(), radius, radius)

    def _scatter(self, painter: QPainter, centre: QPointF, places: np.ndarray) -> None:
        shown, places = self.explanation, places + np.array([centre.x(), centre.y()])
        sizes = shown.strengths.astype(int) * _DOT_SIZES // 256
        for size, label in sorted(set(zip(sizes.tolist(), shown.labels.tolist(), strict=True))):
            colour = QColor(self._colours.get(label, self.theme["weight"]))
            colour.setAlphaF(0.5 + 0.1 * size)
            painter.setPen(QPen(colour, 1.6 + 0.9 * size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            dots = places[(sizes == size) & (shown.labels == label)].tolist()
            painter.drawPoints(QPolygonF([QPointF(*each) for each in dots]))


class OpinionsFigure(Figure):
    """For each class: what the classifier said, what the neighbours say, and the belief that came of both."""

    def __init__(self) -> None:
        super().__init__()
        self.opinions: tuple[Opinion, ...] = ()
        self._names: Mapping[int, str] = {}
        self._colours: Mapping[int, QColor] = {}
        self._label = 0

    def show_point(
        self, explanation: PointExplanation, names: Mapping[int, str], colours: Mapping[int, QColor]
    ) -> None:
        self.opinions = tuple(each for each in explanation.opinions if each.number in names)[:_MOST_OPINIONS]
        self._names, self._colours, self._label = names, colours, explanation.label
        self.redraw(LINE * (1 + len(self.opinions)) if self.opinions else 0)

    def draw(self, painter: QPainter, width: float) -> None:
        name_width = 84
        pitch = (width - name_width + 6) / len(_STEPS)
        cells = [QRectF(name_width + place * pitch, 0, pitch - 6, LINE) for place in range(len(_STEPS))]
        self.caption(0, "Class")
        for cell, step in zip(cells, _STEPS, strict=True):
            self.write(cell, step, "muted", Align.AlignLeft)
        for line, opinion in enumerate(self.opinions, 1):
            won = opinion.number == self._label
            self.write(
                QRectF(0, line * LINE, name_width - 6, LINE),
                self._names[opinion.number],
                "text" if won else "muted",
                bold=won,
            )
            for cell, share in zip(cells, (opinion.classifier, opinion.neighbours, opinion.belief), strict=True):
                self.bar(cell.translated(0, line * LINE), share, self._colours[opinion.number])
