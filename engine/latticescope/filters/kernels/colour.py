"""From sRGB to brightness, and to CIE Lab for a D65 white."""

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import LANES, Pack, cast, maximum, minimum, ragged, sqrt, where
from latticescope.filters.kernels.window import Triple, write_pack

_BRIGHTEST = 100  # times white. Beyond it the roots below would need more steps


@formula
def _cube_root(value: Pack) -> Pack:
    """Newton's method, from the power 5/16."""
    quarter = sqrt(sqrt(value))
    root = quarter * sqrt(sqrt(quarter))
    for _ in range(3):
        root = (root + root + value / (root * root)) * np.float32(1 / 3)
    return root


@formula
def _linear(encoded: Pack) -> Pack:
    """The power 2.4 is the square, times the fifth root of the square. Newton's method starts from the power 3/8."""
    base = (minimum(maximum(encoded, np.float32(0)), np.float32(_BRIGHTEST)) + np.float32(0.055)) / np.float32(1.055)
    quarter, square = sqrt(sqrt(base)), base * base
    root = quarter * sqrt(quarter)
    for _ in range(3):
        root = root * np.float32(0.8) + square * np.float32(0.2) / (root * root * root * root)
    return where(encoded > np.float32(0.04045), square * root, encoded * np.float32(1 / 12.92))


@formula
def _perceived(red: Pack, green: Pack, blue: Pack, shares: tuple[float, float, float]) -> Pack:
    light = red * np.float32(shares[0]) + green * np.float32(shares[1]) + blue * np.float32(shares[2])
    knee = np.float32(0.008856)
    return where(light > knee, _cube_root(maximum(light, knee)), light * np.float32(7.787) + np.float32(16 / 116))


@formula
def _read_colours(image: np.ndarray, y: int, x: int, full_scale: np.float32) -> Triple:
    """Grey counts as three equal channels."""
    pixels, step = ragged(x, image.shape[1]), int(image.shape[2] > 2)
    red, green = cast(image[y, pixels, 0], np.float32), cast(image[y, pixels, step], np.float32)
    return red / full_scale, green / full_scale, cast(image[y, pixels, 2 * step], np.float32) / full_scale


@kernel
def to_brightness(start: int, stop: int, image: np.ndarray, full_scale: np.float32, out: np.ndarray) -> None:
    """With the weights of Rec. 709. An item is a pack of a row."""
    packs = (image.shape[1] + LANES - 1) // LANES
    for item in range(start, stop):
        y, x = item // packs, item % packs * LANES
        red, green, blue = _read_colours(image, y, x, full_scale)
        level = red * np.float32(0.2126) + green * np.float32(0.7152) + blue * np.float32(0.0722)
        write_pack(out, y, x, 0, 1, (level, level, level))


@kernel
def to_lab(start: int, stop: int, image: np.ndarray, full_scale: np.float32, out: np.ndarray) -> None:
    """In hundredths, so that L runs from 0 to 1. An item is a pack of a row."""
    packs = (image.shape[1] + LANES - 1) // LANES
    for item in range(start, stop):
        y, x = item // packs, item % packs * LANES
        encoded = _read_colours(image, y, x, full_scale)
        red, green, blue = _linear(encoded[0]), _linear(encoded[1]), _linear(encoded[2])
        # Each row of the matrix to XYZ is already divided by the white's.
        long = _perceived(red, green, blue, (0.433953, 0.376219, 0.189828))
        middle = _perceived(red, green, blue, (0.212671, 0.715160, 0.072169))
        short = _perceived(red, green, blue, (0.017758, 0.109477, 0.872765))
        lightness = middle * np.float32(1.16) - np.float32(0.16)
        write_pack(out, y, x, 0, 3, (lightness, (long - middle) * np.float32(5), (middle - short) * np.float32(2)))
