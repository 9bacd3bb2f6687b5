"""Narrow layers, summed in registers. Channels are first laid out in rows, so that a tap is one load at any rate."""

from itertools import product

import numpy as np

from latticescope.backend import common_sizes, cpu, formula, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import (
    LANES,
    Pack,
    multiply_add,
    numbered,
    prefetch,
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
_BAND_NUMBERS = 1 << 17  # half of a core's own cache
_LEAST_BAND_ROWS = 16
_PIXELS_AHEAD = 256


def sum_directly(maps: np.ndarray, weights: np.ndarray, down: Window, across: Window, result: np.ndarray) -> None:
    """Fill `result`, (N, h, w, out). The stride is 1.

    A large image goes in bands that stay in a core's cache. A band's rows lie the rate apart, so they share their taps.
    """
    device, (count, _, _, channels), outputs = device_of(maps), maps.shape, weights.shape[3]

    def whole_packs(length: int) -> int:
        return -(-length // device.LANES) * device.LANES

    left, pairs = whole_packs(max(across.before, 0)), whole_packs(-(-across.length // 2))
    pitch = whole_packs(left - across.before + 2 * pairs + (across.kernel_size - 1) * across.rate)
    band_rows = max(_BAND_NUMBERS // (channels * pitch), 2 * down.kernel_size)
    is_banded = device is cpu and down.length > max(2 * band_rows, _LEAST_BAND_ROWS * down.rate)
    step = down.rate if is_banded else 1

    row, column, channel = np.indices(weights.shape[:3]).reshape(3, -1)
    offsets = device.put((row * down.rate // step * channels + channel) * pitch + left + across.taps()[0][column])
    padded = device.zeros((len(offsets), -(-outputs // _GROUP) * _GROUP), np.float32)
    padded[:, :outputs] = weights.reshape(-1, outputs)
    grouped = device.xp.ascontiguousarray(padded.reshape(len(offsets), -1, _GROUP).transpose(1, 0, 2)).reshape(-1)
    source, margin = read_only(maps, np.float32), (down.kernel_size - 1) * down.rate // step

    def room(lines: int) -> np.ndarray:
        device.require_memory(4.0 * lines * channels * pitch, f"Padding an image of {maps.shape}")
        return device.empty((lines, channels, pitch), np.float32)

    def fill(images: slice, rows: range, planes: np.ndarray) -> None:
        given, lines = source[images], len(rows) + margin
        laying = (channels,), given, given.reshape(-1), (down.before - rows.start, step, left, lines), planes
        device.launch(_lay_out, len(given) * lines * pitch, *laying, grain=1 << 15)
        out = result[images].reshape(-1, across.length, outputs)[rows.start :]
        steps = len(rows), step, pairs, lines, channels * pitch
        summing = (len(offsets), outputs), planes.reshape(-1), offsets, grouped, steps, out, out.reshape(-1)
        device.launch(_sum_taps, len(given) * len(rows) * pairs, *summing, grain=1 + (1 << 21) // grouped.size)

    if not is_banded:
        return fill(slice(None), range(down.length), room(count * (down.length + margin)))
    combs = [range(first, down.length, step) for first in range(step)]
    bands = [comb[at : at + band_rows] for comb in combs for at in range(0, len(comb), band_rows)]
    waiting = product(range(count), bands)

    def work(_: int) -> None:
        planes = room(band_rows + margin)
        for image, rows in waiting:
            fill(slice(image, image + 1), rows, planes)

    cpu.each(work, range(cpu.THREADS))
    return None


@kernel
@common_sizes((1,), (3,))
def _lay_out(
    start: int,
    stop: int,
    sizes: tuple[int],
    maps: np.ndarray,
    flat: np.ndarray,
    where_from: tuple[int, int, int, int],
    planes: np.ndarray,
) -> None:
    """`flat` is `maps` again."""
    (_, height, width, _), (channels,) = maps.shape, sizes
    (top, step, left, lines), pitch = where_from, planes.shape[2]
    for line in range(start // pitch, (stop - 1) // pitch + 1):
        image, y = line // lines, line % lines * step - top
        for place in range(max(start - line * pitch, 0), min(stop - line * pitch, pitch), LANES):
            x = place - left
            is_whole = 0 <= y < height and 0 <= x <= width - LANES
            for channel in range(channels):
                prefetch(flat, ((image * height + y) * width + x + _PIXELS_AHEAD) * channels + channel * LANES)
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
def _add_tap(sums: Pack, value: Pack, weights: np.ndarray, first: int) -> Pack:
    return (
        multiply_add(value, weights[np.uint64(first)], sums[0]),
        multiply_add(value, weights[np.uint64(first + 1)], sums[1]),
        multiply_add(value, weights[np.uint64(first + 2)], sums[2]),
        multiply_add(value, weights[np.uint64(first + 3)], sums[3]),
    )


@formula
def _store(sums: Pack, result: np.ndarray, flat: np.ndarray, row: int, x: int, output: int, outputs: int) -> None:
    width = result.shape[1]
    is_whole = x + LANES <= width
    if is_whole and outputs == 3:
        write_triples(flat, 3 * (row * width + x), sums[0], sums[1], sums[2])
    elif is_whole and outputs == 1:
        flat[span(row * width + x)] = sums[0]
    elif x < width:
        for each in range(min(_GROUP, outputs - output)):
            result[row, ragged(x, width), output + each] = sums[each]


@kernel
@common_sizes((9, 1), (27, 3))
def _sum_taps(
    start: int,
    stop: int,
    sizes: tuple[int, int],
    planes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    steps: tuple[int, int, int, int, int],
    result: np.ndarray,
    flat: np.ndarray,
) -> None:
    """An item is two pixels: one pack's four sums would leave the processor waiting on each."""
    (taps, outputs), (height, step, pairs, lines, line_step) = sizes, steps
    zero = spread(np.float32(0))
    for row in range(start // pairs, (stop - 1) // pairs + 1):
        image, y = row // height, row % height
        for x in range(2 * max(start - row * pairs, 0), 2 * min(stop - row * pairs, pairs), 2 * LANES):
            corner = (image * lines + y) * line_step + x
            for output in range(0, outputs, _GROUP):
                left = right = zero, zero, zero, zero
                for tap in range(taps):
                    first = output * taps + tap * _GROUP
                    left = _add_tap(left, planes[span(corner + offsets[tap])], weights, first)
                    right = _add_tap(right, planes[span(corner + offsets[tap] + LANES)], weights, first)
                _store(left, result, flat, row * step, x, output, outputs)
                _store(right, result, flat, row * step, x + LANES, output, outputs)
