"""Hold keys against the coordinates that they stand for, so that hashed keys never merge distinct vertices."""

import numpy as np

from latticescope.backend import cpu, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import LANES, scratch
from latticescope.lattice.footprints import Footprints, entry_of
from latticescope.lattice.gpu_part import Part
from latticescope.lattice.positions import MAX_AXES, Positions
from latticescope.lattice.simplex import enclose, vertex_coordinate
from latticescope.lattice.table import ABSENT


def record_coordinates(parts: list[Part], vertex_count: int) -> np.ndarray:
    """(vertices + 1, d+1): each vertex's coordinates, according to one of the points that touch it."""
    axes = len(parts[0].positions.scale) + 1
    device = device_of(parts[0].positions.features)
    device.require_memory(8.0 * vertex_count * axes, f"A lattice of {vertex_count:,} vertices")
    coordinates = device.xp.zeros((vertex_count + 1, axes), np.int64)
    _visit(parts, coordinates, record=True)
    return coordinates


def drop_impostors(parts: list[Part], coordinates: np.ndarray) -> bool:
    """Make absent each vertex of a footprint that is not where its point needs it. Returns whether any was not."""
    return _visit(parts, coordinates, record=False)


def drop_false_neighbours(neighbours: np.ndarray, coordinates: np.ndarray) -> None:
    """Make absent each neighbour that only shares the key of the one that was looked for."""
    device = device_of(coordinates)
    device.launch(_check_neighbours, len(coordinates), neighbours[0], neighbours[1], coordinates, grain=1024)


def _visit(parts: list[Part], coordinates: np.ndarray, record: bool) -> bool:
    dropped = device_of(coordinates).zeros((1,), np.int32)
    cpu.each(lambda part: part.visit(_compare, part.positions, part.names(), coordinates, record, dropped), parts)
    return bool(dropped[0])


@kernel
def _compare(
    start: int,
    stop: int,
    footprints: Footprints,
    positions: Positions,
    names: np.ndarray,
    coordinates: np.ndarray,
    record: bool,
    dropped: np.ndarray,
) -> None:
    axes = coordinates.shape[1]
    origin = scratch((MAX_AXES, LANES), positions.scale.dtype)
    rank = scratch((MAX_AXES, LANES), np.int32)
    weights = scratch((MAX_AXES, LANES), np.float32)
    for first in range(start, stop, LANES):
        enclose(axes, positions, first, origin, rank, weights)
        for lane in range(min(LANES, stop - first)):
            for remainder in range(axes):
                entry = entry_of(axes, first + lane - footprints.first, remainder)
                vertex, differs = names[footprints.vertices[entry]], False
                for axis in range(axes):
                    own = vertex_coordinate(axes, origin[axis, lane], rank[axis, lane], remainder)
                    if record:
                        coordinates[vertex, axis] = own
                    else:
                        differs |= coordinates[vertex, axis] != own
                if differs:
                    footprints.vertices[entry] = ABSENT
                    dropped[0] = 1


@kernel
def _check_neighbours(start: int, stop: int, ahead: np.ndarray, behind: np.ndarray, coordinates: np.ndarray) -> None:
    axes = coordinates.shape[1]
    for vertex in range(start, stop):
        for direction in range(axes):
            other, differs = ahead[direction, vertex], False
            if other == ABSENT:
                continue
            for axis in range(axes):
                step = axes - 1 if axis == direction else -1
                differs |= coordinates[other, axis] != coordinates[vertex, axis] + step
            if differs:
                ahead[direction, vertex] = behind[direction, other] = ABSENT
