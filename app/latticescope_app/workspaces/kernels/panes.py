"""One kernel's weights, drawn over the site."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from latticescope.points.overhead import PIXEL
from latticescope_app.views.colours import image_of, rgb_of
from latticescope_app.views.lettering import number
from latticescope_app.views.scale_bar import draw_scale_bar
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.theme import Theme, font
from latticescope_app.workspaces.kernels.cards import CARD_PX, deal
from latticescope_app.workspaces.kernels.ground import Ground, Lens
from latticescope_app.workspaces.kernels.settings import ATTENTION, BILATERAL, DILATED, KERNELS, LLC, Kernel
from latticescope_app.workspaces.kernels.weighing import PATCH, Weighing

_CONTEXT, _POINT_CONTEXT = 0.45, 0.6  # the opacity of the site under weights
_HEAT = 0.55  # how far the heaviest weight's colour goes from the hue to that of text
_LARGEST_TAP_PX, _LARGEST_BALL_PX = 18, 9
_PATCH_PX = 34
_NAMED_POINTS = 3


def hue_of(kernel: Kernel, theme: Theme) -> QColor:
    return theme.nth("parameters", KERNELS.index(kernel))


class Pane(Sketch):
    """A weight's *level* is the square root of its share of the heaviest, so that a mark's area is its weight."""

    def __init__(self, painter: QPainter, theme: Theme, lens: Lens, ground: Ground, kernel: Kernel) -> None:
        super().__init__(painter, theme, lens.area)
        self.kernel, self.hue = kernel, hue_of(kernel, theme)
        self._lens, self._ground, self._site = lens, ground, ground.site

    def draw(self, weighing: Weighing | None, probe: int | None) -> None:
        has_points = self.kernel is ATTENTION
        self.box(self.area, "plane", radius=0)
        with self.clipped(self.area):
            with self.faded(1 if weighing is None else _POINT_CONTEXT if has_points else _CONTEXT):
                (self._ground.paint_points if has_points else self._ground.paint_image)(self.painter, self._lens)
            if weighing and probe is not None:
                mark = {BILATERAL: self._glow, DILATED: self._taps, LLC: self._atoms, ATTENTION: self._spokes}
                mark[self.kernel](weighing, np.sqrt(np.abs(weighing.weights) / np.abs(weighing.weights).max()))
                here, centre = self._lens.to_screen(self._site.places_of(probe)), self._placed(weighing.centre)
                if has_points:  # its i is the kept point nearest to the probe
                    self.lines(np.array([here, centre]), "weight", dashed=True)
                    self.circle(centre, 4, None, "weight")
                self.point(here, 3.5)
                self.labels.write(self.painter, self.theme["canvas"])
            if self.kernel is BILATERAL:
                self.painter.setFont(font(small=True))
                draw_scale_bar(
                    self.painter, self.area.adjusted(-6, 0, 0, 6), self._lens.scale / PIXEL, "m", is_exact=True
                )
        self.box(self.area, None, "line", radius=0)

    def shades(self, levels: ArrayLike) -> QImage:
        """The colour scale, for (h, w) levels."""
        return image_of(self._heated(levels), np.minimum(np.multiply(levels, 1.25), 1))

    def legend_bar(self, bar: QRectF) -> None:
        """From no weight to the heaviest: a scale of colour for the glow, and of area for marks."""
        if self.kernel is BILATERAL:
            self.painter.drawImage(bar, self.shades(np.sqrt(np.linspace(0, 1, 64))[None]))
            return
        for step in range(1, 5):
            level = np.sqrt(step / 4)
            mark = _square(np.array([bar.left() + (step - 0.5) * bar.width() / 4, bar.center().y()]), 9 * level)
            self.box(mark, self._solid(level), radius=mark.width() / (2 if self.kernel is ATTENTION else 7))

    def _heated(self, levels: ArrayLike) -> np.ndarray:
        hue = rgb_of(self.hue)
        return hue + (rgb_of(self.theme["text"]) - hue) * _HEAT * np.asarray(levels)[..., None] ** 4

    def _shade(self, level: float) -> QColor:
        return self.colour(self._solid(level), min(1.25 * level, 1))

    def _placed(self, xyz: np.ndarray) -> np.ndarray:
        return self._lens.to_screen(self._site.on_image(xyz))

    def _glow(self, weighing: Weighing, levels: np.ndarray) -> None:
        rows, columns = np.divmod(weighing.sources, self._site.shape[1])
        corner = np.array([columns.min(), rows.min()]) - 1
        spread = np.zeros((np.ptp(rows) + 3, np.ptp(columns) + 3), np.float32)
        spread[rows - corner[1], columns - corner[0]] = levels
        self._lens.paint(self.painter, self.shades(spread), corner)

    def _taps(self, weighing: Weighing, levels: np.ndarray) -> None:
        places = self._placed(weighing.xyz)
        across, down = (np.unique(each) for each in places.T)
        wires = [[(x, down[0]), (x, down[-1])] for x in across] + [[(across[0], y), (across[-1], y)] for y in down]
        self.lines(np.array(wires), self.colour(self.hue, 0.22))
        pitch = min(np.diff(each).min(initial=1e3) for each in (across, down))
        sides = np.maximum(levels * min(0.85 * pitch, max(_LARGEST_TAP_PX, self._lens.scale)), min(pitch, 2.5))
        for (x, y), side, level in zip(places.tolist(), sides.tolist(), levels.tolist(), strict=True):
            self.box(QRectF(x - side / 2, y - side / 2, side, side), self._solid(level), radius=side / 7)

    def _solid(self, level: float) -> QColor:
        return QColor.fromRgbF(*self._heated(level))

    def _atoms(self, weighing: Weighing, levels: np.ndarray) -> None:
        """Each atom gets a card with its weight, its patch and how far off it lies."""
        assert weighing.swatches is not None
        centre, places = self._placed(weighing.centre), self._placed(weighing.xyz)
        side, weights = PATCH * self._lens.scale, weighing.weights
        cards = deal(places, levels, centre, side, self.area)
        for card, place, weight, level in zip(cards, places, weights, levels, strict=True):
            self.lines(np.array([centre, card]), self._solid(level), 0.8 + 4 * level**2, dashed=bool(weight < 0))
            if self.shows(place):
                self.lines(np.array([card, place]), self.colour(self.hue, 0.4))
                self.box(_square(place, side), None, self.hue, radius=0)
        own = _square(centre, side)
        self._ground.paint_image(self.painter, self._lens.within(own))
        self.marker(own)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        below = np.array([0, _PATCH_PX / 2 + 9])
        for card, patch, weight, metres in zip(cards, weighing.swatches, weights, weighing.distances, strict=True):
            self.box(QRectF(*(card - CARD_PX / 2), *CARD_PX), "canvas", self.hue, radius=5)
            self.painter.drawImage(_square(card, _PATCH_PX), image_of(patch))
            self.text(card - below, number(weight), self.hue, bold=True)
            self.text(card + below, f"{metres:.0f} m", "muted")

    def _spokes(self, weighing: Weighing, levels: np.ndarray) -> None:
        places, order = self._placed(weighing.xyz), levels.argsort()
        reach = np.linalg.norm(places - places[0], axis=1).max()
        radii = np.maximum(levels * np.clip(reach / 7, 3, _LARGEST_BALL_PX), 2)
        for j in order:
            self.lines(places[[0, j]], self._shade(max(levels[j], 0.3)), 0.6 + 0.4 * radii[j] * levels[j])
        for j in order:
            self.circle(places[j], radii[j], self._solid(levels[j]), "plane", 1)
            self.labels.avoid(places[j], radii[j])
        for j in order[::-1][:_NAMED_POINTS]:
            self.label(places[j], number(weighing.weights[j]), self.hue, away=places[j] - places[0], gap=radii[j] + 2)


def _square(middle: np.ndarray, side: float) -> QRectF:
    return QRectF(middle[0] - side / 2, middle[1] - side / 2, side, side)
