"""The Gaussian sum from a coarse grid of samples to every pixel of a guide."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import (
    ALL,
    LANES,
    Pack,
    cast,
    exp,
    maximum,
    minimum,
    multiply_add,
    numbered,
    ragged,
    scratch,
    span,
    spread,
    where,
)
from latticescope.filters.kernels.window import CHANNELS_AT_ONCE, write_pack
from latticescope.lattice.positions import MAX_DIMENSIONS

# In σ. A pixel whose colour is further than this from every sample's is interpolated by place alone.
FARTHEST_COLOUR = 6
LEAST_MASS = np.float32(1e-30)  # a pixel that gathers less takes the nearest sample
_ZERO = np.float32(0)


class Axis(NamedTuple):
    """The samples along x or y."""

    places: np.ndarray  # (samples,) float32, in pixels of the guide
    first: np.ndarray  # (pixels,) int32: each pixel reads the samples from this one
    stop: np.ndarray  # to before this one
    scale: np.float32  # 1/σ


@formula
def _weight(squared_place: Pack, squared_colour: Pack) -> Pack:
    return exp((squared_place + minimum(squared_colour, np.float32(FARTHEST_COLOUR**2))) * np.float32(-0.5))


@kernel
def sum_samples(
    start: int,
    stop: int,
    down: Axis,
    across: Axis,
    guide: np.ndarray,
    colour_scales: np.ndarray,
    colours: np.ndarray,
    values: np.ndarray,
    known: np.ndarray,
    channels: tuple[int, int],
    out: np.ndarray,
) -> None:
    """An item is a pack of a row. `colours` are the guide's at the samples, already times `colour_scales`.

    A sample that is not `known` holds the value of the nearest that is, for the pixels that reach no other.
    """
    width, features = guide.shape[1], colours.shape[2]
    first_channel, count = channels
    packs = (width + LANES - 1) // LANES
    own = scratch((MAX_DIMENSIONS, LANES), np.float32)
    sums = scratch((CHANNELS_AT_ONCE, LANES), np.float32)
    for item in range(start, stop):
        y, x = item // packs, item % packs * LANES
        pixels, last = ragged(x, width), min(x + LANES, width) - 1
        first, after = across.first[pixels], across.stop[pixels]
        for feature in range(features):
            own[feature, ALL] = guide[y, pixels, feature] * colour_scales[feature]
        for channel in range(CHANNELS_AT_ONCE):
            sums[channel, ALL] = spread(_ZERO)
        mass = spread(_ZERO)
        for row in range(down.first[y], down.stop[y]):
            below = (down.places[row] - np.float32(y)) * down.scale
            for column in range(across.first[x], across.stop[last]):
                if known[row, column]:
                    beside = (cast(numbered(span(x)), np.float32) - across.places[column]) * across.scale
                    squared = spread(_ZERO)
                    for feature in range(features):
                        difference = own[feature, ALL] - colours[row, column, feature]
                        squared = multiply_add(difference, difference, squared)
                    weight = _weight(multiply_add(beside, beside, below * below), squared)
                    weight = where((first <= column) & (after > column), weight, _ZERO)
                    mass += weight
                    for channel in range(count):
                        value = values[row, column, first_channel + channel]
                        sums[channel, ALL] = multiply_add(weight, value, sums[channel, ALL])
        for channel in range(count):
            sums[channel, ALL] /= maximum(mass, LEAST_MASS)
        own[0, ALL] = mass
        for lane in range(last + 1 - x):
            if own[0, lane] < LEAST_MASS:
                row, column = cell_of(y, out.shape[0], values.shape[0]), cell_of(x + lane, width, values.shape[1])
                for channel in range(count):
                    sums[channel, lane] = values[row, column, first_channel + channel]
        write_pack(out, y, x, first_channel, count, (sums[0, ALL], sums[1, ALL], sums[2, ALL]))


@formula
def cell_of(pixel: Pack, pixels: int, cells: int) -> Pack:
    return (2 * pixel + 1) * cells // (2 * pixels)
