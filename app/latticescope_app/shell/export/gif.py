"""A GIF, written frame by frame. Each frame holds only the pixels that changed, in a palette of its own.

Pillow's `save_all` would keep every frame until the end.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.spatial import KDTree

_CLEAR = 255  # the index of a pixel that stays as it was
_EXACT = 24  # the commonest colours, which are flat grounds and would show the least error
_SAMPLED = 4000
_UNNOTICED = 3  # levels by which a pixel may lag while things move
_SHORTEST_GAP = 17  # of unchanged pixels in a row. Shorter ones cost more than they save
_LONGEST_TICKS = 65_535


@contextmanager
def gif_encoder(path: Path, size: tuple[int, int], rate: int) -> Iterator[Callable[[np.ndarray, int], None]]:
    """Gives a function that takes (height, width, 4) uint8, and how many frames they last."""
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(Image.new("P", size), info={"loop": 0})[0])
        yield _Frames(file, rate).add
        file.write(b";")


class _Frames:
    def __init__(self, file: BinaryIO, rate: int) -> None:
        self._file, self._rate, self._count = file, rate, 0
        self._written: np.ndarray | None = None  # each pixel as it was when last written, before quantising

    def add(self, pixels: np.ndarray, frames: int) -> None:
        if self._written is None:
            self._written, changed = pixels.copy(), np.ones(pixels.shape[:2], bool)
        else:
            apart = np.maximum(pixels, self._written) - np.minimum(pixels, self._written)
            changed = _words((apart > (_UNNOTICED if frames == 1 else 0)).view(np.uint8)) > 0
            changed = minimum_filter1d(maximum_filter1d(changed, _SHORTEST_GAP), _SHORTEST_GAP)
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
        rows, columns = np.flatnonzero(changed.any(1)), np.flatnonzero(changed.any(0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        _words(self._written)[changed] = colours = _words(pixels)[changed]
        indices = np.full(changed[box].shape, _CLEAR, np.uint8)
        palette, indices[changed[box]] = _quantised(colours)
        image = Image.fromarray(indices)
        image.putpalette(palette.tobytes())
        # A GIF counts in hundredths of a second. Rounding the times, and not the delays, keeps the clip's length.
        start, stop = (round(100 * count / self._rate) for count in (self._count, self._count + frames))
        self._count += frames
        delay = 10 * min(stop - start, _LONGEST_TICKS)
        options = {"duration": delay, "transparency": _CLEAR, "disposal": 1, "include_color_table": True}
        self._file.writelines(GifImagePlugin.getdata(image, (int(columns[0]), int(rows[0])), **options))


def _words(pixels: np.ndarray) -> np.ndarray:
    return pixels.view("<u4")[..., 0]


def _quantised(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A (256, 3) palette, and each colour's nearest entry. Dithering would crawl from frame to frame."""
    distinct, counts = np.unique(words, return_counts=True)
    chosen = colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3]
    if len(colours) > _CLEAR:
        # By the root of their counts, or wide dark gradients would leave no entries for small bright marks.
        weights = np.sqrt(counts).cumsum()
        sample = colours[weights.searchsorted(np.linspace(0, weights[-1], _SAMPLED))]
        found = Image.fromarray(sample[None]).quantize(_CLEAR - _EXACT, Image.Quantize.MAXCOVERAGE, kmeans=40)
        chosen = np.vstack([colours[counts.argsort()[-_EXACT:]], np.reshape(found.getpalette() or [], (-1, 3))])
    nearest = np.empty(1 << 24, np.uint8)  # only the pages in use are ever touched
    nearest[distinct & 0xFFFFFF] = KDTree(chosen).query(colours)[1]
    return np.pad(chosen.astype(np.uint8), [(0, 256 - len(chosen)), (0, 0)]), nearest[words & 0xFFFFFF]
