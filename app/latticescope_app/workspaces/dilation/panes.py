"""What OpenGL draws: pictures in rectangles of the canvas, some with usage counts over them."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from vispy import gloo

from latticescope.convolution.usage import Level
from latticescope_app.views.image_layer import ImageLayer
from latticescope_app.views.opengl import texture
from latticescope_app.views.picture import Picture
from latticescope_app.views.theme import Theme, ramp

HOLE = "#ff6b6b"  # on the picture, in either theme
_CRISP_FROM_PX = 3
_RAMP_STEPS = 255


class Pane(NamedTuple):
    area: QRectF  # in whole logical pixels
    picture: Picture
    origin: QPointF  # where on the canvas the picture's top left corner lies
    scale: float  # logical pixels to one of the picture's
    usage: tuple[Level, Level] | None = None  # across and down

    @classmethod
    def fitting(cls, area: QRectF, picture: Picture) -> "Pane":
        """All of the picture, in the middle of `area`."""
        height, width = picture.levels[0].shape[:2]
        scale = min(area.width() / width, area.height() / height)
        fitted = QRectF(0, 0, max(width * scale, 1), max(height * scale, 1))
        fitted.moveCenter(area.center())
        fitted = QRectF(fitted.toRect())
        return cls(fitted, picture, fitted.topLeft(), scale)

    def place(self, x: float, y: float) -> np.ndarray:
        """(2,) on the canvas, of the middle of a pixel."""
        return (np.array([x, y]) + 0.5) * self.scale + self.origin.toTuple()

    def square(self, x: int, y: int) -> QRectF:
        return QRectF(self.origin + QPointF(x, y) * self.scale, QSizeF(self.scale, self.scale))

    def inside(self, place: QPointF) -> tuple[float, float]:
        """In the picture's pixels, from its corner."""
        inside = (place - self.origin) / self.scale
        return inside.x(), inside.y()

    def edge(self, axis: int, level: Level, cells: Any) -> Any:
        """Where on the canvas each of a level's cells begins."""
        return (level.centres(cells - 0.5) + 0.5) * self.scale + (self.origin.y() if axis else self.origin.x())

    def cell(self, axis: int, level: Level, places: Any) -> Any:
        """The inverse of `edge`."""
        return (places - self.edge(axis, level, 0)) / (level.jump * self.scale)


def sampled(level: Level, edges: np.ndarray) -> np.ndarray:
    """(n, 3) between n + 1 even `edges`, in cells. Averaged, or holes finer than the screen would alias.

    Each has the mean count of what is read as a share of the highest, the part that is read, and that in the field.
    """
    counts = level.counts[level.inside.start : level.inside.stop].astype(float)
    sums = np.zeros((3, len(counts) + 1))
    sums[:, 1:] = np.cumsum([counts / max(counts.max(initial=0), 1), counts > 0, np.ones_like(counts)], axis=1)
    at_edges = np.array([np.interp(edges - level.inside.start, sums[2], each) for each in sums])
    parts = np.diff(at_edges) / (edges[1] - edges[0])
    parts[0] /= np.maximum(parts[1], 1e-9)
    return parts.T.clip(0, 1)


class PanePass:
    """Panes share one shader. Each keeps its own textures, so that an unchanged picture is not sent again."""

    def __init__(self, shader: gloo.Program) -> None:
        self._shader, self._slots = shader, list[_Slot]()
        shader["u_ramp"] = gloo.Texture2D(np.stack([ramp(_RAMP_STEPS)] * 3), interpolation="nearest")
        shader["u_hole_colour"] = np.frombuffer(bytes.fromhex(HOLE[1:]), np.uint8) / 255

    def draw(self, panes: list[Pane], theme: Theme, ratio: float) -> None:
        gloo.clear((*theme.rgb("canvas"), 1))
        self._slots += [_Slot() for _ in panes[len(self._slots) :]]
        self._shader["u_background"] = theme.rgb("plane")
        for slot, pane in zip(self._slots, panes, strict=False):
            for name, value in slot.uniforms(pane, ratio).items():
                self._shader[name] = value
            gloo.set_viewport(*(round(each * ratio) for each in pane.area.getRect()))  # type: ignore[attr-defined]
            self._shader.draw("triangle_strip")


class _Slot:
    def __init__(self) -> None:
        self._uniforms: dict[str, Any] = {"u_axes": texture()}
        self._layer, self._picture = ImageLayer(self._uniforms, "picture", 4), object()

    def uniforms(self, pane: Pane, ratio: float) -> dict[str, Any]:
        if pane.picture is not self._picture:
            self._picture = pane.picture
            self._layer.show(pane.picture)
        origin, (height, width) = pane.origin - pane.area.topLeft(), pane.picture.levels[0].shape[:2]
        self._layer.place(origin, pane.scale, pane.area.size(), ratio)
        length = int(max(pane.area.width(), pane.area.height()) * ratio + 2) | 1  # odd, as the pictures' sides are
        axes, corner, side = np.zeros((3, length, 4), np.uint8), [0.0, 0.0], 0.0
        for axis, level in enumerate(pane.usage or ()):
            start, side = (pane.area.top() if axis else pane.area.left()), level.jump * pane.scale
            axes[2 * axis, :, :3] = (
                sampled(level, pane.cell(axis, level, start + np.arange(length + 1) / ratio)) * 255 + 0.5
            )
            corner[axis] = (pane.edge(axis, level, 0) - start) % side
        self._uniforms["u_axes"].set_data(axes)
        return self._uniforms | {
            "u_view_size": pane.area.size().toTuple(),
            "u_image_area": (origin.x(), origin.y(), width * pane.scale, height * pane.scale),
            "u_crisp_size": pane.scale if pane.scale >= _CRISP_FROM_PX else 0,
            "u_axes_length": length / ratio,
            "u_cells": (*corner, side),
        }
