"""Noise to try the denoisers on."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of, to_host
from latticescope.filters.colours import with_alpha
from latticescope.operators import Parameter
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels, value_range
from latticescope.operators.parameters import one_of

NOISE_KINDS = ("gaussian", "shot", "impulse")
AMOUNT = Parameter(
    name="amount",
    label="Added noise",
    low=0,
    high=0.4,
    scale="linear",
    default=0.1,
    help="Raising it adds more noise: its σ, at mid-grey for shot noise, or the share of pixels that impulses hit.",
)
_MOST_PHOTONS = 1e12


def add_noise(
    image: ArrayLike,
    kind: str = "gaussian",
    amount: float = AMOUNT.default,
    scale: tuple[float, float] | None = None,
    *,
    seed: int = 0,
) -> np.ndarray:
    """The image with noise, clipped as a sensor would. Alpha is left alone, and a seed gives the same on any device.

    kind: "gaussian" adds noise of σ `amount` to every value. "shot" counts photons, with that σ at mid-grey.
        "impulse" turns the share `amount` of the pixels black or white.
    scale: the values of black and white. By default 0 and 1, or the image's own range if it goes beyond.

    >>> round(float(add_noise(np.full((200, 200), 0.5), "shot", 0.1).std()), 2)
    0.1
    """
    kind, amount, pixels = one_of("kind", kind, NOISE_KINDS), AMOUNT.check(amount), as_pixels(to_host(image))
    low, high = value_range(pixels)
    black, white = scale or ((0, 1) if low >= 0 and high <= 1 else (low, max(high, low + 1e-6)))
    if scale and not black < white:
        raise ValueError(f"scale must run from black up to white, not {scale}.")
    clean, rng = as_unit_floats(pixels[..., : colour_channels(pixels)]), np.random.default_rng(seed)
    if kind == "gaussian" or not amount:
        noisy = clean + np.float32(amount * (white - black)) * rng.standard_normal(clean.shape, np.float32)
    elif kind == "shot":
        photons = 0.5 / max(amount**2, 1 / _MOST_PHOTONS) / (white - black)
        noisy = black + rng.poisson((clean - black).clip(0) * photons) / photons
    else:
        draw = rng.random((*clean.shape[:2], 1), np.float32)
        noisy = np.where(draw < amount, np.where(draw < amount / 2, black, white), clean)
    # Values beyond the scale, such as highlights, are not lost to the clipping.
    least, most = min(black, float(clean.min())), max(white, float(clean.max()))
    result = with_alpha(noisy.clip(least, most).astype(np.float32, copy=False), pixels)
    return device_of(image).put(result.reshape(np.shape(image)))
