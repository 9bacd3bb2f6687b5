"""Non-local means (Buades, Coll and Morel 2005): positions (x, y)/σs and a patch's principal components/σp."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.filters.colours import require_grey_or_rgb
from latticescope.filters.patches import Patches, describe
from latticescope.filters.sums import WINDOW_SIGMAS, Filtered, PixelSum, pixel_space, register_sum, summable_range
from latticescope.filters.window import window_weights
from latticescope.operators import Parameter, Probe
from latticescope.operators.images import as_pixels, colour_channels

NOISE = Parameter(
    name="noise",
    label="Assumed noise",
    symbol="σn",
    low=0,
    high=0.4,
    scale="linear",
    default=0,
    help="Raising it assumes stronger noise, on a scale of 0 to 1; at 0 the noise is estimated.",
)
STRENGTH = Parameter(
    name="strength",
    label="Patch tolerance",
    symbol="σp",
    unit="σn",
    low=0.5,
    high=10,
    scale="log",
    default=2.4,
    help="Raising it averages patches that differ more, as a multiple of the noise, so more texture goes with it.",
)
SIGMA_SEARCH = Parameter(
    name="sigma_search",
    label="Search",
    symbol="σs",
    unit="px",
    low=1,
    high=10,
    scale="linear",
    default=3.2,
    help="Raising it looks further for similar patches, which takes longer.",
)
SIGMA_PATCH = Parameter(
    name="sigma_patch",
    label="Patch mask",
    unit="px",
    low=0.4,
    high=4,
    scale="log",
    default=1.2,
    help="Raising it gives the rim of each 5×5 patch more say beside its centre.",
)
COMPONENTS = Parameter(
    name="components",
    label="Components",
    low=1,
    high=12,
    scale="integer",
    default=6,
    help="Raising it describes each patch more fully, with more of its noise.",
)

# The second pass compares patches of the first's result. They are cleaner, so it can be stricter and look further.
_SECOND_TOLERANCE, _SECOND_SEARCH = 0.16, 1.4


@dataclass(frozen=True, eq=False)
class PatchSums:
    """The second sum filters the result of the first."""

    first: PixelSum
    second: PixelSum
    noise: float

    def run(self, shape: Sequence[int] | None = None) -> Filtered:
        return self.second.run(shape)

    def probe(self, index: int) -> Probe:
        """The weights of the input's pixels through both passes, and the position in the first."""
        last = self.second.probe(index)
        sources, weights = window_weights(self.first.space, WINDOW_SIGMAS["window"], last.sources, last.weights)
        return replace(self.first.probe(index), sources=sources[weights > 0], weights=weights[weights > 0])


def nl_means(
    image: ArrayLike,
    noise: float | None = None,
    *,
    strength: float = STRENGTH.default,
    sigma_search: float = SIGMA_SEARCH.default,
    sigma_patch: float = SIGMA_PATCH.default,
    components: int = int(COMPONENTS.default),
) -> np.ndarray:
    """Remove noise: each pixel becomes a Gaussian mean of those near it whose patches look like its own.

    image: grey or RGB, as for `bilateral`.
    noise: its σ on the 0..1 scale, such as 25/255. It is estimated if it is not given.
    strength: raising it averages patches that differ more, as a multiple of the noise.
    sigma_search, sigma_patch: in pixels, of the search for patches and of the mask over each.
    components: how many principal components describe a patch.

    >>> noisy = np.random.default_rng(0).normal(0.5, 0.1, (40, 40))
    >>> bool(nl_means(noisy).std() < 0.02)
    True
    """
    return patch_sums(image, noise, strength, sigma_search, sigma_patch, components).run(np.shape(image)).image


def estimate_noise(image: ArrayLike) -> float:
    """The σ of the white noise in a grey or RGB image, on the 0..1 scale."""
    return Patches.of(_checked(image)).noise


def patch_sums(
    image: ArrayLike,
    noise: float | None = None,
    strength: float = STRENGTH.default,
    sigma_search: float = SIGMA_SEARCH.default,
    sigma_patch: float = SIGMA_PATCH.default,
    components: float = COMPONENTS.default,
) -> PatchSums:
    """All but the last pass."""
    pixels, search = _checked(image), SIGMA_SEARCH.check(sigma_search)
    device_of(pixels).require_memory(72.0 * pixels.shape[0] * pixels.shape[1], "Describing every patch")
    patches = Patches.of(pixels)
    noise = patches.noise if noise is None else _checked_noise(noise, pixels)
    tolerance = STRENGTH.check(strength) * noise
    directions = patches.components(int(COMPONENTS.check(components)), SIGMA_PATCH.check(sigma_patch))
    names = [f"p{each + 1}" for each in range(directions.shape[3])]

    def pass_over(values: np.ndarray, across: float, between: float) -> PixelSum:
        space = pixel_space(describe(values, directions), [across, across] + [between] * len(names))
        return PixelSum(space, tuple(names), values, colour_channels(values), "window")

    first = pass_over(pixels, search, tolerance)
    return PatchSums(first, pass_over(first.run().image, _SECOND_SEARCH * search, _SECOND_TOLERANCE * tolerance), noise)


def _checked(image: ArrayLike) -> np.ndarray:
    pixels = as_pixels(image, device=device_of(image))
    require_grey_or_rgb(pixels)
    summable_range(pixels, "image")
    return pixels


def _checked_noise(noise: float, pixels: np.ndarray) -> float:
    low, high = summable_range(pixels, "image")
    try:
        return replace(NOISE, high=max(high - low, 1)).check(noise)
    except ValueError as error:
        raise ValueError(f"{error} It is on the image's scale, so 25 levels of 255 are {25 / 255:.3f}.") from None


def _declared(image: ArrayLike, *, noise: float = NOISE.default, **settings: float) -> PatchSums:
    return patch_sums(image, noise or None, **settings)


NL_MEANS = register_sum("nl_means", (NOISE, STRENGTH, SIGMA_SEARCH, SIGMA_PATCH, COMPONENTS), _declared)
