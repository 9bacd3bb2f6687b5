"""What the public functions accept as an image."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, is_on_gpu
from latticescope.operators.arrays import as_numbers, as_unit_floats, require_finite


def as_pixels(image: ArrayLike, name: str = "image", device: Device = cpu) -> np.ndarray:
    """`image` as a contiguous (H, W, C) array of bytes, or of float32 on the 0..1 scale."""
    given = as_numbers(image, name, device)
    if given.ndim not in (2, 3) or not given.size:
        raise ValueError(f"{name} must be (H, W) or (H, W, C) and not empty, not {given.shape}.")
    # Room for a converted copy and for a result.
    device.require_memory(8.0 * given.size, f"A {given.shape[1]}×{given.shape[0]} {name}")
    with np.errstate(over="ignore"):  # `value_range` names what does not fit
        pixels = device.xp.ascontiguousarray(given) if given.dtype == np.uint8 else as_unit_floats(given)
    return pixels.reshape(*given.shape[:2], -1)


def colour_channels(pixels: np.ndarray) -> int:
    """How many channels are not alpha. The last of 2 or of 4 is."""
    channels = pixels.shape[2]
    return channels - 1 if channels in (2, 4) else channels


def value_range(pixels: np.ndarray, name: str = "image") -> tuple[float, float]:
    """Bounds on the values, on the 0..1 scale. Raises `ValueError` naming any that is not finite."""
    if pixels.dtype == np.uint8:
        return 0.0, 1.0
    if is_on_gpu(pixels):
        require_finite(pixels, name)
        return float(pixels.min()), float(pixels.max())
    flat = pixels.reshape(-1)
    pieces = [flat[part.start : part.stop] for part in cpu.split(len(flat), 1 << 18, per_thread=16)]
    bounds = np.array(cpu.each(lambda piece: (piece.min(), piece.max()), pieces))
    if not np.isfinite(bounds).all():
        require_finite(pixels, name)
    return float(bounds.min()), float(bounds.max())
