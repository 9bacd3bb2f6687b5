"""The bilateral filter (Tomasi and Manduchi 1998): positions (x, y)/σs and colour/σr."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of
from latticescope.lattice import PixelSpace
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.operators import Operator, Parameter, Probe, register
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels, value_range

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

# Narrower widths change nothing more: pixels are already out of each other's reach, and float32 cannot tell
# colours apart more finely. Holding them here keeps the positions within float64's precision.
_NARROWEST_PIXELS = 0.125
_NARROWEST_OF_RANGE = 1e-10
_LARGEST_VALUE = 1e28  # sums over many pixels must fit in float32


@dataclass(frozen=True, eq=False)
class Filtered:
    image: np.ndarray
    vertex_count: int


def bilateral(
    image: ArrayLike,
    sigma_space: float = SIGMA_SPACE.default,
    sigma_color: float = SIGMA_COLOR.default,
    *,
    guide: ArrayLike | None = None,
    method: Literal["auto", "lattice"] = "auto",
) -> np.ndarray:
    """Smooth an image and keep its edges: each pixel becomes a Gaussian mean of those near in place and colour.

    image: (H, W) or (H, W, C). uint8 and uint16 are scaled to 0..1; the result is float32 on that scale.
        The last of 2 or 4 channels is alpha, and is passed through.
    sigma_space: in pixels. Raising it averages over a wider area.
    sigma_color: on the 0..1 scale. Raising it blurs stronger edges.
    guide: an image of the same size whose colours decide instead. Every channel of `image` is then filtered,
        however many there are.

    >>> bilateral(np.array([[0, 10, 250, 255]], np.uint8), 100, 0.2).round(2).tolist()[0][0] < 0.03
    True
    """
    if method not in ("auto", "lattice"):
        raise ValueError(f"method must be 'auto' or 'lattice', not {method!r}.")
    return filter_bilateral(image, sigma_space=sigma_space, sigma_color=sigma_color, guide=guide).image


def bilateral_space(
    guide: ArrayLike, sigma_space: float, sigma_color: float, name: str = "image", device: Device = cpu
) -> PixelSpace:
    """The positions of the bilateral filter."""
    sigma_space, sigma_color = SIGMA_SPACE.check(sigma_space), SIGMA_COLOR.check(sigma_color)
    pixels = as_pixels(guide, name, device)
    colours = colour_channels(pixels)
    if colours + 2 > MAX_DIMENSIONS:
        raise ValueError(
            f"{name} has {colours} channels, and at most {MAX_DIMENSIONS - 2} can be positions. "
            "Put the channels last, or pass a guide that has fewer."
        )
    bounds = _summable_range(pixels, name)
    across = max(sigma_space, _NARROWEST_PIXELS)
    between = max(sigma_color, _NARROWEST_OF_RANGE * max(-bounds[0], bounds[1], 1e-20))
    return PixelSpace(pixels, np.array([across, across] + [between] * colours), bounds)


def filter_bilateral(
    image: ArrayLike, *, sigma_space: float, sigma_color: float, guide: ArrayLike | None = None
) -> Filtered:
    """`bilateral`, with what it took."""
    device = device_of(image, guide)
    if guide is None:
        space = bilateral_space(image, sigma_space, sigma_color, device=device)
        values, channels = space.guide, colour_channels(space.guide)
    else:
        space, values = (
            bilateral_space(guide, sigma_space, sigma_color, "guide", device),
            as_pixels(image, device=device),
        )
        channels = values.shape[2]
        if values.shape[:2] != space.guide.shape[:2]:
            raise ValueError(f"guide is {space.guide.shape[:2]} and image is {values.shape[:2]}; they must match.")
        _summable_range(values, "image")
    device.require_memory(4.0 * values.size, "The filtered image")
    out = device.empty(values.shape, np.float32)
    vertex_count = space.filter(values, channels, out)
    if channels < values.shape[2]:
        out[..., channels:] = as_unit_floats(values[..., channels:])
    return Filtered(out.reshape(tuple(np.shape(image))), vertex_count)


def probe_bilateral(image: ArrayLike, index: int, *, sigma_space: float, sigma_color: float) -> Probe:
    """Which pixels made pixel `index`, counted row by row."""
    return probe_pixels(bilateral_space(image, sigma_space, sigma_color), index)


def probe_pixels(space: PixelSpace, index: int) -> Probe:
    height, width = space.guide.shape[:2]
    if not 0 <= index < height * width:
        raise ValueError(f"There is no pixel {index} in a {width}×{height} image.")
    row, column = divmod(index, width)
    sources, weights = space.weights_of(row, column)
    colours = len(space.sigmas) - 2
    names = {1: ("I",), 3: ("R", "G", "B")}.get(colours) or tuple(f"c{each}" for each in range(colours))
    position = space.positions(np.array([row]), np.array([column]))[0]
    return Probe(index, sources[weights > 0], weights[weights > 0], position, ("x", "y", *names))


def _summable_range(pixels: np.ndarray, name: str) -> tuple[float, float]:
    low, high = value_range(pixels, name)
    if max(-low, high) > _LARGEST_VALUE:
        raise ValueError(f"{name} holds values from {low:g} to {high:g}, too large to sum. Replace no-data values.")
    return low, high


BILATERAL = register(
    Operator(name="bilateral", parameters=(SIGMA_SPACE, SIGMA_COLOR), run=filter_bilateral, probe=probe_bilateral)
)
