"""Which method will be fastest: count its work, and price each kind of work.

The counts come from the points alone and the prices are fixed, so the choice is the same on every run and computer.
`recipes/methods.py prices` measures the prices.
"""

import math
from functools import cached_property
from heapq import heapify, heappop, heappush
from operator import mul

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.crowding import Crowding
from latticescope.gauss.expansions import Expansion, FastGauss, ImprovedFastGauss
from latticescope.gauss.grid import Grid
from latticescope.gauss.kdtree import GaussianTree
from latticescope.gauss.method import USUAL_EFFORT, Method
from latticescope.gauss.pairs import Pairs
from latticescope.gauss.permutohedral import Permutohedral
from latticescope.gauss.points import Points
from latticescope.neighbours.tree import LEAF

METHODS: dict[str, type[Method]] = {
    each.name: each for each in (Pairs, FastGauss, Grid, ImprovedFastGauss, GaussianTree, Permutohedral)
}

# Nanoseconds for each of the counts that `Survey.work` gives.
PRICES = {
    "exact": (1e5, 1e4, 3, 0.5, 1, 20, 2, 1, 0),
    "fgt": (3e5, 10, 5, 100, 0.1, 0.1, 0.3, 1, 0),
    "grid": (5e4, 1e4, 1, 0.5, 1, 1, 0.5, 1),
    "ifgt": (5e5, 10, 5, 100, 0.1, 0.1, 0.3, 1, 1),
    "kdtree": (2e5, 5, 3, 1, 100, 2, 0.1, 0.1),
    "lattice": (1e5, 1e4, 3, 0.2, 1, 0.5, 10, 5, 1, 1),
}

UNSEEN, SAMPLED, TRIED = range(3)  # how closely the points have been looked at. Each look can only raise a cost
_CACHED_BYTES = 16 << 20
_PACKS_FOR_EACH_TRIED = 24
_MOST_TRIED = 16


class Survey:
    """Some points and a number of channels, as each method's counts of work."""

    def __init__(self, points: Points, channels: int) -> None:
        self.points, self.channels = points, channels
        self._groups = channels // cpu.CHANNEL_LANES + 1
        self._levels = math.log2(max(points.count / LEAF, 1))

    @cached_property
    def crowding(self) -> Crowding:
        return Crowding.of(self.points)

    def seconds(self, method: Method, look: int = TRIED) -> float:
        return 1e-9 * sum(map(mul, PRICES[method.name], self.work(method, look)))

    def work(self, method: Method, look: int = TRIED) -> tuple[float, ...]:
        match method:
            case Pairs():
                return self._of_pairs(method, look)
            case Grid():
                return self._of_grid(method)
            case Expansion():
                return self._of_expansion(method, look)
            case GaussianTree():
                return self._of_tree(method, look)
        return self._of_lattice(look)

    def _cells(self, look: int, radius: float, reach: float | None = None) -> float:
        return 1 if look == UNSEEN else self.crowding.cells(radius, reach)

    def _of_pairs(self, method: Pairs, look: int) -> tuple[float, ...]:
        n, d, levels = self.points.count, self.points.dimensions, self._levels
        packs = -(-n // LEAF)
        if (tried := min(packs // _PACKS_FOR_EACH_TRIED, _MOST_TRIED)) == 0:
            leaves = float(packs)
        elif look == TRIED:
            on_cpu = self.points.device is cpu
            leaves = method.trial(np.empty((n, 0), np.float32), tried).leaves if on_cpu else packs
        else:
            leaves = 1 if look == UNSEEN else float(self.crowding.within(4).mean()) / LEAF
        visits, c = packs * leaves, self.channels
        return (
            1,
            levels,
            n * levels,
            n * levels * d,
            n * c,
            visits,
            visits * d,
            visits * c,
            min(visits, 1000) * (d + 10),
        )

    def _of_grid(self, method: Grid) -> tuple[float, ...]:
        n, d = self.points.count, self.points.dimensions
        corners, size = n * 2.0**d * self._groups, float(method.node_count) * self._groups
        uncached = max(size - _CACHED_BYTES / 64, 0)
        return (
            1,
            d,
            n * (d + self.channels),
            corners,
            min(corners, 65536),
            size,
            size * d * method.taps / 5,
            uncached * d,
        )

    def _of_expansion(self, method: Expansion, look: int) -> tuple[float, ...]:
        n, d = self.points.count, self.points.dimensions
        radius = method.setting.size * (_ball_like_a_cube(d) if method.is_hermite else 0.7)
        cells, near = self._cells(look, radius), self._cells(look, radius, 5)
        series = float(method.term_count) * self._groups
        moments, tree = (n + 8 * cells) * series, n * self._levels * (d + 4) * (not method.is_hermite)
        return (
            1,
            n * d,
            n * self.channels,
            cells * (d + 8),
            moments / 16,
            n * near * series / 16,
            n * near * d / 16,
            n,
            tree,
        )

    def _of_tree(self, method: GaussianTree, look: int) -> tuple[float, ...]:
        n, d, c = self.points.count, self.points.dimensions, self.channels
        radius = method.setting.side * _ball_like_a_cube(d) * 0.6
        leaves, near = self._cells(look, radius), self._cells(look, radius, 4)
        reached = n * (math.log2(leaves) + 1 / (1 / near + 1 / method.setting.samples[1]))
        return 1, n * d, n * c, n * (d + 4) * math.log2(leaves), leaves, reached, reached * d, reached * c

    def _of_lattice(self, look: int) -> tuple[float, ...]:
        n, axes = self.points.count, self.points.dimensions + 1
        touches = n * axes
        vertices = axes * self._cells(look, 0.75 + 0.11 * axes)
        are_keys_hashed = sum(math.log2(extent + 3 * axes**0.5 + 6) for extent in self.points.extent.tolist()) > 63
        links, uncached = vertices * axes, max(vertices - _CACHED_BYTES / 128, 0)
        confirmed, carried = touches * axes * are_keys_hashed, touches * self._groups
        return (
            1,
            axes,
            touches,
            touches * axes,
            carried,
            confirmed,
            vertices,
            links,
            links * self._groups,
            uncached * axes,
        )


def _ball_like_a_cube(dimensions: int) -> float:
    """The radius of a ball with the volume of the unit cube."""
    return math.gamma(dimensions / 2 + 1) ** (1 / dimensions) / math.sqrt(math.pi)


def cheapest(points: Points, channels: int, effort: int = USUAL_EFFORT) -> Method:
    """It looks closer only at whichever method seems cheapest so far, so a clear case costs almost nothing."""
    survey = Survey(points, channels)
    kinds = [kind for kind in METHODS.values() if points.device is cpu or kind.runs_on_gpu]
    # More than the usual effort asks for an accuracy that the lattice cannot be raised to.
    methods = [kind(points, effort) for kind in kinds if kind is not Permutohedral or effort <= USUAL_EFFORT]
    waiting = [(1e-9 * PRICES[each.name][0], each.name, UNSEEN - 1, each) for each in methods]
    heapify(waiting)
    while True:
        _, name, look, method = heappop(waiting)
        if look == (TRIED if name == "exact" else UNSEEN if name == "grid" else SAMPLED):
            return method
        heappush(waiting, (survey.seconds(method, look + 1), name, look + 1, method))
