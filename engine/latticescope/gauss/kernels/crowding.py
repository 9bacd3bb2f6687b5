"""How many neighbours some of the points have."""

import numpy as np

from latticescope.backend import kernel
from latticescope.backend.lanes import ALL, LANES, cast, multiply_add, scratch, span, spread, where

RADII = 0.25, 0.5, 1.0, 2.0, 4.0, 8.0  # in σ
_SQUARES = tuple(np.float32(radius**2) for radius in RADII)
_COUNT = len(RADII)
_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel
def count_neighbours(
    start: int, stop: int, askers: np.ndarray, others: np.ndarray, step: int, counts: np.ndarray
) -> None:
    """Of (d, k) `askers` among every `step`th of (n, d) `others`, into (radii, k)."""
    within = scratch((_COUNT, LANES), np.float32)
    for first in range(start, stop, LANES):
        for radius in range(_COUNT):
            within[radius, ALL] = spread(_ZERO)
        for other in range(0, len(others), step):
            squared = spread(_ZERO)
            for axis in range(len(askers)):
                gap = cast(askers[axis, span(first)] - others[other, axis], np.float32)
                squared = multiply_add(gap, gap, squared)
            for radius in range(_COUNT):
                within[radius, ALL] += where(squared < _SQUARES[radius], _ONE, _ZERO)
        for radius in range(_COUNT):
            counts[radius, span(first)] = within[radius, ALL]
