"""Each point's d+1 vertices and weights: the sparse matrix S of splat and slice."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import common_sizes, cpu, formula, kernel
from latticescope.backend.devices import Device
from latticescope.backend.lanes import ALL, LANES, scratch, span
from latticescope.lattice.keys import vertex_keys
from latticescope.lattice.positions import COLOUR_AXES, GREY_AXES, MAX_AXES, Positions
from latticescope.lattice.simplex import enclose
from latticescope.lattice.table import Table, find_all, has_room, insert_all

BYTES_PER_VERTEX_OF_A_POINT = 8


class Footprints(NamedTuple):
    """Flat arrays, pack by pack and then by remainder, as the kernels produce them. See `entry_of`."""

    first: int  # the point that they begin with
    vertices: np.ndarray  # uint32
    weights: np.ndarray  # float32


def empty_footprints(first: int, count: int, axes: int, device: Device = cpu) -> Footprints:
    both = device.empty((2, -(-count // device.LANES) * device.LANES * axes), np.uint32)
    return Footprints(first, both[0], both[1].view(np.float32))


@formula
def entry_of(axes: int, point: int, remainder: int) -> np.uint64:
    """Where a footprint's vertex and weight are, with `point` counted from the first."""
    return np.uint64((point // LANES * axes + remainder) * LANES + point % LANES)


@kernel
@common_sizes((GREY_AXES,), (COLOUR_AXES,))
def place(
    start: int,
    stop: int,
    sizes: tuple[int],
    positions: Positions,
    multipliers: np.ndarray,
    table: Table,
    grow: bool,
    out: Footprints,
) -> int:
    """Find the points' footprints. Returns the point reached, which is short of `stop` if the table filled up."""
    (axes,) = sizes
    origin = scratch((MAX_AXES, LANES), positions.scale.dtype)
    rank = scratch((MAX_AXES, LANES), np.int32)
    weights = scratch((MAX_AXES, LANES), np.float32)
    keys = scratch((MAX_AXES, LANES), np.uint64)
    vertices = scratch((MAX_AXES, LANES), np.uint32)
    for first in range(start, stop, LANES):
        if grow and not has_room(table, axes * LANES):
            return first
        enclose(axes, positions, first, origin, rank, weights)
        vertex_keys(axes, multipliers, origin, rank, keys)
        if grow:
            insert_all(table, axes, keys, vertices)
        else:
            find_all(table, axes, keys, vertices)
        for remainder in range(axes):
            entries = span(entry_of(axes, first - out.first, remainder))
            out.vertices[entries] = vertices[remainder, ALL]
            out.weights[entries] = weights[remainder, ALL]
    return stop
