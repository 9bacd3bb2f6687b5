"""The lattice for d = 3: the tetrahedra around the point's own, with the nearest cut away."""

from itertools import combinations

import numpy as np
from PySide6.QtGui import QColor

from latticescope.lattice.basis import lower, remainder_of, simplices_around
from latticescope_app.workspaces.lattice.passes import rgb_of
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.embedding import Embedding

_FACES = np.array(list(combinations(range(4), 3)))
_SHRUNK = 0.86  # so that the tetrahedra stand apart
_LIGHT = np.array([-0.3, -0.5, 0.81])


class Space(Embedding):
    span_sigmas = 4.3
    captions = (
        "<b>Three features become four coordinates that sum to 0.</b> Only that flat slice of the four dimensions is "
        "drawn. Equal tetrahedra fill it, each with one vertex of every remainder; these touch the point's own.",
        "<b>The places nearest to a vertex form a permutohedron.</b> In three dimensions it is a truncated "
        "octahedron, with one corner in each of the 24 tetrahedra that meet at the vertex.",
    )

    @property
    def dimensions(self) -> int:
        return 3

    @property
    def orbits(self) -> bool:
        return True

    @property
    def followed(self) -> np.ndarray:
        return lower(self.steps.vertices.mean(0))

    def draw(self, sketch: Sketch) -> None:
        lens, own = sketch.lens, self.steps.vertices
        simplices = self._uncut(sketch)
        vertices = np.unique(simplices.reshape(-1, 4), axis=0)
        faces, colours = self._faces(sketch, simplices)
        corners = lens.at(faces)
        with sketch.faded(0.4 if self.shows_cells else 1):
            # Far to near. A vertex counts as a little nearer than the faces that meet at it.
            for item in np.argsort(-np.r_[lens.depth(faces).mean(1), lens.depth(vertices) - 0.45]).tolist():
                if item < len(faces):
                    sketch.polygon(corners[item], QColor.fromRgbF(*colours[item]), sketch.colour("text", 0.22))
                else:
                    sketch.vertex(vertices[item - len(faces)], 0.7 * marks.vertex_radius(sketch))
        if self.shows_cells:
            marks.draw_cell(sketch, self.nearest)
        else:
            for face in lens.at(own[_FACES]):
                sketch.polygon(face, sketch.colour("glow", 0.16))
        marks.draw_edges(sketch, lens.at(own))
        point = lens.at(self.steps.elevated)
        for remainder, weight in enumerate(self.steps.weights):
            sketch.lines(np.array([point, lens.at(own[remainder])]), sketch.hue(remainder), 0.5 + 7 * weight)
        marks.draw_vertices(sketch, own)
        sketch.point(point)

    def _uncut(self, sketch: Sketch) -> np.ndarray:
        """(k, 4, 4) the other simplices that share a vertex with the point's, less the nearest."""
        own = self.steps.vertices
        around = np.vstack([simplices_around(vertex) for vertex in own])
        around = around[np.unique(around.sum(1), axis=0, return_index=True)[1]]
        around = around[(around.sum(1) != own.sum(0)).any(1)]
        nearest_first = np.argsort(sketch.lens.depth(around).mean(1))
        return around[nearest_first[round(len(around) * self.page.parameters["cut"] / 100) :]]

    def _faces(self, sketch: Sketch, simplices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(k, 3, 4) those that face the camera, and (k, 3) their colours: a shade of the vertex that each lacks."""
        middles = simplices.mean(1, keepdims=True)
        faces = (middles + _SHRUNK * (simplices - middles))[:, _FACES]
        edges = lower(faces[..., 1:, :] - faces[..., :1, :])
        normals = np.cross(edges[..., 0, :], edges[..., 1, :])
        normals *= np.sign((normals * lower(faces.mean(2) - middles)).sum(-1, keepdims=True))
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        facing = normals @ sketch.lens.ahead < 0
        hues = np.array([rgb_of(sketch.hue(remainder)) for remainder in range(4)])
        colours = 0.3 * hues[remainder_of(simplices)[:, ::-1]] + 0.7 * np.array(sketch.theme.rgb("hover"))
        return faces[facing], (colours * (0.78 + 0.22 * normals @ _LIGHT)[..., None])[facing]
