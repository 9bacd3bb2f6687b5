"""An image as a workspace's input. No Qt."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from latticescope import io
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels, value_range
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Input
from latticescope_app.views.picture import Picture
from latticescope_app.views.shown_range import ShownRange, in_srgb

_DARK = 1 / 16  # such as 12 bits in a 16-bit file


@dataclass(frozen=True, eq=False, kw_only=True)
class Photo(Input):
    image: np.ndarray  # (H, W, C) float32
    shown_range: tuple[float, float]  # the values drawn as black and white; a `ShownRange`, if it was read
    value_range: tuple[float, float] = (0, 1)

    @cached_property
    def picture(self) -> Picture:
        return Picture.of(self.image, self.shown_range)

    def shown_colours(self) -> np.ndarray:
        """(H, W, 3) float32 from 0 to 1, as the photo is drawn, without alpha."""
        if getattr(self.shown_range, "profile", None):  # its tables are many times as fast as the profile itself
            return as_unit_floats(Picture.of(self.image, self.shown_range).levels[0][..., :3])
        return np.ascontiguousarray(in_srgb(self.image[..., : colour_channels(self.image)], self.shown_range))

    @classmethod
    def read(cls, source: Source) -> Self:
        if source.sample:
            image, profile = as_pixels(as_unit_floats(io.PHOTOS[source.sample]())), None
        else:
            image, profile = as_pixels(io.read_image(source.path)), io.read_encoding(source.path).profile
            source = source.hashed()
        try:
            low, high = value_range(image, source.label)
        except ValueError as error:
            raise ValueError(f"{error} Fill the image's no-data pixels first.") from None
        height, width, channels = image.shape
        kind = ("grey", "grey and alpha", "colour", "colour and alpha")[channels - 1]
        colours = colour_channels(image)
        # In a colour EXR, 1 is white, and what is brighter is a highlight.
        has_white = colours == 3 and Path(source.path).suffix.lower() == ".exr"
        return cls(
            source=source,
            count=height * width,
            summary=f"{width} × {height}, {kind}",
            image=image,
            shown_range=ShownRange.of(*_ends(low, high, has_white), profile, colours),
            value_range=(low, high),
        )

    def check_output(self, path: Path) -> None:
        """Refuse a format that would lose part of a result like this image."""
        io.check_image_output(path, self.image)
        check_range(path, *self.value_range)


def check_range(path: Path, low: float, high: float) -> None:
    if (low < 0 or high > 1) and path.suffix.lower() not in io.FLOAT_SUFFIXES:
        raise ValueError(
            f"Cannot write {path}: the values run from {low:.4g} to {high:.4g}, and it holds only 0 to 1. "
            "Save it as TIFF, EXR or NPY."
        )


def _ends(low: float, high: float, has_white: bool) -> tuple[float, float]:
    if has_white:
        return 0, 1
    if low < 0 or high > 1:
        return low, max(high, low + 1e-6)
    return 0, high if 0 < high < _DARK else 1
