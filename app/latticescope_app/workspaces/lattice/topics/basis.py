"""Why this lattice: B carries the integer grid onto it, and E carries the data."""

from functools import partial
from itertools import combinations, pairwise, product

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope.lattice.basis import basis, elevation, embedding, lower, remainder_of
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.lettering import number, numbers, vector
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling, reached
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics.topic import Topic

_CUBE = np.array(list(product((0, 1), repeat=3)))
_EDGES = np.array([pair for pair in combinations(range(8), 2) if np.abs(np.subtract(*_CUBE[[*pair]])).sum() == 1])
_WALK = [0, 4, 6]  # (0, 0, 0), (1, 0, 0) and (1, 1, 0)


class Basis(Topic):
    title, stepper, controls = "Two matrices", "basis", ()
    camera, moves_point, span_sigmas = None, False, 4.1
    hint = "Drag to turn the cube. ← and → change the stage."
    captions = (
        "<b>Start from the integer grid</b>, drawn three times as large, with one cube standing on its corner. A walk "
        "along its edges goes from (0, 0, 0) to (1, 0, 0) to (1, 1, 0).",
        "<b><i>B</i> drops the grid straight onto the plane.</b> Every grid point lands on a vertex, and the walk "
        "becomes a triangle. Each step lowers the remainder by 1, so the triangle has all three.",
        "<b>From above, the cube is six equal triangles</b>, one for each order of taking the three axes. That is why "
        "sorting a point's coordinates is enough to find its simplex, in any number of dimensions.",
    )

    @property
    def orbits(self) -> bool:
        return self.stage < 2

    @property
    def subject(self) -> str:
        return "B makes the lattice, and E carries the data to it."

    def pose(self, area: QRectF) -> Pose:
        pose = super().pose(area)
        return pose._replace(z=0.8, elevation=max(pose.elevation - 12, 22)) if self.orbits else pose

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling().faded(0.3 + 0.45 * reached(lens.pose.progress, 1))

    def draw(self, sketch: Sketch) -> None:
        lens, fallen = sketch.lens, reached(sketch.lens.pose.progress, 1)
        landed = _CUBE @ basis(2)
        above, moving = lens.at(3 * _CUBE), lens.at(3 * _CUBE + fallen * (landed - 3 * _CUBE))
        with sketch.faded(fallen):
            sketch.polygon(moving[_WALK], sketch.colour("glow", 0.25))
            sketch.lines(moving[_EDGES], "text", 1.4)
            sketch.lines(np.stack([above, moving], axis=1), "muted", dashed=True)
        with sketch.faded(1 - reached(lens.pose.progress, 2)):
            self._draw_cube(sketch, above)
        with sketch.faded(fallen):
            for start, end in pairwise(moving[_WALK]):
                sketch.arrow(start, end, "weight", 2.4, 13)
            for vertex, place in zip(landed, moving, strict=True):
                sketch.vertex(vertex, 12, place)
            for corner in _WALK:
                sketch.label(moving[corner], vector(landed[corner]), away=moving[corner] - moving[_WALK].mean(0))

    def _draw_cube(self, sketch: Sketch, corners: np.ndarray) -> None:
        for axis, side in product(range(3), (0, 1)):
            sketch.polygon(corners[_CUBE[:, axis] == side][[0, 1, 3, 2]], sketch.colour("accent", 0.06))
        sketch.lines(corners[_EDGES], "accent", 1.4)
        for start, end in pairwise(corners[_WALK]):
            sketch.arrow(start, end, "weight", 2.4, 6)
        for corner, place in enumerate(corners):
            sketch.circle(place, 4.5, sketch.hue(remainder_of(_CUBE[corner] @ basis(2))), "canvas")
            if corner in _WALK[self.stage > 0 :]:
                sketch.label(place, vector(_CUBE[corner]), "weight", place - corners.mean(0), 8)

    def explain(self, notes: Notes) -> None:
        notes.section("B makes the lattice", "<i>B</i> = 3<i>I</i> − <b>11</b><sup>T</sup>")
        for axis, line in enumerate(basis(2)):
            notes.cells("B" * (axis == 1), numbers(line))
        notes.header("x", "Bx", "modulo 3")
        for corner in _CUBE[_WALK]:
            vertex = basis(2) @ corner
            notes.vertex(int(remainder_of(vertex)), [vector(corner), vector(vertex), vector(vertex % 3)])
        notes.section("E carries the data", "<i>E</i><sup>T</sup><i>E</i> = <i>I</i>")
        for axis, line in enumerate(embedding(2)):
            notes.cells("E" * (axis == 1), numbers(line, 3))
        notes.section("Why not B for the data too?")
        notes.add(170, partial(_compare, notes))
        columns = basis(2)[:, :2]
        angle = np.degrees(np.arccos(columns[:, 0] @ columns[:, 1] / np.square(columns[:, 0]).sum()))
        notes.text(
            f"B's columns are {number(angle, 0)}° apart. It would shear the features, and a round Gaussian would "
            f"come out {number(np.linalg.cond(columns))} times as long as it is wide. E keeps angles and distances."
        )


def _compare(notes: Notes, painter: QPainter, area: QRectF) -> None:
    """A square grid and a circle of features, carried onto the plane by either matrix."""
    sketch = Sketch(painter, notes.theme, Lens(Pose(), area))
    turn, ticks = np.linspace(0, 2 * np.pi, 60), np.linspace(-1, 1, 5)
    across = np.array([[[-1, tick], [1, tick]] for tick in ticks])
    matrices = ("With αE", elevation(2), "accent"), ("With B in its place", basis(2)[:, :2], "leak")
    for tile, (name, matrix, colour) in zip(notes.divide(area, 2), matrices, strict=True):
        to_screen, middle = lower(matrix.T) * [44, -44], np.array(tile.center().toTuple()) - [0, 9]
        sketch.lines(middle + np.vstack([across, across[..., ::-1]]) @ to_screen, sketch.colour("text", 0.3))
        circle = middle + np.column_stack([np.cos(turn), np.sin(turn)]) @ to_screen
        sketch.polygon(circle, sketch.colour(colour, 0.2), colour, 1.6)
        sketch.text(np.array([middle[0], tile.bottom() - 8]), name, colour)
