"""Wide or strided layers, as a matrix product: each output's taps are copied into a row, and BLAS does the sums."""

import numpy as np

from latticescope.backend import kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import LANES, span, spread
from latticescope.convolution.windows import Window
from latticescope.operators import checkpoint
from latticescope.operators.arrays import read_only

_BAND_BYTES = {"cpu": 8 << 20, "cuda": 256 << 20}  # of patches at a time: a CPU's stay in its cache


def multiply_patches(maps: np.ndarray, weights: np.ndarray, down: Window, across: Window, result: np.ndarray) -> None:
    """Fill `result`, (N, h, w, out)."""
    device, outputs = device_of(maps), weights.shape[3]
    matrix, rows = weights.reshape(-1, outputs), result.reshape(-1, outputs)
    if all(axis.kernel_size == axis.stride == 1 and axis.before == axis.after == 0 for axis in (down, across)):
        device.xp.matmul(maps.reshape(len(rows), -1), matrix, out=rows)
        return
    bands = -(-4 * len(rows) * len(matrix) // _BAND_BYTES[device.NAME])
    band = -(-len(rows) // bands)
    patches, source = device.empty((band, len(matrix)), np.float32), read_only(maps, np.float32)
    for first in range(0, len(rows), band):
        checkpoint()
        count = min(band, len(rows) - first)
        # One thread copies: BLAS's own are spinning on the other cores.
        device.launch(_copy_patches, count, source, tuple(down), tuple(across), first, patches, grain=band)
        device.xp.matmul(patches[:count], matrix, out=rows[first : first + count])


@kernel
def _copy_patches(
    start: int,
    stop: int,
    maps: np.ndarray,
    down: tuple[int, ...],
    across: tuple[int, ...],
    first: int,
    patches: np.ndarray,
) -> None:
    height, tap_rows, row_rate, row_stride, top, _, rows = down
    width, tap_columns, column_rate, column_stride, left, _, columns = across
    channels = maps.shape[3]
    packed = channels // LANES * LANES
    for patch in range(start, stop):
        line, column = (first + patch) // columns, (first + patch) % columns
        image, row, place = line // rows, line % rows, 0
        for tap_row in range(tap_rows):
            y = row * row_stride + tap_row * row_rate - top
            for tap_column in range(tap_columns):
                x = column * column_stride + tap_column * column_rate - left
                inside = 0 <= y < height and 0 <= x < width
                for channel in range(0, packed, LANES):
                    value = maps[image, y, x, span(channel)] if inside else spread(np.float32(0))
                    patches[patch, span(place + channel)] = value
                for channel in range(packed, channels):
                    patches[patch, place + channel] = maps[image, y, x, channel] if inside else np.float32(0)
                place += channels
