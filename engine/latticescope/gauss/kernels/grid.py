"""Splat, blur and slice on a dense grid, (nodes, width), with its channels padded like the lattice's."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import common_sizes, formula, kernel
from latticescope.backend.lanes import (
    ALL,
    CHANNEL_LANES,
    LANES,
    Pack,
    accumulate,
    cast,
    channel_span,
    floor,
    last_lane,
    multiply_add,
    numbered,
    ragged,
    ragged_channels,
    scratch,
    span,
    spread,
    where,
)

_COMMON_SIZES = (1, 4), (2, 4), (3, 4)  # (d, width)
_ZERO, _ONE = np.float32(0), np.float32(1)


class Layout(NamedTuple):
    points: np.ndarray  # (n, d)
    low: np.ndarray  # (d,) where node 0 lies
    scale: np.floating  # nodes in one σ
    strides: np.ndarray  # (d,) int64
    corners: np.ndarray  # (2^d,) int64: from a cell's first node to each of its others


@formula
def weigh_corners(axes: int, layout: Layout, first: int, cells: np.ndarray, weights: np.ndarray) -> None:
    """Each point's cell, and its multilinear weights. Each axis splits those of the axes before it in two."""
    cell = spread(np.int64(0))
    weights[0, ALL] = spread(_ONE)
    for axis in range(axes):
        place = (layout.points[ragged(first, len(layout.points)), axis] - layout.low[axis]) * layout.scale
        cell += cast(floor(place), np.int64) * layout.strides[axis]
        beyond = cast(place - floor(place), np.float32)
        for corner in range(1 << axis):
            weights[corner + (1 << axis), ALL] = weights[corner, ALL] * beyond
            weights[corner, ALL] *= _ONE - beyond
    cells[0, ALL] = cell


@kernel
@common_sizes(*_COMMON_SIZES)
def splat(
    start: int,
    stop: int,
    sizes: tuple[int, int],
    layout: Layout,
    rows: np.ndarray,
    sums: np.ndarray,
    weights: np.ndarray,
) -> None:
    (axes, width), cells = sizes, scratch((1, LANES), np.int64)
    for first in range(start, stop, LANES):
        weigh_corners(axes, layout, first, cells, weights)
        for lane in range(min(LANES, stop - first)):
            for column in range(0, width, CHANNEL_LANES):
                channels, stored = channel_span(column), rows[first + lane, ragged_channels(column, rows.shape[1])]
                value, cell = where(numbered(channels) < rows.shape[1], stored, _ONE), cells[0, lane]
                for corner in range(1 << axes):
                    accumulate(sums, (cell + layout.corners[corner], channels), value * weights[corner, lane])


@kernel
def merge(start: int, stop: int, sums: np.ndarray, grid: np.ndarray) -> None:
    """Add up the threads' own flat grids, (threads, elements)."""
    for first in range(start, stop, LANES):
        total = sums[0, span(first)]
        for thread in range(1, len(sums)):
            total += sums[thread, span(first)]
        grid[span(first)] = cast(total, np.float32)


@kernel
def blur(start: int, stop: int, taps: np.ndarray, step: int, length: int, grid: np.ndarray, out: np.ndarray) -> None:
    """Along an axis of `length` nodes, which lie `step` apart in the flat grid. Beyond its ends is nothing."""
    reach, node, within = len(taps) // 2, start // step % length, start % step
    for first in range(start, stop, LANES):
        total = spread(_ZERO)
        for tap in range(max(reach - node, 0), min(reach + length - node, len(taps))):
            total = multiply_add(grid[span(first + (tap - reach) * step)], taps[tap], total)
        out[span(first)] = total
        within += LANES
        if within == step:
            node, within = node + 1 if node + 1 < length else 0, 0


@kernel
def blur_lines(start: int, stop: int, taps: np.ndarray, grid: np.ndarray, out: np.ndarray) -> None:
    """Along the last axis of (lines, nodes, width) grids, whose neighbours are closer than a pack is long."""
    reach, length = len(taps) // 2, grid.shape[1]
    for line in range(start, stop):
        for node in range(length):
            for column in range(0, grid.shape[2], CHANNEL_LANES):
                total = grid[line, node, channel_span(column)] * _ZERO
                for tap in range(max(reach - node, 0), min(reach + length - node, len(taps))):
                    total = multiply_add(grid[line, node + tap - reach, channel_span(column)], taps[tap], total)
                out[line, node, channel_span(column)] = total


@formula
def interpolate(
    axes: int, layout: Layout, grid: np.ndarray, cell: int, weights: np.ndarray, lane: int, column: int
) -> Pack:
    total = grid[cell, channel_span(column)] * weights[0, lane]
    for corner in range(1, 1 << axes):
        total += grid[cell + layout.corners[corner], channel_span(column)] * weights[corner, lane]
    return total


@kernel
@common_sizes(*_COMMON_SIZES)
def slice_(
    start: int,
    stop: int,
    sizes: tuple[int, int],
    layout: Layout,
    grid: np.ndarray,
    out: np.ndarray,
    weights: np.ndarray,
) -> None:
    (axes, width), cells = sizes, scratch((1, LANES), np.int64)
    last = width - CHANNEL_LANES
    for first in range(start, stop, LANES):
        weigh_corners(axes, layout, first, cells, weights)
        for lane in range(min(LANES, stop - first)):
            cell = cells[0, lane]
            tail = interpolate(axes, layout, grid, cell, weights, lane, last)
            if last < out.shape[1]:
                out[first + lane, ragged_channels(last, out.shape[1])] = tail / last_lane(tail)
            for column in range(0, last, CHANNEL_LANES):
                sums = interpolate(axes, layout, grid, cell, weights, lane, column)
                out[first + lane, channel_span(column)] = sums / last_lane(tail)
