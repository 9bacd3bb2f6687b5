"""How a photo's values become the screen's colours. The screen is taken to be sRGB. No Qt."""

from typing import Self

import numpy as np

from latticescope.io.profiles import encoded, in_linear_srgb, is_for

NO_TABLES = np.zeros((1, 1, 1, 3), np.float32), np.zeros(1, np.uint8)

_SIDE, _CURVE_STEPS = 33, 1 << 14


class ShownRange(tuple[float, float]):
    """The values that are drawn as black and white, with the colour profile of those between.

    tables: linear sRGB on a cube of the photo's colours, in steps of the curve; and the byte for each step. The cube
        is not clipped to what the screen shows, so it is smooth enough to interpolate.
    """

    profile: bytes | None = None
    tables = NO_TABLES

    @classmethod
    def of(cls, black: float, white: float, profile: bytes | None, colour_channels: int) -> Self:
        """A profile that is damaged, for other channels or only sRGB is left out."""
        made = cls((black, white))
        if profile is None or not is_for(profile, colour_channels):
            return made
        colours = np.moveaxis(np.indices((_SIDE,) * 3, np.float32) / (_SIDE - 1), 0, 3)[..., :colour_channels]
        try:
            linear = in_linear_srgb(colours, profile)
        except ValueError:
            return made
        if abs(encoded(linear) - colours).max() > 2 / 255:
            curve = np.rint(encoded((np.arange(_CURVE_STEPS) + 0.5) / _CURVE_STEPS) * 255).astype(np.uint8)
            made.profile, made.tables = profile, (linear * np.float32(_CURVE_STEPS), curve)
        return made


def in_srgb(colours: np.ndarray, shown_range: tuple[float, float]) -> np.ndarray:
    """(..., 3) as they are drawn, in 0..1, from (..., 3) or a grey photo's (..., 1)."""
    (black, white), profile = shown_range, getattr(shown_range, "profile", None)
    shown = colours if shown_range == (0, 1) else (colours - black) / (white - black)
    if profile:
        return encoded(in_linear_srgb(shown.clip(0, 1), profile))
    return shown if shown.shape[-1] == 3 else shown.repeat(3, axis=-1)
