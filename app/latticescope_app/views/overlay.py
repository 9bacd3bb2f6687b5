"""Lines and dots over a cloud, with a loupe for those that are too close together to tell apart."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from latticescope_app.views.camera import Camera
from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.figures import Align, shared_font
from latticescope_app.views.lettering import ink_on, translucent
from latticescope_app.views.scene import Scene
from latticescope_app.views.theme import PADDING

Projection = Callable[[np.ndarray], np.ndarray]  # (n, 3) of the cloud to (n, 2) pixels; NaN behind the camera

LOUPE_PX = 124  # its radius
_LEGIBLE_PX = 90  # a neighbourhood of this radius needs no loupe
_LEAST_RING_PX = 7
_CLEAR_PX = 34  # for the note under the loupe
_STRIPS_PX = 84
_LEADER = QColor(128, 132, 140)  # shows on either theme's background


@dataclass(frozen=True, eq=False)
class Dots:
    xyz: np.ndarray  # (n, 3)
    size: float  # across, in pixels
    colour: QColor
    text: str = ""  # written in each

    def draw(self, painter: QPainter, project: Projection, zoom: float) -> None:
        places = project(self.xyz)
        places = places[np.isfinite(places[:, 0])]
        if not len(places):
            return
        points = create_qpolygonf(len(places))
        ndarray_from_qpolygonf(points)[:] = places
        painter.setPen(_pen(self.colour, self.size * zoom))
        painter.drawPoints(points)
        if self.text and zoom == 1:
            painter.setPen(ink_on(self.colour))
            for x, y in places.tolist():
                painter.drawText(QRectF(x - 12, y - 12, 24, 24), Align.AlignCenter, self.text)


@dataclass(frozen=True, eq=False)
class Lines:
    ends: np.ndarray  # (n, 2, 3)
    width: float  # in pixels
    colour: QColor

    def draw(self, painter: QPainter, project: Projection, zoom: float) -> None:
        places = project(self.ends.reshape(-1, 3)).reshape(-1, 4)
        painter.setPen(_pen(self.colour, self.width * zoom))
        painter.drawLines([QLineF(*each) for each in places[np.isfinite(places).all(1)].tolist()])


Mark = Dots | Lines


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Marks within a sphere."""

    centre: np.ndarray
    radius: float
    marks: Sequence[Mark]
    backdrop: Sequence[Mark]  # stands in for the cloud, in the loupe
    caption: str
    dims: bool = True  # the cloud behind it


@dataclass(frozen=True, eq=False)
class Overlay:
    """All in the cloud's coordinates. Nothing is hidden by the points in front of it."""

    marks: Sequence[Mark] = ()
    near: Neighbourhood | None = None

    def draw(self, painter: QPainter, scene: Scene, camera: Camera, view: QRectF) -> None:
        def project(xyz: np.ndarray) -> np.ndarray:
            seen = camera.project_all(scene.place(xyz), view.width(), view.height())
            return np.where(seen[:, 2:] > 0, seen[:, :2], np.nan)

        painter.save()
        painter.setFont(shared_font(small=True, bold=True))
        if (near := self.near) is not None:
            x, y, scale = camera.project(scene.place(near.centre), view.width(), view.height())
            centre, radius = QPointF(x, y), near.radius / scene.radius * scale
            if scale:
                _disc(painter, centre, max(radius, _LEAST_RING_PX), translucent(SHADE, 0.72 * near.dims))
        _draw_all(painter, self.marks, project, 1)
        if near is not None and scale:
            _draw_all(painter, near.marks, project, min(max(radius / _LEGIBLE_PX, 0.2), 1))
            if radius < _LEGIBLE_PX and view.height() > 2 * LOUPE_PX + _CLEAR_PX + _STRIPS_PX:
                _loupe(painter, near, camera, centre, max(radius, _LEAST_RING_PX), view)
        painter.restore()


def loupe_centre(ring: QPointF, radius: float, view: QRectF) -> QPointF:
    """At the bottom left, or at the top right if it would hide the ring that it magnifies."""
    inset = PADDING + LOUPE_PX
    usual = QPointF(inset, view.bottom() - inset - _CLEAR_PX)
    is_clear = QLineF(usual, ring).length() > LOUPE_PX + radius + PADDING
    return usual if is_clear else QPointF(view.right() - inset, inset + _STRIPS_PX)


def _loupe(painter: QPainter, near: Neighbourhood, camera: Camera, ring: QPointF, radius: float, view: QRectF) -> None:
    centre = loupe_centre(ring, radius, view)
    axes = camera.axes[:2].T * [1, -1] * (LOUPE_PX - 3) / near.radius

    def project(xyz: np.ndarray) -> np.ndarray:
        return (xyz - near.centre) @ axes + [centre.x(), centre.y()]

    joining = QLineF(centre, ring)
    if joining.length() > LOUPE_PX + radius:
        spread = math.degrees(math.acos((LOUPE_PX - radius) / joining.length()))
        painter.setPen(QPen(_LEADER, 1))
        for angle in joining.angle() - spread, joining.angle() + spread:  # the circles' outer tangents
            outward = QLineF.fromPolar(1, angle).p2()
            painter.drawLine(centre + outward * LOUPE_PX, ring + outward * radius)
    _disc(painter, centre, LOUPE_PX, translucent(SHADE, 1))
    _draw_all(painter, [*near.backdrop, *near.marks], project, 1)
    painter.setFont(shared_font(small=True))
    line = QRectF(centre.x() - LOUPE_PX, centre.y() + LOUPE_PX - 14, 2 * LOUPE_PX, 20)
    painter.setPen(QPen(translucent(INK, 0.8), 1))
    painter.setBrush(translucent(SHADE, 1))
    painter.drawRoundedRect(painter.boundingRect(line, Align.AlignCenter, near.caption).adjusted(-9, -3, 9, 3), 9, 9)
    painter.setPen(INK)
    painter.drawText(line, Align.AlignCenter, near.caption)


def _draw_all(painter: QPainter, marks: Sequence[Mark], project: Projection, zoom: float) -> None:
    for mark in marks:
        mark.draw(painter, project, zoom)


def _disc(painter: QPainter, centre: QPointF, radius: float, fill: QColor) -> None:
    painter.setPen(QPen(translucent(INK, 0.8), 1))
    painter.setBrush(fill)
    painter.drawEllipse(centre, radius, radius)


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
