"""An image as a workspace's input. No Qt."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from latticescope import io
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, value_range
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Input
from latticescope_app.views.picture import Picture

_DARK = 1 / 16  # such as 12 bits in a 16-bit file


@dataclass(frozen=True, eq=False, kw_only=True)
class Photo(Input):
    image: np.ndarray  # (H, W, C) float32
    shown_range: tuple[float, float]  # the values drawn as black and white

    @cached_property
    def picture(self) -> Picture:
        return Picture.of(self.image, self.shown_range)

    @classmethod
    def read(cls, source: Source) -> Self:
        if source.sample:
            image = as_pixels(as_unit_floats(io.PHOTOS[source.sample]()))
        else:
            image = as_pixels(io.read_image(source.path))
            with Path(source.path).open("rb") as file:
                source = replace(source, digest=hashlib.file_digest(file, "sha256").hexdigest())
        try:
            low, high = value_range(image, source.label)
        except ValueError as error:
            raise ValueError(f"{error} Fill the image's no-data pixels first.") from None
        height, width, channels = image.shape
        kind = ("grey", "grey and alpha", "colour", "colour and alpha")[channels - 1]
        return cls(
            source=source,
            count=height * width,
            summary=f"{width} × {height}, {kind}",
            image=image,
            shown_range=_shown_range(low, high),
        )


def _shown_range(low: float, high: float) -> tuple[float, float]:
    if low < 0 or high > 1:
        return low, max(high, low + 1e-6)
    return 0, high if 0 < high < _DARK else 1
