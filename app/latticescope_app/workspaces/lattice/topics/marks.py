"""What several topics draw: the axes, the point's simplex, and a permutohedron."""

from itertools import combinations

import numpy as np

from latticescope.lattice.basis import permutohedron, remainder_of
from latticescope.lattice.steps import Steps
from latticescope_app.workspaces.lattice.lettering import indexed, number, vector
from latticescope_app.workspaces.lattice.sketch import Sketch


def vertex_radius(sketch: Sketch) -> float:
    return float(np.clip(0.24 * sketch.lens.scale, 3, 12))


def draw_axes(sketch: Sketch, axes: int, length: float = 5) -> None:
    """Those of the elevated space. The halves behind the plane are dashed."""
    origin = sketch.lens.at(np.zeros(axes))
    if sketch.lens.shows(origin, 600):
        for axis, step in enumerate(sketch.lens.along(length * np.eye(axes))):
            sketch.lines(np.array([origin, origin - 0.7 * step]), sketch.colour("text", 0.35), dashed=True)
            if axes == 3:  # its shadow tells how far it rises from the plane
                shadow = sketch.lens.at(length * (np.eye(3)[axis] - 1 / 3))
                sketch.polygon(np.array([origin, origin + step, shadow]), sketch.colour("text", 0.055))
            sketch.arrow(origin, origin + step, "text", 1.4)
            sketch.label(origin + step, indexed("y", axis), away=step, gap=3)


def draw_legs(sketch: Sketch, start: np.ndarray, end: np.ndarray, names: list[str]) -> None:
    """The way from `start` to `end` along one axis after another."""
    corners = sketch.lens.at(np.where(np.tri(len(end) + 1, len(end), -1), end, start))
    legs = np.stack([corners[:-1], corners[1:]], axis=1)
    sketch.lines(legs, "weight", 1.5, dashed=True)
    for leg, name in zip(legs, names, strict=True):
        if sketch.lens.shows(leg).all():
            sketch.label(leg.mean(0), name, "weight", leg.mean(0) - corners.mean(0), 5)


def draw_edges(sketch: Sketch, corners: np.ndarray) -> None:
    """Of the simplex with these corners on the screen."""
    sketch.lines(np.array(list(combinations(corners, 2))), "text", 1.8)


def draw_areas(sketch: Sketch, steps: Steps, *, numbered: bool = False) -> None:
    """For d = 2. The part of the triangle that faces a vertex is its weight."""
    corners, point = sketch.lens.at(steps.vertices), sketch.lens.at(steps.elevated)
    parts = [np.vstack([point, np.delete(corners, remainder, axis=0)]) for remainder in range(3)]
    for remainder, part in enumerate(parts):
        sketch.polygon(part, sketch.colour(sketch.hue(remainder), 0.55))
    draw_edges(sketch, corners)
    if numbered and sketch.lens.scale > 90:
        for part, weight in zip(parts, steps.weights, strict=True):
            if weight * sketch.lens.scale > 45:
                sketch.text(part.mean(0), number(weight), bold=True)
            else:  # too thin to write in
                sketch.label(part[1:].mean(0), number(weight), away=part[1:].mean(0) - corners.mean(0), gap=4)


def draw_vertices(sketch: Sketch, vertices: np.ndarray, *, named: bool = True) -> None:
    corners = sketch.lens.at(vertices)
    for vertex, corner in zip(vertices, corners, strict=True):
        sketch.vertex(vertex, vertex_radius(sketch))
        if named and sketch.lens.scale > 50:
            sketch.label(corner, vector(vertex), away=corner - corners.mean(0))


def draw_cell(sketch: Sketch, vertex: np.ndarray) -> None:
    edges, hue = sketch.lens.at(permutohedron(vertex)), sketch.hue(remainder_of(vertex))
    for edge in edges:
        sketch.polygon(np.vstack([sketch.lens.at(vertex), edge]), sketch.colour(hue, 0.3 if len(edges) < 9 else 0.12))
    sketch.lines(edges, hue, 2.2)
