"""A Gaussian kernel of the CRF, normalised on both sides."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.lattice import Lattice, PixelSpace
from latticescope.lattice.structure import structure_of
from latticescope.lattice.transfer import Values
from latticescope.mean_field.lines import blur_lines, walks_of
from latticescope.mean_field.sweep import normalise
from latticescope.operators.arrays import read_only


class Pairwise:
    """ν·K·ν with ν = (K1)^−½, over (n, d) positions already divided by σ. It serves any weight and any unary."""

    def __init__(self, positions: ArrayLike | PixelSpace) -> None:
        self.lattice = _lattice_of_pixels(positions) if isinstance(positions, PixelSpace) else Lattice(positions)
        self.device, self._structure = self.lattice.device, self.lattice._structure
        device, parts = self.device, self._structure.parts
        shape = self.lattice.point_count, self.lattice.dimensions + 1
        device.require_memory(8.0 * shape[0] * shape[1], f"A kernel over {shape[0]:,} points")
        ones = Values(read_only(device.xp.ones((shape[0], 1), np.float32), np.float32), 1)
        mass = self.blur(self._structure.splat(parts, ones, device.CHANNEL_LANES))
        # (n, d+1) each: a point's rows in a grid, and its barycentric weights times ν.
        self.vertices, self.weights = device.empty(shape, np.uint32), device.empty(shape, np.float32)
        cpu.each(lambda part: part.visit(normalise, part.names(), mass, self.vertices, self.weights), parts)

    @property
    def nbytes(self) -> int:
        return self.lattice.nbytes + self.vertices.nbytes + self.weights.nbytes

    @property
    def scale(self) -> np.ndarray:
        """(n,) ν, but for the lattice's constant gain."""
        return self.weights.sum(axis=1)

    @property
    def neighbours(self) -> np.ndarray:
        """(2, d+1, vertices + 1) the rows that each row of a grid is blurred with."""
        return self._structure.neighbours

    def blur(self, grid: np.ndarray) -> np.ndarray:
        """(vertices + 1, width), using up `grid`."""
        if self.device is cpu and grid.shape[1] % cpu.LANES == 0:
            return blur_lines(grid, self._walks)
        return self._structure.blur(grid)

    @cached_property
    def _walks(self) -> list[np.ndarray]:
        return walks_of(self.neighbours)

    def weights_of(self, index: int) -> np.ndarray:
        """(n,) each point's share in the message to point `index`, summing to 1."""
        weights = self.lattice.weights_of(index) * self.scale
        return weights / weights.sum()


def _lattice_of_pixels(space: PixelSpace) -> Lattice:
    positions, box = space._window(*(slice(0, side) for side in space.guide.shape[:2]))
    return Lattice.of_structure(structure_of(positions, box), box)
