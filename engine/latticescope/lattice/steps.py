"""`steps_of`: what `locate` works out on its way, for showing one point's arithmetic."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu, kernel
from latticescope.backend.lanes import LANES, last_lane, scratch
from latticescope.lattice.locate import locate
from latticescope.lattice.positions import MAX_AXES, Positions, point_positions
from latticescope.lattice.simplex import elevate, rank_offsets, round_to_cells


class Steps(NamedTuple):
    """One position's way to its simplex, in the order of the steps. Coordinates are in lattice units."""

    position: np.ndarray  # (d,) in σ
    elevated: np.ndarray  # (d+1,)
    rounded: np.ndarray  # (d+1,) the nearest multiples of d+1, which may not sum to 0
    excess: int  # their sum over d+1
    first_rank: np.ndarray  # (d+1,) of elevated − rounded, from the largest
    rank: np.ndarray  # (d+1,) after mending
    vertices: np.ndarray  # (d+1, d+1) by remainder; the first is the mended point
    weights: np.ndarray  # (d+1,)

    @property
    def gaps(self) -> np.ndarray:
        """(d+1,) the offsets from vertex 0 over d+1, largest first. The weights are their differences."""
        return ((self.elevated - self.vertices[0]) / len(self.rank))[np.argsort(self.rank)]

    @property
    def walk(self) -> np.ndarray:
        """(d+1,) the j for which −u_j leads from vertex k to the next, and from the last back to the first."""
        return np.argsort(self.rank)[::-1]

    @property
    def nearest(self) -> np.ndarray:
        """(d+1,) the vertex whose permutohedron holds the point. From d = 3 on it need not be the heaviest."""
        return self.vertices[np.square(self.vertices - self.elevated).sum(1).argmin()]


def steps_of(position: ArrayLike) -> Steps:
    """For one position, (d,) and already divided by σ.

    >>> steps = steps_of([1, 0.6])
    >>> steps.rounded.tolist(), steps.excess, steps.vertices[0].tolist()
    ([3, 0, 0], 1, [3, 0, -3])
    """
    elevated, rank, vertices, weights = (each[0] for each in locate(np.asarray(position)[None]))
    point = np.array(position, np.float64)
    rounded, first_rank = np.empty(len(rank), np.int64), np.empty(len(rank), np.int32)
    (excess,) = cpu.launch(_round_and_rank, 1, point_positions(point[None], np.float64), rounded, first_rank)
    return Steps(point, elevated, rounded, excess, first_rank, rank, vertices, weights)


@kernel
def _round_and_rank(start: int, stop: int, positions: Positions, rounded: np.ndarray, first_rank: np.ndarray) -> int:
    axes = len(rounded)
    offset = scratch((MAX_AXES, LANES), positions.scale.dtype)
    origin = scratch((MAX_AXES, LANES), positions.scale.dtype)
    rank = scratch((MAX_AXES, LANES), np.int32)
    elevate(axes, positions, start, offset)
    excess = round_to_cells(axes, origin, offset)
    rank_offsets(axes, offset, rank)
    for axis in range(axes):
        rounded[axis] = np.int64(origin[axis, 0]) * axes
        first_rank[axis] = rank[axis, 0]
    return last_lane(excess)  # the spare lanes repeat the one point
