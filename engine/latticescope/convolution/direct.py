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

    top, left, columns = max(down.before, 0), whole_packs(max(across.before, 0)), whole_packs(across.length)
    lines = top + height + max(down.after, 0)
    pitch = whole_packs(left - across.before + columns + (across.kernel_size - 1) * across.rate)
    device.require_memory(4.0 * count * lines * channels * pitch, f"Padding an image of {maps.shape}")
    planes = device.empty((count * lines, channels, pitch), np.float32)
    device.launch(_lay_out, count * lines * pitch, read_only(maps, np.float32), top, left, lines, planes, grain=1 << 15)

    row, column, channel = np.indices(weights.shape[:3]).reshape(3, -1)
    offsets = ((top + down.taps()[0][row]) * channels + channel) * pitch + left + across.taps()[0][column]
    grouped = device.zeros((len(offsets), -(-outputs // _GROUP) * _GROUP), np.float32)
    grouped[:, :outputs] = weights.reshape(-1, outputs)
    arguments = planes.reshape(-1), device.put(offsets), grouped, (columns, lines, channels * pitch), result
    device.launch(_sum_taps, count * down.length * columns, *arguments, grain=1 + (1 << 21) // grouped.size)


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
                if 0 <= y < height and 0 <= x < width:
                    value = where(numbered(span(x)) < width, maps[image, y, ragged(x, width), channel], value)
                planes[line, channel, span(place)] = value


@formula
def _four_sums(planes: np.ndarray, corner: int, offsets: np.ndarray, weights: np.ndarray, output: int) -> Pack:
    first = second = third = fourth = spread(np.float32(0))
    for tap in range(len(offsets)):
        value = planes[span(corner + offsets[tap])]
        first = multiply_add(value, weights[tap, output], first)
        second = multiply_add(value, weights[tap, output + 1], second)
        third = multiply_add(value, weights[tap, output + 2], third)
        fourth = multiply_add(value, weights[tap, output + 3], fourth)
    return first, second, third, fourth


@kernel
def _sum_taps(
    start: int,
    stop: int,
    planes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    sizes: tuple[int, int, int],
    result: np.ndarray,
) -> None:
    columns, lines, line_step = sizes
    _, height, width, outputs = result.shape
    for row in range(start // columns, (stop - 1) // columns + 1):
        image, y = row // height, row % height
        for x in range(max(start - row * columns, 0), min(stop - row * columns, columns), LANES):
            for output in range(0, outputs, _GROUP):
                sums = _four_sums(planes, (image * lines + y) * line_step + x, offsets, weights, output)
                for each in range(min(_GROUP, outputs - output)):
                    result[image, y, ragged(x, width), output + each] = sums[each]
