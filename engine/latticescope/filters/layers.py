"""An image as a base and its detail, treated apart: detail enhancement, and tone mapping (Durand and Dorsey 2002)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of, to_host
from latticescope.filters.bilateral import SIGMA_COLOR, SIGMA_SPACE, bilateral_sum
from latticescope.filters.colours import brightness, with_alpha
from latticescope.filters.sums import Filtered, PixelSum, pixel_space, pixel_sum, summable_range
from latticescope.operators import Operator, Parameter, register
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels

DETAIL = Parameter(
    name="detail",
    label="Detail",
    unit="×",
    low=0,
    high=6,
    scale="linear",
    default=2.5,
    help="Raising it strengthens what the filter would remove; 1 changes nothing.",
)
SIGMA_AREA = Parameter(
    name="sigma_area",
    label="Space",
    symbol="σs",
    unit="%",
    low=0.2,
    high=20,
    scale="log",
    default=2,
    help="Raising it counts larger shapes as detail, as a share of the image's longer side.",
)
SIGMA_STOPS = Parameter(
    name="sigma_stops",
    label="Brightness",
    symbol="σr",
    unit="stops",
    low=0.2,
    high=8,
    scale="log",
    default=1.3,
    help="Raising it counts stronger edges as detail, until they get halos.",
)
CONTRAST = Parameter(
    name="contrast",
    label="Base contrast",
    unit="stops",
    low=0,
    high=12,
    scale="linear",
    default=5,
    help="Raising it leaves more of the range between the shadows and the lights.",
)
TEXTURE = Parameter(
    name="texture",
    label="Detail",
    unit="×",
    low=0,
    high=3,
    scale="linear",
    default=1,
    help="Raising it strengthens local contrast; 1 keeps it as it was.",
)

_DISPLAY_GAMMA = 2.2
_DEEPEST_STOPS = 24  # below the brightest pixel
_DEEPEST_ENCODED_STOPS = 8  # lower, an ordinary photo holds rounding errors, which would come up as garish colours
_BASE_PERCENTILES = (1, 99.8)
_SAMPLED_SIDE = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class Layers(Filtered):
    """`image` is the two layers put together again."""

    base: np.ndarray  # (H, W, C)
    detail: np.ndarray  # (H, W, C) the input less the base


def enhance_details(
    image: ArrayLike,
    sigma_space: float = SIGMA_SPACE.default,
    sigma_color: float = SIGMA_COLOR.default,
    detail: float = DETAIL.default,
) -> np.ndarray:
    """base + detail·(image − base), where the base is `bilateral(image, sigma_space, sigma_color)`.

    The result is clipped to 0..1, or to the image's range if that is wider.

    >>> enhance_details(np.array([[0.4, 0.6]]), 100, 100, 3).round(1).tolist()[0][0] < 0.21
    True
    """
    return detail_layers(image, sigma_space=sigma_space, sigma_color=sigma_color, detail=detail).image


def detail_layers(image: ArrayLike, *, detail: float = DETAIL.default, **filtering: Any) -> Layers:
    gain, described = np.float32(DETAIL.check(detail)), bilateral_sum(image, **filtering)
    pixels, base = described.values, described.run()
    low, high = summable_range(pixels, "image")
    smooth = base.image[..., : described.channels]
    removed = as_unit_floats(pixels[..., : described.channels]) - smooth
    result = with_alpha((smooth + removed * gain).clip(min(low, 0), max(high, 1)), pixels)
    return Layers(result.reshape(np.shape(image)), base.method, base.work, base=smooth, detail=removed)


def tone_map(
    image: ArrayLike,
    *,
    contrast: float = CONTRAST.default,
    texture: float = TEXTURE.default,
    sigma_area: float = SIGMA_AREA.default,
    sigma_stops: float = SIGMA_STOPS.default,
    linear: bool | None = None,
) -> np.ndarray:
    """Fit a wide range of light to a display, in 0..1: compress the base of the log brightness, and keep its detail.

    contrast: the most stops that the base may span.
    texture: multiplies the detail.
    sigma_area, sigma_stops: the base's bilateral filter, in percent of the longer side and in stops.
    linear: whether the values are proportional to light, and not encoded for a display. By default they are taken
        to be if any is above 1.

    >>> tone_map(np.array([[0.001, 1000.0]]), contrast=2.2).round(1).tolist()
    [[0.5, 1.0]]
    """
    settings = {"sigma_area": sigma_area, "sigma_stops": sigma_stops, "linear": linear}
    return tone_layers(image, contrast=contrast, texture=texture, **settings).image


def tone_sum(
    image: ArrayLike, sigma_area: float, sigma_stops: float, linear: bool | None = None, method: str = "auto"
) -> PixelSum:
    """The bilateral filter of the brightness in stops."""
    return _in_stops(as_pixels(image, device=device_of(image)), sigma_area, sigma_stops, linear, method)[0]


def tone_layers(
    image: ArrayLike, *, contrast: float = CONTRAST.default, texture: float = TEXTURE.default, **filtering: Any
) -> Layers:
    """The layers are in stops."""
    contrast, texture = CONTRAST.check(contrast), TEXTURE.check(texture)
    pixels, xp = as_pixels(image, device=device_of(image)), device_of(image).xp
    described, light, gamma = _in_stops(pixels, **filtering)
    base = described.run()
    detail, step = described.values - base.image, -(-max(pixels.shape[:2]) // _SAMPLED_SIDE)
    darkest, brightest = np.percentile(to_host(base.image[::step, ::step]), _BASE_PERCENTILES).tolist()
    span = min(brightest - darkest, contrast)
    # A base that needs less than its range lies in the middle of it, so that a flat one comes out mid-grey.
    stops = (
        (base.image - brightest) * (span / max(brightest - darkest, 1e-6)) + detail * texture + (span - contrast) / 2
    )
    hue = xp.maximum(as_unit_floats(pixels[..., : colour_channels(pixels)]), np.float32(0)) / light
    if gamma != _DISPLAY_GAMMA:
        hue = xp.exp(xp.log(xp.maximum(hue, np.float32(1e-30))) * (gamma / _DISPLAY_GAMMA))
    shown = (hue * xp.exp(stops * (math.log(2) / _DISPLAY_GAMMA))).clip(0, 1)
    result = with_alpha(shown, pixels).reshape(np.shape(image))
    return Layers(result, base.method, base.work, base=base.image, detail=detail)


def _in_stops(
    pixels: np.ndarray,
    sigma_area: float = SIGMA_AREA.default,
    sigma_stops: float = SIGMA_STOPS.default,
    linear: bool | None = None,
    method: str = "auto",
) -> tuple[PixelSum, np.ndarray, float]:
    """The sum, the brightness as it is stored, and the power that turns that into light."""
    is_beyond_white = summable_range(pixels, "image")[1] > 1
    gamma = 1 if (is_beyond_white if linear is None else linear) else _DISPLAY_GAMMA
    xp, light = device_of(pixels).xp, brightness(pixels)
    deepest = _DEEPEST_STOPS if gamma == 1 else _DEEPEST_ENCODED_STOPS
    light = xp.maximum(light, np.float32(max(float(light.max()) * 2 ** (-deepest / gamma), 1e-30)))
    stops = xp.log(light) * (gamma / math.log(2))
    across = SIGMA_AREA.check(sigma_area) / 100 * max(pixels.shape[:2])
    space = pixel_space(stops, [across, across, SIGMA_STOPS.check(sigma_stops)])
    return pixel_sum(space, ["log₂ I"], stops, 1, method), light, gamma


DETAILS = register(
    Operator(
        name="enhance_details",
        parameters=(SIGMA_SPACE, SIGMA_COLOR, DETAIL),
        run=detail_layers,
        probe=lambda image, index, detail=None, **filtering: bilateral_sum(image, **filtering).probe(index),
    )
)
TONE_MAP = register(
    Operator(
        name="tone_map",
        parameters=(SIGMA_AREA, SIGMA_STOPS, CONTRAST, TEXTURE),
        run=tone_layers,
        probe=lambda image, index, contrast=None, texture=None, **filtering: tone_sum(image, **filtering).probe(index),
    )
)
