"""What the screen gets as pixels, as paths for an export: the tiling, the discs and a kernel's map."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from latticescope import locate
from latticescope.lattice.basis import basis, lower, remainder_of, simplices_around, vertices_near
from latticescope_app.views.lettering import draw_ball
from latticescope_app.views.tracing import coats
from latticescope_app.workspaces.lattice.passes import Tiling, rim_sigmas
from latticescope_app.workspaces.lattice.sketch import Sketch

# The lengths of an edge from which each part is drawn. Below them it is a faint haze of thousands of paths.
_EDGES_FROM_PX, _VERTICES_FROM_PX, _GLOW_FROM_PX = 2, 5, 24
_BALLS_FROM_PX = 4  # a vertex's radius
_GLOW_SIGMAS = 0.91  # between the middle of a hexagon's side and its corner
_RING_PX = 1.5
_RIM_COATS, _BANDS = 16, 40


def trace_tiling(sketch: Sketch, tiling: Tiling, view: QRectF) -> None:
    lens = sketch.lens
    tint, edges, cells, dots = tiling.strengths(lens, 1)
    corners = np.array([each.toTuple() for each in QPolygonF(view).toList()])
    furthest = np.linalg.norm(lens.shift(corners - lens.middle, 2), axis=1).max()
    reach = min(furthest, rim_sigmas(lens)) + 1
    vertices = vertices_near(lens.centre[:2], reach) if lens.scale >= _VERTICES_FROM_PX else np.empty((0, 3), int)
    places = lens.at(vertices)
    is_near = (np.abs(places - view.center().toTuple()) < np.array(view.size().toTuple()) / 2 + lens.scale).all(1)
    by_remainder = [places[is_near & (remainder_of(vertices) == remainder)] for remainder in range(3)]

    sketch.painter.fillRect(view, sketch.colour("plane"))
    if shade := tint * (1 - cells):
        _shade_triangles(sketch, by_remainder[0], shade)
        if lens.scale >= _GLOW_FROM_PX:
            _light_vertices(sketch, by_remainder, shade)
    if cells:
        _draw_cells(sketch, by_remainder, tint * cells, 0.45 * cells)
    if lens.scale >= _EDGES_FROM_PX:
        _draw_edges(sketch, reach, edges)
    with sketch.faded(dots):
        _draw_vertices(sketch, by_remainder, tiling.vertex_radius(lens))
    _veil(sketch, view, tiling.opacity, furthest)


def _shade_triangles(sketch: Sketch, origins: np.ndarray, strength: float) -> None:
    """Those that point one way. Each has one vertex of remainder 0."""
    around = simplices_around(np.zeros(3, int))
    rank = locate(lower(around.mean(1))).rank
    even = sketch.lens.along(around[(rank[:, 1] - rank[:, 0]) % 3 == 1])
    triangles = _outlines((origins[:, None, None] + even).reshape(-1, 3, 2))
    sketch.painter.fillPath(triangles, sketch.colour("text", 0.16 * strength))


def _light_vertices(sketch: Sketch, by_remainder: list[np.ndarray], strength: float) -> None:
    """By the cube of each one's weight."""
    count = min(round(sketch.lens.scale / 6), round(strength * 255 / 3)) or 1
    radii = _GLOW_SIGMAS * sketch.lens.scale * (1 - np.cbrt((np.arange(count) + 0.5) / count))
    for remainder, places in enumerate(by_remainder):
        for place in places:
            with _on_the_plane(sketch, place) as painter:
                painter.setBrush(sketch.colour(sketch.hue(remainder), 1 - (1 - strength) ** (1 / count)))
                for radius in radii.tolist():
                    painter.drawEllipse(QPointF(), radius, radius)


def _draw_cells(sketch: Sketch, by_remainder: list[np.ndarray], tint: float, ink: float) -> None:
    corners = sketch.lens.along(simplices_around(np.zeros(3, int)).mean(1))
    hexagon = corners[np.argsort(np.arctan2(*corners.T))]
    for remainder, places in enumerate(by_remainder):
        sketch.painter.fillPath(_outlines(places[:, None] + hexagon), sketch.colour(sketch.hue(remainder), tint))
    walls = _outlines(np.vstack(by_remainder[:2])[:, None] + hexagon)  # each wall has a cell of remainder 0 or 1
    sketch.painter.strokePath(walls, QPen(sketch.colour("text", ink), 1.3))


