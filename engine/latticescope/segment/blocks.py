"""A photo as squares of pixels, few enough to solve on at once, and the way back from them to its pixels."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from latticescope.backend.devices import device_named, to_host
from latticescope.lattice import Lattice
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels, value_range

Sigmas = tuple[float, float]  # in space, as a share of the picture's size, and in colour

_BLOCKS = 25_000
_CHUNK_NUMBERS = 1 << 22
_UPSAMPLING_SIGMAS = (0.016, 0.08)
_CHROMA_GAIN = 2.0  # shading changes brightness within an object, and hue hardly at all


class Blocks:
    """A *look* is a place, as a share of the picture's size, and then a colour."""

    def __init__(self, image: np.ndarray, device: str) -> None:
        self.device, self._colours = device_named(device), _checked_colours(as_pixels(image))
        height, width = self.image_shape = self._colours.shape[:2]
        self.size = math.sqrt(height * width)
        side = self.side = max(1, round(self.size / math.sqrt(_BLOCKS)))
        rows, columns = np.arange(0, height, side), np.arange(0, width, side)
        self.shape = len(rows), len(columns)
        self.owners = self.on_pixels(np.arange(len(rows) * len(columns), dtype=np.int32)).ravel()
        # One real pixel stands for each block: a mean across an edge is a colour of neither side.
        middles = np.add.outer(
            (rows + side // 2).clip(max=height - 1) * width, (columns + side // 2).clip(max=width - 1)
        )
        self.looks = self._looks_of(middles.ravel())
        numbers = np.pad(np.arange(len(self.looks)).reshape(self.shape), 1, mode="edge")
        sides = numbers[:-2, 1:-1], numbers[2:, 1:-1], numbers[1:-1, :-2], numbers[1:-1, 2:]
        # (m, 4) the blocks that share a side. At the border a block stands in for its missing neighbour.
        self.neighbours = np.stack(sides, axis=-1).reshape(-1, 4)

    @property
    def nbytes(self) -> int:
        return self._colours.nbytes + self.owners.nbytes + self.looks.nbytes + self.neighbours.nbytes

    def _looks_of(self, pixels: np.ndarray) -> np.ndarray:
        colours = as_unit_floats(self._colours.reshape(len(self.owners), -1).take(pixels, axis=0)).T
        if len(colours) == 3:
            red, green, blue = colours
            chroma = _CHROMA_GAIN * (red - green) / 2, _CHROMA_GAIN * (red + green - 2 * blue) / 4
            colours = np.array([(red + green + blue) / 3, *chroma])
        places = np.array(np.divmod(pixels, self.image_shape[1]), np.float32) / np.float32(self.size)
        return np.ascontiguousarray(np.vstack([places, colours]).T)

    def positions(self, sigmas: Sigmas) -> np.ndarray:
        return self.device.put(_positions(self.looks, sigmas))

    def changes(self, rows: np.ndarray) -> np.ndarray:
        """(m, 4) the squared change in (k, m) values from each block to its neighbours."""
        grid, changes = rows.reshape(-1, *self.shape), np.zeros((*self.shape, 4), np.float32)
        changes[1:, :, 0] = changes[:-1, :, 1] = np.square(np.diff(grid, axis=1)).sum(axis=0)
        changes[:, 1:, 2] = changes[:, :-1, 3] = np.square(np.diff(grid, axis=2)).sum(axis=0)
        return changes.reshape(-1, 4)

    def on_pixels(self, values: np.ndarray) -> np.ndarray:
        """(H, W, ...) from (m, ...): each pixel has its block's."""
        height, width = self.image_shape
        grid = values.reshape(*self.shape, *values.shape[1:])
        return grid.repeat(self.side, 1)[:, :width].repeat(self.side, 0)[:height]

    def along_boundaries(self, beliefs: np.ndarray, best: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pixels near a change in the blocks' `best` class, and the beliefs of the nearby blocks of their colour."""
        if self.side == 1:
            return
        on_boundary = self.changes(best.astype(np.float32)) @ np.ones(4, np.float32)
        is_near = on_boundary.take(self.neighbours) @ np.ones(4, np.float32) > 0
        disputed, step = np.flatnonzero(self.on_pixels(is_near)), _CHUNK_NUMBERS // max(beliefs.shape[1], 4)
        for start in range(0, len(disputed), step):
            pixels = disputed[start : start + step]
            votes = to_host(self._fine.filter(beliefs, at=_positions(self._looks_of(pixels), _UPSAMPLING_SIGMAS)))
            is_reached = np.einsum("pl->p", votes) > 0
            yield pixels[is_reached], votes[is_reached]

    @cached_property
    def _fine(self) -> Lattice:
        return Lattice(self.positions(_UPSAMPLING_SIGMAS))


def _checked_colours(pixels: np.ndarray) -> np.ndarray:
    channels, (low, high) = colour_channels(pixels), value_range(pixels)
    if channels not in (1, 3):
        raise ValueError(f"image must be grey or RGB, with the channels last, not {pixels.shape}.")
    if low < -1 or high > 2:
        raise ValueError(f"image runs from {low:g} to {high:g}, but floats must lie in 0..1. Pass 0..255 as uint8.")
    return np.ascontiguousarray(pixels[..., :channels])


def _positions(looks: np.ndarray, sigmas: Sigmas) -> np.ndarray:
    return looks / np.array([sigmas[0]] * 2 + [sigmas[1]] * (looks.shape[1] - 2), np.float32)
