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
_STEP = 7  # every seventh point is counted, or more of a few
_LEAST_COUNTED = 256
_MOST_ON_A_GPU = 1 << 14  # that are brought over to be counted


class Crowding:
    def __init__(self, count: int, neighbours: np.ndarray) -> None:
        """`neighbours` is (radii, k): how many points, itself included, lie that near to each of a sample."""
        self._count, self._logs = count, np.log(neighbours)

    @classmethod
    def of(cls, points: Points) -> "Crowding":
        thinning = 1 if points.device is cpu else -(-points.count // _MOST_ON_A_GPU)
        near = read_only(to_host(points.near[::thinning]), points.near.dtype)
        step = min(max(len(near) // _LEAST_COUNTED, 1), _STEP)
        chosen, counts = (_PLACES * len(near)).astype(int), np.empty((len(RADII), _ASKERS), np.float32)
        cpu.launch(
            count_neighbours, _ASKERS, near[chosen].T.copy(), near, step, counts, grain=1 + (1 << 21) // len(near)
        )
        return cls(points.count, 1 + (counts - (chosen % step == 0)) * step * thinning)

    def within(self, radius: float) -> np.ndarray:
        """(k,) counts, by a power law between the radii that were measured."""
        place = min(max(math.log2(radius / RADII[0]), 0), len(RADII) - 1.001)
        return np.exp(self._logs[int(place)] * (1 - place % 1) + self._logs[int(place) + 1] * (place % 1))

    def cells(self, radius: float, reach: float | None = None) -> float:
        """How many cells of this radius hold all the points, or those within `reach` of a typical one."""
        shares = (self._count if reach is None else self.within(reach)) / self.within(radius)
        return float(shares.sum()) / len(shares)
