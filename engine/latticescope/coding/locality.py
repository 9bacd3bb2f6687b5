"""LLC: codes that sum to 1 and keep to the atoms near the descriptor (Wang and others, 2010)."""

import numpy as np

from latticescope.backend import cpu, formula, kernel
from latticescope.backend.lanes import (
    ALL,
    LANES,
    cast,
    lane_sum,
    maximum,
    multiply_add,
    ragged,
    span,
    spread,
    sqrt,
    where,
)
from latticescope.coding.products import PADDED_TO, padded

_LEAST_RIDGE = 1e-14
_LEAST_PENALTY = 1e-10  # of a squared distance. Below it, rounding would decide the code


def local_weights(descriptors: np.ndarray, atoms: np.ndarray, nearest: np.ndarray, ridge: float) -> np.ndarray:
    """(n, k) on each descriptor's `nearest` atoms: solve (C + ridge·tr(C)·I)w = 1, and divide by Σw."""
    count, weights = nearest.shape[1], np.empty(nearest.shape, atoms.dtype)
    room = np.zeros((count, padded(atoms.shape[1]))), np.empty((count + 1, count, cpu.LANES))
    cpu.compiled(_solve_locally)(0, len(nearest), descriptors, atoms, nearest, max(ridge, _LEAST_RIDGE), room, weights)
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
def _find_offsets(descriptor: np.ndarray, atoms: np.ndarray, nearest: np.ndarray, offsets: np.ndarray) -> None:
    """b_j − x, in float64 as C can be nearly singular. The columns beyond them stay 0."""
    whole = len(descriptor) // LANES * LANES
    for row in range(len(nearest)):
        atom = np.uint64(nearest[row])
        for axis in range(0, whole, LANES):
            offsets[row, span(axis)] = cast(atoms[atom, span(axis)] - descriptor[span(axis)], np.float64)
        for axis in range(whole, len(descriptor)):
            offsets[row, axis] = atoms[atom, axis] - descriptor[axis]


@formula
def _dot(offsets: np.ndarray, first: int, second: int) -> float:
    sums = spread(0.0)
    for start in range(0, offsets.shape[1], PADDED_TO):
        for axis in range(0, PADDED_TO, LANES):
            sums = multiply_add(offsets[first, span(start + axis)], offsets[second, span(start + axis)], sums)
    return lane_sum(sums)


@formula
def _solve_for_ones(system: np.ndarray, least_pivot: np.ndarray) -> None:
    """By Cholesky, in place, with a descriptor in each lane. The lower triangle holds C, and the last row gets w."""
    count = system.shape[1]
    for column in range(count):
        system[count, column, ALL] = spread(1.0)
        for row in range(column, count + 1):
            for inner in range(column):
                system[row, column, ALL] -= system[row, inner, ALL] * system[column, inner, ALL]
        system[column, column, ALL] = 1 / sqrt(maximum(system[column, column, ALL], least_pivot))
        for row in range(column + 1, count + 1):
            system[row, column, ALL] *= system[column, column, ALL]
    for row in range(count - 1, -1, -1):
        for later in range(row + 1, count):
            system[count, row, ALL] -= system[later, row, ALL] * system[count, later, ALL]
        system[count, row, ALL] *= system[row, row, ALL]


@kernel
def _solve_locally(
    start: int,
    stop: int,
    descriptors: np.ndarray,
    atoms: np.ndarray,
    nearest: np.ndarray,
    ridge: float,
    room: tuple[np.ndarray, np.ndarray],
    weights: np.ndarray,
) -> None:
    (offsets, system), count = room, nearest.shape[1]
    for first in range(start, stop, LANES):
        for lane in range(LANES):
            item = min(first + lane, stop - 1)
            _find_offsets(descriptors[item], atoms, nearest[item], offsets)
            for row in range(count):
                for column in range(row + 1):
                    system[row, column, lane] = _dot(offsets, row, column)
        trace, total = spread(0.0), spread(0.0)
        for row in range(count):
            trace += system[row, row, ALL]
        added = where(trace > 0, ridge * trace, 1.0)  # with no trace, all lie on the descriptor and share it
        for row in range(count):
            system[row, row, ALL] += added
        _solve_for_ones(system, added / 2)
        for row in range(count):
            total += system[count, row, ALL]
        for row in range(count):
            weights[ragged(first, stop), row] = system[count, row, ALL] / total
