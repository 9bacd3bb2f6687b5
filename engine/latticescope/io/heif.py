"""HEIC, through libheif, which turns a photo upright itself. It is the `heic` extra."""

from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from latticescope.io.errors import Unreadable
from latticescope.io.limits import require_room_for_pixels
from latticescope.io.pixels import Encoding, stretched

NO_EXTRA = 'HEIC needs the `heic` extra. Install it with: pip install "latticescope[heic]"'

_MODES = ("L", "LA", "RGB", "RGBA")


def is_installed() -> bool:
    return find_spec("pillow_heif") is not None


def _opened(path: Path) -> Any:
    if not is_installed():
        raise Unreadable(NO_EXTRA)
    import pillow_heif

    return pillow_heif.open_heif(path.read_bytes(), convert_hdr_to_8bit=False, hdr_to_16bit=False)


def read_encoding(path: Path) -> Encoding:
    info = _opened(path).info
    return Encoding(np.dtype(np.uint8 if info["bit_depth"] <= 8 else np.uint16), info.get("icc_profile"))


def read_samples(path: Path, *, as_labels: bool = False) -> np.ndarray:
    file = _opened(path)
    require_room_for_pixels(file.size[1], file.size[0], 3 + file.has_alpha, 2)
    samples = stretched(np.asarray(file), file.info["bit_depth"])
    if file.premultiplied_alpha:
        alpha = samples[..., -1:]
        colours = np.divide(
            samples[..., :-1], alpha, out=np.zeros(samples[..., :-1].shape, np.float32), where=alpha > 0
        )
        return np.dstack([colours.clip(0, 1), alpha / np.iinfo(alpha.dtype).max])
    return samples


def write(path: Path, samples: np.ndarray, profile: bytes | None) -> None:
    """At 8 bits, or from uint16 at 10."""
    import pillow_heif

    height, width, channels = np.atleast_3d(samples).shape
    mode, content = _MODES[channels - 1] + ";16" * (samples.dtype == np.uint16), BytesIO()
    extras = {"icc_profile": profile} if profile else {}
    pillow_heif.encode(mode, (width, height), samples.tobytes(), content, quality=90, chroma=444, **extras)
    path.write_bytes(content.getbuffer())
