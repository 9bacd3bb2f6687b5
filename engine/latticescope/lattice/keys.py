"""Name each vertex by one 64-bit number.

A vertex is Σ a_j·u_j over the blur directions u_j, and its key is Σ a_j·multiplier_j, modulo 2⁶⁴. Because the key
is linear, the next vertex of a simplex and a blur neighbour are each one addition away. The directions sum to
zero, and so must the multipliers. All keys are even.
"""

import math

import numpy as np

from latticescope.backend import formula
from latticescope.backend.lanes import ALL, cast, spread, where
from latticescope.lattice.positions import Box, elevation_scale
from latticescope.lattice.simplex import has_stepped

_KEY_COUNT = 1 << 63


def longest_edge(dimensions: int) -> float:
    """In σ. No vertex is further than this from a point that it encloses."""
    return math.sqrt(3 * (dimensions + 1) / 8)


def widened(box: Box) -> Box:
    """A point outside this box shares no vertex with a point inside `box`."""
    margin = 2 * longest_edge(len(box.low)) + 0.01
    return Box(box.low - margin, box.high + margin)


def exact_multipliers(box: Box) -> np.ndarray | None:
    """Mixed-radix multipliers that tell apart all vertices in the widened box, or None if 64 bits are too few."""
    low, high = widened(box)
    dimensions = len(low)
    j = np.arange(1, dimensions + 1)
    axis = np.arange(dimensions + 1)[:, None]
    to_cells = ((axis < j) - j * (axis == j)) * elevation_scale(np.ones(dimensions), np.float64)
    # The digits are a_j − a_d. A vertex's is within 1 of its point's, and a blur neighbour's within 2.
    radices = [int(extent) + 6 for extent in np.abs(to_cells[:-1] - to_cells[-1]) @ (high - low)]
    if math.prod(radices) > _KEY_COUNT:
        return None
    return _balanced([math.prod(radices[:digit]) for digit in range(dimensions)])


def hashed_multipliers(dimensions: int, attempt: int) -> np.ndarray:
    """Random multipliers. Two vertices may share a key, so `confirm.py` checks what was built with them."""
    return _balanced([int(each) | 1 for each in np.random.default_rng(attempt).integers(_KEY_COUNT, size=dimensions)])


def _balanced(multipliers: list[int]) -> np.ndarray:
    return np.array([each % _KEY_COUNT * 2 for each in [*multipliers, -sum(multipliers)]], np.uint64)


@formula
def vertex_keys(axes: int, multipliers: np.ndarray, origin: np.ndarray, rank: np.ndarray, keys: np.ndarray) -> None:
    """The keys of a simplex's vertices, by remainder."""
    first = spread(np.uint64(0))
    for axis in range(axes):
        first += cast(cast(origin[axis, ALL], np.int64), np.uint64) * multipliers[axis]
    for remainder in range(axes):
        key = first
        for axis in range(axes):
            key = where(has_stepped(axes, rank[axis, ALL], remainder), key - multipliers[axis], key)
        keys[remainder, ALL] = key
