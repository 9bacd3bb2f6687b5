"""The Gaussian blur, on (x, y)/σs, and the bilateral filter (Tomasi and Manduchi 1998), which adds colour/σr."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of
from latticescope.filters.colours import colour_features
from latticescope.filters.sums import PixelSum, pixel_space, pixel_sum, register_sum, summable_range
from latticescope.lattice import PixelSpace
from latticescope.operators import Parameter
from latticescope.operators.images import as_pixels, colour_channels

SIGMA_SPACE = Parameter(
    name="sigma_space",
    label="Space",
    symbol="σs",
    unit="px",
    low=1,
    high=128,
    scale="log",
    default=8,
    help="Raising it averages over a wider area, so larger details fade.",
)
SIGMA_COLOR = Parameter(
    name="sigma_color",
    label="Colour",
    symbol="σr",
    low=0.02,
    high=1,
    scale="log",
    default=0.125,
    help="Raising it mixes colours that differ more, on a scale of 0 to 1, so stronger edges blur.",
)


def bilateral(
    image: ArrayLike,
    sigma_space: float = SIGMA_SPACE.default,
    sigma_color: float = SIGMA_COLOR.default,
    *,
    guide: ArrayLike | None = None,
    colors: str = "rgb",
    method: str = "auto",
) -> np.ndarray:
    """Smooth an image and keep its edges: each pixel becomes a Gaussian mean of those near in place and colour.

    image: (H, W) or (H, W, C). uint8 and uint16 are scaled to 0..1; the result is float32 on that scale.
        The last of 2 or 4 channels is alpha, and is passed through.
    sigma_space: in pixels. Raising it averages over a wider area.
    sigma_color: on the 0..1 scale. Raising it blurs stronger edges.
    guide: an image of the same size whose colours decide instead. Every channel of `image` is then filtered,
        however many there are.
    colors: compare colours as they are stored ("rgb"), in "lab" (over 100, so that L is 0..1), or by "brightness".
    method: "window" sums the pixels within 2.2 σs, and "exact" those within 5. "auto" takes "window" where it is
        faster than "lattice", and otherwise a lattice that is tuned to be nearer the exact sum. The other methods
        of `gauss_transform` work too.

    >>> bilateral(np.array([[0, 10, 250, 255]], np.uint8), 100, 0.2).round(2).tolist()[0][0] < 0.03
    True
    """
    described = bilateral_sum(image, sigma_space, sigma_color, guide=guide, colors=colors, method=method)
    return described.run(np.shape(image)).image


def gaussian(image: ArrayLike, sigma_space: float = SIGMA_SPACE.default, *, method: str = "auto") -> np.ndarray:
    """Blur an image: each pixel becomes a Gaussian mean of those near it. The arguments are `bilateral`'s.

    >>> gaussian(np.array([[0, 255]], np.uint8), 1000).round(2).tolist()
    [[0.5, 0.5]]
    """
    return gaussian_sum(image, sigma_space, method=method).run(np.shape(image)).image


def bilateral_sum(
    image: ArrayLike,
    sigma_space: float,
    sigma_color: float,
    *,
    guide: ArrayLike | None = None,
    colors: str = "rgb",
    method: str = "auto",
) -> PixelSum:
    device = device_of(image, guide)
    values = as_pixels(image, device=device)
    if guide is None:
        return pixel_sum(*_positions(values, sigma_space, sigma_color, colors), values, colour_channels(values), method)
    deciding = as_pixels(guide, "guide", device)
    if values.shape[:2] != deciding.shape[:2]:
        raise ValueError(f"guide is {deciding.shape[:2]} and image is {values.shape[:2]}; they must match.")
    return pixel_sum(*_positions(deciding, sigma_space, sigma_color, colors, "guide"), values, values.shape[2], method)


def gaussian_sum(image: ArrayLike, sigma_space: float, *, method: str = "auto") -> PixelSum:
    values = as_pixels(image, device=device_of(image))
    space = pixel_space(values, [SIGMA_SPACE.check(sigma_space)] * 2)
    return pixel_sum(space, (), values, colour_channels(values), method)


def bilateral_space(
    guide: ArrayLike, sigma_space: float, sigma_color: float, name: str = "image", device: Device = cpu
) -> PixelSpace:
    """The positions of the bilateral filter."""
    return _positions(as_pixels(guide, name, device), sigma_space, sigma_color, "rgb", name)[0]


def _positions(
    pixels: np.ndarray, sigma_space: float, sigma_color: float, colours: str, name: str = "image"
) -> tuple[PixelSpace, tuple[str, ...]]:
    across, between = SIGMA_SPACE.check(sigma_space), SIGMA_COLOR.check(sigma_color)
    features, names = colour_features(pixels, colours, name)
    if features is not pixels:
        summable_range(pixels, name)
    return pixel_space(features, [across, across] + [between] * len(names), name), names


BILATERAL = register_sum("bilateral", (SIGMA_SPACE, SIGMA_COLOR), bilateral_sum)
GAUSSIAN = register_sum("gaussian", (SIGMA_SPACE,), gaussian_sum)
