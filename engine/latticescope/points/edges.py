"""What changes between a point and each of its nearest neighbours."""

import numpy as np

from latticescope.backend import cpu, kernel
from latticescope.backend.lanes import CHANNEL_LANES, ragged_channels
from latticescope.operators.arrays import read_only
from latticescope.points.geometry import Geometry

_NEIGHBOURS = 8


class Edges:
    """Every measure is (m, k) float32, and the same from either end of an edge."""

    def __init__(self, geometry: Geometry) -> None:
        self.ends = geometry.neighbours[:, :_NEIGHBOURS].astype(np.intp)  # or every `take` converts them
        self._geometry = geometry

    def at_both_ends(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(m, 1) and (m, k), from (m,) `values`."""
        return values[:, None], values.take(self.ends)

    def squared_change(self, values: np.ndarray) -> np.ndarray:
        """Summed over the columns of (m, c) `values`."""
        total = np.zeros(self.ends.shape, np.float32)
        for column in values.T:
            total += np.square(np.subtract(*self.at_both_ends(column)))
        return total

    def bends(self, scale: int) -> np.ndarray:
        """The squared sine of the angle between the normals at one of the geometry's scales."""
        cosines = sum(np.multiply(*self.at_both_ends(axis)) for axis in self._geometry.scales[scale].normals.T)
        return (1 - np.square(cosines)).clip(0)

    def steps(self) -> np.ndarray:
        """How far one end lies from the other's tangent plane, whichever is farther."""
        from_start, from_end = np.zeros((2, *self.ends.shape), np.float32)
        for coordinate, normal in zip(self._geometry.xyz.T, self._geometry.scales[0].normals.T, strict=True):
            along, (at_start, at_end) = np.subtract(*self.at_both_ends(coordinate)), self.at_both_ends(normal)
            from_start += along * at_start
            from_end += along * at_end
        return np.maximum(np.abs(from_start), np.abs(from_end))


def neighbour_means(values: np.ndarray, neighbours: np.ndarray, times: int = 1) -> np.ndarray:
    """(m, c) `values`, each row replaced `times` over by the mean of its (m, k) `neighbours`' rows."""
    for _ in range(times):
        rows, values = read_only(values, np.float32), np.empty(values.shape, np.float32)
        cpu.launch(_average, len(rows), rows, read_only(neighbours, np.int32), values, grain=1024)
    return values


@kernel
def _average(start: int, stop: int, values: np.ndarray, neighbours: np.ndarray, means: np.ndarray) -> None:
    for point in range(start, stop):
        for column in range(0, values.shape[1], CHANNEL_LANES):
            channels = ragged_channels(column, values.shape[1])
            total = values[np.uint32(neighbours[point, 0]), channels]
            for place in range(1, neighbours.shape[1]):
                total += values[np.uint32(neighbours[point, place]), channels]
            means[point, channels] = total / np.float32(neighbours.shape[1])
