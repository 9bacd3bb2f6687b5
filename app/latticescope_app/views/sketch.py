"""Lines, shapes and labels over the canvas. Places are (2,) arrays of logical pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPolygonF

from latticescope_app.views.figures import shared_font
from latticescope_app.views.labels import Label, Labels
from latticescope_app.views.legend import Legend
from latticescope_app.views.lettering import translucent
from latticescope_app.views.theme import Theme

Colour = str | QColor  # a name is a token of the theme

_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
_LEGEND_PX = 200, 68
_FAR_PX = 20_000  # Qt would work out every dash of a line this far off the screen


def within(area: QRectF, places: np.ndarray, margin: float = 0) -> np.ndarray:
    half = np.array(area.size().toTuple()) / 2
    return (np.abs(places - area.center().toTuple()) <= half + margin).all(-1)


class Sketch:
    def __init__(self, painter: QPainter, theme: Theme, area: QRectF) -> None:
        self.painter, self.theme, self.area = painter, theme, area
        self.labels = Labels(area)

    def shows(self, places: np.ndarray, margin: float = 0) -> np.ndarray:
        return within(self.area, places, margin)

    def colour(self, colour: Colour, opacity: float = 1) -> QColor:
        chosen = self.theme[colour] if isinstance(colour, str) else colour
        return chosen if opacity == 1 else translucent(chosen, opacity)

    @contextmanager
    def faded(self, opacity: float) -> Iterator[None]:
        before = self.painter.opacity()
        self.painter.setOpacity(before * opacity)
        yield
        self.painter.setOpacity(before)

    @contextmanager
    def clipped(self, area: QRectF) -> Iterator[None]:
        self.painter.save()
        self.painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        yield
        self.painter.restore()

    def lines(self, ends: np.ndarray, colour: Colour, width: float = 1, *, dashed: bool = False) -> None:
        """Between each pair of (..., 2, 2) `ends`."""
        pairs = ends.reshape(-1, 4).astype(float)
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(self.colour(colour), width, style, Qt.PenCapStyle.RoundCap))
        self.painter.drawLines([QLineF(*each) for each in pairs[np.abs(pairs).max(1) < _FAR_PX].tolist()])

    def arrow(self, start: np.ndarray, end: np.ndarray, colour: Colour, width: float = 1.6, gap: float = 0) -> None:
        """It stays `gap` clear of both ends."""
        if (length := float(np.linalg.norm(end - start))) > 2 * gap + 4:
            along = (end - start) / length
            tip, back, side = end - gap * along, (5 + 2 * width) * along, (2 + width) * along[::-1] * [1, -1]
            self.lines(np.array([start + gap * along, tip - back]), colour, width)
            self.polygon(np.array([tip, tip - back + side, tip - back - side]), colour)

    def polygon(
        self, corners: np.ndarray, fill: Colour | None, outline: Colour | None = None, width: float = 1
    ) -> None:
        self._choose(fill, outline, width)
        self.painter.drawPolygon(QPolygonF([QPointF(*each) for each in corners.tolist()]))

    def circle(
        self, place: np.ndarray, radius: float, fill: Colour | None, outline: Colour | None = None, width: float = 1.5
    ) -> None:
        self._choose(fill, outline, width)
        self.painter.drawEllipse(QPointF(*place), radius, radius)

    def box(
        self, area: QRectF, fill: Colour | None, outline: Colour | None = None, width: float = 1, radius: float = 3
    ) -> None:
        self._choose(fill, outline, width)
        self.painter.drawRoundedRect(area, radius, radius)

    def marker(self, area: QRectF) -> None:
        """The probe's outline, which shows on any picture."""
        self.box(area, None, QColor(0, 0, 0, 200), 3.5, 1)
        self.box(area, None, "glow", 1.6, 1)

    def text(self, place: np.ndarray, text: str, colour: Colour = "text", *, bold: bool = False) -> None:
        """Centred on `place`."""
        self.row(place[:1], place[1], [text], colour, bold=bold)

    def row(
        self, middles: np.ndarray, y: float, texts: list[str], colour: Colour, room: float = 0, *, bold: bool = False
    ) -> None:
        """Texts side by side. If they are given a `room` each, all shrink until the longest fits it."""
        chosen = shared_font(small=True, bold=bold)
        if room and (needed := QFontMetrics(chosen).horizontalAdvance(max(texts, key=len))) > room:
            chosen = QFont(chosen)
            chosen.setPixelSize(max(int(chosen.pixelSize() * room / needed), 3))
        self.painter.setFont(chosen)
        self.painter.setPen(self.colour(colour))
        for x, text in zip(middles.tolist(), texts, strict=True):
            self.painter.drawText(QRectF(x - 1, y - 1, 2, 2), _CENTRED, text)

    def label(self, place: np.ndarray, text: str, colour: Colour = "text", *, away: ArrayLike, gap: float = 14) -> None:
        """Text beside `place`, in the direction `away` if there is room."""
        if self.shows(place) and (opacity := self.painter.opacity()):
            self.labels.add(Label(place, text, self.colour(colour), np.asarray(away), gap, opacity))

    def plate(self, area: QRectF) -> None:
        """A ground for a small diagram."""
        self.labels.avoid_area(area)
        self.box(area, self.colour("panel", 0.94), "line", radius=8)

    def point(self, place: np.ndarray, radius: float = 6) -> None:
        """The one that all topics follow."""
        if self.shows(place, 200):
            self.labels.avoid(place, 1.6 * radius)
            self.circle(place, 2.3 * radius, self.colour("glow", 0.25))
            self.circle(place, radius, "glow", QColor("black"))

    def legend(self, legend: Legend) -> None:
        area = self.area
        self.labels.avoid_area(QRectF(area.bottomRight() - QPointF(*_LEGEND_PX), area.bottomRight()))
        self.painter.setFont(shared_font(small=True))
        legend.draw(self.painter, area.adjusted(0, 0, 0, 10))

    def _choose(self, fill: Colour | None, outline: Colour | None, width: float) -> None:
        self.painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else self.colour(fill))
        if outline is None:
            self.painter.setPen(Qt.PenStyle.NoPen)
        else:
            self.painter.setPen(QPen(self.colour(outline), width, j=Qt.PenJoinStyle.RoundJoin))
