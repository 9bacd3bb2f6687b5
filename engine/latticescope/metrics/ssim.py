"""Structural similarity (Wang et al. 2004)."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.metrics.similarity_kernel import sum_similarities
from latticescope.operators.arrays import as_unit_floats, read_only, require_finite
from latticescope.operators.images import as_pixels

_SIGMA, _TAPS = 1.5, 11


def ssim(a: ArrayLike, b: ArrayLike) -> float:
    """From −1 to 1 for equal images: the mean over every channel and whole 11×11 Gaussian window, on the 0..1 scale.

    The window shrinks to fit an image that is narrower.

    >>> ssim(np.eye(3), np.eye(3))
    1.0
    """
    first, second = as_pixels(a, "a"), as_pixels(b, "b")
    if first.shape != second.shape:
        raise ValueError(f"a is {first.shape} and b is {second.shape}; they must match.")
    require_finite(first, "a")
    require_finite(second, "b")
    height, width, channels = first.shape
    down, across = _window(height), _window(width)
    rows, columns = height - len(down) + 1, width - len(across) + 1

    def total(channel: int) -> float:
        planes = (read_only(as_unit_floats(each[..., channel]), np.float32) for each in (first, second))
        moments = np.zeros((4, width + cpu.LANES), np.float32)
        return cpu.compiled(sum_similarities)(0, rows, *planes, down, across, moments)

    return sum(cpu.each(total, range(channels))) / (rows * columns * channels)


def _window(length: int) -> np.ndarray:
    steps = np.arange(min(length, _TAPS))
    weights = np.exp(-np.square((steps - steps.mean()) / _SIGMA) / 2)
    return (weights / weights.sum()).astype(np.float32)
