"""Splat, blur and slice one at a time, with the vertices' values in between as plain arrays."""

from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.lattice.blur import blur_along
from latticescope.lattice.lattice import Lattice
from latticescope.lattice.transfer import Values, grid_width
from latticescope.operators.arrays import as_numbers, read_only, require_finite


class VertexGrid:
    """The m vertices that some positions touch. A grid is (m + 1, c) float32, and its row 0 is every absent vertex."""

    def __init__(self, positions: ArrayLike) -> None:
        self.lattice = Lattice(positions)
        self.vertices = self.lattice.vertices  # (m, d+1), for rows 1 to m
        self._structure = self.lattice._structure

    def splat(self, rows: np.ndarray) -> np.ndarray:
        """From (n, c) values."""
        channels = rows.shape[1]
        values, width = Values(read_only(rows, np.float32), channels), grid_width(channels, homogeneous=False)
        return self._structure.splat(self._structure.parts, values, width)[:, :channels].copy()

    def blur(self, grid: np.ndarray, direction: int) -> np.ndarray:
        padded = _padded(grid)
        blurred = np.empty_like(padded)
        cpu.launch(blur_along, len(grid), padded.shape[1:], *self._structure.neighbours[:, direction], padded, blurred)
        return blurred[:, : grid.shape[1]]

    def slice(self, grid: np.ndarray) -> np.ndarray:
        """To (n, c) values."""
        out = Values(np.empty((self.lattice.point_count, grid.shape[1]), np.float32), grid.shape[1])
        self._structure.slice(self._structure.parts, _padded(grid), out, normalize=False)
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


def checked_rows(values: ArrayLike, point_count: int) -> np.ndarray:
    """(n, c) from finite (n, c) or (n,) values."""
    given = as_numbers(values, "values")
    if given.ndim not in (1, 2) or len(given) != point_count or not given.size:
        raise ValueError(f"values must be ({point_count}, c) or ({point_count},), not {given.shape}.")
    require_finite(given, "values")
    return given.reshape(point_count, -1)


def _padded(grid: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(grid), grid_width(grid.shape[1], homogeneous=False)), np.float32)
    padded[:, : grid.shape[1]] = grid
    return padded
