"""The tree of `tree.py`, built the way that suits a GPU: one sort along a Morton curve, and then boxes upward.

Its boxes overlap more than those of median cuts. The search visits a few more of them, and is as exact.
"""

import numpy as np

from latticescope.backend import kernel
from latticescope.backend.devices import device_of, to_host
from latticescope.backend.lanes import cast
from latticescope.neighbours.tree import HIGH, LOW, Tree, empty_tree, first_slot, fit_box

_CODE_BITS = 63
_MOST_BITS = 21  # along one axis; float32 resolves no more
_SAMPLES = 1024


def build_curve_tree(points: np.ndarray) -> Tree:
    device, count, axes = device_of(points), len(points), min(points.shape[1], _CODE_BITS)
    bits = min(_CODE_BITS // axes, _MOST_BITS)
    # Bounds from a sample, so that a stray point does not squeeze the rest into one cell.
    low, high = np.quantile(to_host(points[:: max(count // _SAMPLES, 1), :axes]), [0.002, 0.998], axis=0)
    cells_per_unit = points.dtype.type(min(2**bits / (float((high - low).max()) or 1), 1e30))
    codes = device.empty((count,), np.int64)
    device.launch(_morton_codes, count, points, device.put(low.astype(points.dtype)), cells_per_unit, bits, codes)
    tree = empty_tree(points)
    device.launch(_fill_in_order, len(tree.names), points, device.xp.argsort(codes), tree)
    device.launch(_bound_leaves, 1 << tree.depth, tree)
    for level in reversed(range(tree.depth)):
        device.launch(_bound_parents, 1 << level, level, tree)
    return tree


@kernel
def _morton_codes(
    start: int, stop: int, points: np.ndarray, low: np.ndarray, cells_per_unit: float, bits: int, codes: np.ndarray
) -> None:
    zero, last = cast(0, points.dtype), cast((1 << bits) - 1, points.dtype)
    for point in range(start, stop):
        code = 0
        for axis in range(len(low)):
            cell = int(min(max((points[point, axis] - low[axis]) * cells_per_unit, zero), last))
            for bit in range(bits):
                code |= ((cell >> bit) & 1) << (bit * len(low) + axis)
        codes[point] = code


@kernel
def _fill_in_order(start: int, stop: int, points: np.ndarray, order: np.ndarray, tree: Tree) -> None:
    for slot in range(start, stop):
        tree.names[slot] = order[slot] if slot < tree.size else slot
        for axis in range(points.shape[1]):
            tree.coordinates[axis, slot] = points[order[slot], axis] if slot < tree.size else cast(np.nan, points.dtype)


@kernel
def _bound_leaves(start: int, stop: int, tree: Tree) -> None:
    for node in range(start + (1 << tree.depth), stop + (1 << tree.depth)):
        fit_box(tree, node, first_slot(tree, tree.depth, node), first_slot(tree, tree.depth, node + 1))


@kernel
def _bound_parents(start: int, stop: int, level: int, tree: Tree) -> None:
    """The axis along which the second child begins furthest beyond the first stands in for that of a cut."""
    boxes = tree.boxes
    for node in range(start + (1 << level), stop + (1 << level)):
        first, second, cut_axis = 2 * node, 2 * node + 1, 0
        for axis in range(boxes.shape[2]):
            boxes[node, LOW, axis] = min(boxes[first, LOW, axis], boxes[second, LOW, axis])
            boxes[node, HIGH, axis] = max(boxes[first, HIGH, axis], boxes[second, HIGH, axis])
            lead = boxes[second, LOW, axis] - boxes[first, LOW, axis]
            if lead > boxes[second, LOW, cut_axis] - boxes[first, LOW, cut_axis]:
                cut_axis = axis
        tree.cut_axes[node] = cut_axis
