"""One position's way onto the lattice: its elevated coordinates, its remainder-k vertices and their weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from latticescope.lattice import Location
from latticescope.operators import Operator, Probe
from latticescope_app.views.figures import BADGE, LINE, Align, Figure, signed

_CELL = 20
_BAR = 92


class SimplexFigure(Figure):
    def __init__(self, operator: Operator, dividers: Mapping[str, str]) -> None:
        """`dividers` names the parameter that divides each axis, whose colour it then takes."""
        super().__init__()
        self.axes: Sequence[str] = ()
        names = [each.name for each in operator.parameters]
        self._hues = {axis: names.index(name) for axis, name in dividers.items()}
        self.position: list[str] = []
        self.elevated: list[str] = []
        self.vertices: list[list[str]] = []
        self.weights: list[float] = []

    def show_location(self, probe: Probe, location: Location) -> None:
        self.axes = probe.axes
        self.position, self.elevated = _decimals(probe.position), _decimals(location.elevated[0])
        self.vertices = [[signed(each, "d") for each in vertex] for vertex in location.vertices[0].tolist()]
        self.weights = location.weights[0].tolist()
        self.redraw(4 * LINE + 2 * _CELL + 12 + len(self.weights) * (LINE + 1))

    def draw(self, painter: QPainter, width: float) -> None:
        hues = [
            self.theme.nth("parameters", self._hues[axis]) if axis in self._hues else self.theme["text"]
            for axis in self.axes
        ]
        self.caption(0, "Position", f"each divided by its σ; d = {len(self.axes)}")
        self._cells(QRectF(0, LINE - 2, width, LINE), self.axes, hues)
        self._cells(QRectF(0, 2 * LINE - 2, width, _CELL), self.position, hues, boxed=True)
        top = 2 * LINE + _CELL + 4
        self.caption(top, "Elevated", "d + 1 coordinates that sum to 0")
        self._cells(QRectF(0, top + LINE, width, _CELL), self.elevated, boxed=True)
        top += LINE + _CELL + 6
        self.caption(top, "Vertices by remainder", "splat weights sum to 1")
        for remainder, (vertex, weight) in enumerate(zip(self.vertices, self.weights, strict=True)):
            line = QRectF(0, top + LINE + 2 + remainder * (LINE + 1), width, LINE)
            self.badge(line, remainder)
            self._cells(line.adjusted(BADGE + 2, 0, -_BAR - 8, 0), vertex)
            self.bar(line.adjusted(width - _BAR, 0, 0, 0), weight, self.theme.nth("remainders", remainder))

    def _cells(self, line: QRectF, texts: Sequence[str], hues: Sequence[QColor] = (), boxed: bool = False) -> None:
        for place, (cell, text) in enumerate(zip(self.divide(line, len(texts)), texts, strict=True)):
            if boxed:
                self.fill(cell, "raised")
            self.write(cell, text, hues[place] if hues else "text", Align.AlignHCenter)


def _decimals(numbers: np.ndarray) -> list[str]:
    return [signed(each, ".2f" if abs(each) < 1000 else ".0f") for each in numbers.tolist()]
