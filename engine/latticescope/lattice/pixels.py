"""The lattice of an image: positions (x, y, *guide) that are never written out, filtered band by band."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import device_of, is_on_gpu
from latticescope.lattice.lattice import Lattice
from latticescope.lattice.positions import Box, Positions, elevation_scale
from latticescope.lattice.structure import Structure, structure_of
from latticescope.lattice.transfer import Values, grid_width
from latticescope.operators import report
from latticescope.operators.arrays import full_scale, read_only

# Splat reaches 1 σ along y, the blur 2 and slice 1, and 0.87 of that along x. A pixel further off has no effect
# at all, so a band or a window with this margin gives the very result of the whole image.
_REACH_SIGMAS = 4
_BAND_PIXELS = 1 << 18
_BAND_MARGINS = 8  # the least height of a band, which holds the repeated work to a quarter
_GPU_BAND_PIXELS = 1 << 24
_PIXELS_AT_ONCE = 1 << 22
_KEPT_PIXELS = 1 << 22  # beyond this, finding footprints twice is cheaper than the memory to keep them


@dataclass(frozen=True, eq=False)
class PixelSpace:
    """The positions of an image's pixels."""

    guide: np.ndarray  # (H, W, any) contiguous bytes or float32, of which the first d−2 channels are features
    sigmas: np.ndarray  # (d,) for x, y and each feature, with bytes counted as 0..1
    feature_range: tuple[float, float]

    @property
    def margin(self) -> int:
        """In pixels, how far one pixel can affect another."""
        return math.ceil(min(_REACH_SIGMAS * self.sigmas[:2].max(), max(self.guide.shape[:2]))) + 1

    def positions(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(k, d) positions of some pixels, divided by σ."""
        features = self.guide[rows, columns, : len(self.sigmas) - 2] / full_scale(self.guide.dtype)
        return np.column_stack([columns, rows, features]) / self.sigmas

    def filter(self, values: np.ndarray, channels: int, out: np.ndarray) -> int:
        """Write weighted means of the first `channels` of `values` to `out`, both (H, W, any).

        Returns the number of vertices, in which one that two bands share counts twice.
        """
        bands, side_by_side = self._bands()
        started = count()

        def filter_band(band: range) -> int:
            report("Filtering", next(started) / len(bands))
            return self._filter_band(band, values, channels, out, _KEPT_PIXELS // side_by_side)

        return sum(cpu.each(filter_band, bands) if side_by_side > 1 else map(filter_band, bands))

    def weights_of(self, row: int, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the pixels near this one, and the share of each in its result."""
        height, width = self.guide.shape[:2]
        rows = slice(max(row - self.margin, 0), min(row + self.margin + 1, height))
        columns = slice(max(column - self.margin, 0), min(column + self.margin + 1, width))
        positions, box = self._window(rows, columns)
        point = (row - rows.start) * positions.width + column - columns.start
        weights = self._shares(structure_of(positions, box), box, point)
        return np.add.outer(np.r_[rows] * width, np.r_[columns]).ravel(), weights

    def _blurred(self, structure: Structure, grid: np.ndarray) -> np.ndarray:
        """A subclass that blurs otherwise must make `_shares` agree."""
        return structure.blur(grid)

    def _shares(self, structure: Structure, box: Box, point: int) -> np.ndarray:
        return Lattice.of_structure(structure, box).weights_of(point)

    def _bands(self) -> tuple[list[range], int]:
        """Ranges of rows, and how many of them to filter at once.

        Bands bound the memory. Where σ is small they also fit in the cache, and each thread can take a band of
        its own, with nothing to merge.
        """
        height, width = self.guide.shape[:2]
        least_rows = _BAND_MARGINS * self.margin
        rows = max(least_rows, min(_BAND_PIXELS // width, height // cpu.THREADS))
        bands, side_by_side = height // rows // cpu.THREADS * cpu.THREADS, cpu.THREADS
        if is_on_gpu(self.guide):
            bands, side_by_side = max(1, height // max(least_rows, _GPU_BAND_PIXELS // width)), 1
        elif not bands or rows * width * cpu.THREADS > _PIXELS_AT_ONCE:
            bands, side_by_side = max(1, height // max(least_rows, _KEPT_PIXELS // 2 // width)), 1
        return [range(height * band // bands, height * (band + 1) // bands) for band in range(bands)], side_by_side

    def _filter_band(self, band: range, values: np.ndarray, channels: int, out: np.ndarray, kept_pixels: int) -> int:
        height, width = self.guide.shape[:2]
        rows = slice(max(band.start - self.margin, 0), min(band.stop + self.margin, height))
        positions, box = self._window(rows, slice(0, width))
        pixels = len(positions.features)
        structure = structure_of(positions, box, keep=pixels <= kept_pixels)
        table = read_only(values[rows].reshape(pixels, -1), values.dtype)
        given = Values(table, channels, np.float32(full_scale(values.dtype)))
        columns = grid_width(channels, homogeneous=True, device=structure.device)
        grid = self._blurred(structure, structure.splat(structure.parts, given, columns))
        own = range((band.start - rows.start) * width, (band.stop - rows.start) * width)
        structure.slice(
            structure.parts, grid, Values(out[rows].reshape(pixels, -1), channels), normalize=True, only=own
        )
        return structure.vertex_count

    def _window(self, rows: slice, columns: slice) -> tuple[Positions, Box]:
        height, width = self.guide.shape[:2]
        # Every window works in the whole image's precision, so that they all agree on each pixel's simplex.
        precision = self._box(slice(0, height), slice(0, width)).precision if width < 1 << 20 else np.float64
        features = self.guide[rows, columns].reshape(-1, self.guide.shape[2])
        positions = Positions(
            read_only(features, features.dtype),
            precision(full_scale(features.dtype)),
            device_of(features).put(elevation_scale(self.sigmas, precision)),
            columns.stop - columns.start,
            columns.start,
            rows.start,
        )
        return positions, self._box(rows, columns)

    def _box(self, rows: slice, columns: slice) -> Box:
        least, most = ([bound] * (len(self.sigmas) - 2) for bound in self.feature_range)
        low, high = [columns.start, rows.start, *least], [columns.stop, rows.stop, *most]
        return Box(low / self.sigmas, high / self.sigmas)
