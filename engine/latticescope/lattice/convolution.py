"""Convolution on the lattice with any weights: the bilateral convolution layer (Kiefel 2015; Jampani 2016)."""

from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.backend.memory import require_memory
from latticescope.lattice.basis import basis
from latticescope.lattice.grids import VertexGrid, checked_rows
from latticescope.lattice.positions import checked_points
from latticescope.lattice.taps import convolve_rows, find_taps
from latticescope.operators.arrays import as_numbers, require_finite

LEAST_DENSITY = np.float32(1e-20)


def tap_count(dimensions: int, reach: int = 1) -> int:
    """(s+1)^(d+1) − s^(d+1)."""
    if not isinstance(reach, Integral) or reach < 0:
        raise ValueError(f"reach must be a whole number from 0, not {reach!r}.")
    return (int(reach) + 1) ** (dimensions + 1) - int(reach) ** (dimensions + 1)


def tap_steps(dimensions: int, reach: int = 1) -> np.ndarray:
    """(taps, d+1) how often each tap steps along each u_j: 0 to s times, and not along all. The centre is first."""
    axes, taps = dimensions + 1, tap_count(dimensions, reach)
    require_memory(16.0 * axes * (reach + 1) ** axes, f"A convolution of {taps:,} taps")
    steps = np.indices([reach + 1] * axes).reshape(axes, -1).T
    return steps[steps.min(1) == 0]


def tap_offsets(dimensions: int, reach: int = 1) -> np.ndarray:
    """(taps, d+1) from a vertex to each of its taps."""
    return tap_steps(dimensions, reach) @ basis(dimensions)


def density_kernel(dimensions: int, reach: int = 1) -> np.ndarray:
    """(taps,) the weights that the d+1 blurs amount to on a full lattice, over that of the centre."""
    # A step along every direction goes nowhere, so up to three combinations of single steps end on one tap.
    steps = np.abs(tap_steps(dimensions, reach) - np.arange(-1, 2)[:, None, None])
    weights = np.where(steps <= 1, 0.5**steps, 0).prod(-1).sum(0)
    return weights / weights[0]


class LatticeConvolution:
    """Splat, weigh the taps around each vertex, and slice. Build it once, then call it with any values and weights.

    positions: (n, d), already divided by σ, with d from 1 to 20.
    at: (k, d) other positions to slice at. Their vertices join the lattice.
    reach: s. Raising it adds rings of taps, (s+1)^(d+1) − s^(d+1) in all, in the order of `tap_offsets`.

    It lives and answers on the device that `positions` are on.

    >>> convolve = LatticeConvolution([[0.0], [0.1], [9.0]])
    >>> convolve([1, 3, 7], density_kernel(1)).round().tolist()
    [2.0, 2.0, 7.0]
    """

    def __init__(self, positions: ArrayLike, *, at: ArrayLike | None = None, reach: int = 1) -> None:
        self.device = device_of(positions, at)
        points, _ = checked_points(positions, self.device)
        self.point_count, self.dimensions = points.shape
        self.reach, self.offsets = reach, tap_offsets(self.dimensions, reach)
        self.first_output = 0 if at is None else self.point_count  # among the grid's points
        if at is not None:
            others, _ = checked_points(at, self.device)
            if others.shape[1] != self.dimensions:
                raise ValueError(f"at must be (k, {self.dimensions}), like the positions, not {others.shape}.")
            points = self.device.xp.concatenate([points, others])
        self.grid = VertexGrid(points)
        # (m + 1, taps) the grid's row for each tap of each of its rows
        self.taps = find_taps(self.grid.structure, tap_steps(self.dimensions, reach))

    def __call__(
        self, values: ArrayLike, weights: ArrayLike, *, bias: ArrayLike = 0, normalize: bool = True
    ) -> np.ndarray:
        """(outputs, c_out) float32 from (n, c_in) values; (outputs,) from (n,) values and (taps,) weights.

        weights: (taps, c_out, c_in), or (taps,) to weigh every channel alike.
        bias: a number or (c_out,), added last.
        normalize: divide by `density`, so that the result does not grow with the number of points.
        """
        sums = self.slice(self.convolve(self.splat(values), weights))
        added = as_numbers(bias, "bias", self.device)
        if added.shape not in ((), sums.shape[1:]):
            raise ValueError(f"bias must be a number or ({sums.shape[1]},), not {added.shape}.")
        require_finite(added.reshape(-1), "bias")
        if normalize:
            sums /= self.density[:, None] + LEAST_DENSITY
        sums += added.astype(np.float32)
        return sums[:, 0] if np.ndim(values) == np.ndim(weights) == 1 else sums

    @cached_property
    def density(self) -> np.ndarray:
        """(outputs,) ones, convolved with `density_kernel`. It is 0 where no position is in reach."""
        mass = self.splat(self.device.xp.ones(self.point_count, np.float32))
        return self.slice(self.convolve(mass, density_kernel(self.dimensions, self.reach)))[:, 0]

    def splat(self, values: ArrayLike) -> np.ndarray:
        """The grid, (m + 1, c)."""
        rows = checked_rows(values, self.point_count, self.device)
        if outputs := self.grid.lattice.point_count - len(rows):
            rows = self.device.xp.concatenate([rows, self.device.zeros((outputs, rows.shape[1]), np.float32)])
        return self.grid.splat(rows)

    def convolve(self, grid: np.ndarray, weights: ArrayLike) -> np.ndarray:
        """Σ_t W_t·x(q + o_t) at every vertex q. Absent vertices read as 0."""
        given = self._checked_weights(weights, grid.shape[1])
        return convolve_rows(grid, self.taps, given if given.ndim == 1 else given.transpose(0, 2, 1))

    def slice(self, grid: np.ndarray) -> np.ndarray:
        return self.grid.slice(grid)[self.first_output :]

    def _checked_weights(self, weights: ArrayLike, channels: int) -> np.ndarray:
        given, taps = as_numbers(weights, "weights", self.device), len(self.offsets)
        if not given.size or (given.shape != (taps,) and (given.ndim != 3 or given.shape[::2] != (taps, channels))):
            raise ValueError(f"weights must be ({taps},) or ({taps}, c_out, {channels}), not {given.shape}.")
        require_finite(given, "weights")
        return given.astype(np.float32)
