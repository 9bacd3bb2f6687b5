"""PNG, JPEG and the other formats that Pillow opens. PNG's pixels go through libpng, which keeps 16 bits."""

import math
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from threading import Lock
from types import ModuleType

import numpy as np
from PIL import Image
from PIL.BmpImagePlugin import BmpImageFile

from latticescope.io.atomic import CheckedFile
from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.limits import require_room_for_pixels
from latticescope.io.pixels import ORIENTATION_TAG, Encoding, stretched, upright

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF")
_OPTIONS: dict[str, dict[str, object]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True, "quality": 0, "method": 0},  # here quality is only effort
    "AVIF": {"quality": 95, "subsampling": "4:4:4", "speed": 9},
    "BMP": {},
}
_LABEL_MODES = ("P", "1", "L", "I;16")
_BAND_PIXELS = 1 << 16
_PNG_DEPTH_OFFSET = 24
_PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk
_PNG_END = b"\0\0\0\0IEND"
_opening = Lock()


def _codecs() -> ModuleType:
    return import_module("imagecodecs")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # of flawed EXIF, which many cameras write
        with closing(_open(path)) as picture:
            yield picture


@contextmanager
def _at_any_size() -> Iterator[None]:
    """Pillow's own limit would refuse real panoramas."""
    with _opening:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _open(path: Path) -> Image.Image:
    try:
        with _at_any_size():
            return Image.open(path, formats=_FORMATS)
    except Image.UnidentifiedImageError:
        raise Unreadable("it is not an image, or its start is damaged. Copy or export it again.") from None


def _bits(picture: Image.Image, path: Path) -> int:
    """Of a sample. Pillow cuts more than 8 to 8, and does not tell."""
    with path.open("rb") as file:
        if picture.format == "PNG":
            return file.read(_PNG_HEADER_BYTES)[_PNG_DEPTH_OFFSET]
        if picture.format == "AVIF" and (box := re.search(rb"av1C\x81.(.)", file.read(1 << 16), re.DOTALL)):
            is_high, is_twelve = box[1][0] & 0x40, box[1][0] & 0x20
            return (12 if is_twelve else 10) if is_high else 8
    return 8


def _encoding(picture: Image.Image, path: Path) -> Encoding:
    return Encoding(np.dtype(np.uint16 if _bits(picture, path) > 8 else np.uint8), picture.info.get("icc_profile"))


def read_encoding(path: Path) -> Encoding:
    with _opened(path) as picture:
        return _encoding(picture, path)


def read_samples(path: Path, *, as_labels: bool = False) -> np.ndarray:
    """The upright first frame as grey or RGB, with any alpha. `as_labels` gives a palette's indices."""
    with _opened(path) as picture:
        is_unpacked = isinstance(picture, BmpImageFile) and picture.tile[0].codec_name == "raw"
        if is_unpacked and math.prod(picture.size) > 8 * path.stat().st_size:
            raise Unreadable(CUT_SHORT)
        channels = Image.getmodebands(_colour_mode(picture))
        require_room_for_pixels(picture.height, picture.width, channels, _encoding(picture, path).dtype.itemsize)
        if as_labels and picture.mode in _LABEL_MODES:
            samples, exif = np.array(picture), picture.getexif()
        elif picture.format == "PNG":
            samples, exif = _decode_png(picture, path.read_bytes())
        elif picture.format == "WEBP" and not getattr(picture, "is_animated", False):  # twice as fast as Pillow
            samples = _codecs().webp_decode(path.read_bytes(), hasalpha=picture.has_transparency_data)
            exif = picture.getexif()
        elif (bits := _bits(picture, path)) > 8:
            samples, exif = stretched(_codecs().avif_decode(path.read_bytes(), 0), bits), picture.getexif()
        else:
            samples, exif = _in_bands(picture, _colour_mode(picture)), picture.getexif()
        orientation = exif.get(ORIENTATION_TAG)
    return upright(samples, orientation)


def _in_bands(picture: Image.Image, mode: str) -> np.ndarray:
    """Asked for all its pixels at once, Pillow copies them twice."""
    (width, height), channels = picture.size, Image.getmodebands(mode)
    samples = np.empty((height, width, channels) if channels > 1 else (height, width), np.uint8)
    rows = max(1, _BAND_PIXELS // width)
    picture.load()
    for top in range(0, height, rows):
        with _at_any_size():
            band = picture.crop((0, top, width, min(top + rows, height)))
        samples[top : top + rows] = np.asarray(band if band.mode == mode else band.convert(mode))
    return samples


def _colour_mode(picture: Image.Image) -> str:
    colour = "L" if Image.getmodebase(picture.mode) == "L" else "RGB"
    return colour + "A" * picture.has_transparency_data


def _decode_png(picture: Image.Image, content: bytes) -> tuple[np.ndarray, Image.Exif]:
    if content.rfind(_PNG_END) < 0:  # imagecodecs never frees the bytes or the pixels of a PNG that it fails on
        raise Unreadable(CUT_SHORT)
    # Looking for EXIF after the pixels makes Pillow decode them too, so ask only if there is some.
    exif = picture.getexif() if b"eXIf" in content else Image.Image.getexif(picture)
    return _codecs().png_decode(content), exif


def write(path: Path, kind: str, samples: np.ndarray, profile: bytes | None) -> None:
    """8 bits, as JPEG, WEBP, AVIF or BMP."""
    with CheckedFile(path) as file:
        Image.fromarray(samples).save(file, kind, icc_profile=profile, **_OPTIONS[kind])


def write_deep_avif(path: Path, samples: np.ndarray) -> None:
    """uint16 at 12 bits, the most that it holds."""
    path.write_bytes(_codecs().avif_encode(samples >> 4, 95, speed=9, bitspersample=12, pixelformat="yuv444"))


def write_png(path: Path, samples: np.ndarray, profile: bytes | None) -> None:
    content = memoryview(_codecs().png_encode(samples, level=1, filter=_codecs().PNG.FILTER.UP))
    with path.open("wb") as file:
        file.writelines([content[:_PNG_HEADER_BYTES], _profile_chunk(profile), content[_PNG_HEADER_BYTES:]])


def _profile_chunk(profile: bytes | None) -> bytes:
    """Pillow writes profiles but not 16-bit colour, and imagecodecs the reverse."""
    if not profile:
        return b""
    chunk = b"iCCP" + b"ICC profile\0\0" + zlib.compress(profile)
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def write_palette_png(path: Path, indices: np.ndarray, palette: np.ndarray) -> None:
    picture = Image.fromarray(indices)
    picture.putpalette(palette.tobytes())
    picture.save(path, "PNG")
