"""Superpixels by k-means on place and Lab colour, from a regular grid (SLIC; Achanta et al. 2012)."""

import math
from dataclasses import dataclass

import numpy as np

from latticescope.backend import cpu
from latticescope.filters.kernels.superpixels import claim_pixels, sum_members
from latticescope.operators import checkpoint

_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Superpixels:
    labels: np.ndarray  # (H, W) int32, from 0 with none unused
    places: np.ndarray  # (k, 2) each one's mean (x, y), in pixels
    colours: np.ndarray  # (k, 3) and its mean colour, in Lab

    @property
    def stored_colours(self) -> np.ndarray:
        """(k, 3) in sRGB."""
        from skimage.color import lab2rgb

        lightness, red, yellow = self.colours.T
        return lab2rgb(np.column_stack([lightness, red, np.minimum(yellow, 1.72 * (lightness + 16) - 1)]))  # Z ≥ 0


def find_superpixels(colours: np.ndarray, count: int) -> Superpixels:
    """About `count` of them, from (H, W, 3) Lab, in which a difference of 1 counts as much as one pixel."""
    height, width = colours.shape[:2]
    planes = np.zeros((3, height, width + cpu.LANES), np.float32)
    planes[..., :width] = colours.transpose(2, 0, 1)
    pitch = math.sqrt(height * width / count)
    rows, columns = (min(max(round(side / pitch), 1), side, count) for side in (height, width))
    labels = np.zeros(planes.shape[1:], np.int32)
    labels[:, :width] = np.add.outer(np.arange(height) * rows // height * columns, np.arange(width) * columns // width)
    reach = math.ceil(max(height / rows, width / columns))
    for _ in range(_ROUNDS):
        checkpoint()
        centres, sizes = _means(planes, labels, rows * columns)
        centres[sizes == 0, 2:] = np.inf  # it has lost every pixel, and claims none
        least = np.full(labels.shape, np.inf, np.float32)
        cpu.compiled(claim_pixels)(0, len(centres), centres.astype(np.float32), planes, reach, least, labels)
    centres, sizes = _means(planes, labels, rows * columns)
    renumbered = (np.cumsum(sizes > 0) - 1).astype(np.int32)
    return Superpixels(renumbered[labels[:, :width]], centres[sizes > 0, :2], centres[sizes > 0, 2:])


def _means(planes: np.ndarray, labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    sums = np.zeros((count, 6))
    cpu.compiled(sum_members)(0, len(labels), planes, labels, sums)
    return sums[:, :5] / np.maximum(sums[:, 5:], 1), sums[:, 5]
