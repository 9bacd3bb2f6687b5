"""The Gaussian sum itself, over a window of pixels: the yardstick for the lattice."""

import math

import numpy as np

from latticescope.backend import cpu, kernel
from latticescope.lattice import PixelSpace
from latticescope.operators.arrays import full_scale, read_only

_RADIUS_SIGMAS = 4  # the weight beyond is under 0.04% of the centre's


def exact_weights(space: PixelSpace, pixel: tuple[int, int], rows: slice, columns: slice) -> np.ndarray:
    """(h, w) exp(−‖p_i − p_j‖²/2) from the pixel at (row, column) to each of a window's."""
    features = space.guide[..., : len(space.sigmas) - 2]
    scale = (1 / space.sigmas[2:] / full_scale(features.dtype)).astype(np.float32)
    colour = np.subtract(features[rows, columns], features[pixel], dtype=np.float32) * scale
    down, across = (np.r_[rows] - pixel[0]) / space.sigmas[1], (np.r_[columns] - pixel[1]) / space.sigmas[0]
    return np.exp(-(np.add.outer(down**2, across**2) + np.einsum("ijk,ijk->ij", colour, colour)) / 2)


def window_pixels(space: PixelSpace) -> int:
    """The most terms in one pixel's sum."""
    return math.prod(min(2 * _radius(space) + 1, side) for side in space.guide.shape[:2])


def exact_means(space: PixelSpace, values: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """(k, C) float64 weighted means of `values`, (H, W, C), at some pixels."""
    sums = np.zeros((len(pixels), values.shape[2] + 1))
    scale = 1 / space.sigmas
    scale[2:] /= full_scale(space.guide.dtype)
    arrays = (
        read_only(space.guide, space.guide.dtype),
        read_only(values, values.dtype),
        read_only(pixels, np.int64),
    )
    cpu.launch(
        _sum_windows,
        len(pixels),
        *arrays,
        scale,
        _radius(space),
        sums,
        grain=1 + 8192 // window_pixels(space),
    )
    return sums[:, :-1] / sums[:, -1:] / full_scale(values.dtype)


def _radius(space: PixelSpace) -> int:
    return math.ceil(min(_RADIUS_SIGMAS * space.sigmas[:2].max(), max(space.guide.shape[:2])))


@kernel
def _sum_windows(
    start: int,
    stop: int,
    guide: np.ndarray,
    values: np.ndarray,
    pixels: np.ndarray,
    scale: np.ndarray,
    radius: int,
    sums: np.ndarray,
) -> None:
    height, width, channels = values.shape
    for index in range(start, stop):
        row, column = divmod(pixels[index], width)
        for y in range(max(row - radius, 0), min(row + radius + 1, height)):
            for x in range(max(column - radius, 0), min(column + radius + 1, width)):
                squared = ((x - column) * scale[0]) ** 2 + ((y - row) * scale[1]) ** 2
                for feature in range(len(scale) - 2):
                    difference = np.float64(guide[y, x, feature]) - np.float64(guide[row, column, feature])
                    squared += (difference * scale[2 + feature]) ** 2
                weight = math.exp(-squared / 2)
                for channel in range(channels):
                    sums[index, channel] += weight * values[y, x, channel]
                sums[index, channels] += weight
