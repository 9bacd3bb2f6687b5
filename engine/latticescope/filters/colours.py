"""The ways in which a pixel's colour can be part of its position."""

from collections.abc import Callable

import numpy as np

from latticescope.backend.devices import device_of
from latticescope.filters.kernels.colour import to_brightness, to_lab
from latticescope.operators.arrays import as_unit_floats, full_scale, read_only
from latticescope.operators.images import colour_channels
from latticescope.operators.parameters import one_of

COLOURS = ("rgb", "lab", "brightness")
_DARK, _OVERSHOOT = 1 / 16, 0.5  # 12 bits in a 16-bit file, and what noise or sharpening may add to 0..1


def colour_features(pixels: np.ndarray, colours: str, name: str = "image") -> tuple[np.ndarray, tuple[str, ...]]:
    """(H, W, any) whose first channels are the features, and their names. "rgb" takes any channels as they are."""
    count, colours = colour_channels(pixels), one_of("colors", colours, COLOURS)
    if colours == "rgb":
        return pixels, {1: ("I",), 3: ("R", "G", "B")}.get(count) or tuple(f"c{each}" for each in range(count))
    if colours == "brightness":
        return brightness(pixels, name), ("I",)
    return lab(pixels, name), ("L", "a", "b")[:count]


def from_black_to_white(pixels: np.ndarray) -> np.ndarray:
    """Finite pixels, stretched to 0..1 if their colours are plainly on another scale. Then alpha is dropped."""
    colours, scale = pixels[..., : colour_channels(pixels)], full_scale(pixels.dtype)
    low, high = float(colours.min()) / scale, float(colours.max()) / scale
    if low >= 0 and 0 < high < _DARK:
        return as_unit_floats(colours) / np.float32(high)
    if low < -_OVERSHOOT or high > 1 + _OVERSHOOT:
        return (colours - np.float32(low)) / np.float32(max(high - low, 1e-6))
    return pixels


def lab(pixels: np.ndarray, name: str = "image") -> np.ndarray:
    """(H, W, 3) CIE Lab over 100, taking the pixels as sRGB."""
    require_grey_or_rgb(pixels, name)
    return _converted(to_lab, pixels, 3)


def brightness(pixels: np.ndarray, name: str = "image") -> np.ndarray:
    """(H, W, 1) float32, a weighted mean of the stored colours."""
    require_grey_or_rgb(pixels, name)
    if colour_channels(pixels) == 1:
        return as_unit_floats(pixels[..., :1])
    return _converted(to_brightness, pixels, 1)


def _converted(conversion: Callable[..., None], pixels: np.ndarray, channels: int) -> np.ndarray:
    device, (height, width) = device_of(pixels), pixels.shape[:2]
    out, white = device.empty((height, width, channels), np.float32), np.float32(full_scale(pixels.dtype))
    device.launch(
        conversion, height * -(-width // device.LANES), read_only(pixels, pixels.dtype), white, out, grain=1024
    )
    return out


def require_grey_or_rgb(pixels: np.ndarray, name: str = "image") -> None:
    if pixels.shape[2] > 4:
        raise ValueError(f"{name} must be grey or RGB, with or without alpha, and has {pixels.shape[2]} channels.")


def with_alpha(colours: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """(H, W, colours) float32, followed by the alpha of `pixels` if they have one."""
    if colours.shape[2] == pixels.shape[2]:
        return colours
    return device_of(colours).xp.concatenate([colours, as_unit_floats(pixels[..., -1:])], 2)
