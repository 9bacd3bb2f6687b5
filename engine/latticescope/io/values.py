"""Conversions between the numbers in files and in arrays, for images and clouds alike."""

import numpy as np
from numpy.typing import DTypeLike

from latticescope.operators.arrays import as_unit_floats, full_scale

_BAND_SAMPLES = 1 << 16  # converted at a time, so that temporaries stay in the cache


def exactly_as(values: np.ndarray, dtype: DTypeLike) -> np.ndarray | None:
    """`values` as `dtype`, or None if that would change any of them."""
    if values.dtype == dtype:
        return values
    with np.errstate(invalid="ignore", over="ignore"):
        converted = values.astype(dtype)
    return converted if np.array_equal(converted, values, equal_nan=True) else None


def whole_numbers(values: np.ndarray) -> np.ndarray | None:
    """`values` in an integer type, or None if any is not whole."""
    if values.dtype.kind in "iu":
        return values
    return exactly_as(values, np.uint8 if values.dtype.kind == "b" else np.int64)


def quantised(colours: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """Colours as the nearest values of uint8 or uint16, clipped to its range."""
    if colours.dtype == dtype:
        return np.ascontiguousarray(colours)
    result = np.empty(colours.shape, dtype)
    rows = max(1, _BAND_SAMPLES // colours[0].size)
    for start in range(0, len(colours), rows):
        band = as_unit_floats(colours[start : start + rows]).clip(0, 1)
        band *= full_scale(result.dtype)
        result[start : start + rows] = np.rint(band, out=band)
    return result


def unit_colours(stored: np.ndarray) -> np.ndarray:
    """Colours in 0..1, from a format whose writers disagree on white: many put 8 bits in 16-bit fields."""
    colours = np.nan_to_num(stored.astype(np.float32), copy=False)
    brightest = colours.max()
    if stored.dtype.kind != "f" or brightest > 2:
        colours /= 255 if brightest <= 255 else 65535
    return colours.clip(0, 1, out=colours)
