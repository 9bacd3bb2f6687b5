"""Exact farthest-point sampling. Each node of a k-d tree remembers its farthest point, so a pick visits few."""

from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import common_sizes, cpu, formula, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import cast, largest_lane, minimum, span, spread
from latticescope.neighbours.search import checked_points, precision_of
from latticescope.neighbours.tree import HIGH, LEAF, LOW, ROOT, Tree, build_tree, first_slot, leaf_of
from latticescope.operators import checkpoint, report
from latticescope.operators.arrays import read_only

Node: TypeAlias = Any  # unsigned, which spares each look-up its test for a negative index
_TAKEN = -1  # the gap of a picked point and of an empty slot: below that of any duplicate
_PICKS_BETWEEN_REPORTS = 1 << 16


class Gaps(NamedTuple):
    """Squared distances to the nearest point picked so far."""

    of_slots: np.ndarray  # (slots,)
    widest: np.ndarray  # (nodes,) the largest in each node
    holders: np.ndarray  # (nodes,) uint32: the slot that has it
    visited: np.ndarray  # (nodes,) uint32: room for the nodes that one pick changes


def farthest_points(points: ArrayLike, count: int, start: int = 0) -> np.ndarray:
    """(count,) distinct int32 indices: `start`, then each time the point farthest from all those before it.

    points: (n, d). float32 is measured in float32, and anything else in float64. The lowest index wins a tie.

    Each pick depends on the last, so the work is done on the CPU. The answer is on the device of `points`.

    >>> farthest_points([[0], [1], [2], [6], [10]], 4).tolist()
    [0, 4, 3, 2]
    """
    given = checked_points(points, "points", cpu)
    _require_whole(count, "count", 0, len(given))
    _require_whole(start, "start", 0, len(given) - 1)
    tree = build_tree(read_only(given, precision_of(given, "points")))
    gaps, picks = _first_gaps(tree), np.empty(int(count), np.int32)
    gaps.holders[ROOT] = np.argmax(tree.names == start)
    for first in range(0, len(picks), _PICKS_BETWEEN_REPORTS):
        report("Sampling farthest points", first / len(picks))
        stop = min(first + _PICKS_BETWEEN_REPORTS, len(picks))
        cpu.compiled(_pick)(first, stop, (given.shape[1],), tree, gaps, picks)
    return device_of(points).put(picks)


def covering_points(tree: Tree, radius: float) -> np.ndarray:
    """int32 indices of farthest points, taken a few at a time until every point has one within `radius`."""
    gaps, picks, count = _first_gaps(tree), np.empty(tree.size, np.int32), 0
    while gaps.widest[ROOT] > radius**2:
        checkpoint()
        first, count = count, min(count + 1 + count // 8, tree.size)
        cpu.compiled(_pick)(first, count, (len(tree.coordinates),), tree, gaps, picks)
    return picks[:count]


def _require_whole(value: int, name: str, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high} for these points, not {value!r}.")


def _first_gaps(tree: Tree) -> Gaps:
    of_slots = np.full(len(tree.names), np.inf, tree.boxes.dtype)
    of_slots[tree.size :] = _TAKEN
    widest = np.full(len(tree.boxes), np.inf, tree.boxes.dtype)
    widest[tree.boxes[:, LOW, 0] > tree.boxes[:, HIGH, 0]] = _TAKEN  # nodes with no leaf
    return Gaps(of_slots, widest, *np.zeros((2, len(widest)), np.uint32))


@formula
def can_narrow(axes: int, tree: Tree, gaps: Gaps, node: Node, picked: int) -> bool:
    """Whether the node's box is nearer to the picked point than its widest gap."""
    total = cast(0, tree.boxes.dtype)
    for axis in range(axes):
        own = tree.coordinates[axis, picked]
        gap = own - min(max(own, tree.boxes[node, LOW, axis]), tree.boxes[node, HIGH, axis])
        total += gap * gap
    return total < gaps.widest[node]


@formula
def narrow_leaf(axes: int, tree: Tree, gaps: Gaps, node: Node, picked: int) -> None:
    first, total = np.uint64(first_slot(tree, tree.depth, int(node))), spread(cast(0, tree.boxes.dtype))
    for axis in range(axes):
        gap = tree.coordinates[axis, span(first)] - tree.coordinates[axis, picked]
        total += gap * gap
    narrowed = minimum(total, gaps.of_slots[span(first)])
    widest = largest_lane(narrowed)
    gaps.of_slots[span(first)], gaps.widest[node] = narrowed, widest
    lowest = np.uint64(1 << 63)
    for slot in range(first, first + np.uint64(LEAF)):
        ticket = np.uint64(tree.names[slot]) << np.uint64(32) | slot  # ordered by name, and carrying the slot
        lowest = min(lowest, ticket | np.uint64(gaps.of_slots[slot] != widest) << np.uint64(63))
    gaps.holders[node] = np.uint32(lowest)


@formula
def take_wider_child(tree: Tree, gaps: Gaps, node: Node) -> None:
    left, right = np.uint32(2 * node), np.uint32(2 * node + 1)
    child = np.uint32(left + (gaps.widest[right] > gaps.widest[left]))
    if gaps.widest[right] == gaps.widest[left] and tree.names[gaps.holders[right]] < tree.names[gaps.holders[left]]:
        child = right
    gaps.widest[node], gaps.holders[node] = gaps.widest[child], gaps.holders[child]


@formula
def narrow_branch(axes: int, tree: Tree, gaps: Gaps, top: Node, picked: int) -> None:
    """Go down to every leaf that the pick can change, and then bring the nodes above them up to date."""
    gaps.visited[0], count, done = top, 1, 0
    while done < count:
        node = gaps.visited[done]
        done += 1
        if node >> tree.depth:
            narrow_leaf(axes, tree, gaps, node, picked)
        else:
            for side in range(2):
                gaps.visited[count] = child = np.uint32(2 * node + side)
                count += can_narrow(axes, tree, gaps, child, picked)
    for place in range(count - 1, -1, -1):
        if not gaps.visited[place] >> tree.depth:
            take_wider_child(tree, gaps, gaps.visited[place])


@kernel
@common_sizes((3,))
def _pick(start: int, stop: Node, sizes: tuple[int], tree: Tree, gaps: Gaps, picks: np.ndarray) -> None:
    (axes,) = sizes
    for pick in range(start, stop):
        picked = gaps.holders[ROOT]
        picks[pick], gaps.of_slots[picked] = tree.names[picked], _TAKEN
        node = np.uint32(leaf_of(tree, int(picked)))
        narrow_leaf(axes, tree, gaps, node, picked)
        while node != ROOT:
            sibling, node = np.uint32(node ^ 1), np.uint32(node >> 1)
            if can_narrow(axes, tree, gaps, sibling, picked):
                narrow_branch(axes, tree, gaps, sibling, picked)
            take_wider_child(tree, gaps, node)
