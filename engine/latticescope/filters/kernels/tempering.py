"""The blur of `filters.tempered`. A grid's last column is its mass."""

import math
from typing import Any

import numpy as np

from latticescope.backend import common_sizes, formula, kernel
from latticescope.backend.lanes import CHANNEL_LANES, channel_span

_LEAST_MASS = np.float32(1e-6)  # a smaller one may be mere rounding, which must not be magnified


@formula
def _blur_pack(rows: tuple[Any, ...], channels: Any, side: np.float32, grid: np.ndarray, blurred: np.ndarray) -> None:
    ahead, vertex, behind = rows
    sides = grid[ahead, channels] + grid[behind, channels]
    blurred[vertex, channels] = sides * side + grid[vertex, channels] * (np.float32(1) - side - side)


@kernel
@common_sizes((4,))
def blur_in_both_orders(
    start: int,
    stop: int,
    sizes: tuple[int],
    neighbours: np.ndarray,
    step: int,
    side: np.float32,
    forwards: np.ndarray,
    backwards: np.ndarray,
    next_forwards: np.ndarray,
    next_backwards: np.ndarray,
) -> None:
    """One grid goes along direction `step`, and the other along the one as far from the last."""
    (width,), opposite = sizes, neighbours.shape[1] - 1 - step
    for vertex in range(np.uint32(start), np.uint32(stop)):
        forth = neighbours[0, step, vertex], vertex, neighbours[1, step, vertex]
        back = neighbours[0, opposite, vertex], vertex, neighbours[1, opposite, vertex]
        for column in range(0, width, CHANNEL_LANES):
            _blur_pack(forth, channel_span(column), side, forwards, next_forwards)
            _blur_pack(back, channel_span(column), side, backwards, next_backwards)


@kernel
def temper(start: int, stop: int, forwards: np.ndarray, backwards: np.ndarray, out: np.ndarray) -> None:
    """Add the two grids. Each vertex keeps its mean, and its mass becomes its fourth root."""
    width = out.shape[1]
    for vertex in range(np.uint32(start), np.uint32(stop)):
        mass = max(forwards[vertex, width - 1] + backwards[vertex, width - 1], _LEAST_MASS)
        factor = math.sqrt(math.sqrt(mass)) / mass
        for column in range(0, width, CHANNEL_LANES):
            channels = channel_span(column)
            out[vertex, channels] = (forwards[vertex, channels] + backwards[vertex, channels]) * factor
