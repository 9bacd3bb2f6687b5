"""Exact nearest neighbours. A leaf's points want the same leaves, so they search together as one pack."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu, formula, kernel, on_gpu, pool
from latticescope.backend.devices import Device, device_of, is_on_gpu
from latticescope.backend.lanes import (
    ALL,
    LANES,
    Pack,
    any_lane,
    cast,
    maximum,
    minimum,
    numbered,
    scratch,
    span,
    spread,
    sqrt,
    where,
)
from latticescope.neighbours.curve_tree import build_curve_tree
from latticescope.neighbours.tree import HIGH, LEAF, LOW, ROOT, Tree, build_tree, first_slot, leaf_of
from latticescope.operators import checkpoint
from latticescope.operators.arrays import as_numbers, read_only, require_finite

_MOST_POINTS = 2**31 - 64  # indices are int32
_DEEPEST = 64
_SHORT_LIST = 32
# Squared distances must neither overflow nor vanish.
_SINGLE_PRECISION_REACH = (1e-9, 1e15)
_DOUBLE_PRECISION_REACH = 1e150


class Found(NamedTuple):
    """Neighbours, nearest first: (n, k) as a result, and (k, LANES) with squared distances in a search."""

    indices: np.ndarray
    distances: np.ndarray


def knn(points: ArrayLike, k: int, *, queries: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The `k` nearest neighbours of every point, exactly: (n, k) int32 indices and Euclidean distances.

    Rows run from nearest to farthest and begin with the point itself, even among duplicates.

    points: (n, d). float32 is searched and answered in float32, and anything else in float64.
    queries: (m, d) other positions whose neighbours among `points` are wanted instead, giving m rows.

    >>> knn([[0, 0], [3, 4], [3, 5]], 2)[1].tolist()
    [[0.0, 5.0], [0.0, 1.0], [0.0, 1.0]]
    """
    device = device_of(points, queries)
    given = checked_points(points, "points", device)
    asked = given if queries is None else checked_points(queries, "queries", device)
    if asked.shape[1] != given.shape[1]:
        raise ValueError(f"queries must be (m, {given.shape[1]}), like the points, not {asked.shape}.")
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= int(k) <= len(given):
        raise ValueError(f"k must be a whole number from 1 to the number of points, {len(given)}, not {k!r}.")
    real = precision_of(given, "points")
    if queries is not None:
        real = np.promote_types(real, precision_of(asked, "queries"))
    shape = (len(asked), int(k))
    device.require_memory(len(asked) * int(k) * (4 + real.itemsize), f"Finding {k} neighbours of {len(asked):,} points")
    build = build_tree if device is cpu else build_curve_tree
    tree = build(read_only(given, real))
    askers = tree if queries is None else build(read_only(asked, real))
    found = Found(device.empty(shape, np.int32), device.empty(shape, real))
    if device is cpu:
        search_trees(tree, askers, found)
    else:
        best = Found(device.empty(shape[::-1], np.int32), device.empty(shape[::-1], real))
        device.launch(_search, askers.size, tree, askers, askers is tree, best, found)
    return found.indices, found.distances


def checked_points(points: ArrayLike, name: str, device: Device) -> np.ndarray:
    given = as_numbers(points, name, device)
    if given.ndim != 2 or not given.size or len(given) > _MOST_POINTS:
        raise ValueError(f"{name} must be (n, d) with n from 1 to 2 billion, not {given.shape}.")
    return given


def precision_of(points: np.ndarray, name: str) -> np.dtype:
    if is_on_gpu(points):
        require_finite(points, name)
    reach = max(-float(points.min()), float(points.max()))
    if not reach <= _DOUBLE_PRECISION_REACH:
        require_finite(points, name)
        raise ValueError(f"{name} reach {reach:.3g}, and the limit is {_DOUBLE_PRECISION_REACH:g}. Scale them down.")
    least, most = _SINGLE_PRECISION_REACH
    return np.dtype(np.float32 if points.dtype == np.float32 and least <= reach <= most else np.float64)


def search_trees(tree: Tree, askers: Tree, found: Found) -> None:
    """Fill (askers, k) `found` with neighbours in `tree`, for a caller that has both trees already. On the CPU."""

    def search(part: range) -> None:
        checkpoint()
        best = Found(*(_aligned_rows(each.shape[1], each.dtype) for each in found))
        cpu.compiled(_search)(part.start, part.stop, tree, askers, askers is tree, best, found)

    cpu.each(search, cpu.split(askers.size, 1024, per_thread=max(8, askers.size >> 17)))


def _aligned_rows(count: int, dtype: np.dtype) -> np.ndarray:
    """(count, LANES) on whole cache lines, which the pool gives only to larger arrays."""
    return pool.empty((max(count, 512), cpu.LANES), dtype)[:count]


@formula
def squared_distance_to_box(tree: Tree, node: int, askers: Tree, first: int) -> Pack:
    zero = cast(0, tree.boxes.dtype)
    total = spread(zero)
    for axis in range(len(tree.coordinates)):
        own = askers.coordinates[axis, span(first)]
        gap = own - minimum(maximum(own, tree.boxes[node, LOW, axis]), tree.boxes[node, HIGH, axis])
        total += gap * gap
    return total


@formula
def squared_distance_to_point(tree: Tree, slot: int, askers: Tree, first: int) -> Pack:
    total = spread(cast(0, tree.boxes.dtype))
    for axis in range(len(tree.coordinates)):
        gap = askers.coordinates[axis, span(first)] - tree.coordinates[axis, np.uint64(slot)]
        total += gap * gap
    return total


