"""A described picture on the canvas, with the probe's patch and a value for every patch."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from latticescope.coding.descriptors import Patches
from latticescope_app.views.colours import image_of, sign_legend
from latticescope_app.views.lettering import number
from latticescope_app.workspaces.coding.drawing import TITLE, Drawing, Spot, fitted
from latticescope_app.workspaces.coding.studies.study import index_of
from latticescope_app.workspaces.coding.topics.topic import Topic

_DIMMED = 0.7
_LEAST_RANGE = 0.1


def stretched(pixels: np.ndarray) -> np.ndarray:
    """With the contrast raised, as a descriptor's is."""
    return 0.5 + (pixels - (pixels.min() + pixels.max()) / 2) / max(1.1 * np.ptp(pixels), _LEAST_RANGE)


class PatchPicture:
    def __init__(self, grey: np.ndarray, patches: Patches, area: QRectF) -> None:
        """It leaves a line of `area` for the legend."""
        self._grey, self._patches = grey, patches
        self.frame = fitted(area.adjusted(0, 0, 0, -TITLE), grey.shape)
        self._scale = self.frame.width() / grey.shape[1]
        self._key = QRectF(area.left(), self.frame.bottom() + 3, area.width(), 18)

    def draw(self, drawing: Drawing, values: np.ndarray, meaning: str) -> None:
        """Each patch's signed value colours the square around its middle."""
        patches, limit = self._patches, float(np.abs(values).max()) or 1
        shares = (values / limit).reshape(len(patches.tops), len(patches.lefts))
        drawing.picture(self.frame, _DIMMED * self._grey)
        step = max(np.diff(patches.lefts).max(initial=0), np.diff(patches.tops).max(initial=0)) or patches.size
        corner = self._on_screen(patches.corners[0] + (patches.size - step) / 2)
        cells = QRectF(*corner, *(self._scale * step * np.array(shares.shape[::-1])))
        colours = np.where(shares[..., None] < 0, drawing.theme.rgb("negative"), drawing.theme.rgb("positive"))
        opacity = 0.95 * np.abs(shares) ** (
            0.5 + np.mean(shares != 0)
        )  # where all have a value, the picture shows through
        with drawing.clipped(self.frame):
            drawing.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            drawing.painter.drawImage(cells, image_of(colours, opacity))
        decimals = 2 if limit >= 0.1 else 3 if limit >= 0.01 else 4
        drawing.scale(
            self._key, sign_legend(meaning, limit, drawing.theme), [number(each, decimals) for each in (-limit, limit)]
        )

    def area_of(self, patch: int) -> QRectF:
        return QRectF(*self._on_screen(self._patches.corners[patch]), *[self._scale * self._patches.size] * 2)

    def pixels_of(self, patch: int) -> np.ndarray:
        (left, top), size = self._patches.corners[patch], self._patches.size
        return stretched(self._grey[top : top + size, left : left + size])

    def offer_probe(self, drawing: Drawing, topic: Topic, across: tuple[float, float] = (0, 1)) -> None:
        """The picture shows this part of the photo's width."""

        def pixel(place: QPointF) -> int:
            x, y = np.divide((place - self.frame.topLeft()).toTuple(), self.frame.size().toTuple())
            return index_of(topic.photo, np.array([np.interp(x, (0, 1), across), y]))

        drawing.spots.append(Spot(self.frame, lambda place: topic.editor.pin(pixel(place)), pixel))

    def _on_screen(self, pixel: np.ndarray) -> np.ndarray:
        return pixel * self._scale + self.frame.topLeft().toTuple()
