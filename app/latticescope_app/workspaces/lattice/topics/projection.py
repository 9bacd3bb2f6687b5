"""A simplex of any d, and the blur neighbours of one of its vertices, projected onto the screen."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import blur_neighbours, remainder_of
from latticescope.lattice.steps import Steps
from latticescope_app.views.lettering import indexed
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics import marks

_MARGIN_PX = np.array([60, 26])
_MOST_STRETCH = 3.4


def step_name(side: int, direction: int) -> str:
    return "+−"[side] + indexed("u", direction)


def draw_projection(sketch: Sketch, steps: Steps, area: QRectF) -> None:
    """At stage 0 the simplex fills `area`. The projection then turns, until the neighbours do."""
    axes, turned = len(steps.rank), sketch.lens.pose.reached(1)
    order, neighbours = np.argsort(steps.walk), blur_neighbours(steps.nearest)
    views = [
        _fitted(_polygon(axes)[order], steps.vertices - steps.nearest, area),
        _fitted(_star(axes)[order], neighbours.reshape(-1, axes) - steps.nearest, area),
    ]
    matrix, middle = ((1 - turned) * first + turned * second for first, second in zip(*views, strict=True))
    corners, ends, point = (
        middle + (each - steps.nearest) @ matrix for each in (steps.vertices, neighbours, steps.elevated)
    )
    if turned < 1:
        with sketch.faded((1 - turned) ** 2):
            _draw_simplex(sketch, steps, corners, point)
    if turned:
        with sketch.faded(turned):
            _draw_star(sketch, neighbours, middle, ends)
            sketch.vertex(steps.nearest, 12, middle)
    if axes != 3:
        remark = f"A projection from {axes - 1} dimensions" if axes > 3 else "On a line u₁ = −u₀"
        sketch.label(np.array([area.left() + 8, area.bottom() - 2]), remark, "muted", away=[1, -1], gap=0)


def _polygon(axes: int) -> np.ndarray:
    """(d+1, 2) each step of the walk turns a little further than the one before, so the simplex is a polygon."""
    turns = 2 * np.pi * (np.arange(axes) + (0.5 if axes > 2 else 0)) / axes
    return np.column_stack([np.cos(turns), np.sin(turns)])


def _star(axes: int) -> np.ndarray:
    """(d+1, 2) with the 2(d+1) directions evenly spaced. An even polygon would hide each +u_j behind a −u_k."""
    if axes % 2 or axes == 2:
        return _polygon(axes)
    odd = axes // (axes & -axes)  # its largest odd factor: that many directions at a time can be even and sum to 0
    corner, polygon = np.divmod(np.arange(axes), axes // odd)
    turns = np.sort((2 * np.pi * corner / odd + np.pi * polygon * (1 + 1 / axes)) % (2 * np.pi))
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    # The u_j sum to 0, so their pictures must too. These are the lengths nearest to 1 for which they do.
    return directions * (1 - 2 * directions @ directions.mean(0))[:, None]


def _fitted(matrix: np.ndarray, shown: np.ndarray, area: QRectF) -> tuple[np.ndarray, np.ndarray]:
    """`matrix` scaled so that `shown` fills `area`, and the origin's place. Many dimensions may use all its width."""
    flat = shown @ matrix
    scales = (np.array(area.size().toTuple()) - 2 * _MARGIN_PX).clip(1) / np.ptp(flat, axis=0).clip(1e-9)
    scales = np.minimum(scales, scales.min() * np.array([np.clip(len(matrix) / 6, 1, _MOST_STRETCH), 1]))
    return matrix * scales, area.center().toTuple() - scales * (flat.min(0) + flat.max(0)) / 2


def _draw_simplex(sketch: Sketch, steps: Steps, corners: np.ndarray, point: np.ndarray) -> None:
    sketch.polygon(corners, "plane", "muted", 1.4)
    sketch.lines(np.array(list(combinations(corners, 2))), sketch.colour("text", min(1.5 / len(corners), 0.25)))
    marks.draw_spokes(sketch, point, corners, steps.weights)
    for vertex, corner in zip(steps.vertices, corners, strict=True):
        sketch.vertex(vertex, 12 if len(corners) < 14 else 10, corner)
    sketch.point(point)


def _draw_star(sketch: Sketch, neighbours: np.ndarray, middle: np.ndarray, ends: np.ndarray) -> None:
    """The side that the table lists is bright."""
    radius = 11 if ends.shape[1] < 11 else 8 if ends.shape[1] < 15 else 5
    for side, (vertices, places) in enumerate(zip(neighbours, ends, strict=True)):
        listed = sketch.lens.pose.reached(2) if side else 1 - sketch.lens.pose.reached(2)
        with sketch.faded(0.45 + 0.55 * listed):
            for vertex, end in zip(vertices, places, strict=True):
                sketch.lines(np.array([middle, end]), sketch.hue(remainder_of(vertex)), 1)
                sketch.vertex(vertex, radius, end)
        with sketch.faded(listed):
            for direction, end in enumerate(places):
                sketch.label(end, step_name(side, direction), away=end - middle, gap=radius + 1)
