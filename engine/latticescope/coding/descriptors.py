"""Dense SIFT and HOG: histograms of the gradient's direction in the cells of every patch on a grid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike
from PIL import Image

from latticescope.backend import cpu
from latticescope.coding.codes import require_choice
from latticescope.coding.parameters import LONGEST_SIDE, PATCH_SIZE, PATCH_STEP
from latticescope.operators.arrays import as_unit_floats, full_scale
from latticescope.operators.images import as_pixels, colour_channels, value_range

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_CLIP, _WHITE = 0.2, 0.98
_FAINT = 0.003  # a patch whose gradient is weaker, as a share of the image's range for each pixel, stays shorter than 1


class Layout(NamedTuple):
    cells: int  # along a side
    bins: int
    turn: float  # the angle that the bins span

    @property
    def length(self) -> int:
        return self.cells**2 * self.bins


LAYOUTS = {"sift": Layout(4, 8, 2 * np.pi), "hog": Layout(2, 9, np.pi)}


@dataclass(frozen=True, eq=False)
class Patches:
    """Patches are numbered row by row. A descriptor is (cells down, cells across, bins), flattened."""

    descriptors: np.ndarray  # (n, length) float32, each at most 1 long
    tops: np.ndarray
    lefts: np.ndarray
    size: int
    image_shape: tuple[int, ...]

    @property
    def corners(self) -> np.ndarray:
        """(n, 2) x and y of each top left pixel."""
        return np.stack(np.meshgrid(self.lefts, self.tops), axis=-1).reshape(-1, 2)

    @property
    def places(self) -> np.ndarray:
        """(n, 2) centres, as fractions of the image's width and height."""
        return (self.corners + self.size / 2) / self.image_shape[::-1]


def as_grey(image: ArrayLike, longest_side: int = int(LONGEST_SIDE.default)) -> np.ndarray:
    """(H, W) float32 from its darkest at 0 to its lightest at 1, shrunk if it is larger than `longest_side`."""
    pixels = as_pixels(image)
    value_range(pixels)
    grey = as_unit_floats(pixels[..., 0]) if colour_channels(pixels) < 3 else _luma(pixels)
    if colour_channels(pixels) < pixels.shape[2]:
        grey = _flattened(grey, as_unit_floats(pixels[..., -1]).clip(0, 1))
    if (shrink := longest_side / max(grey.shape)) < 1:
        height, width = (max(round(side * shrink), 1) for side in grey.shape)
        grey = np.asarray(Image.fromarray(grey).resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3))
    darkest, lightest = grey.min(), grey.max()
    is_blank = lightest - darkest <= 1e-6 * abs(lightest)  # all that resampling leaves of one colour
    return np.zeros_like(grey) if is_blank else (grey - darkest) / (lightest - darkest)


def _luma(pixels: np.ndarray) -> np.ndarray:
    return np.einsum("yxc,c->yx", pixels[..., :3], _LUMA / np.float32(full_scale(pixels.dtype)))


def _flattened(grey: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """On white, or on black if all that shows is white. A drawing may be in its alpha alone."""
    ground = np.float32(grey.min(where=alpha > 0, initial=1) < _WHITE)
    return grey * alpha + ground * (1 - alpha)


def describe(
    image: ArrayLike,
    kind: str = "sift",
    *,
    patch_size: int = int(PATCH_SIZE.default),
    patch_step: int = int(PATCH_STEP.default),
    longest_side: int = int(LONGEST_SIDE.default),
) -> Patches:
    """`sift` has 4×4 cells of 8 directions (Lowe, 2004), and `hog` 2×2 of 9 unsigned ones (Dalal and Triggs, 2005).

    >>> describe(np.eye(28)).descriptors.shape
    (9, 128)
    """
    require_choice("descriptor", kind, LAYOUTS)
    size, step = int(PATCH_SIZE.check(patch_size)), int(PATCH_STEP.check(patch_step))
    grey, layout = as_grey(image, int(LONGEST_SIDE.check(longest_side))), LAYOUTS[kind]
    height, width = grey.shape
    if min(height, width) < size:
        shrunk = " once shrunk" * (grey.shape != np.shape(image)[:2])
        cure = "Raise the longest side, or use" if max(height, width) == longest_side else "Use a larger image or"
        raise ValueError(
            f"The image is {width}×{height}{shrunk}, which is smaller than a patch of {size}×{size}. "
            f"{cure} a smaller patch."
        )
    (tops, down), (lefts, across) = (_cell_weights(side, size, step, layout.cells) for side in grey.shape)
    cpu.require_memory(12.0 * layout.length * len(tops) * len(lefts), f"Describing {len(tops) * len(lefts):,} patches")
    strips = (down @ _directions(grey, layout).reshape(height, -1)).reshape(-1, width, layout.bins)
    cells = across @ strips.swapaxes(0, 1).reshape(width, -1)
    cells = cells.reshape(len(lefts), layout.cells, len(tops), layout.cells, layout.bins).transpose(2, 0, 3, 1, 4)
    return Patches(_normalised(cells.reshape(-1, layout.length), layout), tops, lefts, size, grey.shape)


def _directions(grey: np.ndarray, layout: Layout) -> np.ndarray:
    """(H, W, bins): each gradient's length, shared between the two directions on either side of it."""
    down, across = (each.ravel() for each in np.gradient(grey))
    length = np.sqrt(down * down + across * across)
    angle = np.arctan2(down, across) * np.float32(layout.bins / layout.turn) + np.float32(layout.bins)
    below = angle.astype(np.int32)
    upper, firsts = length * (angle - np.floor(angle)), np.arange(grey.size) * layout.bins
    planes = np.zeros(grey.size * layout.bins, np.float32)
    planes[firsts + below % layout.bins], planes[firsts + (below + 1) % layout.bins] = length - upper, upper
    return planes.reshape(*grey.shape, layout.bins)


@lru_cache(256)
def _cell_weights(side: int, size: int, step: int, cells: int) -> tuple[np.ndarray, scipy.sparse.csr_array]:
    """Along one axis, where the patches start, and each of their cells' tent over the pixels."""
    starts, width = np.arange((side - size) % step // 2, side - size + 1, step), size / cells
    middles = (starts[:, None] + (np.arange(cells) + 0.5) * width).reshape(-1, 1)
    tents = np.maximum(1 - np.abs(np.arange(side) + 0.5 - middles) / width, 0) / width
    return starts, scipy.sparse.csr_array(tents.astype(np.float32))


def _normalised(histograms: np.ndarray, layout: Layout) -> np.ndarray:
    """Scale to length 1, clip and scale again. Without the floor, noise in a blank sky would count like an edge."""
    lengths = _lengths(histograms)
    clipped = np.minimum(histograms, _CLIP * lengths, out=histograms)
    wanted = np.minimum(lengths / np.float32(_FAINT * layout.cells), 1)
    clipped *= wanted / np.maximum(_lengths(clipped), np.float32(1e-12))
    return clipped


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