def _draw_edges(sketch: Sketch, reach: float, strength: float) -> None:
    """They join up into three families of straight lines."""
    lens, count = sketch.lens, math.ceil(reach / math.sin(math.pi / 3)) + 1
    origin, steps = lens.at(locate(lens.centre[None, :2]).vertices[0, 0]), lens.along(basis(2))
    middles = origin + np.arange(-count, count + 1)[:, None, None] * (np.roll(steps, 1, axis=0) + steps / 2)
    lines = np.stack([middles - count * steps, middles + count * steps], axis=2)
    sketch.painter.strokePath(_outlines(lines.reshape(-1, 2, 2), closed=False), QPen(sketch.colour("text", strength)))


def _draw_vertices(sketch: Sketch, by_remainder: list[np.ndarray], radius: float) -> None:
    for remainder, places in enumerate(by_remainder):
        if radius >= _BALLS_FROM_PX:
            for place in places.tolist():
                draw_ball(sketch.painter, QPointF(*place), radius, sketch.hue(remainder).darker(108))
        else:
            sketch.painter.setPen(Qt.PenStyle.NoPen)
            sketch.painter.setBrush(sketch.hue(remainder).darker(114))
            for place in places.tolist():
                sketch.painter.drawEllipse(QPointF(*place), radius, radius)


def _veil(sketch: Sketch, view: QRectF, opacity: float, furthest: float) -> None:
    """The ground shows through all of the plane, and takes over toward its rim."""
    lens, rim = sketch.lens, rim_sigmas(sketch.lens)
    if opacity < 1:
        sketch.painter.fillRect(view, sketch.colour("canvas", 1 - opacity))
    outer = 1.1 * furthest * lens.scale
    with _on_the_plane(sketch, lens.place(lens.centre[:2])) as painter:
        for share, coat in coats(_RIM_COATS):
            along = 0.5 - math.sin(math.asin(1 - 2 * share) / 3)  # where a smoothstep has come so far
            if (sigmas := rim * (0.75 + along / 4)) < furthest:
                ring = QPainterPath()
                ring.addEllipse(QPointF(), sigmas * lens.scale, sigmas * lens.scale)
                ring.addRect(-outer, -outer, 2 * outer, 2 * outer)
                painter.fillPath(ring, sketch.colour("canvas", coat))


@contextmanager
def _on_the_plane(sketch: Sketch, place: np.ndarray) -> Iterator[QPainter]:
    """Around `place`, foreshortened."""
    sketch.painter.save()
    sketch.painter.setTransform(QTransform(*(sketch.lens.axes[:2, :2].T * [1, -1]).ravel(), *place), True)
    sketch.painter.setPen(Qt.PenStyle.NoPen)
    yield sketch.painter
    sketch.painter.restore()


def _outlines(shapes: np.ndarray, *, closed: bool = True) -> QPainterPath:
    """Of (k, corners, 2)."""
    path = QPainterPath()
    for corners in shapes.tolist():
        path.addPolygon(QPolygonF([QPointF(*each) for each in corners]))
        if closed:
            path.closeSubpath()
    return path


def trace_contours(
    painter: QPainter, area: QRectF, shares: np.ndarray, shades: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
) -> None:
    """A square map from −1 to 1 as bands between its contours. `shades` gives colours and opacities for shares."""
    from skimage.measure import find_contours

    def around(share: float) -> QPainterPath:
        path = QPainterPath()
        for contour in find_contours(np.pad(shares * np.sign(share), 1), abs(share)):
            corners = (contour[:: 1 + len(contour) // 120, ::-1] - 0.5) / len(shares)
            path.addPath(_outlines(corners[None] * area.size().toTuple() + area.topLeft().toTuple()))
        return path

    def colour(share: float) -> QColor:
        shade, opacity = shades(np.array(share))
        return QColor.fromRgbF(*np.append(shade, opacity))

    painter.fillRect(area, colour(0))
    edges = np.linspace(0, 1, _BANDS + 1)[1:] ** 1.5  # finer in the faint tail
    for side in edges, -edges:
        bands = [around(share) for share in side.tolist()]
        for outer, inner, share in zip(
            bands, [*bands[1:], QPainterPath()], (side + np.gradient(side) / 2), strict=True
        ):
            if colour(share).alphaF() * painter.opacity() < 1:  # or the next band may lie on it, and leave no seam
                outer.addPath(inner)
            if not outer.isEmpty():
                painter.fillPath(outer, colour(share))


def trace_discs(painter: QPainter, discs: np.ndarray) -> None:
    for x, y, radius, is_ring, *rgba in discs.tolist():
        colour = QColor.fromRgbF(*np.clip(rgba, 0, 1))
        is_hollow = is_ring and radius > _RING_PX
        painter.setPen(QPen(colour, _RING_PX) if is_hollow else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if is_hollow else colour)
        middle = radius - is_hollow * _RING_PX / 2
        painter.drawEllipse(QPointF(x, y), middle, middle)
