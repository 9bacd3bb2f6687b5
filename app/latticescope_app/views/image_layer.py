"""One texture of the image view. It holds only the part of a picture that is in sight, at the size it is seen."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QSizeF
from vispy import gloo

from latticescope.backend.devices import to_host
from latticescope_app.views.opengl import texture
from latticescope_app.views.picture import Picture

_TILE = 128  # what is uploaded ends on these, so that a small pan uploads nothing


class ImageLayer:
    """Sets the shader's `u_NAME` and `u_NAME_area`."""

    def __init__(self, program: gloo.Program, name: str, channels: int) -> None:
        self._program, self._name = program, name
        self._texture = program[f"u_{name}"] = texture()
        self._texture.interpolation = "linear"
        self.show(Picture([np.zeros((1, 1, channels), np.uint8)], 1))

    def show(self, picture: Picture, corner: tuple[int, int] = (0, 0)) -> None:
        """`corner` is the image pixel at which `picture` begins."""
        # A draft's texel stands for the first pixel that it covers, so it is centred on that one.
        self._picture, self._corner = picture, QPointF(*corner) - QPointF(0.5, 0.5) * (picture.step - 1)
        self._uploaded: tuple[int, slice, slice] | None = None

    def place(self, origin: QPointF, scale: float, view: QSizeF, device_ratio: float) -> None:
        """The image begins at `origin`, with `scale` logical pixels to each of its own."""
        finest = scale * self._picture.step
        level = min(max(math.floor(-math.log2(finest * device_ratio)), 0), len(self._picture.levels) - 1)
        texels, texel, start = self._picture.levels[level], finest * 2**level, origin + self._corner * scale
        rows = _in_sight(start.y(), texel, view.height(), texels.shape[0])
        columns = _in_sight(start.x(), texel, view.width(), texels.shape[1])
        if self._uploaded != (level, rows, columns):
            self._uploaded = level, rows, columns
            self._texture.set_data(_odd_sized(to_host(texels[rows, columns])))
        left, top = start.x() + columns.start * texel, start.y() + rows.start * texel
        size = self._texture.width * texel, self._texture.height * texel
        self._program[f"u_{self._name}_area"] = left, top, *size


def _odd_sized(texels: np.ndarray) -> np.ndarray:
    """Software OpenGL compiles the shader again, stalling the window, whenever a side becomes a power of two."""
    return np.pad(texels, [*((0, max(side | 1, 3) - side) for side in texels.shape[:2]), (0, 0)], "edge")


def _in_sight(start: float, texel: float, view: float, count: int) -> slice:
    first = min(max(math.floor(-start / texel / _TILE) * _TILE, 0), count - 1)
    return slice(first, max(min(math.ceil((view - start) / texel / _TILE) * _TILE, count), first + 1))
