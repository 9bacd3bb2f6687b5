"""A filter on whichever features are chosen, each with a σ of its own."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.filters.colours import brightness, lab, require_grey_or_rgb
from latticescope.filters.sums import PixelSum, pixel_space, pixel_sum, register_sum, summable_range
from latticescope.operators import Parameter
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels
from latticescope.operators.parameters import one_of

# By name: its symbol on the position's axis, and what it is.
FEATURES = {
    "x": ("x", "place across"),
    "y": ("y", "place down"),
    "red": ("R", "red"),
    "green": ("G", "green"),
    "blue": ("B", "blue"),
    "lightness": ("L", "Lab's lightness"),
    "a": ("a", "Lab's green to red"),
    "b": ("b", "Lab's blue to yellow"),
    "edges": ("∇", "the slope of the brightness"),
}
USUAL_FEATURES = ("x", "y", "lightness", "a", "b")
_EVERYWHERE = 1e30  # the σ of a place that is not chosen


def _width_of(name: str) -> Parameter:
    is_place = name in ("x", "y")
    return Parameter(
        name=f"sigma_{name}",
        label=name if len(name) == 1 else name.title(),
        symbol=f"σ{FEATURES[name][0]}",
        unit="px" * is_place,
        low=1 if is_place else 0.01,
        high=128 if is_place else 1,
        scale="log",
        default=8 if is_place else 0.1,
        help=f"Raising it mixes pixels that differ more in {FEATURES[name][1]}.",
    )


WIDTHS = {name: _width_of(name) for name in FEATURES}


def custom_filter(image: ArrayLike, sigmas: Mapping[str, float], *, method: str = "auto") -> np.ndarray:
    """Each pixel becomes a Gaussian mean of those that are near it in these features.

    sigmas: a σ for some of "x" and "y", in pixels, and of "red", "green", "blue", "lightness", "a", "b" and
        "edges", on the 0..1 scale. A feature that is left out makes no difference between pixels.

    >>> custom_filter(np.array([[0.0, 1.0], [0.0, 0.5]]), {"x": 0.1}).round(2).tolist()
    [[0.0, 0.75], [0.0, 0.75]]
    """
    return custom_sum(image, sigmas, method).run(np.shape(image)).image


def custom_sum(image: ArrayLike, sigmas: Mapping[str, float], method: str = "auto") -> PixelSum:
    chosen = {one_of("A feature", name, FEATURES): sigma for name, sigma in sigmas.items()}
    widths = {name: each.check(chosen[name]) for name, each in WIDTHS.items() if name in chosen}
    places = [widths.pop(name, _EVERYWHERE) for name in ("x", "y")]
    pixels = as_pixels(image, device=device_of(image))
    require_grey_or_rgb(pixels)
    summable_range(pixels, "image")
    space = pixel_space(_features(pixels, list(widths)) if widths else pixels, [*places, *widths.values()])
    return pixel_sum(space, [FEATURES[name][0] for name in widths], pixels, colour_channels(pixels), method)


def _features(pixels: np.ndarray, names: list[str]) -> np.ndarray:
    found, step = {}, int(colour_channels(pixels) == 3)
    for channel, name in enumerate(("red", "green", "blue")):
        if name in names:
            found[name] = as_unit_floats(pixels[..., channel * step])
    if {"lightness", "a", "b"} & set(names):
        found |= dict(zip(("lightness", "a", "b"), _planes(lab(pixels)), strict=True))
    if "edges" in names:
        found["edges"] = _slope(brightness(pixels)[..., 0])
    return device_of(pixels).xp.concatenate([found[name][..., None] for name in names], 2)


def _planes(image: np.ndarray) -> list[np.ndarray]:
    return [image[..., channel] for channel in range(image.shape[2])]


def _slope(plane: np.ndarray) -> np.ndarray:
    """The length of the difference between the pixels on either side."""
    device, squared = device_of(plane), 0
    for axis, length in enumerate(plane.shape):
        before, after = (device.put((np.arange(length) + step).clip(0, length - 1)) for step in (-1, 1))
        rise = plane.take(after, axis) - plane.take(before, axis)
        squared = rise * rise + squared
    return device.xp.sqrt(squared)


def _declared(
    image: ArrayLike, *, features: Iterable[str] = USUAL_FEATURES, method: str = "auto", **widths: float
) -> PixelSum:
    chosen = [WIDTHS[one_of("A feature", name, FEATURES)] for name in features]
    sigmas = {each.name.removeprefix("sigma_"): widths.get(each.name, each.default) for each in chosen}
    return custom_sum(image, sigmas, method)


CUSTOM = register_sum("custom_filter", tuple(WIDTHS.values()), _declared)
