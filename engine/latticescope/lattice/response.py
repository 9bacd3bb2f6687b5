"""The kernel that the lattice amounts to, beside the Gaussian that it stands for."""

from typing import NamedTuple

import numpy as np

from latticescope.lattice.basis import basis, lower, vertices_near
from latticescope.lattice.lattice import Lattice
from latticescope.lattice.stages import BLUR_SHARE
from latticescope.lattice.steps import Steps

_FILLED_SIGMAS = 4  # beyond the furthest vertex that a splat and the blurs reach, for d up to 3


class Variances(NamedTuple):
    """Along each axis, in lattice units. They add up to the kernel's, which is α² on average."""

    splat: float
    blur: float
    slice: float


def mean_variances(dimensions: int) -> Variances:
    """Averaged over all positions."""
    blur = 2 * BLUR_SHARE * np.square(basis(dimensions)).sum() / dimensions
    transfer = (dimensions + 1) ** 2 / 12
    return Variances(transfer, float(blur), transfer)


def variances_at(steps: Steps) -> Variances:
    """Of the kernel around one position. Its splat spreads less the nearer it is to a vertex."""
    dimensions = len(steps.position)
    splat = steps.weights @ np.square(steps.vertices - steps.elevated).sum(1) / dimensions
    return mean_variances(dimensions)._replace(splat=float(splat))


def impulse_response(position: np.ndarray, at: np.ndarray) -> np.ndarray:
    """(k,) what a value of 1 at `position` adds at (k, d) places, where no vertex is absent. For d up to 3."""
    filled = np.vstack([position, lower(vertices_near(position, _FILLED_SIGMAS))])
    return Lattice(filled).filter(np.arange(len(filled)) == 0, normalize=False, at=at)


def gaussian_weights(positions: np.ndarray, at: np.ndarray) -> np.ndarray:
    """(k, n) exp(−‖q − p‖²/2) from each of (k, d) places to each of (n, d) positions."""
    squared = np.zeros((len(at), len(positions)))
    for own, other in zip(at.T, positions.T, strict=True):
        squared += np.square(own[:, None] - other)
    return np.exp(-squared / 2)


def gaussian_means(positions: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """(k,) the exact weighted means of (n,) values, at places that have a position near."""
    weights = gaussian_weights(positions, at)
    return weights @ values / weights.sum(1)
