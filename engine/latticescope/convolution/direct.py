"""Narrow layers, summed in registers. Channels are first laid out in rows, so that a tap is one load at any rate."""

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import LANES, Pack, multiply_add, numbered, ragged, span, spread, where
from latticescope.convolution.windows import Window
from latticescope.operators.arrays import read_only

_GROUP = 4  # output channels that share each load


def sum_directly(maps: np.ndarray, weights: np.ndarray, down: Window, across: Window, result: np.ndarray) -> None:
    """Fill `result`, (N, h, w, out). The stride is 1."""
    device, (count, height, _, channels), outputs = device_of(maps), maps.shape, weights.shape[3]

    def whole_packs(length: int) -> int:
        return -(-length // device.LANES) * device.LANES

    top, left, pairs = max(down.before, 0), whole_packs(max(across.before, 0)), whole_packs(-(-across.length // 2))
    lines = top + height + max(down.after, 0)
    pitch = whole_packs(left - across.before + 2 * pairs + (across.kernel_size - 1) * across.rate)
    device.require_memory(4.0 * count * lines * channels * pitch, f"Padding an image of {maps.shape}")
    planes = device.empty((count * lines, channels, pitch), np.float32)
    device.launch(_lay_out, count * lines * pitch, read_only(maps, np.float32), top, left, lines, planes, grain=1 << 15)

    row, column, channel = np.indices(weights.shape[:3]).reshape(3, -1)
    offsets = ((top + down.taps()[0][row]) * channels + channel) * pitch + left + across.taps()[0][column]
    grouped = device.zeros((len(offsets), -(-outputs // _GROUP) * _GROUP), np.float32)
    grouped[:, :outputs] = weights.reshape(-1, outputs)
    sizes, rows = (down.length, pairs, lines, channels * pitch), result.reshape(-1, across.length, outputs)
    arguments = planes.reshape(-1), device.put(offsets), grouped, sizes, rows
    device.launch(_sum_taps, count * down.length * pairs, *arguments, grain=1 + (1 << 21) // grouped.size)


@kernel
def _lay_out(start: int, stop: int, maps: np.ndarray, top: int, left: int, lines: int, planes: np.ndarray) -> None:
    _, height, width, channels = maps.shape
    pitch = planes.shape[2]
    for line in range(start // pitch, (stop - 1) // pitch + 1):
        image, y = line // lines, line % lines - top
        for place in range(max(start - line * pitch, 0), min(stop - line * pitch, pitch), LANES):
            x = place - left
            for channel in range(channels):
                value = spread(np.float32(0))
                if 0 <= y < height and 0 <= x <= width - LANES:  # so that no lane is tested
                    value = maps[image, y, x:][ragged(0, LANES), channel]
                elif 0 <= y < height and 0 <= x < width:
                    value = where(numbered(span(x)) < width, maps[image, y, ragged(x, width), channel], value)
                planes[line, channel, span(place)] = value


@formula
def _add_tap(sums: Pack, value: Pack, weights: np.ndarray, tap: int, output: int) -> Pack:
    return (
        multiply_add(value, weights[tap, output], sums[0]),
        multiply_add(value, weights[tap, output + 1], sums[1]),
        multiply_add(value, weights[tap, output + 2], sums[2]),
        multiply_add(value, weights[tap, output + 3], sums[3]),
    )


@formula
def _store(sums: Pack, result: np.ndarray, row: int, x: int, output: int) -> None:
    _, width, outputs = result.shape
    for each in range(min(_GROUP, outputs - output)):
        if x + LANES <= width:  # so that no lane is tested
            result[row, x:][ragged(0, LANES), output + each] = sums[each]
        elif x < width:
            result[row, ragged(x, width), output + each] = sums[each]


@kernel
def _sum_taps(
    start: int,
    stop: int,
    planes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    sizes: tuple[int, int, int, int],
    result: np.ndarray,
) -> None:
    """An item is two pixels: one pack's four sums would leave the processor waiting on each."""
    (height, pairs, lines, line_step), outputs = sizes, result.shape[2]
    zero = spread(np.float32(0))
    for row in range(start // pairs, (stop - 1) // pairs + 1):
        image, y = row // height, row % height
        for x in range(2 * max(start - row * pairs, 0), 2 * min(stop - row * pairs, pairs), 2 * LANES):
            corner = (image * lines + y) * line_step + x
            for output in range(0, outputs, _GROUP):
                left = right = zero, zero, zero, zero
                for tap in range(len(offsets)):
                    left = _add_tap(left, planes[span(corner + offsets[tap])], weights, tap, output)
                    right = _add_tap(right, planes[span(corner + offsets[tap] + LANES)], weights, tap, output)
                _store(left, result, row, x, output)
                _store(right, result, row, x + LANES, output)
