"""Find the simplex that encloses each position (Adams, Baek and Davis 2010).

Arrays are (axes, LANES), with axes = d+1. Lengths are in *cells*, the elevated coordinates divided by d+1, so that
the remainder-0 points are the whole numbers.
"""

import numpy as np

from latticescope.backend import formula
from latticescope.backend.lanes import ALL, LANES, Pack, cast, floor, maximum, scratch, spread, unfused_product, where
from latticescope.lattice.positions import MAX_AXES, Positions, coordinate


@formula
def elevate(axes: int, positions: Positions, first: int, elevated: np.ndarray) -> None:
    """Embed in the plane where d+1 coordinates sum to zero. The embedding is triangular, so this is O(d)."""
    real = elevated.dtype
    total = spread(cast(0, real))
    for j in range(axes - 1, 0, -1):
        scaled = unfused_product(coordinate(positions, first, j - 1), positions.scale[j - 1])
        elevated[j, ALL] = total - unfused_product(scaled, cast(j, real))
        total += scaled
    elevated[0, ALL] = total


@formula
def round_to_cells(axes: int, origin: np.ndarray, offset: np.ndarray) -> Pack:
    """Move the nearest whole number from `offset` to `origin`. Returns their sum: how far that left the plane."""
    excess = spread(cast(0, origin.dtype))
    for axis in range(axes):
        rounded = floor(offset[axis, ALL] + cast(0.5, origin.dtype))
        origin[axis, ALL] = rounded
        offset[axis, ALL] -= rounded
        excess += rounded
    return cast(excess, np.int32)


@formula
def rank_offsets(axes: int, offset: np.ndarray, rank: np.ndarray) -> None:
    """Each offset's place in descending order, by counting those ahead of it. The lower axis wins a tie."""
    for axis in range(axes):
        own = offset[axis, ALL]
        place = spread(np.int32(0))
        for earlier in range(axis):
            behind = offset[earlier, ALL] >= own
            place = where(behind, place + np.int32(1), place)
            rank[earlier, ALL] = where(behind, rank[earlier, ALL], rank[earlier, ALL] + np.int32(1))
        rank[axis, ALL] = place


@formula
def mend(axes: int, excess: Pack, origin: np.ndarray, offset: np.ndarray, rank: np.ndarray) -> None:
    """Return to the plane by re-rounding the axes that were rounded furthest, giving the nearest remainder-0 point."""
    for axis in range(axes):
        place = rank[axis, ALL] + excess
        step = where(place < 0, np.int32(1), where(place >= axes, np.int32(-1), np.int32(0)))
        rank[axis, ALL] = place + step * np.int32(axes)
        origin[axis, ALL] += cast(step, origin.dtype)
        offset[axis, ALL] -= cast(step, offset.dtype)


@formula
def offset_of_rank(axes: int, offset: np.ndarray, rank: np.ndarray, place: int) -> Pack:
    found = offset[0, ALL]
    for axis in range(1, axes):
        found = where(rank[axis, ALL] == place, offset[axis, ALL], found)
    return found


@formula
def barycentric_weights(axes: int, offset: np.ndarray, rank: np.ndarray, weights: np.ndarray) -> None:
    """The gaps between the sorted offsets. Weight k belongs to the vertex of remainder k."""
    zero, one = cast(0, offset.dtype), cast(1, offset.dtype)
    smallest = below = offset_of_rank(axes, offset, rank, axes - 1)
    for remainder in range(1, axes):
        above = offset_of_rank(axes, offset, rank, axes - 1 - remainder)
        weights[remainder, ALL] = maximum(above - below, zero)  # rounding can take a gap of 0 below it
        below = above
    weights[0, ALL] = maximum(one - below + smallest, zero)


@formula
def enclose(
    axes: int, positions: Positions, first: int, origin: np.ndarray, rank: np.ndarray, weights: np.ndarray
) -> None:
    """The simplex around each position: its remainder-0 vertex, the order of its edges, and the weights."""
    offset = scratch((MAX_AXES, LANES), origin.dtype)
    elevate(axes, positions, first, offset)
    excess = round_to_cells(axes, origin, offset)
    rank_offsets(axes, offset, rank)
    mend(axes, excess, origin, offset, rank)
    barycentric_weights(axes, offset, rank, weights)


@formula
def has_stepped(axes: int, rank: Pack, remainder: int) -> Pack:
    """Whether the walk from vertex 0 to the vertex of this remainder has taken the edge −u along an axis of `rank`."""
    return rank >= axes - remainder


@formula
def vertex_coordinate(axes: int, origin: np.floating, rank: int, remainder: int) -> int:
    """One elevated coordinate of one vertex, in lattice units and not in cells."""
    return (np.int64(origin) - has_stepped(axes, rank, remainder)) * axes + remainder
