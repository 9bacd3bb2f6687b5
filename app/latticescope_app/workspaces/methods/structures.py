"""What each method has built on 2-D points, as shapes. They are read from the method itself, and are in σ."""

from dataclasses import dataclass, field

import numpy as np

from latticescope import locate
from latticescope.gauss.expansions import Expansion, FastGauss
from latticescope.gauss.grid import Grid
from latticescope.gauss.kdtree import GaussianTree
from latticescope.gauss.kernels.sampling import AXIS, CHILD, FIRST, LEAF, STOP
from latticescope.gauss.method import Method
from latticescope.gauss.pairs import Pairs
from latticescope.gauss.permutohedral import Permutohedral
from latticescope.lattice.basis import lower
from latticescope.neighbours import tree as balanced

_TURN = np.linspace(0, 2 * np.pi, 28, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_LEAST_RADIUS = 0.12


@dataclass(frozen=True, eq=False)
class Structure:
    summary: str
    cells: np.ndarray  # (m, corners, 2) those that hold a point
    homes: np.ndarray  # (n,) each point's cell
    nodes: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # where values are kept
    lines: np.ndarray = field(default_factory=lambda: np.empty((0, 2, 2)))  # of cells that are kept though empty


def structure_of(method: Method, size: np.ndarray) -> Structure:
    """`size` is that of the picture, where unbounded cells end."""
    match method:
        case Pairs():
            return _of_pairs(method)
        case Grid():
            return _of_grid(method)
        case Expansion():
            return _of_expansion(method)
        case GaussianTree():
            return _of_tree(method, size)
    assert isinstance(method, Permutohedral)
    simplices, homes = np.unique(locate(method.points.given).vertices, axis=0, return_inverse=True)
    vertices = method.lattice.vertices
    return Structure(f"{len(vertices):,} vertices", lower(simplices), homes.ravel(), lower(vertices))


def _boxes(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return low[:, None] + (high - low)[:, None] * _SQUARE


def _of_pairs(method: Pairs) -> Structure:
    tree, count = method.points.tree, method.points.count
    homes = np.empty(count, int)
    homes[tree.names[:count]] = np.arange(count) // balanced.LEAF
    bounds = tree.boxes[1 << tree.depth :]
    bounds = bounds[bounds[:, balanced.LOW, 0] <= bounds[:, balanced.HIGH, 0]]
    share = method.trial(np.empty((count, 0), np.float32), len(bounds)).leaves / len(bounds)
    return Structure(f"{share:.0%} of all pairs", _boxes(bounds[:, balanced.LOW], bounds[:, balanced.HIGH]), homes)


def _of_grid(method: Grid) -> Structure:
    low, pitch = method.points.box.low, 1 / method.scale
    occupied, homes = np.unique((method.points.given - low) // pitch, axis=0, return_inverse=True)
    across, up = (start + np.arange(length) * pitch for start, length in zip(low, method.shape, strict=True))
    lines = [[(x, up[0]), (x, up[-1])] for x in across] + [[(across[0], y), (across[-1], y)] for y in up]
    cells = _boxes(low + occupied * pitch, low + (occupied + 1) * pitch)
    return Structure(f"{method.node_count:,} nodes, {method.taps} taps", cells, homes.ravel(), lines=np.array(lines))


def _of_expansion(method: Expansion) -> Structure:
    tree, homes, points, size = method.cells.window.tree, method.labels, method.points, method.setting.size
    centres = np.empty((tree.size, 2))
    centres[tree.names[: tree.size]] = tree.coordinates[:, : tree.size].T
    if isinstance(method, FastGauss):
        corners = points.box.low + (centres - points.box.low).clip(0) // size * size
        cells, kind = _boxes(corners, corners + size), "boxes"
    else:
        radii = np.full(tree.size, _LEAST_RADIUS)
        np.maximum.at(radii, homes, np.linalg.norm(points.given - centres[homes], axis=1))
        cells, kind = centres[:, None] + radii[:, None, None] * _CIRCLE, "clusters"
    return Structure(f"{tree.size:,} {kind} × {method.term_count} terms", cells, homes, centres)


def _of_tree(method: GaussianTree, size: np.ndarray) -> Structure:
    nodes, centres, _ = method.grown
    bounds, homes = np.empty((len(centres), 2, 2)), np.empty(method.points.count, int)
    waiting = [(0, np.array([np.zeros(2), size]))]
    while waiting:
        node, box = waiting.pop()
        links = nodes.links[node]
        if links[CHILD]:
            below, above = box.copy(), box.copy()
            below[1, links[AXIS]] = above[0, links[AXIS]] = nodes.cuts[node]
            waiting += [(links[CHILD], below), (links[CHILD] + 1, above)]
        else:
            bounds[links[LEAF]], homes[nodes.order[links[FIRST] : links[STOP]]] = box, links[LEAF]
    summary = f"{len(centres):,} leaves, {method.setting.samples[1]} samples"
    return Structure(summary, _boxes(bounds[:, 0], bounds[:, 1]), homes, centres)
