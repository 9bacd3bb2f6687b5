"""Positions as the kernels read them: pixel coordinates are worked out, and features are read where they lie."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import formula
from latticescope.backend.devices import Device, device_of, is_on_gpu, to_host
from latticescope.backend.lanes import LANES, Pack, cast, floor, minimum, numbered, ragged, span
from latticescope.operators.arrays import as_numbers, read_only, require_finite

MAX_DIMENSIONS = 20
MAX_AXES = MAX_DIMENSIONS + 1
GREY_AXES, COLOUR_AXES = 4, 6  # of the bilateral filter, for which the kernels hold unrolled copies

SINGLE_PRECISION_REACH = 1e3  # in σ; float32 places a point within 10⁻⁴ σ up to here
DOUBLE_PRECISION_REACH = 1e12  # and float64 up to here


class Positions(NamedTuple):
    """n positions in d dimensions: (x, y, *features) for the pixels of an image, or else the features alone."""

    features: np.ndarray  # (n, any); columns beyond the d dimensions are ignored
    full_scale: np.floating  # divides the features: 255 for bytes, and otherwise 1
    scale: np.ndarray  # (d,) from `elevation_scale`; its dtype is the precision of the arithmetic
    width: int = 0  # pixels in a row, or 0 where there are no pixels
    left: int = 0  # the first pixel's coordinates
    top: int = 0


class Box(NamedTuple):
    """Bounds on a set of positions, in σ."""

    low: np.ndarray
    high: np.ndarray

    @property
    def reach(self) -> float:
        return float(max(-self.low.min(), self.high.max()))

    @property
    def precision(self) -> type[np.floating]:
        return np.float32 if self.reach <= SINGLE_PRECISION_REACH else np.float64


def elevation_scale(sigmas: np.ndarray, precision: type[np.floating]) -> np.ndarray:
    """What multiplies coordinate j = 1…d: α/√(j(j+1))/σ_j, over d+1 so that lattice cells have unit size."""
    j = np.arange(1, len(sigmas) + 1)
    return (math.sqrt(2 / 3) / np.sqrt(j * (j + 1)) / sigmas).astype(precision)


def checked_points(positions: ArrayLike, device: Device | None = None) -> tuple[np.ndarray, Box]:
    """`positions` as an (n, d) array that the lattice can hold, and its bounds."""
    points = as_numbers(positions, "positions", device or device_of(positions))
    if points.ndim != 2 or not len(points) or not 1 <= points.shape[1] <= MAX_DIMENSIONS:
        raise ValueError(
            f"positions must be (n, d) with n of at least 1 and d from 1 to {MAX_DIMENSIONS}, not {points.shape}."
        )
    box = Box(*column_bounds(points))
    if is_on_gpu(points) or not np.isfinite(box).all():
        require_finite(points, "positions")
    if box.reach > DOUBLE_PRECISION_REACH:
        raise ValueError(
            f"positions reach {box.reach:.3g} σ from the origin, and the limit is {DOUBLE_PRECISION_REACH:g}. "
            "Subtract their mean, or use a larger σ."
        )
    return points, box


def column_bounds(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's minimum and maximum, as float64."""
    # Reducing narrow columns is slow, so fold 64 rows into one first.
    whole = len(table) // 64 * 64
    folded, columns = table[:whole].reshape(whole // 64, 64 * table.shape[1]), table.shape[1]
    extremes = [folded.min(0).reshape(64, columns), folded.max(0).reshape(64, columns)] if whole else []
    few = to_host(device_of(table).xp.concatenate([*extremes, table[whole:]]))
    return few.min(0).astype(np.float64), few.max(0).astype(np.float64)


def point_positions(points: np.ndarray, precision: type[np.floating]) -> Positions:
    """Positions from an (n, d) array that is already divided by σ."""
    scale = elevation_scale(np.ones(points.shape[1]), precision)
    return Positions(read_only(points, precision), precision(1), device_of(points).put(scale))


@formula
def pixel_coordinates(positions: Positions, first: int) -> tuple[Pack, Pack]:
    real = positions.scale.dtype
    width = cast(positions.width, real)
    row = first // positions.width
    column = first - row * positions.width
    last = column + min(len(positions.features) - first, LANES) - 1  # spare lanes repeat the last pixel
    along = cast(minimum(numbered(span(column)), last), real)
    rows_on = floor((along + cast(0.5, real)) / width)  # a pack may run into the next rows
    return along - rows_on * width + cast(positions.left, real), rows_on + cast(row + positions.top, real)


@formula
def coordinate(positions: Positions, first: int, axis: int) -> Pack:
    """One coordinate of the pack of positions that begins at point `first`."""
    column = axis
    if positions.width:
        if axis < 2:
            x, y = pixel_coordinates(positions, first)
            return x if axis == 0 else y
        column = axis - 2
    stored = positions.features[ragged(first, len(positions.features)), column]
    return cast(stored, positions.scale.dtype) / positions.full_scale
