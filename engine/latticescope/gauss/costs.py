"""Which method will be fastest: count its work, and price each kind of work. And whether it will be right.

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
    "exact": (0, 2.74e04, 3.15, 0.835, 3.43, 45.3, 2.04, 1.24, 2.68),
    "fgt": (2.14e05, 0, 2.79, 50.6, 10.8, 0, 12.7, 17.4, 0),
    "grid": (7.73e04, 4.05e03, 0.716, 0.634, 1.61, 5.1, 0.91, 1.23, 0.062),
    "ifgt": (3.06e05, 28.1, 3.08, 73.1, 10.2, 0.237, 2.76, 67, 0),
    "kdtree": (5.02e05, 48.8, 8.44, 0, 1.18e03, 1.2, 3.13, 0.0108, 0),
    "lattice": (1.49e05, 2.34e03, 1.99, 0, 1.08, 1.89, 0.385, 0, 16.6, 2.58, 0.994, 2.08),
}

# How closely the points have been looked at. The first two give the least that a method could cost. The others are
# for the exact sum alone: a guess at the leaves of its tree that it will take, and a trial.
UNSEEN, SAMPLED, GUESSED, TRIED = range(4)
_CACHED_BYTES = 16 << 20
_NEAR_NODES = 1 << 15  # of a grid or a lattice that stay in a core's own cache
_TRIAL_SHARE = 0.2  # of the next best method's time, that may go on a tree that is then not used
_PACKS_FOR_EACH_TRIED = 24
_MOST_TRIED = 16
_MOST_SQUARED_ERROR = 10**-3.2  # 30 dB, and 2 more for the doubt in its estimate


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
                return self._of_grid(method, look)
            case Expansion():
                return self._of_expansion(method, look)
            case GaussianTree():
                return self._of_tree(method, look)
        return self._of_lattice(look)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the lattice would leave random values from 0 to 1 under 30 dB from the sum.

        Its blur cannot cross absent vertices. So a point comes out wrong if few others share its vertices, and yet
        others are near enough to count in its sum. The constants were fitted to measured errors. The KD-tree errs on
        the same points, where its samples are spread over too many leaves.
        """
        d = self.points.dimensions

        def errors_if_others_count(crowding: Crowding) -> np.ndarray:
            return 0.005 * d**1.07 / (1 + crowding.mates(1.6 * d**-0.165, 2.15)) ** 2

        if errors_if_others_count(self.crowding).mean() < _MOST_SQUARED_ERROR / 2:
            return False
        whole = Crowding.of(self.points, is_whole=True)
        mass = whole.mates(2.2, 2)
        return bool((errors_if_others_count(whole) * (mass / (5 + mass)) ** 2).mean() > _MOST_SQUARED_ERROR)

    def _cells(self, look: int, length: float, power: float, reach: float | None = None) -> float:
        """Each method's `length` and `power` were fitted to its true counts of cells."""
        return 1 if look == UNSEEN else self.crowding.cells(length, power, reach)

    def _of_pairs(self, method: Pairs, look: int) -> tuple[float, ...]:
        n, d, levels = self.points.count, self.points.dimensions, self._levels
        packs = -(-n // LEAF)
        if packs < _PACKS_FOR_EACH_TRIED:
            leaves = float(packs)
        elif look == TRIED:
            leaves = method.trial(np.empty((n, 0), np.float32), min(packs // _PACKS_FOR_EACH_TRIED, _MOST_TRIED)).leaves
        elif look != UNSEEN:
            least = 1.5 * float(self.crowding.within(4).mean()) / LEAF
            leaves = min(max(least, self._leaves_if_even() if look == GUESSED else 1), packs)
        else:
            leaves = 1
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

    def _leaves_if_even(self) -> float:
        """Those near a leaf, if the points filled a box evenly and each cut halved its longest side."""
        extents = sorted((3.5 * self.crowding.deviations).tolist())
        for axis, extent in enumerate(extents):
            rest = extents[axis:]
            side = 2 ** ((sum(math.log2(each + 1e-9) for each in rest) - self._levels) / len(rest))
            if extent > side:
                return math.prod(min(each / side, 1.4 + 6 / side) for each in rest)
        return 1

    def _of_grid(self, method: Grid, look: int) -> tuple[float, ...]:
        n, d = self.points.count, self.points.dimensions
        corners, size = n * 2.0**d * self._groups, float(method.node_count) * self._groups
        uncached = max(size - _CACHED_BYTES / 64, 0)
        misses = corners * self.crowding.disorder * min(size / _NEAR_NODES, 8) if look and size > _NEAR_NODES / 2 else 0
        blurs = size * d * method.taps / 5
        return 1, d, n * (d + self.channels), corners, min(corners, 65536), size, blurs, uncached, misses

    def _of_expansion(self, method: Expansion, look: int) -> tuple[float, ...]:
        n, d = self.points.count, self.points.dimensions
        length, power = (0.44 * d**-0.13, 1.3) if method.is_hermite else (0.7, 3.0)
        cells, near = (self._cells(look, length * method.setting.size, power, reach) for reach in (None, 4))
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
        length = method.setting.side * 0.43 * d**0.14
        leaves, near, far = (self._cells(look, length, 2.7, reach) for reach in (None, 4, 8))
        samples, depth = method.setting.samples[1], math.log2(leaves)
        # A pack visits every leaf that one of its points does. In many dimensions those are far apart.
        few, many = n / (1 / near + 1 / samples), n / (1 / far + 1 / (8 * samples))
        most = n / (1 / leaves + 1 / (8 * samples))
        return 1, n * d, n * c, n * (d + 4) * depth, leaves, few, many, many * c, most * d * d

    def _of_lattice(self, look: int) -> tuple[float, ...]:
        n, axes = self.points.count, self.points.dimensions + 1
        touches = n * axes
        vertices = axes * self._cells(look, 0.8 * (axes - 1) ** -0.46, 1.1)
        are_keys_hashed = sum(math.log2(extent + 3 * axes**0.5 + 6) for extent in self.points.extent.tolist()) > 63
        links, uncached = vertices * axes, max(vertices - _CACHED_BYTES / 128, 0)
        confirmed, carried = touches * axes * are_keys_hashed, touches * self._groups
        disorder = self.crowding.disorder if look else 0
        misses = carried * disorder * min(vertices * self._groups / _NEAR_NODES, 4)
        of_points = touches, touches * axes, carried, confirmed, misses
        return 1, axes, *of_points, vertices, vertices * disorder, links, links * self._groups, uncached * axes


def cheapest(points: Points, channels: int, effort: int = USUAL_EFFORT) -> Method:
    """The fastest of those that suit the points.

    It looks closer only at a method that could still win, so a clear case costs almost nothing.
    """
    survey, exact = Survey(points, channels), Pairs(points, effort)
    kinds = [kind for kind in METHODS.values() if kind is not Pairs and (points.device is cpu or kind.runs_on_gpu)]
    # The lattice cannot be raised above the usual effort. At that effort a series was never measured to be the
    # fastest, and pricing them would only take time.
    left_out = Permutohedral if effort > USUAL_EFFORT else Expansion if effort == USUAL_EFFORT else ()
    methods = [kind(points, effort) for kind in kinds if not issubclass(kind, left_out)]
    waiting = [(1e-9 * PRICES[each.name][0], each.name, UNSEEN, each) for each in methods]
    heapify(waiting)
    least = survey.seconds(exact, UNSEEN)
    is_known = points.count < _PACKS_FOR_EACH_TRIED * LEAF
    while waiting and not (is_known and least < waiting[0][0]):
        seconds, name, look, method = heappop(waiting)
        if look > SAMPLED:
            last_look = TRIED if points.device is cpu and least < _TRIAL_SHARE * seconds else GUESSED
            is_beaten = all(survey.seconds(exact, each) < seconds for each in (UNSEEN, SAMPLED, last_look))
            if is_beaten:
                return exact
            if not (isinstance(method, Permutohedral | GaussianTree) and survey.is_sparse):
                return method
        else:
            heappush(waiting, (survey.seconds(method, look), name, look + 1, method))
    return exact
