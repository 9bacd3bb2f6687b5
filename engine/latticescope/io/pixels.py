"""What an image file holds, whichever library decoded it."""

from dataclasses import dataclass

import numpy as np

ORIENTATION_TAG = 274  # in EXIF and TIFF alike


@dataclass(frozen=True)
class Encoding:
    """What a result inherits from its source file."""

    dtype: np.dtype  # uint8, uint16, float16 or float32
    profile: bytes | None  # ICC
    chromaticities: tuple[float, ...] | None = None  # what EXR has in place of one


def stretched(samples: np.ndarray, bits: int) -> np.ndarray:
    """Samples of 10 or 12 bits, filling their uint16."""
    if bits <= 8 or bits >= 16:
        return samples
    return samples << (16 - bits) | samples >> (2 * bits - 16)


def upright(samples: np.ndarray, orientation: object) -> np.ndarray:
    """(H, W) or (H, W, C) samples, turned and mirrored as an EXIF orientation says."""
    if orientation not in range(2, 9):
        return samples
    # Moving whole pixels is several times as fast as moving their samples.
    pixels = np.ascontiguousarray(np.atleast_3d(samples)).view(f"V{samples[0, 0].nbytes}")
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels.copy().view(samples.dtype).reshape(pixels.shape[:2] + samples.shape[2:])
