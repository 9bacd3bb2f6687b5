"""How closely the points crowd, from a fixed sample. A method's work depends on it as much as on n and d."""

import math

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import to_host
from latticescope.gauss.kernels.crowding import RADII, count_neighbours
from latticescope.gauss.points import Points
from latticescope.operators.arrays import read_only

_ASKERS = 64
_PLACES = np.arange(1, _ASKERS + 1) * (math.sqrt(5) - 1) / 2 % 1  # even, and in step with no image's width
_SHELLS = np.eye(len(RADII)) - np.eye(len(RADII), k=-1)  # counts between each radius and the one before
_MIDDLES = 0.76 * np.array(RADII)
_STEP = 7  # every seventh point is counted, or more of a few
_LEAST_COUNTED = 256
_MOST_ON_A_GPU = 1 << 14  # that are brought over to be counted


class Crowding:
    def __init__(self, count: int, neighbours: np.ndarray, disorder: float, deviations: np.ndarray) -> None:
        """`neighbours` is (radii, k): how many other points lie that near to each of a sample."""
        self._count, self._neighbours, self._shells = count, neighbours, _SHELLS @ neighbours
        self.disorder = disorder  # the share of points that lie far from the one before, and so miss the cache
        self.deviations = deviations  # (d,) along each axis

    @classmethod
    def of(cls, points: Points, *, is_whole: bool = False) -> "Crowding":
        """`is_whole` counts every neighbour of the sample, which tells a few neighbours from none."""
        thinning = 1 if is_whole or points.device is cpu else -(-points.count // _MOST_ON_A_GPU)
        near = read_only(to_host(points.near[::thinning]), points.near.dtype)
        step = 1 if is_whole else min(max(len(near) // _LEAST_COUNTED, 1), _STEP)
        chosen, counts = (_PLACES * len(near)).astype(int), np.empty((len(RADII), _ASKERS), np.float32)
        askers = near[chosen].T.copy()
        cpu.launch(count_neighbours, _ASKERS, askers, near, step, counts, grain=1 + (1 << 21) // len(near))
        jumps = np.count_nonzero(np.square(near[chosen] - near[chosen - 1]).sum(1) > 4)
        return cls(points.count, (counts - (chosen % step == 0)) * step * thinning, jumps / _ASKERS, askers.std(1))

    def within(self, radius: float) -> np.ndarray:
        """(k,) counts, the point itself included, for one of `RADII`."""
        return 1 + self._neighbours[RADII.index(radius)]

    def mates(self, length: float, power: float) -> np.ndarray:
        """(k,) counts of the other points, each weighted by exp(−(r/length)^power)."""
        return np.exp(-((_MIDDLES / length) ** power)) @ self._shells

    def cells(self, length: float, power: float, reach: float | None = None) -> float:
        """How many cells hold all the points, or those within `reach` of a typical one.

        Two points r apart share a cell with a chance of exp(−(r/length)^power).
        """
        shares = (self._count if reach is None else self.within(reach)) / (1 + self.mates(length, power))
        return max(float(shares.sum()) / len(shares), 1)
