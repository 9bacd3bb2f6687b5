"""`locate`: every step of finding a point's simplex, kept for inspection."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import LANES, scratch
from latticescope.lattice.positions import MAX_AXES, Positions, checked_points, point_positions
from latticescope.lattice.simplex import elevate, enclose, vertex_coordinate


class Location(NamedTuple):
    """Where n positions lie on the lattice. Along the second axis of `vertices` and `weights`, k is remainder k."""

    elevated: np.ndarray  # (n, d+1) float64, each row summing to 0
    rank: np.ndarray  # (n, d+1) int32, each coordinate's place in descending order of offset from vertex 0
    vertices: np.ndarray  # (n, d+1, d+1) int64
    weights: np.ndarray  # (n, d+1) float64, not negative, each row summing to 1


def locate(positions: ArrayLike) -> Location:
    """The enclosing simplex and barycentric weights of each of `positions`, (n, d) and already divided by σ.

    >>> locate([[1, 0.6]]).vertices[0].tolist()
    [[3, 0, -3], [4, -2, -2], [2, -1, -1]]
    """
    points, _ = checked_points(positions)
    count, axes = len(points), points.shape[1] + 1
    device, rows = device_of(points), (count, axes)
    device.require_memory(8.0 * count * axes * (axes + 3), f"Locating {count:,} points")
    fields = (rows, np.float64), (rows, np.int32), ((*rows, axes), np.int64), (rows, np.float64)
    out = Location(*(device.empty(shape, dtype) for shape, dtype in fields))
    device.launch(describe_simplices, count, point_positions(points, np.float64), out, grain=2048)
    return out


@kernel
def describe_simplices(start: int, stop: int, positions: Positions, out: Location) -> None:
    axes = len(positions.scale) + 1
    elevated = scratch((MAX_AXES, LANES), positions.scale.dtype)
    origin = scratch((MAX_AXES, LANES), positions.scale.dtype)
    weights = scratch((MAX_AXES, LANES), positions.scale.dtype)
    rank = scratch((MAX_AXES, LANES), np.int32)
    for first in range(start, stop, LANES):
        elevate(axes, positions, first, elevated)
        enclose(axes, positions, first, origin, rank, weights)
        for lane in range(min(LANES, stop - first)):
            for axis in range(axes):
                out.elevated[first + lane, axis] = elevated[axis, lane] * axes
                out.rank[first + lane, axis] = rank[axis, lane]
                out.weights[first + lane, axis] = weights[axis, lane]
                for remainder in range(axes):
                    coordinate = vertex_coordinate(axes, origin[axis, lane], rank[axis, lane], remainder)
                    out.vertices[first + lane, remainder, axis] = coordinate
