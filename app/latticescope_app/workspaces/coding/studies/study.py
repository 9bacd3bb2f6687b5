"""What one topic computes on the workers. No Qt."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from latticescope.operators import Stages
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Outcome
from latticescope_app.views.photo import Photo

Rows = Iterable[Iterable[object]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Found(Outcome):
    findings: Any


class Study:
    choices: ClassVar[tuple[str, ...]]  # the entries of the view that its controls offer

    def sliders(self, page: Page) -> Collection[str]:
        raise NotImplementedError

    def wanted(self, page: Page) -> object:
        """The parts of a page that `compute` depends on."""
        return [page.parameters[name] for name in self.sliders(page)], [page.view[key] for key in self.choices]

    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[Any, tuple[str, ...]]:
        """Its findings, and facts for the status bar."""
        raise NotImplementedError

    def table(self, page: Page, findings: Any) -> Rows:
        """For export. The first row names the columns."""
        raise NotImplementedError


def as_shown(photo: Photo) -> np.ndarray:
    """Its pixels through its colour profile, with any alpha."""
    if not getattr(photo.shown_range, "profile", None):
        return photo.image
    return np.dstack([photo.shown_colours(), photo.image[..., colour_channels(photo.image) :]])


def place_of(photo: Photo, index: int | None) -> np.ndarray:
    """A pixel's (x, y) as fractions of the photo. The probe is the same place in any picture, of any size."""
    height, width = photo.image.shape[:2]
    return np.array([0.5, 0.5] if index is None else [(index % width + 0.5) / width, (index // width + 0.5) / height])


def index_of(photo: Photo, place: np.ndarray) -> int:
    height, width = photo.image.shape[:2]
    x, y = (place * [width, height]).astype(int).clip(0, [width - 1, height - 1])
    return int(y * width + x)
