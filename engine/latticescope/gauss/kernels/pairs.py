"""The sum itself, pair by pair: a pack of outputs against a leaf of inputs at a time."""

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import ALL, LANES, Pack, cast, multiply_add, scratch, span, spread
from latticescope.gauss.kernels.window import DEEPEST, NO_LEAF, Window, gaussian, next_leaf
from latticescope.neighbours.tree import LEAF, ROOT, Tree

_ZERO = np.float32(0)


@formula
def weigh_leaf(tree: Tree, leaf: int, first: int, weights: np.ndarray) -> Pack:
    """Fills `weights`, (LEAF, LANES), and returns their sum."""
    for source in range(LEAF):
        weights[source, ALL] = spread(_ZERO)
    for axis in range(len(tree.coordinates)):
        own = tree.coordinates[axis, span(first)]
        for source in range(LEAF):
            gap = cast(own - tree.coordinates[axis, np.uint64(leaf + source)], np.float32)
            weights[source, ALL] = multiply_add(gap, gap, weights[source, ALL])
    mass = spread(_ZERO)
    for source in range(LEAF):
        weights[source, ALL] = gaussian(weights[source, ALL])
        mass += weights[source, ALL]
    return mass


@kernel
def sum_pairs(start: int, stop: int, window: Window, values: np.ndarray, sums: np.ndarray) -> int:
    """Adds to `sums`, which has a row for each of `values` and one for the mass. Returns how many leaves it took."""
    waiting, weights, taken = scratch(DEEPEST, np.int32), scratch((LEAF, LANES), np.float32), 0
    for first in range(start, stop, LANES):
        waiting[0], mass = ROOT, spread(_ZERO)
        leaf, count = next_leaf(window, window.tree, first, mass, waiting, 1)
        while leaf != NO_LEAF:
            mass += weigh_leaf(window.tree, leaf, first, weights)
            for channel in range(len(values)):
                total = spread(_ZERO)
                for source in range(LEAF):
                    total = multiply_add(weights[source, ALL], values[channel, np.uint64(leaf + source)], total)
                sums[channel, span(first)] += total
            leaf, count = next_leaf(window, window.tree, first, mass, waiting, count)
            taken += 1
        sums[len(values), span(first)] = mass
    return taken
