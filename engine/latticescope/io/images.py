"""Read and write photos."""

import logging
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from latticescope.io.atomic import check_writable, replacing
from latticescope.io.errors import AnyPath, output_suffix, reading
from latticescope.io.pixels import Encoding
from latticescope.io.values import quantised
from latticescope.operators.arrays import as_numbers, as_unit_floats, full_scale, require_finite

JPEG_SUFFIXES = (".jpg", ".jpeg")
TIFF_SUFFIXES = (".tif", ".tiff")
IMAGE_WRITE_SUFFIXES = (".png", *JPEG_SUFFIXES, *TIFF_SUFFIXES)
IMAGE_SUFFIXES = (*IMAGE_WRITE_SUFFIXES, ".webp", ".bmp", ".gif", ".avif")

_TIFF_SIGNATURES = (b"II", b"MM")
_LONGEST_JPEG_SIDE = 65_500

# Without a handler, what they log about flawed files would go to the console.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read_image(path: AnyPath) -> np.ndarray:
    """The upright image as float32: in 0..1, unless the file holds floats or signed or 32-bit integers.

    The shape is (H, W) for grey, or (H, W, C) with C = 2 for grey and alpha, 3 for RGB and 4 for RGBA.
    """
    path = Path(path)
    with reading(path, IMAGE_SUFFIXES):
        return as_unit_floats(decoder_for(path).read_samples(path))


def decoder_for(path: Path) -> ModuleType:
    """The module that reads `path`, chosen by content because downloads are often misnamed."""
    from latticescope.io import pictures, tiff

    with path.open("rb") as file:
        return tiff if file.read(2) in _TIFF_SIGNATURES else pictures


def write_image(path: AnyPath, image: ArrayLike, *, like: AnyPath | None = None, overwrite: bool = False) -> None:
    """Save uint8, uint16 or floats in 0..1 as PNG, JPEG or TIFF.

    `like` is the source's path: its bit depth and colour profile are kept where the format can hold them.
    """
    from latticescope.io import pictures, tiff

    check_image_output(path, image)
    suffix, pixels = output_suffix(path, IMAGE_WRITE_SUFFIXES), _as_image(image)
    encoding = _own_encoding(pixels, suffix) if like is None else _file_encoding(Path(like))
    profile = _matching_profile(encoding.profile, pixels)
    with replacing(path, overwrite=overwrite) as temporary:
        if suffix in JPEG_SUFFIXES:
            pictures.write_jpeg(temporary, quantised(_without_alpha(pixels), np.uint8), profile)
        elif suffix not in TIFF_SUFFIXES:
            depth = np.uint8 if encoding.dtype == np.uint8 else np.uint16
            pictures.write_png(temporary, quantised(pixels, depth), profile)
        elif encoding.dtype == np.float32:
            tiff.write(temporary, as_unit_floats(pixels), profile)
        else:
            tiff.write(temporary, quantised(pixels, encoding.dtype), profile)


def check_image_output(path: AnyPath, image: ArrayLike) -> None:
    """Raise what `write_image(path, image, overwrite=True)` would, without writing."""
    suffix, pixels = output_suffix(path, IMAGE_WRITE_SUFFIXES), _as_image(image)
    check_writable(path, overwrite=True)
    require_finite(pixels, "image")
    if suffix not in JPEG_SUFFIXES:
        return
    if _has_alpha(pixels) and pixels[..., -1].min() / full_scale(pixels.dtype) < 254.5 / 255:
        raise ValueError(f"Cannot write {path}: JPEG cannot hold the image's transparency. Save it as PNG or TIFF.")
    if max(pixels.shape[:2]) > _LONGEST_JPEG_SIDE:
        raise ValueError(f"Cannot write {path}: JPEG stops at {_LONGEST_JPEG_SIDE:,} pixels a side. Use PNG or TIFF.")


def _as_image(image: ArrayLike) -> np.ndarray:
    pixels = as_numbers(image, "image")
    if pixels.ndim not in (2, 3) or pixels.size == 0 or np.atleast_3d(pixels).shape[2] > 4:
        raise ValueError(f"image must have shape (H, W), or (H, W, C) with C from 1 to 4, not {pixels.shape}.")
    if pixels.dtype.kind in "iu" and full_scale(pixels.dtype) == 1:
        raise ValueError(f"image is {pixels.dtype}, which has no white. Pass uint8, uint16 or floats in 0..1.")
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


def _has_alpha(pixels: np.ndarray) -> bool:
    return pixels.shape[2:] in ((2,), (4,))


def _without_alpha(pixels: np.ndarray) -> np.ndarray:
    return _as_image(pixels[..., :-1]) if _has_alpha(pixels) else pixels


def _own_encoding(pixels: np.ndarray, suffix: str) -> Encoding:
    if pixels.dtype.kind == "f" and suffix in TIFF_SUFFIXES:
        return Encoding(np.dtype(np.float32), None)
    return Encoding(np.min_scalar_type(full_scale(pixels.dtype)), None)


def _file_encoding(path: Path) -> Encoding:
    with reading(path, IMAGE_SUFFIXES):
        return decoder_for(path).read_encoding(path)


def _matching_profile(profile: bytes | None, pixels: np.ndarray) -> bytes | None:
    """`profile`, if the colour space named in its header is that of `pixels`."""
    space = b"GRAY" if _without_alpha(pixels).ndim == 2 else b"RGB "
    return profile if profile and profile[16:20] == space else None
