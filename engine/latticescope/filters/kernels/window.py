"""The Gaussian sum over a window, on planes: one row of floats for each row of each channel, with margins."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import common_sizes, formula, kernel
from latticescope.backend.lanes import (
    LANES,
    Pack,
    cast,
    maximum,
    multiply_add,
    numbered,
    ragged,
    read_triples,
    span,
    spread,
    where,
    write_triples,
)

Triple = tuple[Pack, Pack, Pack]

CHANNELS_AT_ONCE = 3
ROOT = 16  # `fade` works out this root of a weight
_OUTSIDE = np.float32(1e30)  # in the margins: so far from any pixel that its weight is 0
_ZERO, _ONE = np.float32(0), np.float32(1)
# Near Taylor's −1, 1/2 and −1/6, and fitted so that faint weights are right too.
_FIRST, _SECOND, _THIRD = np.float32(-0.99975647), np.float32(0.49490809), np.float32(-0.13950284)


class Band(NamedTuple):
    """Where some rows of an image lie in their planes, which are (rows, planes, pitch), flattened."""

    top: int  # the image's row that comes after the upper margin
    margin_rows: int
    margin_columns: int  # in whole packs, like the pitch
    planes: int
    pitch: int


@kernel
def fill_planes(
    start: int,
    stop: int,
    band: Band,
    image: np.ndarray,
    channels: tuple[int, int],
    first_plane: int,
    full_scale: np.float32,
    scales: np.ndarray,
    planes: np.ndarray,
) -> None:
    """Deal out a range of channels, each times its scale. An item is a pack of a row, margins included."""
    height, width, stored = image.shape
    first, count = channels
    row, column = start // (band.pitch // LANES), start % (band.pitch // LANES) * LANES
    for _ in range(start, stop):
        y, x = row + band.top - band.margin_rows, column - band.margin_columns
        place = (row * band.planes + first_plane) * band.pitch + column
        if not (0 <= y < height and 0 <= x < width):
            for plane in range(count):
                planes[span(place + plane * band.pitch)] = spread(_OUTSIDE)
        elif stored == 3 and count == 3 and x + LANES <= width:
            colours = read_triples(image[y, x], 0)
            for plane in range(3):
                planes[span(place + plane * band.pitch)] = cast(colours[plane], np.float32) / full_scale * scales[plane]
        elif stored == 1 and x + LANES <= width:
            planes[span(place)] = cast(image[y, x][span(0)], np.float32) / full_scale * scales[0]
        else:
            for plane in range(count):
                value = cast(image[y, ragged(x, width), first + plane], np.float32) / full_scale * scales[plane]
                planes[span(place + plane * band.pitch)] = where(numbered(span(x)) < width, value, _OUTSIDE)
        row, column = (row, column + LANES) if column + LANES < band.pitch else (row + 1, 0)


@formula
def fade(exponent: Pack) -> Pack:
    """exp(−16·exponent) to within 4·10⁻⁵, and 0 from 7.6 σ on: a cubic, squared four times. `exp` is slower."""
    cubic = multiply_add(multiply_add(multiply_add(exponent, _THIRD, _SECOND), exponent, _FIRST), exponent, _ONE)
    weight = maximum(cubic, _ZERO)
    for _ in range(4):
        weight = weight * weight
    return weight


@formula
def _differences(planes: np.ndarray, place: int, pitch: int, count: int, own: Triple) -> Triple:
    """Of up to three planes from `own`. Triples stay in registers, where a loop over an array would not."""
    first, second, third = planes[span(place)] - own[0], spread(_ZERO), spread(_ZERO)
    if count > 1:
        second = planes[span(place + pitch)] - own[1]
    if count > 2:
        third = planes[span(place + 2 * pitch)] - own[2]
    return first, second, third


@formula
def _squared_length(steps: Triple, count: int) -> Pack:
    squared = steps[0] * steps[0]
    return multiply_add(steps[1], steps[1], multiply_add(steps[2], steps[2], squared)) if count > 1 else squared


@formula
def add_weighted(sums: Triple, weight: Pack, values: Triple) -> Triple:
    red, green, blue = sums
    return (
        multiply_add(weight, values[0], red),
        multiply_add(weight, values[1], green),
        multiply_add(weight, values[2], blue),
    )


@kernel
@common_sizes((1, 3, 1), (3, 3, 3), (6, 1, 6), (6, 3, 6), (1, 1, 0), (3, 3, 0))
def sum_windows(
    start: int,
    stop: int,
    sizes: tuple[int, int, int],
    band: Band,
    planes: np.ndarray,
    offsets: np.ndarray,
    exponents: np.ndarray,
    falloff: np.float32,
    first_channel: int,
    out: np.ndarray,
) -> None:
    """Weighted means. A tap has an offset in the planes, and its place's share of the exponent. An item is a pack."""
    features, channels, first_value = sizes
    width, pitch = out.shape[1], band.pitch
    packs, zeros = (width + LANES - 1) // LANES, (spread(_ZERO), spread(_ZERO), spread(_ZERO))
    row, x = start // packs, start % packs * LANES
    for _ in range(start, stop):
        centre = (row + band.margin_rows) * band.planes * pitch + band.margin_columns + x
        own_features = _differences(planes, centre, pitch, features, zeros)
        own_values = _differences(planes, centre + first_value * pitch, pitch, channels, zeros)
        sums, mass = zeros, spread(_ONE)  # of differences from the pixel's own value, so that a constant survives
        for tap in range(len(offsets)):
            other = centre + offsets[tap]
            squared = _squared_length(_differences(planes, other, pitch, features, own_features), features)
            for feature in range(3, features, 3):
                own = _differences(planes, centre + feature * pitch, pitch, features - feature, zeros)
                squared += _squared_length(
                    _differences(planes, other + feature * pitch, pitch, features - feature, own), 3
                )
            weight = fade(multiply_add(squared, falloff, exponents[tap]))
            sums = add_weighted(
                sums, weight, _differences(planes, other + first_value * pitch, pitch, channels, own_values)
            )
            mass += weight
        write_pack(out, band.top + row, x, first_channel, channels, add_weighted(own_values, _ONE / mass, sums))
        row, x = (row, x + LANES) if x + LANES < width else (row + 1, 0)


@formula
def write_pack(out: np.ndarray, y: int, x: int, first_channel: int, channels: int, packs: Triple) -> None:
    """The first `channels` of `packs` become channels of the pixels from (x, y) on."""
    width, stored = out.shape[1], out.shape[2]
    if channels == 3 and stored == 3 and x + LANES <= width:
        write_triples(out[y, x], 0, packs[0], packs[1], packs[2])
    elif stored == 1 and x + LANES <= width:
        out[y, x][span(0)] = packs[0]
    else:
        for channel in range(channels):
            out[y, ragged(x, width), first_channel + channel] = packs[channel]
