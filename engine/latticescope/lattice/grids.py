"""Splat, blur and slice one at a time, with the vertices' values in between as plain arrays."""

from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu, kernel
from latticescope.backend.devices import Device, device_of, to_host
from latticescope.lattice.blur import blur_along
from latticescope.lattice.footprints import Footprints, entry_of
from latticescope.lattice.lattice import Lattice
from latticescope.lattice.transfer import Values, grid_width
from latticescope.operators.arrays import as_numbers, read_only, require_finite


class VertexGrid:
    """The m vertices that some positions touch. A grid is (m + 1, c) float32, and its row 0 is every absent vertex."""

    def __init__(self, positions: ArrayLike) -> None:
        self.lattice = Lattice(positions)
        self.structure, self.device = self.lattice._structure, self.lattice.device

    @cached_property
    def vertices(self) -> np.ndarray:
        """(m, d+1) on the CPU, for rows 1 to m."""
        return to_host(self.lattice.vertices)

    def footprints(self) -> tuple[np.ndarray, np.ndarray]:
        """(n, d+1) each: the rows of every point's simplex, by remainder, and its barycentric weights."""
        shape = self.lattice.point_count, self.lattice.dimensions + 1
        rows, weights = self.device.empty(shape, np.int32), self.device.empty(shape, np.float32)
        cpu.each(lambda part: part.visit(_unpack, part.names(), rows, weights), self.structure.parts)
        return rows, weights

    def splat(self, rows: np.ndarray) -> np.ndarray:
        """From (n, c) values."""
        channels = rows.shape[1]
        values = Values(read_only(rows, np.float32), channels)
        width = grid_width(channels, homogeneous=False, device=self.device)
        return self.structure.splat(self.structure.parts, values, width)[:, :channels].copy()

    def blur(self, grid: np.ndarray, direction: int) -> np.ndarray:
        padded = _padded(grid)
        blurred = self.device.empty(padded.shape, np.float32)
        sides = self.structure.neighbours[0, direction], self.structure.neighbours[1, direction]
        self.device.launch(blur_along, len(grid), padded.shape[1:], *sides, padded, blurred)
        return blurred[:, : grid.shape[1]]

    def slice(self, grid: np.ndarray) -> np.ndarray:
        """To (n, c) values."""
        out = Values(self.device.empty((self.lattice.point_count, grid.shape[1]), np.float32), grid.shape[1])
        self.structure.slice(self.structure.parts, _padded(grid), out, normalize=False)
        return out.rows

    def rows_of(self, vertices: np.ndarray) -> np.ndarray:
        """The grid's row for each of (..., d+1) vertices, or 0 where it is absent."""
        multipliers, keys, order = self._index
        nearest = order[np.searchsorted(keys, vertices @ multipliers) % len(keys)]
        return np.where((self.vertices[nearest] == vertices).all(-1), nearest + 1, 0)

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Multipliers that give every vertex its own key, modulo 2⁶⁴; the keys, sorted; and whose they are."""
        for attempt in count():
            multipliers = np.random.default_rng(attempt).integers(1 << 63, size=self.vertices.shape[1:])
            keys, order = np.unique(self.vertices @ multipliers, return_index=True)
            if len(keys) == len(self.vertices):
                break
        return multipliers, keys, order


def checked_rows(values: ArrayLike, point_count: int, device: Device = cpu) -> np.ndarray:
    """(n, c) from finite (n, c) or (n,) values."""
    given = as_numbers(values, "values", device)
    if given.ndim not in (1, 2) or len(given) != point_count or not given.size:
        raise ValueError(f"values must be ({point_count}, c) or ({point_count},), not {given.shape}.")
    require_finite(given, "values")
    return given.reshape(point_count, -1)


def _padded(grid: np.ndarray) -> np.ndarray:
    device = device_of(grid)
    padded = device.zeros((len(grid), grid_width(grid.shape[1], homogeneous=False, device=device)), np.float32)
    padded[:, : grid.shape[1]] = grid
    return padded


@kernel
def _unpack(
    start: int, stop: int, footprints: Footprints, names: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> None:
    axes = rows.shape[1]
    for point in range(start, stop):
        for remainder in range(axes):
            entry = entry_of(axes, point - footprints.first, remainder)
            rows[point, remainder] = names[footprints.vertices[entry]]
            weights[point, remainder] = footprints.weights[entry]
