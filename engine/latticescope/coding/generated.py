"""A generated, labelled set of textures, so that a classifier can be tried with no files.

Some classes differ only in where their parts lie, which a single pooling cell cannot see.
"""

from functools import cache

import numpy as np
import scipy

from latticescope.coding.training import Examples

TEXTURES = ("bricks", "checks", "dots", "rays", "rings", "ripples", "stripes", "weave")

_SIDE = 76
_GRAIN = 0.25  # beside a pattern from −1 to 1: enough that no coding gets every image right


@cache
def textures(count: int = 20, seed: int = 0) -> Examples:
    """`count` grey 76×76 images of each class, varied in angle, period, bending, light and noise."""
    rng, labels = np.random.default_rng(seed), np.tile(TEXTURES, count)
    return Examples.of([_texture(name, rng) for name in labels], labels)


def _texture(name: str, rng: np.random.Generator) -> np.ndarray:
    def noise(width: float) -> np.ndarray:
        field = scipy.ndimage.gaussian_filter(rng.standard_normal((_SIDE, _SIDE), np.float32), width, mode="wrap")
        return field / field.std()

    y, x = np.indices((_SIDE, _SIDE)) - rng.uniform(0.3, 0.7, (2, 1, 1)) * _SIDE
    turned = (x + noise(8) + 1j * (y + noise(8))) * np.exp(1j * rng.normal(0, 0.45))
    place = turned * 2 * np.pi / rng.uniform(9, 18)
    pattern = np.tanh(2 * _pattern(name, place.real, place.imag))
    lit = pattern * (1 + 0.35 * noise(9)) + 0.3 * noise(9) + _GRAIN * noise(0.9)
    return np.clip(0.5 + 0.22 * lit, 0, 1).astype(np.float32)


def _pattern(name: str, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Places are in radians of the period."""
    match name:
        case "bricks":
            return 0.4 - np.maximum(np.cos(v), 2 * np.cos(u / 2 + np.pi * np.floor(v / (2 * np.pi))) - 1)
        case "checks":
            return 2 * np.sin(u / 1.4) * np.sin(v / 1.4)
        case "dots":
            return np.cos(u) + np.cos(v) - 0.6
        case "rays":
            return np.sin(11 * np.arctan2(v, u))
        case "rings":
            return np.sin(np.hypot(u, v))
        case "ripples":
            return np.sin(v + np.sin(0.7 * u))
        case "stripes":
            return np.sin(v)
        case _:
            return np.where(np.sin(u / 3) * np.sin(v / 3) > 0, np.sin(4 * u / 3), np.sin(4 * v / 3))
