"""The two colour scales: one for values from 0 to 1, and one that diverges from 0."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor, QImage

from latticescope_app.views.legend import Legend
from latticescope_app.views.theme import Theme, ramp

_STEPS = 255


@cache
def _ramp() -> np.ndarray:
    return ramp(_STEPS) / 255


def rgb_of(colour: QColor) -> np.ndarray:
    return np.array([colour.redF(), colour.greenF(), colour.blueF()])


def by_value(values: ArrayLike) -> np.ndarray:
    """(..., 3) from 0 to 1."""
    return _ramp()[(np.clip(values, 0, 1) * (_STEPS - 1)).round().astype(int)]


def by_sign(shares: ArrayLike, theme: Theme) -> np.ndarray:
    """(..., 3) for shares from −1 to 1."""
    share, zero = np.clip(shares, -1, 1)[..., None], np.array(theme.rgb("hover"))
    return zero + (np.where(share < 0, theme.rgb("negative"), theme.rgb("positive")) - zero) * np.abs(share)


def value_legend(title: str, highest: float = 1) -> Legend:
    return Legend(title, ramp(_STEPS), ends=(0, float(f"{highest:.2g}")))


def sign_legend(title: str, limit: float, theme: Theme) -> Legend:
    colours, end = by_sign(np.linspace(-1, 1, _STEPS), theme), float(f"{limit:.2g}")
    return Legend(title, (colours * 255).astype(np.uint8), ends=(-end, end))


def image_of(colours: np.ndarray, opacity: ArrayLike = 1) -> QImage:
    """From (h, w, 3) colours."""
    pixels = np.empty((*colours.shape[:2], 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = colours * 255, np.multiply(opacity, 255)
    image = QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
