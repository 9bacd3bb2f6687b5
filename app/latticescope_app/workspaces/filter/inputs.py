"""The photo, and the second image that some filters take."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from latticescope import io
from latticescope.operators import Stages
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels
from latticescope_app.document.page import Page, Source
from latticescope_app.views import photo

STEREO_SAMPLE = "motorcycle"
SAMPLES = (*io.PHOTOS, STEREO_SAMPLE)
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
        image, summary = as_unit_floats(left), f"{width} × {height}, with disparity"
        parts = {"image": image, "disparity": as_pixels(disparity)}
        return cls(source=source, count=height * width, summary=summary, shown_range=(0, 1), **parts)

    @cached_property
    def draft_step(self) -> int:
        return math.ceil(math.sqrt(self.count / _DRAFT_PIXELS)) if self.count > _DRAFT_ABOVE_PIXELS else 1

    @cached_property
    def thinned(self) -> np.ndarray:
        return np.ascontiguousarray(self.image[:: self.draft_step, :: self.draft_step])


def second_path(page: Page, key: str) -> Path | None:
    """The file that an entry of the view names, or its namesake beside the photo if the two have moved together."""
    if not page.view[key]:
        return None
    path = Path(page.view[key])
    beside = Path(page.source.path).parent / path.name
    return beside if page.source.path and not path.exists() and beside.is_file() else path


def second_image(path: Path, stages: Stages) -> np.ndarray:
    """(H, W, C) float32, read again only when the file has changed."""
    return stages.run(_read, str(path), path.stat().st_mtime_ns if path.exists() else None)


def _read(path: str, changed: int | None) -> np.ndarray:
    return as_pixels(io.read_image(path))


def range_of(image: np.ndarray) -> tuple[float, float]:
    """The values to draw as black and white, where some may be missing."""
    known = image[np.isfinite(image)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 1)
    return (0, 1) if low >= 0 and high <= 1 else (low, max(high, low + 1e-6))
