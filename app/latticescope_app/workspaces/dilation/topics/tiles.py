"""Small maps laid out in rows, each under its title."""

from typing import NamedTuple, Self

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.views.figures import Align
from latticescope_app.views.sketch import Colour
from latticescope_app.workspaces.dilation.drawing import Drawing

TITLE, GAP = 20, 12
_LEAST_MARK_PX = 7
_TITLE_PX = 130  # a map this wide has room for any title


class Tile(NamedTuple):
    """A map of (rows, columns) cells in a rectangle of the canvas."""

    slot: QRectF  # the room that it was given
    area: QRectF
    shape: tuple[int, ...]
    margin: float = 0

    @classmethod
    def fitting(cls, slot: QRectF, shape: tuple[int, ...], margin: float = 0) -> Self:
        scale = min((slot.width() - 2 * margin) / shape[1], (slot.height() - 2 * margin) / shape[0])
        area = QRectF(0, 0, max(shape[1] * scale, 1), max(shape[0] * scale, 1))
        area.moveCenter(slot.center())
        return cls(slot, QRectF(area.toRect()), shape[:2], margin)

    @property
    def framed(self) -> QRectF:
        return self.area.adjusted(-self.margin, -self.margin, self.margin, self.margin)

    def cells(self, row: float, column: float, rows: float = 1, columns: float = 1) -> QRectF:
        across, down = self.area.width() / self.shape[1], self.area.height() / self.shape[0]
        return QRectF(self.area.left() + column * across, self.area.top() + row * down, columns * across, rows * down)

    def place(self, row: float, column: float) -> np.ndarray:
        """(2,) on the canvas, of the middle of a cell."""
        return np.array(self.cells(row, column).center().toTuple())

    def inside(self, place: QPointF) -> tuple[float, float]:
        """(row, column) from the map's corner."""
        corner = self.cells(0, 0)
        return (place.y() - corner.top()) / corner.height(), (place.x() - corner.left()) / corner.width()

    def show(self, drawing: Drawing, colours: np.ndarray) -> None:
        """(h, w, 3), or grey."""
        drawing.image(self.area, np.broadcast_to(np.atleast_3d(colours), (*colours.shape[:2], 3)))

    def rule(self, drawing: Drawing, colour: Colour, every: int = 1) -> None:
        """Lines between the cells."""
        (rows, columns), area = self.shape, self.area
        xs = np.linspace(area.left(), area.right(), columns + 1)[::every]
        ys = np.linspace(area.top(), area.bottom(), rows + 1)[::every]
        down = [[[x, area.top()], [x, area.bottom()]] for x in xs]
        drawing.lines(np.array(down + [[[area.left(), y], [area.right(), y]] for y in ys]), colour)

    def mark(self, drawing: Drawing, row: float, column: float, rows: float = 1, columns: float = 1) -> None:
        cell = self.cells(row, column, rows, columns)
        wider, taller = (max(_LEAST_MARK_PX - each, 0) / 2 for each in (cell.width(), cell.height()))
        drawing.marker(cell.adjusted(-wider, -taller, wider, taller))

    def entitle(self, drawing: Drawing, title: str, remark: str = "", colour: Colour = "text") -> None:
        """The remark is left out where there is no room for it."""
        under = self.framed if self.framed.width() > min(0.8 * self.slot.width(), _TITLE_PX) else self.slot
        line = QRectF(under.left(), self.framed.top() - TITLE + 1, under.width(), 16)
        used = drawing.write(line, title, colour, bold=True)
        if remark and used + drawing.painter.fontMetrics().horizontalAdvance(remark) + 2 < line.width():
            drawing.write(line, remark, "muted", Align.AlignRight)


def slots(area: QRectF, top: float, height: float, count: int) -> list[QRectF]:
    """`count` side by side, across all of `area`."""
    step = (area.width() + GAP) / count
    return [QRectF(round(area.left() + each * step), round(top), int(step - GAP), int(height)) for each in range(count)]


def board(area: QRectF, count: int, shape: tuple[int, ...]) -> tuple[list[QRectF], list[QRectF], list[QRectF]]:
    """A row of three slots, and under it two rows of `count`, for maps of about this shape."""
    room, aspect = area.height() - 3 * TITLE - GAP, min(max(shape[0] / shape[1], 0.6), 1)
    small = min(((area.width() + GAP) / count - GAP) * aspect, 0.31 * room)
    large = min(room - 2 * small, ((area.width() + GAP) / 3 - GAP) * max(aspect, 0.85))
    top = area.top() + TITLE
    second = top + large + TITLE + GAP // 2
    third = second + small + TITLE + GAP // 2
    return slots(area, top, large, 3), slots(area, second, small, count), slots(area, third, small, count)
