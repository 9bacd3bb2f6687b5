"""Splat and slice: carry values from points to vertices and back.

A grid is (vertices + 1, width), its width padded to whole packs of channels. The padding is splatted as 1, so
where there is any, the last column is the homogeneous coordinate.
"""

from typing import NamedTuple

import numpy as np

from latticescope.backend import common_sizes, cpu, formula, kernel
from latticescope.backend.devices import Device
from latticescope.backend.lanes import (
    CHANNEL_LANES,
    Pack,
    accumulate,
    cast,
    channel_span,
    last_lane,
    numbered,
    ragged_channels,
    where,
)
from latticescope.lattice.footprints import Footprints, entry_of
from latticescope.lattice.positions import COLOUR_AXES, GREY_AXES
from latticescope.lattice.table import ABSENT

_IMAGE_SIZES = (GREY_AXES, 4), (COLOUR_AXES, 4)  # (d+1, the grid's width)
_ONE = np.float32(1)
_LEAST_MASS = np.float32(1e-37)


class Values(NamedTuple):
    """One row for each point."""

    rows: np.ndarray  # (n, any) bytes or float32
    channels: int  # columns beyond these are neither read nor written
    full_scale: np.float32 = np.float32(1)  # divides what is read, and what is written unnormalised


def grid_width(channels: int, *, homogeneous: bool, device: Device = cpu) -> int:
    return -(-(channels + homogeneous) // device.CHANNEL_LANES) * device.CHANNEL_LANES


@formula
def value_of(values: Values, point: int, column: int) -> Pack:
    stored = values.rows[point, ragged_channels(column, values.channels)]
    return where(numbered(channel_span(column)) < values.channels, cast(stored, np.float32) / values.full_scale, _ONE)


@kernel
@common_sizes(*_IMAGE_SIZES)
def splat(
    start: int, stop: int, sizes: tuple[int, int], footprints: Footprints, values: Values, sums: np.ndarray
) -> None:
    """Share each point's value among its vertices."""
    axes, width = sizes
    for point in range(start, stop):
        for column in range(0, width, CHANNEL_LANES):
            channels, value = channel_span(column), value_of(values, point, column)
            for remainder in range(axes):
                entry = entry_of(axes, point - footprints.first, remainder)
                accumulate(sums, (footprints.vertices[entry], channels), value * footprints.weights[entry])


@formula
def interpolate(axes: int, footprints: Footprints, point: int, grid: np.ndarray, column: int) -> Pack:
    total = grid[ABSENT, channel_span(column)]  # zeros
    for remainder in range(axes):
        entry = entry_of(axes, point - footprints.first, remainder)
        total += grid[footprints.vertices[entry], channel_span(column)] * footprints.weights[entry]
    return total


@kernel
@common_sizes(*_IMAGE_SIZES)
def slice_(
    start: int,
    stop: int,
    sizes: tuple[int, int],
    footprints: Footprints,
    grid: np.ndarray,
    normalize: bool,
    out: Values,
) -> None:
    """Give each point the weighted sum of its vertices. A point that no mass reached gets 0."""
    axes, width = sizes
    last = width - CHANNEL_LANES
    for point in range(start, stop):
        tail = interpolate(axes, footprints, point, grid, last)
        mass = max(last_lane(tail), _LEAST_MASS) if normalize else out.full_scale
        if last < out.channels:
            out.rows[point, ragged_channels(last, out.channels)] = tail / mass
        for column in range(0, last, CHANNEL_LANES):
            out.rows[point, channel_span(column)] = interpolate(axes, footprints, point, grid, column) / mass


@kernel
def add_rows(start: int, stop: int, sums: np.ndarray, renamed: np.ndarray, grid: np.ndarray) -> None:
    """`grid[renamed] += sums`, where no two rows share a name."""
    for row in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, grid.shape[1], CHANNEL_LANES):
            grid[renamed[row], channel_span(column)] += cast(sums[row, channel_span(column)], np.float32)


@kernel
def take_rows(start: int, stop: int, grid: np.ndarray, renamed: np.ndarray, own: np.ndarray) -> None:
    """`own = grid[renamed]`, several times faster than NumPy for such short rows."""
    for row in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, grid.shape[1], CHANNEL_LANES):
            own[row, channel_span(column)] = grid[renamed[row], channel_span(column)]
