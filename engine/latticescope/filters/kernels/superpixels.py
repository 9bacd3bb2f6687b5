"""One round of k-means on place and colour, as in SLIC (Achanta et al. 2012). Serial, and so for the CPU."""

import numpy as np

from latticescope.backend import kernel
from latticescope.backend.lanes import LANES, cast, minimum, multiply_add, numbered, span, where


@kernel
def claim_pixels(
    start: int, stop: int, centres: np.ndarray, planes: np.ndarray, reach: int, least: np.ndarray, labels: np.ndarray
) -> None:
    """Each centre (x, y, L, a, b) takes the pixels within reach to which it is the nearest so far.

    `planes` is (3, H, W + LANES), and `least` and `labels` are as wide, so that a pack may overrun a row.
    """
    height, width = planes.shape[1], planes.shape[2] - LANES
    for centre in range(start, stop):
        across, down = centres[centre, 0], centres[centre, 1]
        left, right = max(int(across) - reach, 0), min(int(across) + reach + 1, width)
        for y in range(max(int(down) - reach, 0), min(int(down) + reach + 1, height)):
            below = np.float32(y) - down
            for x in range(left, right, LANES):
                pixels = span(x)
                beside = cast(numbered(pixels), np.float32) - across
                squared = multiply_add(beside, beside, below * below)
                for plane in range(3):
                    difference = planes[plane, y, pixels] - centres[centre, 2 + plane]
                    squared = multiply_add(difference, difference, squared)
                squared = where(numbered(pixels) < right, squared, np.float32(np.inf))
                labels[y, pixels] = where(squared < least[y, pixels], np.int32(centre), labels[y, pixels])
                least[y, pixels] = minimum(squared, least[y, pixels])


@kernel
def sum_members(start: int, stop: int, planes: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    """Add (x, y, L, a, b, 1) of the pixels in some rows to their superpixels' `sums`."""
    for y in range(start, stop):
        for x in range(planes.shape[2] - LANES):
            label = np.uint32(labels[y, x])
            sums[label, 0] += x
            sums[label, 1] += y
            for plane in range(3):
                sums[label, 2 + plane] += planes[plane, y, x]
            sums[label, 5] += 1
