"""The Gaussian sum itself, over the pixels within a few σ. Where σ is small, that is less work than a lattice."""

import math
from itertools import count

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import device_of
from latticescope.filters.kernels.window import CHANNELS_AT_ONCE, ROOT, Band, fill_planes, sum_windows
from latticescope.lattice import PixelSpace
from latticescope.operators import checkpoint, report
from latticescope.operators.arrays import full_scale, read_only

_BAND_PIXELS = 1 << 16  # whose planes fit in the cache
_BAND_TERMS = 1 << 29  # a twentieth of a second, after which the work can be cancelled
_GPU_BAND_PIXELS = 1 << 24
_SLACK = 0.25  # pixels added to a radius, which matter where it is only one or two
_SQUARABLE = 1e12  # differences on the scale of a σ within this factor of 1 can be squared in float32


def window_radii(space: PixelSpace, reach: float) -> tuple[int, int]:
    """In rows and columns, for a window of `reach` σ."""
    height, width = space.guide.shape[:2]
    return int(min(reach * space.sigmas[1] + _SLACK, height - 1)), int(min(reach * space.sigmas[0] + _SLACK, width - 1))


def window_taps(space: PixelSpace, reach: float) -> np.ndarray:
    """(2, taps) steps down and across, the centre included: a disc, or with no features a square."""
    rows, columns = window_radii(space, reach)
    taps = np.mgrid[-rows : rows + 1, -columns : columns + 1].reshape(2, -1)
    if len(space.sigmas) == 2:
        return taps
    return taps[:, np.square(taps.T / (reach * space.sigmas[1::-1] + _SLACK)).sum(1) <= 1]


def window_terms(space: PixelSpace, reach: float) -> float:
    """About how many terms one pixel's sum takes, on an image of any size."""
    across, down = (2 * reach * min(sigma, 1e6) + 1 for sigma in space.sigmas[:2].tolist())
    return across + down if len(space.sigmas) == 2 else across * down * math.pi / 4


def filter_in_windows(space: PixelSpace, reach: float, values: np.ndarray, channels: int, out: np.ndarray) -> int:
    """Like `PixelSpace.filter`. Returns the number of terms in a pixel's sum."""
    if len(space.sigmas) > 2:
        taps = window_taps(space, reach)
        _sum_over(space, taps, values, channels, out)
        return taps.shape[1]
    # With no features the Gaussian is one along the rows times one along the columns.
    down, across = (np.arange(-radius, radius + 1) for radius in window_radii(space, reach))
    halfway = device_of(out).empty((*out.shape[:2], channels), np.float32)
    _sum_over(space, np.outer([0, 1], across), values, channels, halfway)
    _sum_over(space, np.outer([1, 0], down), halfway, channels, out)
    return len(down) + len(across)


def window_weights(
    space: PixelSpace, reach: float, pixels: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that make up Σ shares · out[pixels], and the weight of each. Pixels are numbered row by row."""
    height, width = space.guide.shape[:2]
    own = np.divmod(pixels, width)
    rows, columns = np.array(own)[:, :, None] + window_taps(space, reach)[:, None]
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    sources, places = np.unique((rows * width + columns)[inside], return_inverse=True)
    outputs = np.nonzero(inside)[0]
    gaps = space.positions(*np.divmod(sources, width))[places] - space.positions(*own)[outputs]
    weights = np.exp(-np.einsum("ij,ij->i", gaps, gaps) / 2)
    weights *= (shares / np.bincount(outputs, weights))[outputs]
    return sources, np.bincount(places, weights).astype(np.float32)


def _sum_over(space: PixelSpace, taps: np.ndarray, values: np.ndarray, channels: int, out: np.ndarray) -> None:
    for first in range(0, channels, CHANNELS_AT_ONCE):
        _sum_channels(space, taps[:, taps.any(0)], values, range(first, min(first + CHANNELS_AT_ONCE, channels)), out)


def _sum_channels(space: PixelSpace, taps: np.ndarray, values: np.ndarray, channels: range, out: np.ndarray) -> None:
    device, (height, width), widths = device_of(out), out.shape[:2], space.sigmas[2:]
    # Where the values are the features, one set of planes serves as both.
    is_shared = values is space.guide and channels == range(len(widths)) and np.ptp(widths) == 0
    is_shared = is_shared and 1 / _SQUARABLE < widths[0] < _SQUARABLE
    falloff = np.float32(1 / (2 * ROOT * (widths[0] ** 2 if is_shared else 1)))
    scales = 1 / widths if len(widths) else np.zeros(1)  # a flat feature still tells the image from its margins
    first_value = 0 if is_shared else len(scales)
    sources = [(values, (channels.start, len(channels)), first_value, np.ones(len(channels)))]
    sources += [] if is_shared else [(space.guide, (0, len(scales)), 0, scales)]
    fills = [
        (read_only(image, image.dtype), *place, np.float32(full_scale(image.dtype)), device.put(np.float32(factors)))
        for image, *place, factors in sources
    ]

    margin_rows, margin_columns = np.abs(taps).max(1, initial=0).tolist()
    packs, margin_packs = -(-width // device.LANES), -(-margin_columns // device.LANES)
    pitch = (packs + 2 * margin_packs) * device.LANES
    layout = Band(0, margin_rows, margin_packs * device.LANES, first_value + len(channels), pitch)
    offsets = device.put(taps[0] * layout.planes * pitch + taps[1])
    exponents = device.put(np.float32(np.square(taps.T / space.sigmas[1::-1]).sum(1) / (2 * ROOT)))
    sizes, started = (len(scales), len(channels), first_value), count()

    rows = _GPU_BAND_PIXELS // width
    if device is cpu:
        rows = min(max(_BAND_PIXELS // width, 4 * margin_rows), _BAND_TERMS // (width * (taps.shape[1] + 1)))
    bands = -(-height // max(rows, 1))
    bands = min(bands + -bands % cpu.THREADS, height) if bands > 1 else 1

    def sum_band(number: int) -> None:
        report("Filtering", next(started) / bands)
        top, bottom = height * number // bands, height * (number + 1) // bands
        band, lines = layout._replace(top=top), bottom - top + 2 * margin_rows
        planes = device.empty((lines * band.planes * pitch,), np.float32)
        for fill in fills:
            device.launch(fill_planes, lines * pitch // device.LANES, band, *fill, planes)
        checkpoint()
        arguments = sizes, band, planes, offsets, exponents, falloff, channels.start, out
        device.launch(sum_windows, (bottom - top) * packs, *arguments, grain=1 + 32768 // (taps.shape[1] + 8))

    if device is cpu:
        cpu.each(sum_band, range(bands))
    else:
        for number in range(bands):
            sum_band(number)
