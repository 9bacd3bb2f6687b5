"""An image as the screen needs it. Made on a worker, so that the window only ever uploads a screenful.

It is made, and stays, on the device that holds the image.
"""

from dataclasses import dataclass

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.devices import device_of
from latticescope.operators.arrays import read_only
from latticescope_app.views.shown_range import NO_TABLES, ShownRange

_SMALLEST_LEVEL = 512  # pixels along the longer side
_EVEN_BYTES = 0x00FF00FF
_HALVES = 0x00020002


@dataclass(frozen=True, eq=False)
class Picture:
    levels: list[np.ndarray]  # (h, w, 4) uint8, each half the size of the one before
    step: int  # image pixels to one of the first level's; above 1 in a draft

    @classmethod
    def of(cls, image: np.ndarray, shown_range: tuple[float, float], step: int = 1) -> "Picture":
        """From (H, W, C) float32, with `shown_range` running from black to white. A photo's brings its profile."""
        device, (height, width, channels) = device_of(image), image.shape
        levels = [device.empty((height, width, 4), np.uint8)]
        values, ends = read_only(image.reshape(-1, channels), np.float32), map(np.float32, shown_range)
        tables = shown_range.tables if isinstance(shown_range, ShownRange) else NO_TABLES
        resident = (read_only(device.put(each), each.dtype) for each in tables)
        device.launch(to_rgba, height * width, values, *ends, *resident, levels[0].reshape(-1, 4), grain=100_000)
        while max(height, width) > _SMALLEST_LEVEL:
            height, width = -(-height // 2), -(-width // 2)
            levels.append(device.empty((height, width, 4), np.uint8))
            device.launch(halve, height * width, *(level.view(np.uint32) for level in levels[-2:]), grain=100_000)
        return cls(levels, step)


@kernel
def to_rgba(
    start: int,
    stop: int,
    values: np.ndarray,
    black: np.float32,
    white: np.float32,
    cube: np.ndarray,
    curve: np.ndarray,
    out: np.ndarray,
) -> None:
    """`cube` and `curve` are a profile's, as in `ShownRange.tables`."""
    channels = values.shape[1]
    gain = np.float32(255) / (white - black)
    for pixel in range(np.uint32(start), np.uint32(stop)):
        for channel in range(3):
            out[pixel, channel] = _to_byte((values[pixel, channel if channels > 2 else 0] - black) * gain)
        out[pixel, 3] = 255 if channels % 2 else _to_byte(values[pixel, channels - 1] * np.float32(255))
    if len(curve) == 1:
        return
    side, step = cube.shape[0], 1 if channels > 2 else 0
    gain = np.float32(side - 1) / (white - black)
    for pixel in range(np.uint32(start), np.uint32(stop)):
        red, across = _cell((values[pixel, 0] - black) * gain, side)
        green, along = _cell((values[pixel, step] - black) * gain, side)
        blue, up = _cell((values[pixel, 2 * step] - black) * gain, side)
        for channel in range(3):
            near = _on_face(cube, red, green, blue, channel, along, up)
            far = _on_face(cube, red + np.uint32(1), green, blue, channel, along, up)
            out[pixel, channel] = curve[np.uint32(min(max(int(_between(near, far, across)), 0), len(curve) - 1))]


@formula
def _cell(place: np.float32, side: int) -> tuple[np.uint32, np.float32]:
    """The sample at or before `place`, and how far it is from there to the next."""
    inside = min(max(place, np.float32(0)), np.float32(side - 1))
    first = min(max(int(inside), 0), side - 2)
    return np.uint32(first), inside - np.float32(first)


@formula
def _on_face(
    cube: np.ndarray, red: np.uint32, green: np.uint32, blue: np.uint32, channel: int, along: np.float32, up: np.float32
) -> np.float32:
    greener, bluer = green + np.uint32(1), blue + np.uint32(1)
    low = _between(cube[red, green, blue, channel], cube[red, green, bluer, channel], up)
    high = _between(cube[red, greener, blue, channel], cube[red, greener, bluer, channel], up)
    return _between(low, high, along)


@formula
def _between(first: np.float32, second: np.float32, share: np.float32) -> np.float32:
    return first + (second - first) * share


@formula
def _to_byte(level: np.float32) -> np.uint8:
    return np.uint8(min(max(int(level + np.float32(0.5)), 0), 255))


@kernel
def halve(start: int, stop: int, whole: np.ndarray, half: np.ndarray) -> None:
    """The mean of each square of four pixels, in (h, w, 1) arrays with a pixel to a word."""
    height, width = whole.shape[0], whole.shape[1]
    y, x = start // half.shape[1], start % half.shape[1]
    for _ in range(start, stop):
        rows, columns = (2 * y, min(2 * y + 1, height - 1)), (2 * x, min(2 * x + 1, width - 1))
        even, odd = _HALVES, _HALVES  # two channels in each, with room to carry
        for row in rows:
            for column in columns:
                pixel = int(whole[np.uint32(row), np.uint32(column), 0])
                even, odd = even + (pixel & _EVEN_BYTES), odd + (pixel >> 8 & _EVEN_BYTES)
        half[y, x, 0] = (even >> 2 & _EVEN_BYTES) | (odd >> 2 & _EVEN_BYTES) << 8
        y, x = (y, x + 1) if x + 1 < half.shape[1] else (y + 1, 0)
