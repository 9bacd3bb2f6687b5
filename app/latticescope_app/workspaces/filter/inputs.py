"""The photo, and the second image that some filters take."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from latticescope import io
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Role
from latticescope_app.views import photo

STEREO_SAMPLE = "motorcycle"
SAMPLES = (*io.PHOTOS, STEREO_SAMPLE)
ROLES = {
    "guide": Role(
        label="Guide",
        help="An image of the same size, whose colours decide which pixels mix.",
        suffixes=io.IMAGE_SUFFIXES,
        absence="The photo itself",
    ),
    "coarse": Role(
        label="Coarse",
        help="A smaller image of the same view, such as a depth map, to bring to the photo's size.",
        suffixes=io.IMAGE_SUFFIXES,
        absence="An example",
    ),
}
_DRAFT_ABOVE_PIXELS = 1_000_000
_DRAFT_PIXELS = 300_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Photo(photo.Photo):
    disparity: np.ndarray | None = None  # (H, W, 1) in pixels, and infinite where it is not known

    @classmethod
    def read(cls, source: Source) -> Self:
        if source.sample != STEREO_SAMPLE:
            return super().read(source)
        from skimage.data import stereo_motorcycle

        left, _, disparity = stereo_motorcycle()
        height, width = disparity.shape
        return cls(
            source=source,
            count=height * width,
            summary=f"{width} × {height}, with disparity",
            image=as_unit_floats(left),
            shown_range=(0, 1),
            disparity=as_pixels(disparity),
        )

    @cached_property
    def without_highlights(self) -> np.ndarray:
        return self.image.clip(0, 1) if self.shown_range == (0, 1) and self.value_range[1] > 1 else self.image

    @cached_property
    def draft_step(self) -> int:
        return math.ceil(math.sqrt(self.count / _DRAFT_PIXELS)) if self.count > _DRAFT_ABOVE_PIXELS else 1

    @cached_property
    def thinned(self) -> np.ndarray:
        return np.ascontiguousarray(self.image[:: self.draft_step, :: self.draft_step])


def read_coarse(source: Source) -> photo.Photo:
    """Unlike a photo, it may have values that are missing."""
    image = as_pixels(io.read_image(source.path))
    return photo.Photo(source=source, count=image[..., 0].size, summary="", image=image, shown_range=range_of(image))


def range_of(image: np.ndarray) -> tuple[float, float]:
    """The values to draw as black and white, where some may be missing."""
    known = image[np.isfinite(image)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 1)
    return (0, 1) if low >= 0 and high <= 1 else (low, max(high, low + 1e-6))
