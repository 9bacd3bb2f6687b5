"""A sketch with what this workspace's diagrams are made of: cards, curves, pictures and descriptors."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QPen

from latticescope.coding.descriptors import Layout
from latticescope_app.views.colours import image_of
from latticescope_app.views.figures import Align, shared_font
from latticescope_app.views.legend import Legend
from latticescope_app.views.sketch import Colour, Sketch
from latticescope_app.views.theme import Theme
from latticescope_app.views.tracing import Tracer
from latticescope_app.workspaces.coding.settings import METHODS

TITLE = 22  # the height of a card's
GAP = 8

_SCALE_PX = 72


class Spot(NamedTuple):
    """A part of the canvas that answers the pointer."""

    area: QRectF
    press: Callable[[QPointF], object]  # called again all along a drag
    pixel: Callable[[QPointF], int] | None = None  # for the probe to preview
    tip: str | Callable[[QPointF], str] = ""

    def tip_at(self, place: QPointF) -> str:
        return self.tip if isinstance(self.tip, str) else self.tip(place)


class Drawing(Sketch):
    def __init__(self, painter: QPainter, theme: Theme, area: QRectF, earlier: Mapping[Hashable, QImage]) -> None:
        """`earlier` holds the last frame's `layers`."""
        super().__init__(painter, theme, area)
        self.spots: list[Spot] = []
        self.layers: dict[Hashable, QImage] = {}
        self._earlier = earlier

    def hue(self, method: str) -> QColor:
        return self.theme.nth("parameters", list(METHODS).index(method)) if method in METHODS else self.theme["muted"]

    def signed(self, value: float, opacity: float = 1) -> QColor:
        return self.colour("negative" if value < 0 else "positive", opacity)

    def layer(self, key: Hashable, area: QRectF, draw: Callable[["Drawing"], object]) -> None:
        """What a drag leaves alone is drawn once, and copied while `key` stays the same."""
        if isinstance(self.painter, Tracer):
            with self.clipped(area):
                draw(Drawing(self.painter, self.theme, area, {}))
            return
        ratio, bounds = self.painter.device().devicePixelRatioF(), area.toAlignedRect()
        key = key, bounds.getRect(), self.theme.name, ratio
        if (image := self._earlier.get(key)) is None:
            image = QImage(bounds.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(0)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(-bounds.topLeft())
                draw(Drawing(painter, self.theme, area, {}))
        self.layers[key] = image
        self.painter.drawImage(bounds.topLeft(), image)

    def write(
        self, line: QRectF, text: str, colour: Colour = "muted", align: Align = Align.AlignLeft, *, bold: bool = False
    ) -> float:
        """Plain text, shortened if need be. Returns its width."""
        metrics = QFontMetrics(chosen := shared_font(small=True, bold=bold))
        fitted = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
        self.painter.setFont(chosen)
        self.painter.setPen(self.colour(colour))
        self.painter.drawText(line, align | Align.AlignVCenter | Qt.TextFlag.TextDontClip, fitted)
        return metrics.horizontalAdvance(fitted)

    def titled(self, area: QRectF, title: str, remark: str = "", colour: Colour = "text") -> QRectF:
        """Returns what is left under the title."""
        line = QRectF(area.left(), area.top(), area.width(), TITLE - 2)
        taken = self.write(line, title, colour, bold=True)
        self.write(line.adjusted(taken + GAP, 0, 0, 0), remark, align=Align.AlignRight)
        return area.adjusted(0, TITLE, 0, 0)

    def card(self, area: QRectF, title: str, remark: str = "", colour: Colour = "text") -> QRectF:
        self.box(inner := self.titled(area, title, remark, colour), "plane", radius=6)
        return inner

    def dots(self, places: np.ndarray, colour: Colour, diameter: float) -> None:
        self.painter.setPen(QPen(self.colour(colour), diameter, c=Qt.PenCapStyle.RoundCap))
        self.painter.drawPointsNp(*np.ascontiguousarray(places[self.shows(places, diameter)].T, float))

    def curve(self, places: np.ndarray, colour: Colour, width: float = 1, *, dashed: bool = False) -> None:
        pen = QPen(self.colour(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        self.painter.strokePath(pg.arrayToQPath(*np.ascontiguousarray(places.T, float)), pen)

    def picture(self, area: QRectF, grey: np.ndarray, *, smooth: bool = True) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self.painter.drawImage(area, image_of(grey[..., None]))
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

    def scale(self, line: QRectF, legend: Legend, ends: Sequence[str]) -> None:
        """A legend's title, and at the right its colours between their two `ends`."""
        right = line.right() - self.write(line, ends[1], align=Align.AlignRight) - 5
        bar = QRectF(right - _SCALE_PX, line.center().y() - 4, _SCALE_PX, 8)
        self.painter.drawImage(bar, image_of(legend.colours[None] / 255))
        rest = line.adjusted(0, 0, bar.left() - 5 - line.right(), 0)
        self.write(rest.adjusted(0, 0, -self.write(rest, ends[0], align=Align.AlignRight) - GAP, 0), legend.title)

    def descriptor(self, area: QRectF, values: np.ndarray, layout: Layout, colour: Colour, longest: float) -> None:
        """A star in each cell, with a ray for each direction of the gradient."""
        side, turns = area.width() / layout.cells, np.arange(layout.bins) * layout.turn / layout.bins
        middles = (np.indices((layout.cells,) * 2)[::-1].reshape(2, -1).T + 0.5) * side + area.topLeft().toTuple()
        lengths = 0.5 * side * values.reshape(-1, layout.bins, 1).clip(0, longest) / longest
        rays = lengths * np.column_stack([np.cos(turns), np.sin(turns)])
        backs = -rays if layout.turn < 2 * np.pi else 0 * rays
        self.box(area, "plane")
        self.lines(middles[:, None, None] + np.stack([backs, rays], axis=2), colour, 1 if side < 20 else 1.3)


class Axes:
    """Takes values to places in a rectangle."""

    def __init__(self, area: QRectF, across: tuple[float, float], up: tuple[float, float]) -> None:
        self.area, self._low = area, np.array([across[0], up[0]])
        self._scale = np.array([area.width(), -area.height()]) / [np.ptp(each) or 1 for each in (across, up)]

    def __call__(self, x: np.ndarray | float, y: np.ndarray | float) -> np.ndarray:
        return (
            np.stack(np.broadcast_arrays(x, y), axis=-1) - self._low
        ) * self._scale + self.area.bottomLeft().toTuple()

    def x_at(self, place: QPointF) -> float:
        return (place.x() - self.area.left()) / self._scale[0] + self._low[0]

    def rule(self, drawing: Drawing, x_ticks: Mapping[float, str], y_ticks: Mapping[float, str]) -> None:
        for tick, text in y_ticks.items():
            y = round(self(0, tick)[1])
            drawing.painter.fillRect(QRectF(self.area.left(), y, self.area.width(), 1), drawing.theme["line"])
            drawing.write(QRectF(self.area.left() - 65, y - 8, 60, 16), text, align=Align.AlignRight)
        for tick, text in x_ticks.items():
            drawing.text(np.array([self(tick, 0)[0], self.area.bottom() + 10]), text, "muted")


def grid(area: QRectF, columns: int, rows: int = 1, gap: float = GAP) -> list[QRectF]:
    """Equal cells, row by row."""
    width, height = (area.width() + gap) / columns, (area.height() + gap) / rows
    return [
        QRectF(round(area.left() + column * width), round(area.top() + row * height), width - gap, height - gap)
        for row in range(rows)
        for column in range(columns)
    ]


def cut(area: QRectF, *, top: float | None = None, left: float = 0, gap: float = GAP) -> tuple[QRectF, QRectF]:
    """A part of this height or width, and the rest."""
    if top is not None:
        return area.adjusted(0, 0, 0, top - area.height()), area.adjusted(0, top + gap, 0, 0)
    return area.adjusted(0, 0, left - area.width(), 0), area.adjusted(left + gap, 0, 0, 0)


def fitted(area: QRectF, shape: Sequence[int]) -> QRectF:
    """The largest place for an (H, W) picture, at the top and in the middle."""
    scale = min(area.width() / shape[1], area.height() / shape[0])
    return QRectF(area.center().x() - scale * shape[1] / 2, area.top(), scale * shape[1], scale * shape[0])
