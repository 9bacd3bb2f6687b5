"""What each topic shows, beyond one point's steps. Every number is the engine's."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from latticescope import Lattice, LatticeConvolution
from latticescope.lattice import response
from latticescope.lattice.basis import lattice_scale
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.lattice.stages import Trace, trace_filter
from latticescope.metrics import psnr
from latticescope.operators import checkpoint
from latticescope_app.document.workspace import Outcome
from latticescope_app.workspaces.lattice.signals import Signal

KERNEL_SIGMAS, _KERNEL_SIDE = 4, 129
SIGMA_FACTORS = 2.0 ** np.linspace(-2, 2, 9)
DIMENSIONS = np.arange(1, MAX_DIMENSIONS + 1)
_ASSESSED_SAMPLES = 400
_GRID_SIDE, _GRID_MARGIN = 60, 1.5


class Filtered(NamedTuple):
    trace: Trace
    quality: float  # dB from the exact sum


class Census(NamedTuple):
    """How many vertices a signal touches."""

    by_dimensions: np.ndarray  # for each of `DIMENSIONS`
    by_sigma: np.ndarray  # for each of `SIGMA_FACTORS`
    quality: float


@dataclass(frozen=True, eq=False)
class Kernel:
    """Square maps around a position, with the top row first."""

    lattice: np.ndarray
    exact: np.ndarray
    quality: float
    variance: float  # measured on `lattice`, along each axis and in lattice units


class Convolved(NamedTuple):
    layer: LatticeConvolution
    weights: np.ndarray
    outputs: np.ndarray  # (k, 2) where it was sliced
    splatted: np.ndarray  # (m + 1,)
    convolved: np.ndarray  # (m + 1,)
    sums: np.ndarray  # (k,) before the division
    result: np.ndarray  # (k,)


@dataclass(frozen=True, eq=False, kw_only=True)
class Study(Outcome):
    signal: Signal
    positions: np.ndarray  # (n, 20); the first d columns are the positions in d dimensions
    findings: Filtered | Census | Convolved | None


def nearest_to(position: np.ndarray, positions: np.ndarray) -> int:
    return int(np.square(positions[:, :2] - position[:2]).sum(1).argmin())


def filtered(positions: np.ndarray, values: np.ndarray) -> Filtered:
    trace = trace_filter(positions[:, :2], values)
    return Filtered(trace, _quality(positions[:, :2], values, trace.result[:, 0]))


def vertices_by_dimensions(positions: np.ndarray) -> np.ndarray:
    return np.array([_vertex_count(positions[:, :dimensions]) for dimensions in DIMENSIONS])


def census(positions: np.ndarray, values: np.ndarray, by_dimensions: np.ndarray) -> Census:
    by_sigma = np.array([_vertex_count(positions / factor) for factor in SIGMA_FACTORS])
    return Census(by_dimensions, by_sigma, _quality(positions, values, Lattice(positions).filter(values)))


@lru_cache(1)
def kernel(*coordinates: float) -> Kernel:
    """Quick enough for the window to ask for with each frame."""
    position = np.array(coordinates, np.float64)
    along = np.linspace(-KERNEL_SIGMAS, KERNEL_SIGMAS, _KERNEL_SIDE)
    offsets = _grid(along, along[::-1])
    lattice = response.impulse_response(position, position + offsets)
    exact = response.gaussian_weights(position[None], position + offsets)[:, 0]
    variance = lattice @ np.square(offsets).mean(1) / lattice.sum() * lattice_scale(2) ** 2
    shape = _KERNEL_SIDE, _KERNEL_SIDE
    return Kernel(lattice.reshape(shape), exact.reshape(shape), psnr(lattice, exact), float(variance))


def layer_of(positions: np.ndarray, reach: int, onto: str) -> tuple[LatticeConvolution, np.ndarray]:
    """The convolution, and the positions that it slices at."""
    plane = positions[:, :2]
    if onto == "Samples":
        return LatticeConvolution(plane, reach=reach), plane
    low, high = plane.min(0) - _GRID_MARGIN, plane.max(0) + _GRID_MARGIN
    pitch = (high - low).max() / _GRID_SIDE
    outputs = _grid(np.arange(low[0], high[0], pitch), np.arange(low[1], high[1], pitch))
    return LatticeConvolution(plane, at=outputs, reach=reach), outputs


def convolved(layer: LatticeConvolution, outputs: np.ndarray, values: np.ndarray, weights: np.ndarray) -> Convolved:
    splatted = layer.splat(values)
    grid = layer.convolve(splatted, weights)
    sums, result = layer.slice(grid)[:, 0], layer(values, weights)
    return Convolved(layer, weights, outputs, splatted[:, 0], grid[:, 0], sums, result)


def _grid(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)


def _vertex_count(positions: np.ndarray) -> int:
    checkpoint()
    return Lattice(positions).vertex_count


def _quality(positions: np.ndarray, values: np.ndarray, result: np.ndarray) -> float:
    some = slice(None, None, -(-len(values) // _ASSESSED_SAMPLES))
    return psnr(result[some], response.gaussian_means(positions, values, positions[some]))


def decibels(quality: float) -> str:
    return f"{quality:.0f} dB from exact" if quality < 100 else "exact"
