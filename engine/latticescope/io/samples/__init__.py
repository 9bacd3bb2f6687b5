"""Built-in photos and clouds, by name. None needs a network."""

from collections.abc import Callable
from functools import partial

import numpy as np

from latticescope.io.samples import motorcycle, town
from latticescope.io.samples.strokes import example_strokes
from latticescope.points.cloud import Cloud

__all__ = ["CLOUDS", "PHOTOS", "example_strokes"]


def _photo(name: str) -> np.ndarray:
    """(H, W, 3) uint8, from scikit-image's wheel."""
    import skimage.data

    return getattr(skimage.data, name)()


PHOTOS: dict[str, Callable[[], np.ndarray]] = {
    name: partial(_photo, name) for name in ("astronaut", "coffee", "chelsea", "rocket", "retina")
}
CLOUDS: dict[str, Callable[[], Cloud]] = {"town": town.town, "motorcycle": motorcycle.motorcycle}
