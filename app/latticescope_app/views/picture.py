"""An image as the screen needs it. Made on a worker, so that the window only ever uploads a screenful."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from latticescope.backend import cpu, formula, kernel, pool
from latticescope.operators.arrays import read_only

_SMALLEST_LEVEL = 512  # pixels along the longer side


@dataclass(frozen=True, eq=False)
class Picture:
    levels: list[np.ndarray]  # (h, w, 4) uint8, each half the size of the one before
    step: int  # image pixels to one of the first level's; above 1 in a draft

    @classmethod
    def of(cls, image: np.ndarray, shown_range: tuple[float, float], step: int = 1) -> "Picture":
        """From (H, W, C) float32, with `shown_range` running from black to white."""
        height, width, channels = image.shape
        levels = [pool.empty((height, width, 4), np.uint8)]
        values = read_only(image.reshape(-1, channels), np.float32)
        cpu.launch(
            to_rgba, height * width, values, *map(np.float32, shown_range), levels[0].reshape(-1, 4), grain=100_000
        )
        while max(levels[-1].shape) > _SMALLEST_LEVEL:
            size = levels[-1].shape[1], levels[-1].shape[0]
            halved = Image.frombuffer("RGBX", size, levels[-1], "raw", "RGBX", 0, 1).reduce(2)
            levels.append(np.asarray(halved))
        return cls(levels, step)


@kernel
def to_rgba(start: int, stop: int, values: np.ndarray, black: np.float32, white: np.float32, out: np.ndarray) -> None:
    channels = values.shape[1]
    gain = np.float32(255) / (white - black)
    for pixel in range(np.uint32(start), np.uint32(stop)):
        for channel in range(3):
            out[pixel, channel] = _to_byte((values[pixel, channel if channels > 2 else 0] - black) * gain)
        out[pixel, 3] = 255 if channels % 2 else _to_byte(values[pixel, channels - 1] * np.float32(255))


@formula
def _to_byte(level: np.float32) -> np.uint8:
    return np.uint8(min(max(int(level + np.float32(0.5)), 0), 255))