@formula
def insert(best: Found, name: int, distance: Pack) -> None:
    """Put a point into each lane's sorted list. Those behind it move back by one, and the last drops out."""
    here, named = best.distances[0, ALL], best.indices[0, ALL]
    behind = distance < here
    best.distances[0, ALL], best.indices[0, ALL] = minimum(distance, here), where(behind, name, named)
    for place in range(1, len(best.indices)):
        ahead, named_ahead, shifted = here, named, behind
        here, named = best.distances[place, ALL], best.indices[place, ALL]
        behind = distance < here
        best.distances[place, ALL] = maximum(ahead, minimum(distance, here))
        best.indices[place, ALL] = where(shifted, named_ahead, where(behind, name, named))


@on_gpu(insert)
def insert_from_behind(best: Found, name: int, distance: Pack) -> None:
    """With one list, the work can stop at the point's place."""
    place = np.uint32(len(best.indices) - 1)
    if distance < best.distances[place, ALL]:
        while place:
            ahead = np.uint32(place - 1)
            if not distance < best.distances[ahead, ALL]:
                break
            best.distances[place, ALL], best.indices[place, ALL] = best.distances[ahead, ALL], best.indices[ahead, ALL]
            place = ahead
        best.distances[place, ALL], best.indices[place, ALL] = distance, name


@formula
def visit_leaf(tree: Tree, leaf: int, askers: Tree, first: int, own_leaf: bool, best: Found) -> None:
    """Offer a leaf's points. Those that no lane wants are sifted out first, with no branch to mispredict."""
    distances, slots = scratch((LEAF, LANES), tree.boxes.dtype), scratch(LEAF, np.int32)
    farthest, count = best.distances[len(best.distances) - 1, ALL], 0
    for slot in range(leaf, leaf + LEAF):
        distance = squared_distance_to_point(tree, slot, askers, first)
        if own_leaf:  # a point comes before its duplicates
            distance = where(numbered(span(first)) == slot, cast(-1, tree.boxes.dtype), distance)
        distances[count, ALL], slots[count] = distance, slot
        count += any_lane(distance < farthest)
    for each in range(count):
        insert(best, tree.names[np.uint32(slots[each])], distances[each, ALL])


@formula
def next_leaf(
    tree: Tree, askers: Tree, home: int, first: int, farthest: Pack, waiting: np.ndarray, count: int
) -> tuple[int, int]:
    """The next leaf whose box is nearer to some lane than `farthest`, or 0, and how many nodes still wait."""
    leaf = 0
    while count and not leaf:
        count -= 1
        node = waiting[count]
        if any_lane(squared_distance_to_box(tree, node, askers, first) < farthest):
            if node >> tree.depth:
                leaf = node
            else:
                axis = tree.cut_axes[node]
                nearer = 2 * node + (askers.boxes[home, LOW, axis] >= tree.boxes[2 * node + 1, LOW, axis])
                waiting[count], waiting[count + 1] = nearer ^ 1, nearer
                count += 2
    return leaf, count


@formula
def search_leaf(tree: Tree, askers: Tree, home: int, first: int, same: bool, best: Found) -> None:
    """Nearer leaves first. Finding one is apart from visiting it, so that a GPU's threads all visit at once."""
    waiting = scratch(_DEEPEST, np.int32)
    waiting[0], count = ROOT, 1
    if same:  # begin at home, and work outwards through the siblings of its ancestors
        for level in range(tree.depth):
            waiting[level] = (home >> (tree.depth - 1 - level)) ^ 1
        waiting[tree.depth], count = home, tree.depth + 1
    while count:
        leaf, count = next_leaf(tree, askers, home, first, best.distances[len(best.distances) - 1, ALL], waiting, count)
        if leaf:
            visit_leaf(tree, first_slot(tree, tree.depth, leaf), askers, first, same and leaf == home, best)


@formula
def search_pack(tree: Tree, askers: Tree, first: int, same: bool, best: Found, found: Found) -> None:
    real, k = tree.boxes.dtype, len(best.indices)
    for place in range(k):
        best.distances[place, ALL] = spread(cast(np.inf, real))
    search_leaf(tree, askers, leaf_of(askers, first), first, same, best)
    for place in range(k):
        best.distances[place, ALL] = sqrt(maximum(best.distances[place, ALL], cast(0, real)))
    for lane in range(min(LANES, askers.size - first)):
        row = np.uint32(askers.names[first + lane])
        for place in range(k):
            found.indices[row, place] = best.indices[place, lane]
            found.distances[row, place] = best.distances[place, lane]


@formula
def search_in(room: Found, tree: Tree, askers: Tree, first: int, same: bool, found: Found) -> None:
    """A CPU thread uses its own room for each pack's lists in turn."""
    search_pack(tree, askers, first, same, room, found)


@on_gpu(search_in)
def search_in_column(room: Found, tree: Tree, askers: Tree, first: int, same: bool, found: Found) -> None:
    """A short list stays in the thread's own memory, where finding an element takes far fewer instructions."""
    indices, distances = scratch((_SHORT_LIST, LANES), np.int32), scratch((_SHORT_LIST, LANES), tree.boxes.dtype)
    k = len(room.indices)
    if k <= _SHORT_LIST:
        search_pack(tree, askers, first, same, Found(indices[:k], distances[:k]), found)
    else:
        search_pack(tree, askers, first, same, Found(room.indices[:, first:], room.distances[:, first:]), found)


@kernel
def _search(start: int, stop: int, tree: Tree, askers: Tree, same: bool, room: Found, found: Found) -> None:
    for first in range(start, stop, LANES):
        search_in(room, tree, askers, first, same, found)
