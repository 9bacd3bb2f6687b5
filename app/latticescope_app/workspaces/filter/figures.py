"""The figures that only the Filter workspace has."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from latticescope_app.views.figures import LINE, Align, Figure, signed
from latticescope_app.views.theme import Theme, font
from latticescope_app.workspaces.filter.explanation import PixelExplanation

_TILE = 92


class SumFigure(Figure):
    """The neighbours, times their weights, sum to the result."""

    def __init__(self) -> None:
        super().__init__()
        self.explanation: PixelExplanation
        self._shown_range = (0.0, 1.0)

    def show_pixel(self, explanation: PixelExplanation, shown_range: tuple[float, float]) -> None:
        self.explanation, self._shown_range = explanation, shown_range
        self.redraw(_TILE + 2 * LINE + 6)

    def draw(self, painter: QPainter, width: float) -> None:
        shown = self.explanation
        tiles = [QRectF(place * (width - _TILE) / 2, 0, _TILE, _TILE) for place in range(3)]
        weights = pg.makeQImage(self._lit(shown.glow), transpose=False, alpha=False)
        patch = QImage(shown.patch.data, shown.patch.shape[1], len(shown.patch), QImage.Format.Format_RGBA8888)
        for tile, image in zip(tiles, (patch, weights), strict=False):
            self._around_pixel(painter, tile, image)
        self.fill(tiles[2], self._swatch(shown.after), 0)
        for sign, left, right in zip("×→", tiles, tiles[1:], strict=False):
            self.write(QRectF(left.topRight(), right.bottomLeft()), sign, "muted", Align.AlignHCenter, small=False)
        names = ("Values v", "muted"), ("Weights w", "weight"), ("Σ w·v", "text")
        for tile, (name, colour) in zip(tiles, names, strict=True):
            self.write(QRectF(tile.left(), _TILE + 2, _TILE, LINE), name, colour, Align.AlignHCenter)
        before, after = (", ".join(signed(each, ".3f") for each in colour) for colour in (shown.before, shown.after))
        self.write(QRectF(0, _TILE + LINE + 4, width, LINE), f"({before})  →  ({after})", align=Align.AlignHCenter)

    def _around_pixel(self, painter: QPainter, tile: QRectF, image: QImage) -> None:
        """With the probed pixel in the middle, also at the image's edge."""
        shown = self.explanation
        scale = _TILE / (2 * int(shown.radius) + 3)
        corner = tile.center() - (QPointF(*shown.pixel) - QPointF(*shown.corner) + QPointF(0.5, 0.5)) * scale
        self.fill(tile, "canvas", 0)
        painter.drawImage(QRectF(corner, image.size().toSizeF() * scale), image)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in QPen(QColor("black"), 2.5), QPen(QColor("white"), 1):
            painter.setPen(pen)
            painter.drawEllipse(tile.center(), 3, 3)

    def _lit(self, glow: np.ndarray) -> np.ndarray:
        colour = self.theme["glow"]
        palette = np.outer(np.linspace(0, 1, 256), [colour.blue(), colour.green(), colour.red()]).astype(np.uint8)
        return palette.take(glow, axis=0)

    def _swatch(self, colour: np.ndarray) -> QColor:
        black, white = self._shown_range
        return QColor.fromRgbF(*np.broadcast_to((colour - black) / (white - black), 3).clip(0, 1).tolist())


class ProfileCaption(Figure):
    def __init__(self) -> None:
        super().__init__()
        self.redraw(LINE)

    def draw(self, painter: QPainter, width: float) -> None:
        self.caption(0, "Weight by column")
        self.write(QRectF(0, 0, width - 64, LINE), "— lattice", "weight", Align.AlignRight)
        self.write(QRectF(0, 0, width, LINE), "- - exact", "text", Align.AlignRight)


class ProfilePlot(pg.PlotItem):
    """The lattice's kernel against the exact Gaussian's, each summed down the columns."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.hideButtons()
        self.hideAxis("left")
        self.getAxis("bottom").setStyle(tickFont=font(small=True), tickLength=3, maxTickLevel=0)
        self.lattice, self.exact = pg.PlotCurveItem(antialias=True), pg.PlotCurveItem(antialias=True)
        self.addItem(self.lattice)
        self.addItem(self.exact)
        self.resize(1, 124)

    def show_pixel(self, explanation: PixelExplanation) -> None:
        self.lattice.setData(explanation.offsets, explanation.lattice_profile, fillLevel=0)
        self.exact.setData(explanation.offsets, explanation.exact_profile)
        reach, peak = (
            explanation.radius,
            max(explanation.lattice_profile.max(), explanation.exact_profile.max()),
        )
        self.setRange(xRange=(-reach, reach), yRange=(0, 1.06 * float(peak)), padding=0)
        step = max(round(reach * 2 / 3), 1)
        self.getAxis("bottom").setTicks([[(each, f"{signed(each, 'd')} px") for each in (-step, 0, step)]])

    def show_theme(self, theme: Theme) -> None:
        wash = theme["weight"]
        wash.setAlpha(50)
        self.lattice.setPen(pg.mkPen(theme["weight"], width=1))
        self.lattice.setBrush(wash)
        self.exact.setPen(pg.mkPen(theme["text"], width=1, style=Qt.PenStyle.DashLine))
        self.getAxis("bottom").setPen(theme["muted"])
        self.getAxis("bottom").setTextPen(theme["muted"])
