"""Where the lattice lies: a line in the plane for d = 1, and a plane in space for d = 2."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import permutohedron, remainder_of, vertices_near
from latticescope_app.views.lettering import indexed, number, numbers, vector
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.topic import Topic


class Embedding(Topic):
    title = "Where the point lies"
    controls: ClassVar[tuple[str, ...]] = ("point", "space", "cells")

    @property
    def shows_cells(self) -> bool:
        return self.view["cells"] == "Permutohedra"

    @property
    def caption(self) -> str:
        return self.captions[self.shows_cells]

    def explain(self, notes: Notes) -> None:
        steps, axes = self.steps, self.dimensions + 1
        notes.section("Position", "<i>p</i>, each feature divided by its σ")
        notes.cells("p", numbers(steps.position, 3), "weight")
        notes.section("Elevated", "<i>y</i> = α<i>Ep</i>")
        notes.header(*(indexed("y", axis) for axis in range(axes)))
        notes.cells("y", numbers(steps.elevated, 3), "weight")
        notes.text(f"They sum to {number(steps.elevated.sum(), 0)}, as for every point.")
        notes.section("Its simplex", f"{axes} vertices, and their weights")
        notes.simplex(steps)
        notes.shares(steps)
        notes.text("The weights sum to 1, and the weighted sum of the vertices is the point.")
        notes.section("Remainders", f"each coordinate modulo {axes}")
        for remainder, vertex in enumerate(steps.vertices):
            sums = [f"{number(each // axes)}·{axes} + {each % axes}" for each in vertex.tolist()]
            notes.vertex(remainder, [text.replace(" ", "") if axes > 3 else text for text in sums])
        notes.text(
            f"A vertex is any {axes} whole numbers that sum to 0 and leave the same remainder. Its colour and digit "
            "are that remainder."
        )
        notes.section("What it is for")
        notes.text(
            "A Gaussian filter averages every pair of points. Here each point meets only its own "
            f"{axes} vertices: it <b>splats</b> its value onto them, they <b>blur</b> with their neighbours, and it "
            "<b>slices</b> the result back."
        )


class Plane(Embedding):
    controls = ("point", "space", "camera", "cells")
    span_sigmas = 4.7
    captions = (
        "<b>Two features become three coordinates that sum to 0.</b> That is a plane through the origin, and the "
        "lattice tiles it with equal triangles. Drag the point: its corners always have remainders 0, 1 and 2.",
        "<b>The places nearest to a vertex form a permutohedron</b>, which gives the lattice its name. Its corners "
        "are the vertex plus each permutation of (−1, 0, 1).",
    )

    @property
    def orbits(self) -> bool:
        return self.view["camera"] == "3-D"

    @property
    def footnotes(self) -> list[str]:
        return ["The plane y₀ + y₁ + y₂ = 0, with the other samples as small dots", *self.given.notes]

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling(edges=0.08, cells=1) if self.shows_cells else Tiling()

    def discs(self, lens: Lens, theme: Theme) -> list[np.ndarray]:
        return [marks.sample_dots(self.study.positions, lens, theme)]

    def draw(self, sketch: Sketch) -> None:
        if self.shows_cells:
            self._draw_cell(sketch)
            marks.draw_edges(sketch, sketch.lens.at(self.steps.vertices))
        else:
            marks.draw_areas(sketch, self.steps)
        marks.draw_axes(sketch, 3, 3.9)
        sketch.vertex(np.zeros(3, int), min(marks.vertex_radius(sketch), 10))
        marks.draw_vertices(sketch, self.steps.vertices)
        sketch.point(sketch.lens.at(self.steps.elevated))

    def _draw_cell(self, sketch: Sketch) -> None:
        vertex = self.steps.nearest
        edges, hue = sketch.lens.at(permutohedron(vertex)), sketch.hue(remainder_of(vertex))
        for edge in edges:
            sketch.polygon(np.vstack([sketch.lens.at(vertex), edge]), sketch.colour(hue, 0.35))
        sketch.lines(edges, hue, 2.2)


class Line(Embedding):
    span_sigmas = 6.5
    captions = (
        "<b>One feature becomes two coordinates that sum to 0.</b> That is a line across the integer grid. Its "
        "vertices are in turn both even and both odd, and the simplex is the segment between two of them.",
        "<b>The places nearest to a vertex form a permutohedron.</b> On a line it is a segment, whose ends are the "
        "vertex plus each permutation of (−½, ½).",
    )

    @property
    def dimensions(self) -> int:
        return 1

    def pose(self, area: QRectF) -> Pose:
        return super().pose(area)._replace(azimuth=45)  # the axes stand upright

    def draw(self, sketch: Sketch) -> None:
        lens, steps = sketch.lens, self.steps
        vertices = vertices_near(lens.centre[:1], lens.area.width() / lens.scale + 2)
        self._draw_grid(sketch, vertices)
        marks.draw_axes(sketch, 2, 3.4)
        sketch.lines(lens.at(vertices[[0, -1]]), "muted", 1.5)
        point, corners = lens.at(steps.elevated), lens.at(steps.vertices)
        if self.shows_cells:
            sketch.lines(lens.at(permutohedron(steps.nearest)), sketch.hue(remainder_of(steps.nearest)), 8)
        else:
            for remainder in range(2):  # the part that faces a vertex is its weight
                sketch.lines(np.array([point, corners[1 - remainder]]), sketch.hue(remainder), 6)
        for vertex in vertices[lens.shows(lens.at(vertices), 40)]:
            sketch.vertex(vertex, marks.vertex_radius(sketch))
            if lens.scale > 50:
                sketch.label(lens.at(vertex), vector(vertex), "muted", away=[1, -0.6])
        sketch.label(point, f"y = {vector(steps.elevated)}", "weight", away=[-1, 0.6])
        sketch.point(point)

    def _draw_grid(self, sketch: Sketch, vertices: np.ndarray) -> None:
        if sketch.lens.scale > 12:
            reach = len(vertices) * np.eye(2)[:, None] * [[-1], [1]]
            sketch.lines(sketch.lens.at(vertices[:, None, None] + reach), sketch.colour("text", 0.09))
