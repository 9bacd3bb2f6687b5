"""LLC: codes that sum to 1 and keep to the atoms near the descriptor (Wang and others, 2010)."""

import math

import numpy as np

from latticescope.backend import cpu, formula, kernel
from latticescope.backend.lanes import LANES, cast, lane_sum, multiply_add, span, spread

_LEAST_PENALTY = 1e-10  # of a squared distance. Below it, rounding would decide the code


def local_weights(descriptors: np.ndarray, atoms: np.ndarray, nearest: np.ndarray, ridge: float) -> np.ndarray:
    """(n, k) on each descriptor's `nearest` atoms: solve (C + ridge·tr(C)·I)w = 1, and divide by Σw."""
    count, weights = nearest.shape[1], np.empty(nearest.shape, atoms.dtype)
    ridge = max(ridge, 8 * float(np.finfo(atoms.dtype).eps))
    system = np.empty((count + 1, count))
    cpu.compiled(_solve_locally)(0, len(nearest), descriptors, atoms, nearest, ridge, system, weights)
    return weights


def exact_weights(
    descriptors: np.ndarray, atoms: np.ndarray, penalty: float, sigma: float, *, squared: bool = False
) -> np.ndarray:
    """(n, atoms) float64: solve (C + λ·diag(e²))w = 1, and divide by Σw. e may grow with `squared` distances.

    C = ZZᵀ for the offsets Z, so by Woodbury's identity the system need be no larger than the descriptor.
    """
    offsets = atoms.astype(np.float64) - descriptors[:, None]
    squares = np.einsum("nmd,nmd->nm", offsets, offsets)
    distances = squares if squared else np.sqrt(squares)
    costs = penalty * np.exp(2 * (distances - distances.max(axis=1, keepdims=True)) / sigma)
    costs = np.maximum(costs, _LEAST_PENALTY * squares.mean(axis=1, keepdims=True))
    scaled = offsets / costs[..., None]
    inner = np.eye(atoms.shape[1]) + scaled.mT @ offsets
    weights = 1 / costs - (scaled @ np.linalg.solve(inner, scaled.sum(axis=1)[..., None]))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


@formula
def _covariance(descriptor: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """(b_j − x)·(b_l − x)."""
    sums, whole = spread(cast(0, first.dtype)), len(first) // LANES * LANES
    for axis in range(0, whole, LANES):
        own = descriptor[span(axis)]
        sums = multiply_add(first[span(axis)] - own, second[span(axis)] - own, sums)
    total = np.float64(lane_sum(sums))
    for axis in range(whole, len(first)):
        total += np.float64(first[axis] - descriptor[axis]) * (second[axis] - descriptor[axis])
    return total


@formula
def _solve_for_ones(system: np.ndarray, least_pivot: float) -> None:
    """By Cholesky, in place. The lower triangle holds C, and the last row gets w."""
    count = system.shape[1]
    for column in range(count):
        system[count, column] = 1
        for row in range(column, count + 1):
            for inner in range(column):
                system[row, column] -= system[row, inner] * system[column, inner]
        system[column, column] = 1 / math.sqrt(max(system[column, column], least_pivot))
        for row in range(column + 1, count + 1):
            system[row, column] *= system[column, column]
    for row in range(count - 1, -1, -1):
        for later in range(row + 1, count):
            system[count, row] -= system[later, row] * system[count, later]
        system[count, row] *= system[row, row]


@kernel
def _solve_locally(
    start: int,
    stop: int,
    descriptors: np.ndarray,
    atoms: np.ndarray,
    nearest: np.ndarray,
    ridge: float,
    system: np.ndarray,
    weights: np.ndarray,
) -> None:
    count = nearest.shape[1]
    for item in range(start, stop):
        trace = total = 0.0
        for row in range(count):
            for column in range(row + 1):
                first, second = atoms[nearest[item, row]], atoms[nearest[item, column]]
                system[row, column] = _covariance(descriptors[item], first, second)
            trace += system[row, row]
        for row in range(count):
            system[row, row] += ridge * trace if trace else 1  # with no trace, all lie on the descriptor and share it
        _solve_for_ones(system, ridge * trace / 2)
        for row in range(count):
            total += system[count, row]
        for row in range(count):
            weights[item, row] = system[count, row] / total
