"""Why this lattice: B carries the integer grid onto it, and E carries the data."""

from itertools import combinations, pairwise, product

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import basis, elevation, embedding, lower, remainder_of, simplices_around
from latticescope_app.views.lettering import indexed, number, numbers, vector
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics.topic import Topic

_CUBE = np.array(list(product((0, 1), repeat=3)))
_EDGES = np.array([pair for pair in combinations(range(8), 2) if np.abs(np.subtract(*_CUBE[[*pair]])).sum() == 1])
_WALK = [0, 4, 6]  # (0, 0, 0), (1, 0, 0) and (1, 1, 0)


class Basis(Topic):
    title = "Why this lattice"
    camera, moves_point, span_sigmas = None, False, 4.1
    hint = "Drag to turn the cube."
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

    def fitting_scale(self, area: QRectF) -> float:
        return super().fitting_scale(area) * (1 if self.orbits else 1.3)

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling(opacity=0.4 + 0.35 * lens.pose.reached(1))

    def draw(self, sketch: Sketch) -> None:
        lens, fallen = sketch.lens, sketch.lens.pose.reached(1)
        landed = _CUBE @ basis(2)
        above, moving = lens.at(3 * _CUBE), lens.at(3 * _CUBE + fallen * (landed - 3 * _CUBE))
        with sketch.faded(fallen):
            sketch.polygon(moving[_WALK], sketch.colour("glow", 0.25))
            sketch.lines(moving[_EDGES], "text", 1.4)
            sketch.lines(np.stack([above, moving], axis=1), "muted", dashed=True)
        with sketch.faded(1 - lens.pose.reached(2)):
            self._draw_cube(sketch, above)
        with sketch.faded(fallen):
            for start, end in pairwise(moving[_WALK]):
                sketch.arrow(start, end, "weight", 2.4, 13)
            for vertex, place in zip(landed, moving, strict=True):
                sketch.vertex(vertex, 12, place)
            for corner in _WALK:
                sketch.label(moving[corner], vector(landed[corner]), away=moving[corner] - moving[_WALK].mean(0))
        with sketch.faded(lens.pose.reached(2)):
            self._draw_orders(sketch)

    def _draw_orders(self, sketch: Sketch) -> None:
        """The point is drawn from its own vertex of remainder 0, as all of those are surrounded alike."""
        for middle in simplices_around(np.zeros(3, int)).mean(1):
            order = " ≥ ".join(indexed("y", axis) for axis in np.argsort(-middle))
            sketch.text(sketch.lens.at(middle), order)
            sketch.labels.avoid(sketch.lens.at(middle), [36, 8])
        offset = self.steps.elevated - self.steps.vertices[0]
        sketch.point(sketch.lens.at(offset))
        name = "y − r" if self.steps.vertices[0].any() else "y"
        sketch.label(sketch.lens.at(offset), f"{name} = {vector(offset)}", "weight", away=sketch.lens.along(offset))

    def _draw_cube(self, sketch: Sketch, corners: np.ndarray) -> None:
        for axis, side in product(range(3), (0, 1)):
            sketch.polygon(corners[_CUBE[:, axis] == side][[0, 1, 3, 2]], sketch.colour("accent", 0.06))
        sketch.lines(corners[_EDGES], "accent", 1.4)
        for start, end in pairwise(corners[_WALK]):
            sketch.arrow(start, end, "weight", 2.4, 6)
        for corner, place in enumerate(corners):
            sketch.circle(place, 4.5, sketch.hue(remainder_of(_CUBE[corner] @ basis(2))), "canvas")
            if corner in _WALK[self.stage > 0 :]:
                sketch.label(place, vector(_CUBE[corner]), "weight", away=place - corners.mean(0), gap=8)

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
        notes.drawing(142, self._compare)
        columns = basis(2)[:, :2]
        angle = np.degrees(np.arccos(columns[:, 0] @ columns[:, 1] / np.square(columns[:, 0]).sum()))
        notes.text(
            f"B's columns are {number(angle, 0)}° apart. It would shear the features, and a round Gaussian would "
            f"come out {number(np.linalg.cond(columns))} times as long as it is wide. E keeps angles and distances."
        )
        notes.header("length", "÷ that of p")
        for name, matrix, colour in _embeddings():
            length, own = np.linalg.norm(matrix @ self.position), np.linalg.norm(self.position)
            notes.cells(f"{name}p", [number(length, 3), number(length / own, 3) if own else "–"], colour)

    def _compare(self, sketch: Sketch, area: QRectF) -> None:
        """A square grid, a circle and the point's direction, carried onto the plane by either matrix."""
        turn, ticks = np.linspace(0, 2 * np.pi, 60), np.linspace(-1, 1, 5)
        across = np.array([[[-1, tick], [1, tick]] for tick in ticks])
        direction = self.position / (np.linalg.norm(self.position) or 1)
        for tile, (name, matrix, colour) in zip(Notes.divide(area, 2), _embeddings(), strict=True):
            to_screen, middle = lower(matrix.T) * [44, -44], np.array(tile.center().toTuple()) - [0, 9]
            sketch.lines(middle + np.vstack([across, across[..., ::-1]]) @ to_screen, sketch.colour("text", 0.3))
            circle = middle + np.column_stack([np.cos(turn), np.sin(turn)]) @ to_screen
            sketch.polygon(circle, sketch.colour(colour, 0.2), colour, 1.6)
            sketch.arrow(middle, middle + direction @ to_screen, "weight")
            sketch.text(np.array([middle[0], tile.bottom() - 10]), f"With {name}", colour)


def _embeddings() -> list[tuple[str, np.ndarray, str]]:
    """The right one, and B's first d columns in its place; each with its name and colour."""
    return [("αE", elevation(2), "accent"), ("B", basis(2)[:, :2], "leak")]
