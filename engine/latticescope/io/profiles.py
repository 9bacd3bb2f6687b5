"""ICC colour profiles, through Little CMS."""

from collections.abc import Sequence

import numpy as np

_WHITE = (0.3127, 0.3290)  # D65
_PRIMARIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)  # of sRGB
_RELATIVE_COLORIMETRIC, _BLACK_POINT_COMPENSATION = 1, 0x2000


def linear_profile(chromaticities: Sequence[float] = (*_PRIMARIES, *_WHITE)) -> bytes:
    """For values in proportion to light, given x and y of red, green, blue and white."""
    import imagecodecs

    *primaries, white = [(x, y, 1.0) for x, y in np.reshape(chromaticities, (4, 2)).tolist()]
    return imagecodecs.cms_profile("rgb", whitepoint=white, primaries=np.ravel(primaries).tolist(), gamma=1.0)


def is_for(profile: bytes | None, colour_channels: int) -> bool:
    """By the colour space that its header names."""
    return profile is not None and profile[16:20] == (b"GRAY" if colour_channels == 1 else b"RGB ")


def in_linear_srgb(colours: np.ndarray, profile: bytes) -> np.ndarray:
    """(..., 3) float32 from (..., 3), or from (..., 1) for a grey profile. What sRGB cannot show lies beyond 0..1."""
    import imagecodecs

    is_grey = colours.shape[-1] == 1
    row = np.ascontiguousarray(colours.reshape((1, -1) if is_grey else (1, -1, 3)), np.float32)
    try:
        converted = imagecodecs.cms_transform(
            row,
            profile,
            linear_profile(),
            colorspace="gray" if is_grey else "rgb",
            outcolorspace="rgb",
            intent=_RELATIVE_COLORIMETRIC,
            flags=_BLACK_POINT_COMPENSATION,
        )
    except imagecodecs.CmsError:
        raise ValueError("The colour profile is damaged.") from None
    return converted.reshape(*colours.shape[:-1], 3)


def encoded(linear: np.ndarray) -> np.ndarray:
    """Linear sRGB as a screen takes it, in 0..1."""
    light = linear.clip(0, 1)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
