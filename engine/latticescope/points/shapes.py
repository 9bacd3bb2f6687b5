"""The shape of each point's neighbourhood, from the axes of its covariance (Demantké et al. 2011)."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, formula, kernel
from latticescope.backend.lanes import ALL, LANES, maximum, minimum, ragged, scratch, spread, sqrt, where
from latticescope.operators.arrays import read_only

_SWEEPS = 4  # Jacobi's method converges quadratically, and reaches float32's precision in these
_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-30)


class Shapes(NamedTuple):
    """Linearity, planarity and scattering sum to 1, or are all 0 where the neighbours coincide."""

    deviations: np.ndarray  # (n, 3) standard deviations along the principal axes, largest first
    normals: np.ndarray  # (n, 3) the axis of the smallest, of unit length and with z of at least 0
    offsets: np.ndarray  # (n, 3) from the point to the centre of its neighbours

    @property
    def linearity(self) -> np.ndarray:
        return self._share(self.deviations[:, 0] - self.deviations[:, 1])

    @property
    def planarity(self) -> np.ndarray:
        return self._share(self.deviations[:, 1] - self.deviations[:, 2])

    @property
    def scattering(self) -> np.ndarray:
        return self._share(self.deviations[:, 2])

    @property
    def verticality(self) -> np.ndarray:
        """0 on a floor and 1 on a wall."""
        return 1 - np.abs(self.normals[:, 2]).clip(max=1)

    @property
    def roughness(self) -> np.ndarray:
        """How far the neighbours lie from their plane, as a length."""
        return self.deviations[:, 2]

    def _share(self, length: np.ndarray) -> np.ndarray:
        return length / np.maximum(self.deviations[:, 0], _TINY)


def local_shapes(xyz: np.ndarray, neighbours: np.ndarray) -> Shapes:
    """From (n, 3) points near the origin, and (n, k) indices of their neighbours such as `knn` gives."""
    shapes = Shapes(*np.empty((3, len(xyz), 3), np.float32))
    points, indices = read_only(xyz, np.float32), read_only(neighbours, np.int32)
    cpu.launch(_fit_shapes, len(xyz), points, indices, shapes, grain=1024)
    return shapes


@formula
def covariance(
    xyz: np.ndarray, neighbours: np.ndarray, point: int, lane: int, matrix: np.ndarray, offsets: np.ndarray
) -> None:
    """Fill one lane of the (9, LANES) `matrix`. Sums are taken about the point, to lose no precision."""
    x = y = z = xx = xy = xz = yy = yz = zz = _ZERO
    for place in range(neighbours.shape[1]):
        other = np.uint32(neighbours[point, place])
        dx, dy, dz = (
            xyz[other, 0] - xyz[point, 0],
            xyz[other, 1] - xyz[point, 1],
            xyz[other, 2] - xyz[point, 2],
        )
        x, y, z = x + dx, y + dy, z + dz
        xx, xy, xz, yy, yz, zz = (
            xx + dx * dx,
            xy + dx * dy,
            xz + dx * dz,
            yy + dy * dy,
            yz + dy * dz,
            zz + dz * dz,
        )
    share = _ONE / np.float32(neighbours.shape[1])
    centre, products = (x * share, y * share, z * share), (xx, xy, xz, xy, yy, yz, xz, yz, zz)
    for row in range(3):
        offsets[point, row] = centre[row]
        for column in range(3):
            matrix[3 * row + column, lane] = products[3 * row + column] * share - centre[row] * centre[column]


@formula
def rotate_away(first: int, second: int, matrix: np.ndarray, axes: np.ndarray) -> None:
    """Turn two axes in their plane until they are uncorrelated: one step of Jacobi's method."""
    shared = matrix[3 * first + second, ALL]
    half_gap = (matrix[4 * second, ALL] - matrix[4 * first, ALL]) * np.float32(0.5)
    radius = sqrt(half_gap * half_gap + shared * shared)
    tangent = where(radius > _ZERO, shared / where(half_gap < _ZERO, half_gap - radius, half_gap + radius), _ZERO)
    cosine = _ONE / sqrt(tangent * tangent + _ONE)
    sine = tangent * cosine
    third = 3 - first - second
    one, other = matrix[3 * third + first, ALL], matrix[3 * third + second, ALL]
    matrix[3 * third + first, ALL] = matrix[3 * first + third, ALL] = cosine * one - sine * other
    matrix[3 * third + second, ALL] = matrix[3 * second + third, ALL] = sine * one + cosine * other
    matrix[3 * first + second, ALL] = matrix[3 * second + first, ALL] = spread(_ZERO)
    matrix[4 * first, ALL] -= tangent * shared
    matrix[4 * second, ALL] += tangent * shared
    for row in range(0, 9, 3):
        one, other = axes[row + first, ALL], axes[row + second, ALL]
        axes[row + first, ALL], axes[row + second, ALL] = (
            cosine * one - sine * other,
            sine * one + cosine * other,
        )


@formula
def record_shapes(matrix: np.ndarray, axes: np.ndarray, first: int, stop: int, shapes: Shapes) -> None:
    """From a diagonal `matrix`, whose axes are the columns of `axes`."""
    a, b, c = matrix[0, ALL], matrix[4, ALL], matrix[8, ALL]
    lesser, greater = minimum(a, b), maximum(a, b)
    variances = maximum(greater, c), maximum(lesser, minimum(greater, c)), minimum(lesser, c)
    sign = spread(_ONE)
    for row in range(2, -1, -1):
        along = where(c <= lesser, axes[3 * row + 2, ALL], where(b <= a, axes[3 * row + 1, ALL], axes[3 * row, ALL]))
        if row == 2:
            sign = where(along < _ZERO, -_ONE, _ONE)
        shapes.normals[ragged(first, stop), row] = along * sign
        shapes.deviations[ragged(first, stop), row] = sqrt(maximum(variances[row], _ZERO))


@kernel
def _fit_shapes(start: int, stop: int, xyz: np.ndarray, neighbours: np.ndarray, shapes: Shapes) -> None:
    matrix, axes = scratch((9, LANES), np.float32), scratch((9, LANES), np.float32)
    for first in range(start, stop, LANES):
        for lane in range(LANES):
            covariance(xyz, neighbours, min(first + lane, stop - 1), lane, matrix, shapes.offsets)
        for entry in range(9):
            axes[entry, ALL] = spread(_ZERO if entry % 4 else _ONE)
        for step in range(3 * _SWEEPS):
            rotate_away(step % 3, (step + 1) % 3, matrix, axes)
        record_shapes(matrix, axes, first, stop, shapes)
