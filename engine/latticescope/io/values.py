"""Conversions between the numbers in files and in arrays, for images and clouds alike."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import DTypeLike

from latticescope.backend import cpu
from latticescope.operators.arrays import as_unit_floats, full_scale

_BAND_SAMPLES = 1 << 16  # converted at a time, so that temporaries stay in the cache


def exactly_as(values: np.ndarray, dtype: DTypeLike) -> np.ndarray | None:
    """`values` as `dtype`, or None if that would change any of them."""
    if values.dtype == dtype:
        return values
    with np.errstate(invalid="ignore", over="ignore"):
        converted = values.astype(dtype)
        return converted if np.array_equal(converted, values, equal_nan=converted.dtype.kind == "f") else None


def whole_numbers(values: np.ndarray) -> np.ndarray | None:
    """`values` in an integer type, or None if any is not whole."""
    if values.dtype.kind in "iu":
        return values
    return exactly_as(values, np.uint8 if values.dtype.kind == "b" else np.int64)


def in_floats(samples: np.ndarray) -> np.ndarray:
    """`as_unit_floats` in one pass, on all threads."""
    if samples.dtype == np.float32 and samples.flags.c_contiguous and samples.flags.writeable:
        return samples
    floats, scale = np.empty(samples.shape, np.float32), np.float32(full_scale(samples.dtype))

    def convert(rows: slice) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            np.divide(samples[rows], scale, out=floats[rows], dtype=np.float32, casting="unsafe")

    in_bands(convert, len(samples), samples[0].size)
    return floats


def in_bands(work: Callable[[slice], object], rows: int, row_samples: int) -> None:
    """Do `work` on bands of rows that fit the cache, on all threads."""
    step = max(1, 4 * _BAND_SAMPLES // row_samples)
    cpu.each(work, [slice(start, start + step) for start in range(0, rows, step)])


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


def side_by_side(columns: Sequence[np.ndarray], dtype: DTypeLike, divisor: float = 1) -> np.ndarray:
    """Arrays of one shape along a new last axis, as `dtype`."""
    stacked = np.empty((*columns[0].shape, len(columns)), dtype)

    def gather(rows: slice) -> None:
        band = stacked[rows]
        with np.errstate(invalid="ignore", over="ignore"):  # widening a signalling NaN would warn
            for place, column in enumerate(columns):
                band[..., place] = column[rows]
            if divisor != 1:
                band /= divisor

    in_bands(gather, len(stacked), 4 * math.prod(stacked.shape[1:]))
    return stacked


def unit_colours(*channels: np.ndarray) -> np.ndarray:
    """(n, 3) in 0..1, from a format whose writers disagree on white: many put 8 bits in 16-bit fields."""
    if all(each.dtype == np.uint8 for each in channels):
        return side_by_side(channels, np.float32, 255)
    colours = side_by_side(channels, np.float32)
    if not np.isfinite(brightest := colours.max()):
        brightest = np.nan_to_num(colours, copy=False).max()
    if channels[0].dtype.kind != "f" or brightest > 2:
        colours /= 255 if brightest <= 255 else 65535
    return colours.clip(0, 1, out=colours)
