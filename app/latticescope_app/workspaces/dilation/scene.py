"""The photo that all topics share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticescope.operators import Stages
from latticescope_app.views.photo import Photo
from latticescope_app.views.picture import Picture

_DRAFT_BYTES = 32 << 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(Photo):
    @property
    def height(self) -> int:
        return self.image.shape[0]

    @property
    def width(self) -> int:
        return self.image.shape[1]

    @cached_property
    def colours(self) -> np.ndarray:
        """(H, W, 3) float32 from 0 to 1, as the photo is shown, without alpha."""
        return self.shown_colours()

    @cached_property
    def picture(self) -> Picture:
        """Opaque, like what the layers are given."""
        return Picture.of(self.colours, (0, 1))

    @cached_property
    def draft_stages(self) -> Stages:
        return Stages(_DRAFT_BYTES)

    def pixel(self, index: int) -> tuple[int, int]:
        """(x, y)."""
        return index % self.width, index // self.width

    def index(self, x: float, y: float) -> int | None:
        """Of the pixel that holds this place, if any does."""
        return int(y) * self.width + int(x) if 0 <= x < self.width and 0 <= y < self.height else None
