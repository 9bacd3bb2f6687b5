"""What several topics draw: the axes, and the point's simplex."""

from itertools import combinations

import numpy as np
from PySide6.QtGui import QColor

from latticescope.lattice.steps import Steps
from latticescope_app.views.lettering import indexed, number, vector
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.passes import discs, inside_rim
from latticescope_app.workspaces.lattice.sketch import Sketch


def vertex_radius(sketch: Sketch) -> float:
    return float(np.clip(0.24 * sketch.lens.scale, 3, 12))


def sample_dots(positions: np.ndarray, lens: Lens, theme: Theme, opacity: float = 1) -> np.ndarray:
    """The whole signal, as a background to the one point."""
    plane = positions[:, :2]
    return discs(lens.place(plane), 1.5, theme.rgb("weight"), 0.5 * opacity * inside_rim(lens, plane))


def draw_axes(sketch: Sketch, axes: int, length: float) -> None:
    """Those of the elevated space. The halves behind the plane are dashed. From above, three would only confuse."""
    lens, origin = sketch.lens, sketch.lens.at(np.zeros(axes))
    opacity = lens.pose.tilt if axes == 3 else 1
    if not (opacity and lens.scale > 20 and lens.shows(origin, 600)):
        return
    with sketch.faded(opacity):
        for axis, step in enumerate(lens.along(length * np.eye(axes))):
            sketch.lines(np.array([origin, origin - 0.7 * step]), sketch.colour("text", 0.35), dashed=True)
            if axes == 3:  # its shadow tells how far it rises from the plane
                shadow = lens.at(length * (np.eye(3)[axis] - 1 / 3))
                sketch.polygon(np.array([origin, origin + step, shadow]), sketch.colour("text", 0.06))
                sketch.lines(np.array([origin + step, shadow]), sketch.colour("text", 0.22))
            sketch.arrow(origin, origin + step, "text", 1.4)
            sketch.label(origin + step, indexed("y", axis), away=step, gap=3)


def draw_legs(sketch: Sketch, start: np.ndarray, end: np.ndarray, names: list[str]) -> None:
    """The way from `start` to `end` along one axis after another."""
    corners = sketch.lens.at(np.where(np.tri(len(end) + 1, len(end), -1), end, start))
    legs = np.stack([corners[:-1], corners[1:]], axis=1)
    sketch.lines(legs, "weight", 2)
    sketch.labels.avoid(np.linspace(corners[:-1], corners[1:], 8), 2)
    for leg, name in zip(legs, names, strict=True):
        sketch.circle(leg[0], 2.5, "weight")
        if sketch.lens.shows(leg).all():
            sketch.label(leg.mean(0), name, "weight", away=leg.mean(0) - corners.mean(0), gap=6)


def draw_spokes(sketch: Sketch, point: np.ndarray, corners: np.ndarray, weights: np.ndarray) -> None:
    """From the point to each vertex of its simplex, as thick as the weight. Both are on the screen."""
    for remainder, (corner, weight) in enumerate(zip(corners, weights.tolist(), strict=True)):
        sketch.lines(np.array([point, corner]), sketch.hue(remainder), 0.6 + 7 * weight)


def draw_edges(sketch: Sketch, corners: np.ndarray) -> None:
    """Of the simplex with these corners on the screen."""
    sketch.lines(np.array(list(combinations(corners, 2))), "text", 1.8)


def draw_areas(sketch: Sketch, steps: Steps, *, numbered: bool = False) -> None:
    """For d = 2. The part of the triangle that faces a vertex is its weight."""
    corners, point = sketch.lens.at(steps.vertices), sketch.lens.at(steps.elevated)
    parts = [np.vstack([point, np.delete(corners, remainder, axis=0)]) for remainder in range(3)]
    for remainder, part in enumerate(parts):
        sketch.polygon(part, sketch.colour(sketch.hue(remainder), 0.8))
    draw_edges(sketch, corners)
    if numbered and sketch.lens.scale > 90:
        for part, weight in zip(parts, steps.weights, strict=True):
            if weight * sketch.lens.scale > 55:
                sketch.text(part.mean(0), number(weight, 3), QColor("black"), bold=True)
            else:  # too thin to write in
                edge = part[1:].mean(0)
                sketch.label(edge, number(weight, 3), away=edge - corners.mean(0), gap=4)


def draw_vertices(sketch: Sketch, vertices: np.ndarray, *, named: bool = True) -> None:
    corners = sketch.lens.at(vertices)
    for vertex, corner in zip(vertices, corners, strict=True):
        sketch.vertex(vertex, vertex_radius(sketch))
        if named and sketch.lens.scale > 50:
            sketch.label(corner, vector(vertex), away=corner - corners.mean(0))
