"""Nearest, bilinear and bicubic resizing, as in PyTorch: each output is a weighted sum of 1, 2 or 4 inputs an axis."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.convolution.layouts import as_batch
from latticescope.convolution.windows import Pair, as_pair

METHODS = ("nearest", "bilinear", "bicubic")
_CUBIC = -0.75  # the weight's slope at a distance of 1


def interpolation_weight(distance: ArrayLike, method: str) -> np.ndarray:
    """The weight of a sample at this distance from the source coordinate, for "bilinear" or "bicubic"."""
    t = np.abs(distance)
    if method == "bilinear":
        return np.maximum(1 - t, 0)
    near, far = ((_CUBIC + 2) * t - (_CUBIC + 3)) * t**2 + 1, _CUBIC * (((t - 5) * t + 8) * t - 4)
    return np.where(t <= 1, near, np.where(t < 2, far, 0))


def source_coordinates(size: int, length: int, align_corners: bool) -> np.ndarray:
    """Where each of `length` outputs lies among `size` inputs."""
    outputs = np.arange(length)
    return outputs * (size - 1) / max(length - 1, 1) if align_corners else (outputs + 0.5) * size / length - 0.5


def resizing_taps(size: int, length: int, method: str, align_corners: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """(length, taps) twice: the inputs that each output reads, clamped to the edge, and their weights."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if method == "nearest":
        return (np.arange(length) * size // length)[:, None], np.ones((length, 1))
    source = source_coordinates(size, length, align_corners)[:, None]
    taps = np.floor(source).astype(np.int64) + (np.arange(2) if method == "bilinear" else np.arange(-1, 3))
    return taps.clip(0, size - 1), interpolation_weight(taps - source, method)


def resizing_matrix(size: int, length: int, method: str, align_corners: bool = False) -> np.ndarray:
    """(length, size): resizing along one axis is the product with this."""
    taps, weights = resizing_taps(size, length, method, align_corners)
    matrix = np.zeros((length, size))
    np.add.at(matrix, (np.arange(length)[:, None], taps), weights)
    return matrix


def resize(
    image: ArrayLike, shape: Pair, method: str = "bilinear", *, align_corners: bool = False, layout: str = "NHWC"
) -> np.ndarray:
    """`image` at (height, width), in float32 unless it is float64. Shrinking does not smooth first.

    `align_corners` makes the corner pixels' centres coincide, and otherwise their outer edges do. Nearest ignores it.
    """
    maps, as_given = as_batch(image, layout, keep=np.float64)
    device, (height, width) = device_of(maps), as_pair(shape, "shape")
    pixels = float(len(maps)) * max(height, maps.shape[1]) * width
    device.require_memory(2 * pixels * maps.shape[3] * maps.dtype.itemsize, f"Resizing to {height}×{width}")
    for axis, length in (2, width), (1, height):
        taps, weights = resizing_taps(maps.shape[axis], length, method, align_corners)
        taps, weights = device.put(taps.T.copy()), device.put(weights.T.astype(maps.dtype, order="C"))
        total = None
        for tap in range(len(taps)):
            term = maps.take(taps[tap], axis)
            term *= weights[tap].reshape(-1, *[1] * (3 - axis))
            total = term if total is None else device.xp.add(total, term, out=total)
        assert total is not None
        maps = total
    return as_given(maps)
