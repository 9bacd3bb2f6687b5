"""The lattice for d = 3: the solids around the point's own, drawn apart, with the nearest cut away."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from latticescope.lattice.basis import lower, permutohedron_faces, remainder_of, simplices_around
from latticescope_app.views.colours import rgb_of
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.embedding import Embedding

_EDGES, _FACES = (np.array(list(combinations(range(4), count))) for count in (2, 3))
_TETRAHEDRON_SIZE, _CELL_SIZE = 0.62, 0.9  # of their true sizes, so that they stand apart
_LIGHT = np.array([-0.45, 0.65, -0.6])  # right, up and ahead of the camera
_VERTEX_LEAD = 0.7  # in σ: a vertex counts as this much nearer, so that it covers the ends of its own edges
_TURN = 114  # degrees, as the plane's own camera would look along a row of vertices


Piece = tuple[float, Callable[[], object]]  # a depth, and what draws it


class Space(Embedding):
    span_sigmas = 4.5
    captions = (
        "<b>Three features become four coordinates that sum to 0.</b> What is left is ordinary space, and equal "
        "tetrahedra fill it. Each has one vertex of every remainder.",
        "<b>The places nearest to a vertex form a permutohedron.</b> Here it is a truncated octahedron, with one "
        "corner in each of the 24 tetrahedra that meet at the vertex.",
    )

    @property
    def dimensions(self) -> int:
        return 3

    @property
    def orbits(self) -> bool:
        return True

    @property
    def followed(self) -> np.ndarray:
        return lower(self.steps.nearest)

    @property
    def footnotes(self) -> list[str]:
        solids = "14 permutohedra around" if self.shows_cells else "24 tetrahedra that meet at"
        return [f"The {solids} the nearest vertex, drawn apart and cut away"]

    def fitting_scale(self, area: QRectF) -> float:
        return super().fitting_scale(area) * (0.93 if self.shows_cells else 1.4)

    def pose(self, area: QRectF) -> Pose:
        pose = super().pose(area)
        return pose._replace(azimuth=pose.azimuth + _TURN, elevation=pose.elevation - 12)

    def draw(self, sketch: Sketch) -> None:
        lens, own = sketch.lens, self.steps.vertices
        if self.shows_cells:
            self._draw_cells(sketch)
        else:
            self._draw_tetrahedra(sketch)
            for face in lens.at(own[_FACES]):
                sketch.polygon(face, sketch.colour("glow", 0.2))
        marks.draw_edges(sketch, lens.at(own))
        marks.draw_spokes(sketch, lens.at(self.steps.elevated), lens.at(own), self.steps.weights)
        marks.draw_vertices(sketch, own)
        sketch.point(lens.at(self.steps.elevated))

    def _uncut(self, lens: Lens, middles: np.ndarray) -> np.ndarray:
        """The indices of those that stay, from the nearest to the furthest."""
        return np.argsort(lens.depth(middles), kind="stable")[round(len(middles) * self.page.parameters["cut"] / 100) :]

    def _draw_tetrahedra(self, sketch: Sketch) -> None:
        lens, around = sketch.lens, simplices_around(self.steps.nearest)
        others = around[(around.sum(1) != self.steps.vertices.sum(0)).any(1)]
        simplices = others[self._uncut(lens, others.mean(1))]
        middles = simplices.mean(1)
        shapes, colour = _TETRAHEDRON_SIZE * (simplices - middles[:, None]), np.array(sketch.theme.rgb("solid"))
        pieces = [piece for face in _FACES for piece in _faces(sketch, middles, shapes[:, face], colour)]
        # The cage of edges and vertices stays whole.
        edges = around[:, _EDGES].reshape(-1, 2, 4)
        edges = edges[np.unique(edges.sum(1), axis=0, return_index=True)[1]]
        for depth, ends in zip(lens.depth(edges).mean(1), lens.at(edges), strict=True):
            pieces.append((depth, partial(sketch.lines, ends, sketch.colour("text", 0.4 - 0.5 * _haze(depth)))))
        for vertex in np.unique(around.reshape(-1, 4), axis=0):
            depth = float(lens.depth(vertex)) - _VERTEX_LEAD
            pieces.append((depth, partial(sketch.vertex, vertex, 0.75 * marks.vertex_radius(sketch))))
        _draw_in_depth(pieces)

    def _draw_cells(self, sketch: Sketch) -> None:
        own, shapes = self.steps.nearest, [face[None] for face in permutohedron_faces()]
        vertices = np.unique(simplices_around(own)[:, 1:].reshape(-1, 4), axis=0)
        vertices = vertices[self._uncut(sketch.lens, vertices)]
        hues = np.array([rgb_of(sketch.hue(remainder)) for remainder in range(4)])
        paled = (hues[remainder_of(vertices)] + sketch.theme.rgb("solid")) / 2
        _draw_in_depth([piece for shape in shapes for piece in _faces(sketch, vertices, _CELL_SIZE * shape, paled)])
        with sketch.faded(0.9):
            _draw_in_depth(
                [each for shape in shapes for each in _faces(sketch, own[None], shape, hues[remainder_of(own)])]
            )


def _faces(sketch: Sketch, middles: np.ndarray, shapes: np.ndarray, colours: np.ndarray) -> list[Piece]:
    """One face of each of k solids, where the camera sees it. `shapes`, (k, corners, 4), count from the middles."""
    lens, flat = sketch.lens, lower(shapes)
    normals = np.cross(flat[:, 1] - flat[:, 0], flat[:, 2] - flat[:, 0])
    normals *= (np.sign((normals * flat[:, 0]).sum(1)) / np.linalg.norm(normals, axis=1))[:, None]
    seen = np.broadcast_to(normals @ lens.axes.T, (len(middles), 3))
    depths, corners = lens.depth(middles), lens.at(middles[:, None] + shapes)
    shades = (colours * (0.72 + 0.38 * seen @ _LIGHT)[:, None]).clip(0, 1)
    shades += _haze(depths)[:, None] * (sketch.theme.rgb("canvas") - shades)
    outline = sketch.colour("canvas", 0.5)
    return [
        (depths[k], partial(sketch.polygon, corners[k], QColor.fromRgbF(*shades[k]), outline))
        for k in np.flatnonzero(seen[:, 2] < 0)
    ]


def _haze(depths: np.ndarray) -> np.ndarray:
    return np.clip(0.35 * depths, 0, 0.6)


def _draw_in_depth(pieces: list[Piece]) -> None:
    for _, draw in sorted(pieces, key=lambda piece: -piece[0]):
        draw()
