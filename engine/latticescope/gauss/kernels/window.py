"""A pack's window: the leaves of a k-d tree that could matter to one of its points."""

from typing import Any, NamedTuple

import numpy as np

from latticescope.backend import formula
from latticescope.backend.lanes import Pack, any_lane, cast, exp, maximum, where
from latticescope.neighbours.search import squared_distance_to_box
from latticescope.neighbours.tree import LOW, Tree, first_slot

DEEPEST = 64
NO_LEAF = -1
_ZERO, _ONE, _MINUS_HALF = np.float32(0), np.float32(1), np.float32(-0.5)
_NEGLIGIBLE = np.float32(120)  # a squared distance, whose weight is 10⁻²⁶


class Window(NamedTuple):
    tree: Tree
    populations: np.ndarray  # (nodes,) float32: about how many points each node stands for
    tolerance: np.float32  # the share of a point's mass under which a node is left out


@formula
def gaussian(squared: Pack) -> Pack:
    """exp(−r²/2) in float32, and 0 for the NaN that fills a tree's last leaf."""
    single = cast(squared, np.float32)
    return where(single < _NEGLIGIBLE, exp(single * _MINUS_HALF), _ZERO)


@formula
def matters(window: Window, most: Pack, mass: Pack) -> bool:
    """Beside the `mass` found so far. A point's own weight, 1, is sure to come."""
    return any_lane(most > maximum(mass, _ONE) * window.tolerance)


@formula
def next_leaf(window: Window, askers: Any, first: int, mass: Pack, waiting: np.ndarray, count: int) -> tuple[int, int]:
    """The first slot of the next leaf, and how many nodes still wait. Nearer nodes go first, to raise the mass."""
    tree = window.tree
    while count:
        count -= 1
        node = waiting[count]
        most = gaussian(squared_distance_to_box(tree, node, askers, first)) * window.populations[node]
        if not matters(window, most, mass):
            continue
        if node >> tree.depth:
            return first_slot(tree, tree.depth, node), count
        axis = tree.cut_axes[node]
        nearer = 2 * node + (askers.coordinates[axis, first] >= tree.boxes[2 * node + 1, LOW, axis])
        waiting[count], waiting[count + 1] = nearer ^ 1, nearer
        count += 2
    return NO_LEAF, 0
