"""Narrow layers, summed in registers. Channels are first laid out in rows, so that a tap is one load at any rate."""

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import (
    LANES,
    Pack,
    multiply_add,
    numbered,
    ragged,
    read_triples,
    span,
    spread,
    where,
    write_triples,
)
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
    source = read_only(maps, np.float32)
    device.launch(_lay_out, count * lines * pitch, source, source.reshape(-1), top, left, lines, planes, grain=1 << 15)

    row, column, channel = np.indices(weights.shape[:3]).reshape(3, -1)
    offsets = ((top + down.taps()[0][row]) * channels + channel) * pitch + left + across.taps()[0][column]
    padded = device.zeros((len(offsets), -(-outputs // _GROUP) * _GROUP), np.float32)
    padded[:, :outputs] = weights.reshape(-1, outputs)
    grouped = device.xp.ascontiguousarray(padded.reshape(len(offsets), -1, _GROUP).transpose(1, 0, 2))
    sizes, rows = (down.length, pairs, lines, channels * pitch), result.reshape(-1, across.length, outputs)
    arguments = planes.reshape(-1), device.put(offsets), grouped, sizes, rows, result.reshape(-1)
    device.launch(_sum_taps, count * down.length * pairs, *arguments, grain=1 + (1 << 21) // grouped.size)


@kernel
def _lay_out(
    start: int, stop: int, maps: np.ndarray, flat: np.ndarray, top: int, left: int, lines: int, planes: np.ndarray
) -> None:
    """`flat` is `maps` again."""
    _, height, width, channels = maps.shape
    pitch = planes.shape[2]
    for line in range(start // pitch, (stop - 1) // pitch + 1):
        image, y = line // lines, line % lines - top
        for place in range(max(start - line * pitch, 0), min(stop - line * pitch, pitch), LANES):
            x = place - left
            is_whole = 0 <= y < height and 0 <= x <= width - LANES
            if is_whole and channels == 3:
                colours = read_triples(flat, 3 * ((image * height + y) * width + x))
                planes[line, 0, span(place)], planes[line, 1, span(place)], planes[line, 2, span(place)] = colours
            elif is_whole and channels == 1:
                planes[line, 0, span(place)] = flat[span((image * height + y) * width + x)]
            else:
                for channel in range(channels):
                    value = spread(np.float32(0))
                    if is_whole:  # so that no lane is tested
                        value = maps[image, y, x:][ragged(0, LANES), channel]
                    elif 0 <= y < height and 0 <= x < width:
                        value = where(numbered(span(x)) < width, maps[image, y, ragged(x, width), channel], value)
                    planes[line, channel, span(place)] = value


@formula
def _add_tap(sums: Pack, value: Pack, weights: np.ndarray, tap: int) -> Pack:
    return (
        multiply_add(value, weights[tap, 0], sums[0]),
        multiply_add(value, weights[tap, 1], sums[1]),
        multiply_add(value, weights[tap, 2], sums[2]),
        multiply_add(value, weights[tap, 3], sums[3]),
    )


@formula
def _store(sums: Pack, result: np.ndarray, flat: np.ndarray, row: int, x: int, output: int) -> None:
    _, width, outputs = result.shape
    is_whole = x + LANES <= width
    if is_whole and outputs == 3:
        write_triples(flat, 3 * (row * width + x), sums[0], sums[1], sums[2])
    elif is_whole and outputs == 1:
        flat[span(row * width + x)] = sums[0]
    elif x < width:
        for each in range(min(_GROUP, outputs - output)):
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
    flat: np.ndarray,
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
                group = weights[output // _GROUP]
                for tap in range(len(offsets)):
                    left = _add_tap(left, planes[span(corner + offsets[tap])], group, tap)
                    right = _add_tap(right, planes[span(corner + offsets[tap] + LANES)], group, tap)
                _store(left, result, flat, row, x, output)
                _store(right, result, flat, row, x + LANES, output)
