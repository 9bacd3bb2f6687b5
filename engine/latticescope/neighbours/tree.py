"""A balanced k-d tree with no pointers, with `LEAF` points in a leaf.

The root is node 1, and the children of node i are 2i and 2i+1. The nodes of a level share the leaves evenly,
in order, so those of the last level hold one leaf or none. The last leaf is filled up with NaN, which fails
every comparison, and so is never inside a box, on the low side of a cut, or anyone's neighbour.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, formula, kernel, pool
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import (
    LANES,
    cast,
    lane_sum,
    largest_lane,
    maximum,
    minimum,
    smallest_lane,
    span,
    spread,
    where,
)
from latticescope.operators import checkpoint

ROOT = 1
LEAF = cpu.LANES  # points in a leaf: one pack on the CPU, and as many threads on a GPU
LOW, HIGH = 0, 1
_POINTS_WORTH_A_THREAD = 8192


class Tree(NamedTuple):
    coordinates: np.ndarray  # (d, slots), leaf after leaf
    names: np.ndarray  # (slots,) int32: the row that each slot came from
    boxes: np.ndarray  # (nodes, 2, d): the LOW and HIGH bounds of each node's points
    cut_axes: np.ndarray  # (nodes,) int32
    size: int  # slots that hold a point
    depth: int  # the last level; the root's is 0


def empty_tree(points: np.ndarray) -> Tree:
    device, (count, dimensions) = device_of(points), points.shape
    leaves = -(-count // LEAF)
    slots, depth = leaves * LEAF, (leaves - 1).bit_length()
    return Tree(
        device.empty((dimensions, slots), points.dtype),
        device.empty((slots,), np.int32),
        device.empty((2 << depth, 2, dimensions), points.dtype),
        device.empty((2 << depth,), np.int32),
        count,
        depth,
    )


def build_tree(points: np.ndarray) -> Tree:
    """The tree of read-only (n, d) `points`, in their precision, by median cuts on the CPU."""
    tree = empty_tree(points)
    spare = empty_tree(points)._replace(boxes=tree.boxes, cut_axes=tree.cut_axes)
    slots, depth = len(tree.names), tree.depth
    cpu.launch(_fill_slots, slots, points, tree, grain=1 << 15)
    places = pool.empty((slots,), np.uint32)
    for level in range(depth + 1):
        checkpoint()
        _cut_level(level, tree, places, spare)
        if level < depth:
            tree, spare = spare, tree
    return tree


def _cut_level(level: int, tree: Tree, places: np.ndarray, out: Tree) -> None:
    nodes = 1 << level
    parts = max(1, min(nodes, cpu.THREADS, tree.size // _POINTS_WORTH_A_THREAD))
    cut = partial(cpu.compiled(_cut_nodes), level=level, tree=tree, places=places, out=out)
    cpu.each(lambda ends: cut(*ends), list(pairwise(nodes + nodes * part // parts for part in range(parts + 1))))


@kernel
def _fill_slots(start: int, stop: int, points: np.ndarray, tree: Tree) -> None:
    for axis in range(points.shape[1]):
        for slot in range(np.uint32(start), np.uint32(stop)):
            tree.coordinates[axis, slot] = points[slot, axis] if slot < tree.size else np.nan
    for slot in range(np.uint32(start), np.uint32(stop)):
        tree.names[slot] = slot


@formula
def first_slot(tree: Tree, level: int, node: int) -> int:
    """Where a node's points begin. They end where those of `node + 1` begin."""
    return ((node - (1 << level)) * (len(tree.names) // LEAF) >> level) * LEAF


@formula
def leaf_of(tree: Tree, slot: int) -> int:
    """The node of the last level that holds a slot."""
    return (1 << tree.depth) + (((slot // LEAF + 1) << tree.depth) - 1) // (len(tree.names) // LEAF)


@formula
def fit_box(tree: Tree, node: int, first: int, stop: int) -> int:
    """Record the bounds of a node's points. Returns the axis along which they are widest."""
    real = tree.boxes.dtype
    widest, greatest_width = 0, cast(0, real)
    for axis in range(len(tree.coordinates)):
        low, high = spread(cast(np.inf, real)), spread(cast(-np.inf, real))
        for slot in range(first, stop, LANES):
            values = tree.coordinates[axis, span(slot)]
            low, high = minimum(values, low), maximum(values, high)
        lowest, highest = smallest_lane(low), largest_lane(high)
        tree.boxes[node, LOW, axis], tree.boxes[node, HIGH, axis] = lowest, highest
        if highest - lowest > greatest_width:
            widest, greatest_width = axis, highest - lowest
    return widest


@formula
def count_up_to(values: np.ndarray, pivot: float) -> tuple[int, float, float]:
    """How many values are at most `pivot`, the largest of those, and the smallest of the others."""
    count = spread(np.int32(0))
    below, above = spread(cast(-np.inf, values.dtype)), spread(cast(np.inf, values.dtype))
    for slot in range(0, len(values), LANES):
        value = values[span(slot)]
        count = where(value <= pivot, count + np.int32(1), count)
        below = where(value <= pivot, maximum(value, below), below)
        above = where(value > pivot, minimum(value, above), above)
    return lane_sum(count), largest_lane(below), smallest_lane(above)


@formula
def find_cut(values: np.ndarray, wanted: int, low: float, high: float) -> tuple[float, int]:
    """A cut such that the values under it, and this many of those equal to it, are the `wanted` smallest.

    Counting a pack costs less than moving one point, so the search only counts, and the points move once.
    """
    under_low, up_to_high, interpolate = 0, len(values), True
    while low < high:
        # Halving every other time bounds the work on uneven values.
        share = (wanted - under_low) / (up_to_high - under_low) if interpolate else 0.5
        pivot = cast(low + (high - low) * share, values.dtype)
        count, below, above = count_up_to(values, pivot if pivot < high else low)
        if count == wanted:
            return above, 0
        if count < wanted:
            low, under_low = above, count
        else:
            high, up_to_high = below, count
        interpolate = not interpolate
    return low, wanted - under_low


@formula
def assign_places(values: np.ndarray, cut: float, ties: int, wanted: int, places: np.ndarray) -> None:
    """Where each value goes, keeping the order on both sides of the cut. There is no branch to mispredict."""
    left, right = 0, wanted
    for slot in range(len(values)):
        tied = (values[slot] == cut) & (ties > 0)
        goes_left = (values[slot] < cut) | tied
        places[slot] = right + (left - right) * goes_left
        left, right, ties = left + goes_left, right + 1 - goes_left, ties - tied


@formula
def scatter(values: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    for slot in range(len(values)):
        out[places[slot]] = values[slot]


@kernel
def _cut_nodes(start: int, stop: int, level: int, tree: Tree, places: np.ndarray, out: Tree) -> None:
    """Bound each node and, above the last level, share its points between its children in `out`."""
    for node in range(start, stop):
        first, last = first_slot(tree, level, node), first_slot(tree, level, node + 1)
        axis = tree.cut_axes[node] = fit_box(tree, node, first, last)
        if level == tree.depth:
            continue
        values, own = tree.coordinates[axis][first:last], places[first:last]
        wanted = first_slot(tree, level + 1, 2 * node + 1) - first
        low, high = tree.boxes[node, LOW, axis], tree.boxes[node, HIGH, axis]
        cut, ties = find_cut(values, wanted, low, high if wanted else low)
        assign_places(values, cut, ties, wanted, own)
        scatter(tree.names[first:last], own, out.names[first:last])
        for each in range(len(tree.coordinates)):
            scatter(tree.coordinates[each][first:last], own, out.coordinates[each][first:last])
