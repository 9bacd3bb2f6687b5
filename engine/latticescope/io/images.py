"""Read and write photos."""

import logging
import re
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from latticescope.io.atomic import check_writable, replacing
from latticescope.io.errors import AnyPath, output_suffix, reading
from latticescope.io.notices import notify
from latticescope.io.pixels import Encoding
from latticescope.io.profiles import is_for
from latticescope.io.values import in_floats, quantised
from latticescope.operators.arrays import as_numbers, as_unit_floats, full_scale, require_finite

_KINDS = {
    ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF", ".webp": "WEBP", ".bmp": "BMP",
    ".avif": "AVIF", ".exr": "EXR", ".heic": "HEIC", ".heif": "HEIC", ".npy": "NPY",
}  # fmt: skip
TIFF_SUFFIXES = (".tif", ".tiff")
FLOAT_SUFFIXES = (*TIFF_SUFFIXES, ".exr", ".npy")  # of the formats that hold values beyond 0..1
IMAGE_WRITE_SUFFIXES = tuple(_KINDS)
IMAGE_SUFFIXES = (*IMAGE_WRITE_SUFFIXES, ".gif")

_DECODERS = {  # by how a file starts; Pillow takes the rest
    rb"II|MM": "tiff",
    rb"v/1\x01": "exr",
    rb"\x93NUMPY": "npy",
    rb"....ftyp(hei[cxms]|hev[cx]|(mif1|msf1)(?!.*avi[fs]))": "heif",
}
_OPAQUE = ("JPEG", "BMP")
_LONGEST_SIDES = {"JPEG": 65_500, "WEBP": 16_383, "AVIF": 16_384, "HEIC": 16_384}

# Without a handler, what they log about flawed files would go to the console.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read_image(path: AnyPath) -> np.ndarray:
    """The upright image as float32: in 0..1, unless the file holds floats or signed or 32-bit integers.

    The shape is (H, W) for grey, or (H, W, C) with C = 2 for grey and alpha, 3 for RGB and 4 for RGBA.
    """
    path = Path(path)
    with reading(path, IMAGE_SUFFIXES):
        return in_floats(decoder_for(path).read_samples(path))


def read_encoding(path: AnyPath) -> Encoding:
    """An image file's depth and colour profile."""
    with reading(Path(path), IMAGE_SUFFIXES):
        return decoder_for(Path(path)).read_encoding(Path(path))


def decoder_for(path: Path) -> ModuleType:
    """The module that reads `path`, chosen by content because downloads are often misnamed."""
    with path.open("rb") as file:
        start = file.read(48)
    return _module(next((name for each, name in _DECODERS.items() if re.match(each, start, re.DOTALL)), "pictures"))


def _module(name: str) -> ModuleType:
    return import_module(f"latticescope.io.{name}")


def write_image(path: AnyPath, image: ArrayLike, *, like: AnyPath | None = None, overwrite: bool = False) -> None:
    """Save uint8, uint16 or floats in 0..1 as PNG, JPEG, TIFF, WebP, BMP, AVIF, EXR, HEIC or NPY.

    `like` is the source's path: its bit depth and colour profile are kept where the format can hold them.
    """
    check_image_output(path, image)
    suffix, pixels = output_suffix(path, IMAGE_WRITE_SUFFIXES), _as_image(image)
    encoding = _own_encoding(pixels, suffix) if like is None else read_encoding(like)
    profile = encoding.profile if is_for(encoding.profile, np.atleast_3d(_without_alpha(pixels)).shape[2]) else None
    with replacing(path, overwrite=overwrite) as temporary:
        _write(
            temporary,
            _KINDS[suffix],
            _without_alpha(pixels) if _KINDS[suffix] in _OPAQUE else pixels,
            encoding,
            profile,
        )
    if profile and _KINDS[suffix] in ("BMP", "EXR") and _KINDS[suffix] != _KINDS.get(Path(like or "").suffix.lower()):
        notify(f"{Path(path).name} cannot hold the colour profile, so it may look different. A TIFF would keep it.")


def _write(path: Path, kind: str, pixels: np.ndarray, encoding: Encoding, profile: bytes | None) -> None:
    depth, is_float = np.uint8 if encoding.dtype == np.uint8 else np.uint16, encoding.dtype.kind == "f"
    match kind:
        case "PNG":
            _module("pictures").write_png(path, quantised(pixels, depth), profile)
        case "TIFF":
            _module("tiff").write(path, as_unit_floats(pixels) if is_float else quantised(pixels, depth), profile)
        case "NPY":
            _module("npy").write_array(path, as_unit_floats(pixels) if is_float else quantised(pixels, depth))
        case "EXR":
            floats = as_unit_floats(pixels)
            fits_half = encoding.dtype == np.float16 and abs(floats).max() <= np.finfo(np.float16).max
            _module("exr").write(path, floats.astype(np.float16) if fits_half else floats, encoding.chromaticities)
        case "HEIC":
            _module("heif").write(path, quantised(pixels, depth), profile)
        case "AVIF" if depth is np.uint16 and profile is None:  # no one library writes both
            _module("pictures").write_deep_avif(path, quantised(pixels, depth))
        case _:
            _module("pictures").write(path, kind, quantised(pixels, np.uint8), profile)


def check_image_output(path: AnyPath, image: ArrayLike) -> None:
    """Raise what `write_image(path, image, overwrite=True)` would, without writing."""
    kind, pixels = _KINDS[output_suffix(path, IMAGE_WRITE_SUFFIXES)], _as_image(image)
    check_writable(path, overwrite=True)
    require_finite(pixels, "image")
    if kind == "HEIC" and not _module("heif").is_installed():
        raise OSError(f"Cannot write {path}: {_module('heif').NO_EXTRA}")
    if kind in _OPAQUE and _has_alpha(pixels) and pixels[..., -1].min() / full_scale(pixels.dtype) < 254.5 / 255:
        raise ValueError(f"Cannot write {path}: {kind} cannot hold the image's transparency. Save it as PNG or TIFF.")
    if kind in _LONGEST_SIDES and max(pixels.shape[:2]) > (longest := _LONGEST_SIDES[kind]):
        raise ValueError(f"Cannot write {path}: {kind} stops at {longest:,} pixels a side. Use PNG or TIFF.")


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
    if pixels.dtype.kind == "f" and suffix in FLOAT_SUFFIXES:
        return Encoding(np.dtype(np.float32), None)
    return Encoding(np.min_scalar_type(full_scale(pixels.dtype)), None)
