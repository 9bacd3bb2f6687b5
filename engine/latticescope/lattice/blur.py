"""Blur the vertices' values with [1 2 1]/4 along each of the d+1 lattice directions."""

from typing import Any

import numpy as np

from latticescope.backend import common_sizes, cpu, formula, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import ALL, CHANNEL_LANES, LANES, channel_span, ragged, scratch, span
from latticescope.lattice.positions import MAX_AXES
from latticescope.lattice.table import ABSENT, Table, find_all
from latticescope.operators import checkpoint


def find_neighbours(table: Table, size: int, multipliers: np.ndarray) -> np.ndarray:
    """(2, d+1, vertices + 1): the vertex at +u_j, then at −u_j, of each vertex. Either may be `ABSENT`."""
    device, axes, rows = device_of(table.keys), len(multipliers), size + 1
    device.require_memory(8 * axes * rows, f"A lattice of {rows - 1:,} vertices")
    neighbours = device.empty((2, axes, rows), np.uint32)
    ahead, behind = neighbours[0], neighbours[1]
    device.launch(_look_ahead, rows, table, device.put(multipliers), ahead, grain=2048)
    if device is cpu:
        directions = [range(axis, axis + 1) for axis in range(axes)] if rows > 20_000 else [range(axes)]
        cpu.each(lambda some: cpu.compiled(_look_behind)(some.start, some.stop, ahead, behind), directions)
    else:
        device.launch(_look_ahead, rows, table, device.put(-multipliers), behind)
    return neighbours


def blur(grid: np.ndarray, neighbours: np.ndarray, *, transpose: bool = False) -> np.ndarray:
    """Blur along every direction in turn, using up `grid`. The reverse order is the transpose."""
    device, (rows, width) = device_of(grid), grid.shape
    spare = device.empty(grid.shape, grid.dtype)
    directions = range(neighbours.shape[1])
    for axis in reversed(directions) if transpose else directions:
        checkpoint()
        sides = neighbours[0, axis], neighbours[1, axis]
        device.launch(blur_along, rows, (width,), *sides, grid, spare, grain=200_000 // width)
        grid, spare = spare, grid
    return grid


@kernel
def _look_ahead(start: int, stop: int, table: Table, multipliers: np.ndarray, ahead: np.ndarray) -> None:
    axes = len(multipliers)
    keys = scratch((MAX_AXES, LANES), np.uint64)
    vertices = scratch((MAX_AXES, LANES), np.uint32)
    for first in range(start, stop, LANES):
        own = table.keys[ragged(first, stop)]
        for axis in range(axes):
            keys[axis, ALL] = own + multipliers[axis]
        find_all(table, axes, keys, vertices)
        for axis in range(axes):
            ahead[axis, ragged(first, stop)] = vertices[axis, ALL]


@kernel
def _look_behind(start: int, stop: int, ahead: np.ndarray, behind: np.ndarray) -> None:
    """A vertex is behind the one that is ahead of it, which saves half of the look-ups."""
    for axis in range(start, stop):
        for vertex in range(ahead.shape[1]):
            behind[axis, vertex] = ABSENT
        for vertex in range(ahead.shape[1]):
            behind[axis, ahead[axis, vertex]] = vertex
        behind[axis, ABSENT] = ABSENT


@kernel
@common_sizes((4,), (8,), (16,), (32,))
def blur_along(
    start: int,
    stop: int,
    sizes: tuple[int],
    ahead: np.ndarray,
    behind: np.ndarray,
    grid: np.ndarray,
    blurred: np.ndarray,
) -> None:
    """The absent vertex's row is zero and stays so, so a missing neighbour needs no test."""
    (width,) = sizes
    whole = width - width % LANES
    for vertex in range(np.uint32(start), np.uint32(stop)):
        rows = ahead[vertex], vertex, behind[vertex]
        for column in range(0, whole, LANES):
            _blur_pack(rows, span(column), grid, blurred)
        for column in range(whole, width, CHANNEL_LANES):
            _blur_pack(rows, channel_span(column), grid, blurred)


@formula
def _blur_pack(rows: tuple[Any, ...], channels: Any, grid: np.ndarray, blurred: np.ndarray) -> None:
    ahead, vertex, behind = rows
    sides = grid[ahead, channels] + grid[behind, channels]
    blurred[vertex, channels] = sides * np.float32(0.25) + grid[vertex, channels] * np.float32(0.5)
