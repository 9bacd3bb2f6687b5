"""The figures that only the Filter workspace has."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from latticescope_app.views.figures import LINE, Align, Figure, signed
from latticescope_app.views.lettering import numbers
from latticescope_app.views.notes import Notes
from latticescope_app.views.shown_range import in_srgb
from latticescope_app.views.simplex_figure import SimplexFigure
from latticescope_app.views.theme import Theme, font
from latticescope_app.workspaces.filter.explanation import PixelExplanation
from latticescope_app.workspaces.filter.settings import OPERATOR

_TILE = 92
_PLOT = 124


class SumFigure(Figure):
    """The neighbours, times their weights, sum to the result."""

    def __init__(self) -> None:
        super().__init__()
        self.explanation: PixelExplanation

    def show_pixel(self, explanation: PixelExplanation) -> None:
        self.explanation = explanation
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
        # As many digits for a dim image, or one in large units, as for an ordinary one.
        span = shown.shown_range[1] - shown.shown_range[0] or 1
        digits = np.clip(3 - round(math.log10(span)), 0, 6 if len(shown.before) == 1 else 4)
        before, after = (
            ", ".join(signed(each, f".{digits}f") for each in colour) for colour in (shown.before, shown.after)
        )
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
        without_alpha = colour[: 3 if len(colour) > 2 else 1]
        return QColor.fromRgbF(*in_srgb(without_alpha, self.explanation.shown_range).clip(0, 1).tolist())


class PositionNotes(Notes):
    """The position where no lattice shows it, and whatever else the filter has to say."""

    def show_pixel(self, shown: PixelExplanation, whole: PixelExplanation) -> None:
        def write(notes: Notes) -> None:
            if shown.location is None:
                notes.section("Position", f"each divided by its σ; d = {len(shown.probe.axes)}")
                for texts, boxed in (shown.probe.axes, False), (numbers(shown.probe.position), True):
                    notes.add(LINE, partial(self._cells, texts, _hues(shown), boxed))
                notes.text(f"The weights are worth {shown.probe.effective_count:,.1f} equal ones.")
            if shown.remark:
                notes.text(shown.remark)
            if whole.by_part:
                notes.section("Equal weights that each is worth")
                sums = {**whole.by_part, "Non-local": whole}
                notes.header(*sums)
                notes.cells("Pixels", numbers([each.probe.effective_count for each in sums.values()], 1))

        self.rewrite(write)

    def _cells(self, texts: Sequence[str], hues: list[int], boxed: bool, painter: QPainter, area: QRectF) -> None:
        self.spread(area, texts, hues, boxed)


class LatticeFigure(SimplexFigure):
    def __init__(self) -> None:
        super().__init__(OPERATOR, {})
        self.fineness = 1.0

    def show_pixel(self, explanation: PixelExplanation) -> None:
        if explanation.location is None:
            return self.redraw(0)
        self._hues = dict(zip(explanation.probe.axes, _hues(explanation), strict=True))
        self.fineness = explanation.fineness
        return self.show_location(explanation.probe, explanation.location)

    def caption(self, top: float, title: str, remark: str = "") -> None:
        if title == "Elevated" and self.fineness != 1:
            remark = f"from {self.fineness:.3g} × position; they sum to 0"
        super().caption(top, title, remark)


def _hues(explanation: PixelExplanation) -> list[int]:
    """The place of each axis's slider."""
    names = [each.name for each in OPERATOR.parameters]
    return [names.index(each) for each in explanation.dividers]


class ProfileCaption(Figure):
    def __init__(self) -> None:
        super().__init__()
        self._method = ""

    def show_pixel(self, explanation: PixelExplanation) -> None:
        self._method = explanation.profile.method if explanation.profile else ""
        self.redraw(LINE * bool(self._method))

    def draw(self, painter: QPainter, width: float) -> None:
        self.caption(0, "Weight by column")
        self.write(QRectF(0, 0, width - 64, LINE), f"— {self._method}", "weight", Align.AlignRight)
        self.write(QRectF(0, 0, width, LINE), "- - exact", "text", Align.AlignRight)


class ProfilePlot(pg.PlotItem):
    """The method's kernel against the exact Gaussian's, each summed down the columns."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.hideButtons()
        self.hideAxis("left")
        self.getAxis("bottom").setStyle(tickFont=font(small=True), tickLength=3, maxTickLevel=0)
        self.lattice, self.exact = pg.PlotCurveItem(antialias=True), pg.PlotCurveItem(antialias=True)
        self.addItem(self.lattice)
        self.addItem(self.exact)

    def show_pixel(self, explanation: PixelExplanation) -> None:
        profile = explanation.profile
        self.setOpacity(profile is not None)
        self.resize(self.size().width(), _PLOT - 2 * LINE * bool(explanation.remark))
        if profile is None:
            return
        self.lattice.setData(profile.offsets, profile.used, fillLevel=0)
        self.exact.setData(profile.offsets, profile.exact)
        reach, peak = explanation.radius, max(profile.used.max(), profile.exact.max())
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
