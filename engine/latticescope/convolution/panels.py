"""Wide layers on a CPU with AVX-512, whose 32 registers hold 6 pixels of 64 channels.

It is the product of `patches.py` with no patches: taps are read in place, and those in the padding are skipped.
"""

import numpy as np

from latticescope.backend import cpu, formula, kernel, registers
from latticescope.backend.lanes import ALL, LANES, multiply_add, ragged, scratch, span, spread
from latticescope.convolution.windows import Window
from latticescope.operators.arrays import read_only

FITS_THE_REGISTERS = registers.packs_at_once() >= 8
_ROWS, _PACKS = 6, 4
_SUMS, _PANEL = _ROWS * _PACKS, _PACKS * cpu.LANES
_BLOCK = 192  # pixels that take their turns at one piece of a panel
_ROOM = _BLOCK + _ROWS  # with a spare row for each that a last group lacks
_DEPTH = 128  # input channels in that piece: 32 kB


def multiply_panels(maps: np.ndarray, weights: np.ndarray, down: Window, across: Window, result: np.ndarray) -> None:
    """Fill `result`, (N, h, w, out)."""
    inputs, outputs = weights.shape[2:]
    matrix, rows = read_only(weights.reshape(-1, outputs), np.float32), result.reshape(-1, outputs)
    panels = cpu.empty((-(-outputs // _PANEL), len(matrix), _PANEL), np.float32)
    cpu.launch(_cut_panels, len(matrix), matrix, panels, grain=1 + (1 << 17) // outputs)
    pixels = read_only(maps.reshape(-1, inputs), np.float32)
    grain = max(_BLOCK, (1 << 17) // len(matrix))
    cpu.launch(_multiply_panels, len(panels) * len(rows), pixels, tuple(down), tuple(across), panels, rows, grain=grain)


@kernel
def _cut_panels(start: int, stop: int, matrix: np.ndarray, panels: np.ndarray) -> None:
    outputs = matrix.shape[1]
    for row in range(start, stop):
        for first in range(0, len(panels) * _PANEL, LANES):
            value = matrix[row, span(first)] if first + LANES <= outputs else matrix[row, ragged(first, outputs)]
            panels[first // _PANEL, row, span(first % _PANEL)] = value


@formula
def _list_inside(
    first: int, count: int, down: tuple[int, ...], across: tuple[int, ...], tap: int, lists: np.ndarray
) -> int:
    """The pixels that this tap reads, above the block's outputs that they go to. Returns how many there are."""
    height, _, row_rate, row_stride, top, _, rows = down
    width, tap_columns, column_rate, column_stride, left, _, columns = across
    down_by, across_by = tap // tap_columns * row_rate - top, tap % tap_columns * column_rate - left
    image, row, column, found = first // columns // rows, first // columns % rows, first % columns, 0
    for output in range(count):
        y, x = row * row_stride + down_by, column * column_stride + across_by
        if 0 <= y < height and 0 <= x < width:
            lists[0, found], lists[1, found] = (image * height + y) * width + x, output
            found += 1
        column += 1
        if column == columns:
            image, row, column = (image + 1, 0, 0) if row + 1 == rows else (image, row + 1, 0)
    for spare in range(_ROWS):
        lists[0, found + spare], lists[1, found + spare] = 0, _BLOCK + spare
    return found


@formula
def _add_products(
    pixels: np.ndarray, lists: np.ndarray, group: int, piece: np.ndarray, channel: int, block: np.ndarray
) -> None:
    sums = scratch((_SUMS, LANES), np.float32)
    for each in range(_SUMS):
        sums[each, ALL] = block[np.uint64(lists[1, group + each // _PACKS]), span(each % _PACKS * LANES)]
    for inner in range(len(piece)):
        for row in range(_ROWS):
            value = pixels[np.uint64(lists[0, group + row]), np.uint64(channel + inner)]
            for pack in range(_PACKS):
                each = row * _PACKS + pack
                sums[each, ALL] = multiply_add(value, piece[inner, span(pack * LANES)], sums[each, ALL])
    for each in range(_SUMS):
        block[np.uint64(lists[1, group + each // _PACKS]), span(each % _PACKS * LANES)] = sums[each, ALL]


@kernel
def _multiply_panels(
    start: int,
    stop: int,
    pixels: np.ndarray,
    down: tuple[int, ...],
    across: tuple[int, ...],
    panels: np.ndarray,
    rows: np.ndarray,
) -> None:
    block, lists = scratch((_ROOM, _PANEL), np.float32), scratch((2, _ROOM), np.int64)
    inputs, outputs = pixels.shape[1], rows.shape[1]
    while start < stop:
        panel, first = start // len(rows), start % len(rows)
        count = min(_BLOCK, stop - start, len(rows) - first)
        for row in range(_ROOM):
            for pack in range(_PACKS):
                block[row, span(pack * LANES)] = spread(np.float32(0))
        for tap in range(down[1] * across[1]):
            found = _list_inside(first, count, down, across, tap, lists)
            for channel in range(0, inputs, _DEPTH):
                piece = panels[panel, tap * inputs + channel : tap * inputs + min(channel + _DEPTH, inputs)]
                for group in range(0, found, _ROWS):
                    _add_products(pixels, lists, group, piece, channel, block)
        for row in range(count):
            for output in range(panel * _PANEL, min((panel + 1) * _PANEL, outputs), LANES):
                if output + LANES <= outputs:
                    rows[first + row, span(output)] = block[row, span(output % _PANEL)]
                else:
                    rows[first + row, ragged(output, outputs)] = block[row, span(output % _PANEL)]
        start += count
