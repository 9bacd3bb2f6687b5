"""The lattice that `auto` takes for a photo: nearer the Gaussian than the plain one, for the same work.

The plain lattice errs most where pixels lie thinly in place and colour. Three changes answer that:

- A blur loses what it sends to a vertex that no pixel touches. A coarser lattice, blurred less, lacks fewer.
- What is lost depends on the order of the directions, so the blur runs in both orders and adds the two.
- Mass falls steeply from vertex to vertex, while their means change slowly. Slicing weighs each mean by the fourth
  root of its mass, so that one heavy vertex does not drown the others.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from latticescope.filters.kernels.tempering import blur_in_both_orders, temper
from latticescope.lattice import PixelSpace
from latticescope.lattice.positions import Box
from latticescope.lattice.structure import Structure
from latticescope.lattice.transfer import Values, grid_width
from latticescope.operators import checkpoint
from latticescope.operators.arrays import read_only

# Fewer pixels share a vertex where σs is small. These, and the blur's weight, are fitted to the GrabCut photos.
_SIGMAS, _FINENESS = (5.3, 16), (0.82, 0.95)


@dataclass(frozen=True, eq=False)
class TemperedSpace(PixelSpace):
    fineness: float  # its positions over those of the plain lattice

    @classmethod
    def of(cls, space: PixelSpace) -> Self:
        fineness = float(np.interp(np.log(space.sigmas[:2]).mean(), np.log(_SIGMAS), _FINENESS))
        if len(space.sigmas) == 3:  # on one feature, pixels lie densely at any σs
            fineness = _FINENESS[-1]
        return cls(space.guide, space.sigmas / fineness, space.feature_range, fineness)

    def _blurred(self, structure: Structure, grid: np.ndarray) -> np.ndarray:
        forwards, backwards = self._in_both_orders(structure, grid)
        structure.device.launch(temper, len(grid), forwards, backwards, grid, grain=100_000 // grid.shape[1])
        return grid

    def _shares(self, structure: Structure, box: Box, point: int) -> np.ndarray:
        """The two orders together are their own transpose, and tempering only rescales the point's vertices."""
        parts = structure.parts
        impulse = np.zeros((parts[-1].points.stop, 1), np.float32)
        impulse[point] = 1
        grid = structure.splat(parts, Values(read_only(impulse, np.float32), 1), grid_width(1, homogeneous=True))
        mass = np.add(*self._in_both_orders(structure, grid))[:, -1]
        grid[:, 0] *= self._blurred(structure, grid.copy())[:, -1] / np.where(mass > 0, mass, 1)
        shares = np.empty_like(impulse)
        structure.slice(parts, np.add(*self._in_both_orders(structure, grid)), Values(shares, 1), normalize=False)
        return shares[:, 0] / shares.sum()

    def _in_both_orders(self, structure: Structure, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        device, neighbours, (rows, width) = structure.device, structure.neighbours, grid.shape
        side, grids = np.float32(self.fineness**1.5 / 4), (grid, grid)
        spares = [(device.empty(grid.shape, np.float32), device.empty(grid.shape, np.float32)) for _ in range(2)]
        for step in range(neighbours.shape[1]):
            checkpoint()
            arguments = (width,), neighbours, step, side, *grids, *spares[step % 2]
            device.launch(blur_in_both_orders, rows, *arguments, grain=100_000 // width)
            grids = spares[step % 2]
        return grids
